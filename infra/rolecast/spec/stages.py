"""Finds a spec's stages: the other specs that it builds on or copies from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError
from rolecast.spec import matrix
from rolecast.spec.reader import shown
from rolecast.spec.target import Target, find_target

MAX_DEPTH = 16


@dataclass(frozen=True)
class Chain:
    """The specs that lead to a stage, each of which uses the next."""

    users: tuple[Target, ...] = ()
    #: The variants that have been read, by path and values. A stage that is used twice is read once.
    known: dict[tuple[Path, str], Any] = field(default_factory=dict)

    def through(self, user: Target, stage: Target, where: str) -> "Chain":
        """Returns the chain that leads to a stage of `user`. Raises if it is a circle, or too long."""
        users = (*self.users, user)
        if any(each.document.path.samefile(stage.document.path) for each in users):
            circle = " -> ".join(shown(each.document.path) for each in [*users, stage])
            raise UsageError(f"{where}: specs use each other in a circle: {circle}")
        if len(users) > MAX_DEPTH:
            raise UsageError(f"{where}: specs use each other more than {MAX_DEPTH} deep", "merge some.")
        return replace(self, users=users)


def is_spec(name: str) -> bool:
    """Returns whether a name stands for a spec. Its text decides, whatever files there are."""
    return name.startswith((".", "/")) or (name.endswith((".yaml", ".yml")) and ":" not in name)


def find_stage(name: str, folder: Path, where: str) -> Target:
    if not os.path.exists(path := folder / name):
        hint = "" if name.startswith((".", "/")) else f"for an image of that name, write {name}:latest."
        raise UsageError(f"{where}: there is no {shown(path)}", hint)
    return find_target(os.path.abspath(path))


def lacks_base(target: Target) -> bool:
    """Returns whether a spec, or the lowest of those that it builds on, leaves its base to --base."""
    for _ in range(MAX_DEPTH):
        base = target.spec.base
        if not (isinstance(base, str) and is_spec(base) and os.path.exists(target.project / base)):
            break
        target = find_target(target.project / base)
    return target.spec.base is None


def values_of(stage: Target, user: Target, values: Mapping[str, Any], where: str) -> matrix.Combination:
    """Returns the values of the stage's one variant that agrees with the user's, or else with its `vars`."""

    def agrees(own: matrix.Combination, other: Mapping[str, Any]) -> bool:
        return all(own[key] == other[key] for key in own.keys() & other.keys())

    grid = matrix.combinations(stage.spec.matrix, stage.document)
    fitting = [own for own in grid if agrees(own, values)]
    if len(fitting) > 1:
        fitting = [own for own in fitting if agrees(own, {**user.spec.vars, **values})]
    if len(fitting) != 1:
        keys = ", ".join(dict.fromkeys(key for own in grid for key in own))
        raise UsageError(
            f"{where}: {len(fitting)} variants of {shown(stage.document.path)} fit, and one must",
            f"put {keys} in this spec's matrix or vars, with values that the other has.",
        )
    return fitting[0]
