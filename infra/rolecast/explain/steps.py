"""Splits a log into the steps of Docker, Podman, BuildKit, GitHub Actions or Azure Pipelines.

A step that succeeded often prints errors too, and none of them is why the build failed.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from rolecast.explain.text import PREFIX

_INSTRUCTION = (
    r"(?i:from|run|add|copy|arg|env|workdir|user|cmd|entrypoint|label|expose|volume|shell|maintainer"
    r"|onbuild|healthcheck|stopsignal)\s"
)
#: A line that starts or ends a step, or a run of one BuildKit step's output. The start of a step shows that
#: the one before it has ended, but a build's first step says nothing about the text above it.
_MARKER = re.compile(
    rf"\n(?>{PREFIX}){{0,3}}?(?:"
    rf"(?P<first>(?:\[\d+/\d+\] )?(?:Step|STEP) 1(?:/\d+)? ?: (?={_INSTRUCTION}))"
    rf"|(?P<next>(?:\[\d+/\d+\] )?(?:Step|STEP) \d+(?:/\d+)? ?: (?={_INSTRUCTION})"
    r"|##\[group\]Run |##\[section\]Starting: )"
    r"|(?P<built>Successfully built [0-9a-f]{12}$)"
    r"|(?P<exited>The command '.* returned a non-zero code|.{0,9}rror:? building at STEP|##\[error\])"
    r"|(?P<unsolved>(?:ERROR: )?(?:failed to build: )?failed to solve)"
    r"|#(?P<number>\d+) (?:(?P<header>\[)|(?P<done>DONE \d|CACHED$|CANCELED$)|(?P<error>ERROR\b)"
    rf"|\d.*(?:\n(?>{PREFIX}){{0,3}}?#(?P=number) \d.*)*+)?)",
    re.MULTILINE,
)
#: Every marker has one of these. Most large logs have none, and are spared the search.
_MARKER_WORDS = ("Step ", "STEP ", "#", "Successfully built", "non-zero code", "failed to solve")


class Reader(Protocol):
    def add(self, text: str, first_line: int) -> None:
        """Takes the next lines of a step. `first_line` is their number in the whole log."""


R = TypeVar("R", bound=Reader)


@dataclass(eq=False)
class _Step(Generic[R]):
    reader: R
    #: False for text that no marker started, such as all of a log that has no steps.
    has_header: bool = True
    failed: bool = False


def read_failed_steps(blocks: Iterable[str], new_reader: Callable[[], R]) -> list[R]:
    """Gives each step's lines to a reader of its own, and returns the readers of the steps that failed.

    If no step is marked as failed, it returns those of all steps that are not known to have succeeded.
    """
    current = _Step(new_reader(), has_header=False)
    ended: list[_Step[R]] = []
    parallel: dict[str, _Step[R]] = {}  # BuildKit's unfinished steps by number. Their lines are interleaved.
    line = 1
    for marker, text in _sections(blocks):
        kind, number = (marker.lastgroup, marker["number"]) if marker else (None, None)
        if kind in ("first", "next", "built"):
            if current.failed or kind == "first":
                ended.append(current)
            current = _Step(new_reader(), has_header=kind != "built")
        elif kind == "unsolved" or (kind == "exited" and current.has_header):
            current.failed = True
        elif kind == "header" and number and number not in parallel:
            parallel[number] = _Step(new_reader())
        parallel.get(number or "", current).reader.add(text, line)
        line += text.count("\n")
        if kind in ("done", "error") and (step := parallel.pop(number or "", None)) and kind == "error":
            step.failed = True
            ended.append(step)
    steps = [*ended, *parallel.values(), current]
    return [step.reader for step in [step for step in steps if step.failed] or steps]


def _sections(blocks: Iterable[str]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Yields each marker with its whole lines, and the text between markers with None."""
    for block in blocks:
        position = 0
        if any(word in block for word in _MARKER_WORDS):
            for marker in _MARKER.finditer("\n" + block):
                if position < marker.start():
                    yield None, block[position : marker.start()]
                position = block.find("\n", marker.end() - 1) + 1 or len(block)
                yield marker, block[marker.start() : position]
        if position < len(block):
            yield None, block[position:]
