"""Expands a spec's matrix into combinations of values."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from rolecast.errors import UsageError, suggest
from rolecast.spec.forms import as_text
from rolecast.spec.reader import Document

MAX_VARIANTS = 1000
Combination = dict[str, Any]


def spelled(value: Any) -> str:
    """A value as a tag or --only spells it."""
    return "" if value is None else str(as_text(value))


def combinations(matrix: Mapping[str, Sequence[Any]], document: Document) -> list[Combination]:
    axes = {key: values for key, values in matrix.items() if key not in ("include", "exclude")}
    for key, values in axes.items():
        if not values or list(values) == [None]:
            raise UsageError(
                f'{document.where(["matrix", key])}: "{key}" has no values', 'write "" for none.'
            )
    includes, excludes = (_entries(matrix, key, document) for key in ("include", "exclude"))
    if math.prod(map(len, axes.values())) + len(includes) > MAX_VARIANTS:
        raise UsageError(f"{document.where(['matrix'])}: the matrix has more than {MAX_VARIANTS} variants")
    products = itertools.product(*axes.values()) if axes or not includes else ()
    grid = [dict(zip(axes, values, strict=True)) for values in products]
    for number, entry in enumerate(excludes):
        _check_values(entry, grid, document.where(["matrix", "exclude", number]))
    grid = [c for c in grid if not any(_agrees(c, entry) for entry in excludes)]
    added = []
    for (
        entry
    ) in includes:  # as in GitHub Actions: it adds to the variants that it agrees with, or is a new one
        matching = [c for c in grid if _agrees(c, {key: entry[key] for key in entry if key in axes})]
        for combination in matching:
            combination |= entry
        if not matching:
            added.append({key: entry[key] for key in axes if key in entry} | entry)
    if not grid + added:
        raise UsageError(f"{document.where(['matrix', 'exclude'])}: every variant is excluded")
    return grid + added


def select(grid: Sequence[Combination], only: Sequence[str]) -> list[Combination]:
    """Values for one key are alternatives; different keys must all hold."""
    wanted: dict[str, set[str]] = {}
    for word in only:
        key, equals, value = word.partition("=")
        if not equals:
            raise UsageError(f'--only takes KEY=VALUE, not "{word}"')
        _check_values({key: value}, grid, "--only")
        wanted.setdefault(key, set()).add(value)
    chosen = [c for c in grid if all(k in c and spelled(c[k]) in values for k, values in wanted.items())]
    if not chosen:
        raise UsageError(f"--only: no variant has {' and '.join(only)}")
    return chosen


def _entries(matrix: Mapping[str, Sequence[Any]], key: str, document: Document) -> list[Combination]:
    entries = [entry for entry in matrix.get(key, ()) if entry is not None]
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict) or not entry:
            where = document.where(["matrix", key, number])
            raise UsageError(f"{where}: an entry of {key} must map keys to values")
    return entries


def _agrees(combination: Combination, entry: Combination) -> bool:
    return all(spelled(combination.get(key)) == spelled(value) for key, value in entry.items())


def _check_values(entry: Combination, grid: Sequence[Combination], where: str) -> None:
    for key, value in entry.items():
        known = list(dict.fromkeys(spelled(c[key]) for c in grid if key in c))
        if not known:
            keys = {key for combination in grid for key in combination}
            raise UsageError(f'{where}: the matrix has no key "{key}"', suggest(key, keys))
        if spelled(value) not in known:
            hint = suggest(spelled(value), known) or f"its values are {', '.join(known)}."
            raise UsageError(f'{where}: {key} is never "{spelled(value)}"', hint)
