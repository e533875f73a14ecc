"""Reads what a failed configure step lacks from its output."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

#: Where the error begins, in the order in which they are sought. Without any, it is the output's end.
_ERROR_STARTS = (
    r"^ *CMake Error",
    r"^ *(?:\S+: )?ERROR: (?!Failed building|Could not build)",
    r"^ *configure: error:",
    r"^\S+\.(?:ac|am):\d+: error:",  # of autoconf or automake, whose warnings go on for pages after it
)
#: What CMake prints between its errors.
_NOT_ERROR = re.compile(
    r"^ *-- .*|^( *)CMake (?:\w+ )?Warning.*(?:\n(?:\1 .*)?$)*|^( *)Call Stack.*(?:\n\2 .*)*", re.M
)
_LAST_LINES, _LONGEST_ERROR, _LONGEST_LINE = 30, 8000, 400
#: A failed probe that the error does not name counts only if it is one of the last this many lines.
_NEAR_LINES = 6
#: How a project says in its own words that it lacks something, which may be a program.
_OWN_WORDING = re.compile(
    r"(?<![\w./+-])([a-z][\w+-]*\w)['\"`]? (?:(?:program|executable|command|tool) )?"
    r"(?:is (?:required|needed)|(?:is |was )?not found|could not be found)"
)
#: What differs between two runs of one failure.
_VOLATILE = re.compile(r"/tmp/\S+|\S*(?:TryCompile|cmTC_|mesonpy-|pip-)\S*|[\d.]+ ?m?s\b")


@dataclass(frozen=True)
class Need:
    """Something that a configure step did not find."""

    #: One of the kinds in needs.yaml.
    kind: str
    name: str
    #: The least version that will do, if the output names one.
    version: str = ""
    #: Which components or files of it are missing, if the output says so.
    part: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True)
class Failure:
    """A failed run of the configure step."""

    command: str
    output: str
    #: The part of the output that reports the error.
    error: str
    #: The likeliest first.
    needs: tuple[Need, ...]

    def lacks(self, need: Need) -> bool:
        """Returns whether this run still lacks what an earlier one needed, or has found it too old."""
        same = (each for each in self.needs if each.name.lower() == need.name.lower() and each.kind != "word")
        return any(each.part == need.part or (each.version and not each.part) for each in same)

    @property
    def signature(self) -> tuple[str, list[str]]:
        """What two runs have in common if they fail in the same way."""
        return self.command, _VOLATILE.sub("", self.error).split()


def read_failure(command: str, output: str) -> Failure:
    """Returns a command's error, and the things whose absence could have caused it."""
    output = "\n".join(line[:_LONGEST_LINE] for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines())
    starts = (found.start() for each in _ERROR_STARTS if (found := re.search(each, output, re.MULTILINE)))
    tail = "\n".join(output.splitlines()[-_LAST_LINES:])
    start = next(starts, len(output) - len(tail))
    error = re.sub(r"\n\s*\n", "\n", _NOT_ERROR.sub("", output[start:])).strip("\n")[:_LONGEST_ERROR]
    probes = [line.strip() for line in reversed(output[:start].splitlines()) if line.strip()]
    failed = [(number, need) for number, line in enumerate(probes) for need in _needs_in(line, "probe")]
    words = re.findall(r"[a-z][\w+-]*\w\+*", re.sub(r"\S*/\S*", "", error.lower()))
    stems = set(map(_stem, words))
    named = [need for _, need in failed if _stem(need.name) in stems]
    stated = [*_needs_in(" ".join(error.split()), "error")]
    needs = [
        *(need for need in stated if need.version or need.kind in ("tool", "pkg-config")),
        *(need for need in named if need.kind == "pkg-config"),  # more exact than CMake's name for it
        *stated,
        *named,
        *(need for number, need in failed if number < _NEAR_LINES),
        *(Need("program", name) for name in _OWN_WORDING.findall(" ".join(error.split()))),
        *(Need("word", "-".join(pair)) for pair in itertools.pairwise(words[:40])),  # as in "Boost regex"
        *(Need("word", word) for word in words[:40]),
    ]
    return Failure(command, output, error, tuple(dict.fromkeys(needs)))


def _stem(name: str) -> str:
    """Returns what libfoo, foo-2.0 and foo/bar.h have in common."""
    return re.split(r"[^a-z]", name.lower().removeprefix("lib"))[0] or name


def _needs_in(text: str, section: str) -> Iterator[Need]:
    for kind, patterns in _patterns()[section].items():
        for found in (found for pattern in patterns for found in re.finditer(pattern, text)):
            yield Need(kind, **{group: value.strip() for group, value in found.groupdict("").items()})


@functools.cache
def _patterns() -> dict[str, dict[str, list[str]]]:
    sections: dict[str, dict[str, list[str]]] = yaml.safe_load(
        Path(__file__).with_suffix(".yaml").read_bytes()
    )
    return sections
