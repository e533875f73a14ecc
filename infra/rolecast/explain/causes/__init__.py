"""Loads the known causes of failures, which `verify` and `explain` share.

Every YAML file in this folder is a list of causes. docs/reference/explain.md describes them.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecast.explain.causes.families import Family, install_advice, package_of
from rolecast.explain.search import compiled

FOLDER = Path(__file__).parent

#: Placeholders that any cause may use: how to read each from the log, and its value if the log lacks it.
_VERSIONS = {
    "llvm": (re.compile(r"(?:llvm-|clang(?:\+\+)?-|clang/|clang version )(\d+)"), "N"),
    "gcc": (re.compile(r"(?:gcc/[\w-]+/|c\+\+/|(?<!n)g\+\+-|gcc-)(\d+)"), "N"),
    "python": (re.compile(r"python(3\.\d+)"), "3"),
}


#: Returns the families that the log may come from. It is called only for a fix that names a package.
Families = Callable[[], Sequence[Family]]


@dataclass(frozen=True)
class _Install:
    """The value of the placeholders {Install:PACKAGES}, which starts a sentence, and {install:PACKAGES}."""

    families: Families
    starts_sentence: bool

    def __format__(self, packages: str) -> str:
        advice = install_advice(packages, *self.families())
        return advice if self.starts_sentence else advice[0].lower() + advice[1:]


@dataclass(frozen=True)
class Cause:
    """A known fault: how to recognise it in a log, and what to tell the user."""

    id: str
    #: Regular expressions, one of which matches a line. Named groups fill the placeholders in the texts.
    match: Sequence[str]
    cause: str
    fix: str
    #: All of `near`, and none of `unless`, must match in the context.
    near: Sequence[str] = ()
    unless: Sequence[str] = ()
    #: These must match in the context before the match, and after it.
    before: Sequence[str] = ()
    then: Sequence[str] = ()
    #: The context is this many lines on each side.
    lines: int = 12
    #: Maps a named group to a table, which must have a row for its value. The row fills more placeholders.
    lookup: Mapping[str, str] = field(default_factory=dict)
    #: The line counts even if it is a warning. `near` then demands the error that the warning led to.
    warning: bool = False
    #: A specific cause is tried before all others, and a general one after them.
    specific: bool = False
    general: bool = False
    #: It counts only if its line is the log's first real error and no other cause fits any line.
    fallback: bool = False
    #: The ids of causes that are only consequences of this one.
    hides: Sequence[str] = ()

    def look_up(self, found: re.Match[str]) -> dict[str, str] | None:
        """Returns the texts that the tables have for a match, or None if a table lacks its row."""
        texts: dict[str, str] = {}
        for group, table_name in self.lookup.items():
            if not (row := row_of(table_name, _groups(found)[group])):
                return None
            texts |= row
        if "{package}" in self.cause or "{package}" in self.fix:
            if not (package := package_of(found["file"])):
                return None
            texts["package"] = package
        return texts

    def describe(
        self, found: re.Match[str], before: str, after: str, facts: Mapping[str, str], families: Families
    ) -> tuple[str, str] | None:
        """Returns the cause and the fix for a match, or None if its context or a table rules it out."""
        context = before + found[0] + after
        matches = [found]
        for patterns, text in ((self.then, after), (self.before, before), (self.near, context)):
            for pattern in patterns:
                if not (match := compiled(pattern).search(text)):
                    return None
                matches.append(match)
        texts = self.look_up(found)
        if texts is None or any(compiled(pattern).search(context) for pattern in self.unless):
            return None
        values: dict[str, object] = {**_versions(found.string, context), **facts}
        values |= {"Install": _Install(families, True), "install": _Install(families, False)}
        for match in reversed(matches):
            values |= {name: value or values.get(name, "") for name, value in _groups(match).items()}
        values |= {name: text.format_map(values) for name, text in texts.items()}
        return self.cause.format_map(values), self.fix.format_map(values)


@functools.cache
def causes() -> tuple[Cause, ...]:
    """Returns every cause, in the order in which they are tried."""
    entries = [entry for file in sorted(FOLDER.glob("*.yaml")) for entry in _load(file)]
    return tuple(
        sorted(map(_cause, entries), key=lambda cause: (cause.fallback, cause.general, not cause.specific))
    )


@functools.cache
def table(name: str) -> list[tuple[re.Pattern[str], dict[str, str]]]:
    """Returns the rows of a table: an expression for the names that a row covers, and the row's texts."""
    rows = _load(FOLDER / "tables" / f"{name}.yaml")
    return [(re.compile("|".join(row.pop("names").split())), row) for row in rows]


def _groups(found: re.Match[str]) -> dict[str, str]:
    """Returns a match's named groups, and `qualified`, which is owner.name if it has the group `owner`."""
    groups = found.groupdict()
    if "name" in groups:
        groups["qualified"] = f"{groups['owner']}.{groups['name']}" if "owner" in groups else groups["name"]
    return groups


@functools.lru_cache(maxsize=4096)
def row_of(table_name: str, name: str) -> dict[str, str]:
    """Returns the texts that a table has for a name, or none."""
    return next((row for names, row in table(table_name) if names.fullmatch(name)), {})


def build_dependency(name: str) -> str:
    """Returns the Debian packages of what CMake, pkg-config or Meson know by this name, or ""."""
    advice = row_of("build-dependencies", name).get("advice", "")
    return "".join(re.findall(r"^\{Install:([^{}]+)\}$", advice))


def _versions(line: str, context: str) -> dict[str, str]:
    return {
        name: seen[1] if (seen := pattern.search(line) or pattern.search(context)) else default
        for name, (pattern, default) in _VERSIONS.items()
    }


def _load(file: Path) -> list[dict[str, Any]]:
    import yaml

    entries: list[dict[str, Any]] = yaml.load(
        file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    )
    return entries


def _cause(entry: dict[str, Any]) -> Cause:
    for key in entry.keys() & {"match", "near", "unless", "before", "then"}:
        entry[key] = (entry[key],) if isinstance(entry[key], str) else tuple(entry[key])
    return Cause(**entry)
