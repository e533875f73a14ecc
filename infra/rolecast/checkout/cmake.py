"""What a project's top CMakeLists.txt asks for.

This is no interpreter. It knows variables that `set` and `option` give a plain value, and conditions that are
one such variable. A command under any other condition, or in a function or loop, is not counted as a need.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from rolecast.checkout.files import Files, Found
from rolecast.checkout.versions import numbers

FILE = "CMakeLists.txt"
_TOKEN = re.compile(
    r"""(?P<comment>\#\[(?P<c>=*)\[.*?(?:\](?P=c)\]|\Z)|\#[^\n]*)
      | \[(?P<b>=*)\[(?P<bracket>.*?)(?:\](?P=b)\]|\Z)
      | "(?P<quoted>(?:\\.|[^"\\])*)"
      | (?P<parenthesis>[()])
      | (?P<plain>(?:\\.|[^\s()\#"\\])+)""",
    re.VERBOSE | re.DOTALL,
)
#: Values are cut to this length, since each line could double one.
_LONGEST_VALUE = 4096
_BLOCKS = ("function", "macro", "foreach", "while")
_TRUTH = dict.fromkeys(["1", "ON", "YES", "TRUE", "Y", "UNIX", "LINUX"], True) | dict.fromkeys(
    ["0", "OFF", "NO", "FALSE", "N", "WIN32", "MSVC", "APPLE"], False
)


@dataclass(frozen=True)
class Package:
    """A `find_package` with REQUIRED."""

    name: str
    #: As CMake takes it: a minimum such as 3.10, a range such as 3.10...<3.13, or "".
    version: str
    exact: bool
    place: str


@dataclass
class CMakeNeeds:
    #: The value of cmake_minimum_required, as in 3.15 or 3.15...3.28.
    version: Found | None = None
    #: Where each language is enabled.
    languages: dict[str, str] = field(default_factory=dict)
    packages: dict[str, Package] = field(default_factory=dict)
    variables: dict[str, Found] = field(default_factory=dict)
    #: FetchContent's names for what can only be downloaded.
    remote: set[str] = field(default_factory=set)
    #: The first thing that configuring downloads.
    download: Found | None = None


@dataclass
class _Block:
    """An open `if`, function or loop."""

    #: Whether its next branch is certain to be tried: the block is reached, and no branch so far was taken.
    is_undecided: bool
    #: Whether its current branch is certain to run.
    runs: bool = False

    def enter(self, condition: bool | None) -> None:
        """Starts a branch. The condition None is unknown."""
        self.runs = self.is_undecided and condition is True
        self.is_undecided &= condition is False


def read(files: Files, given: Mapping[str, Found] | None = None) -> CMakeNeeds:
    """`given` holds the variables of the command line or of a preset."""
    needs = CMakeNeeds(variables=dict(given or {}))
    blocks: list[_Block] = []
    for name, written, offset in _commands(files.text(FILE) or ""):
        words = [word for each in written for word in _filled(each, needs).split(";") if word]
        runs = not blocks or blocks[-1].runs
        if name == "if" or name in _BLOCKS:
            blocks.append(_Block(runs))
            blocks[-1].enter(_condition(words, needs) if name == "if" else None)
        elif name in ("elseif", "else") and blocks:
            blocks[-1].enter(name == "else" or _condition(words, needs))
        elif name.removeprefix("end") in ("if", *_BLOCKS):
            del blocks[-1:]
        elif words and runs:
            _apply(name, words, files.place(FILE, offset), needs)
    return needs


def _apply(command: str, words: list[str], place: str, needs: CMakeNeeds) -> None:
    first, *rest = words
    if command == "cmake_minimum_required" and rest and numbers(rest[0]):
        needs.version = needs.version or Found(rest[0], place)
    elif command in ("project", "enable_language") and "OPTIONAL" not in rest:
        for language in {"CUDA", "Fortran"}.intersection(rest if command == "project" else words):
            needs.languages.setdefault(language, place)
    elif command == "find_package" and "REQUIRED" in rest:
        version = rest[0] if numbers(rest[0]) else ""
        needs.packages.setdefault(first, Package(first, version, "EXACT" in rest, place))
    elif command == "option":
        needs.variables.setdefault(first, Found(rest[1] if len(rest) > 1 else "OFF", place))
    elif command == "fetchcontent_declare" and _is_remote(rest) and "FIND_PACKAGE_ARGS" not in rest:
        needs.remote.add(first.lower())
    elif command in ("fetchcontent_makeavailable", "fetchcontent_populate"):
        for name in (word for word in words if word.lower() in needs.remote):
            needs.download = needs.download or Found(name, place)
    elif command == "cpmaddpackage" and _is_remote(words):
        needs.download = needs.download or Found(rest[0] if first == "NAME" else first, place)
    elif command == "set" and not ("CACHE" in rest and "FORCE" not in rest and first in needs.variables):
        values = rest[: rest.index("CACHE")] if "CACHE" in rest else rest
        needs.variables[first] = Found(";".join(values)[:_LONGEST_VALUE], place)


def _is_remote(words: list[str]) -> bool:
    return any(re.match(r"(https?|ftp|git|ssh)://|git@|g[hl]:|GIT(HUB|LAB)_REPOSITORY", w) for w in words)


def _condition(words: list[str], needs: CMakeNeeds) -> bool | None:
    match words:
        case ["NOT", *inner] if len(inner) == 1 or inner[:1] == ["DEFINED"]:
            value = _condition(inner, needs)
            return None if value is None else not value
        case ["DEFINED", name]:
            return name in needs.variables
        case [name] if name in needs.variables:
            return _TRUTH.get(needs.variables[name].value.upper())
        case ["CMAKE_CUDA_ARCHITECTURES" | "CMAKE_C_COMPILER" | "CMAKE_CXX_COMPILER"]:
            return False  # the usual guard around a default
        case [word]:
            return _TRUTH.get(word.upper())
    return None


def _filled(word: str, needs: CMakeNeeds) -> str:
    """Fills in the known variables."""
    known = needs.variables
    filled = re.sub(
        r"\$\{(\w+)\}", lambda u: known[u[1]].value if u[1] in known else u[0], word[:_LONGEST_VALUE]
    )
    return filled[:_LONGEST_VALUE]


def _commands(text: str) -> Iterator[tuple[str, list[str], int]]:
    """Yields each command's name in lower case, its arguments, and where it starts."""
    name, start, depth = "", 0, 0
    words: list[str] = []
    for token in _TOKEN.finditer(text):
        if token["parenthesis"] == "(":
            depth += 1
        elif token["parenthesis"] and depth:
            depth -= 1
            if not depth:
                yield name, words, start
        elif not token["comment"]:
            word = token["plain"] or token["quoted"] or token["bracket"] or ""
            if depth:
                words.append(word)
            else:
                name, start, words = word.lower(), token.start(), []
