"""Finds the first real error in a log, to show when no known cause fits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rolecast.explain.search import Block, Hit
from rolecast.masking import hide

#: How compilers, linkers, interpreters, build tools and package managers report an error.
_ERRORS = (
    r"\berror: |\berror : |\berror #\d+|\berror\[\w+\]: ",
    r"Error: |Error in \w+: ",
    r"Exception: ",
    r"\bERROR(?::| \[)",
    r"\bfatal *: ",
    r"\bFATAL: ",
    r"^\s*E: \w",
    r"CMake Error",
    r"undefined reference to ",
    r"multiple definition of ",
    r": cannot \w",
    r": (?:command )?not found$",
    r": No such file or directory$",
    r": Permission denied$",
    r"Segmentation fault",
    r"Assertion .* failed",
    r"terminate called ",
    r": \*\*\* ",
    r"^\s*FAILED\b",
)
#: Lines that only say that a command failed. The reason is in another line, often a later one.
_SUMMARY = re.compile(
    r"subprocess-exited-with-error|metadata-generation-failed|: \*\*\* \[|^\s*FAILED\b|ld returned \d"
    r"|(?:failed|errored out) with exit (?:code|status)|failed:? \((?:Exit|Aborted)|non-zero exit status"
    r"|[Ff]ailed (?:building wheel|to build|to solve)|did (?:not|NOT) complete"
    r"|error occurred during the fetch|ERROR: Exception:$|=> ERROR \[|error: command '.*' failed"
)
#: Source code that a traceback or a compiler quotes.
_QUOTED_CODE = re.compile(r"^\s*(?:\d+ +\||except\b|raise\b|#\s*error\b)")


@dataclass(frozen=True)
class ErrorLine:
    """A line of a log that reports an error."""

    #: Counted from 1.
    line: int
    text: str


class FirstErrorFinder:
    """Reads a log's blocks in order, and keeps the first error that says more than "a command failed"."""

    def __init__(self) -> None:
        self.error: ErrorLine | None = None
        #: The first line that only says that a command failed.
        self.summary: ErrorLine | None = None

    def has_error_before(self, line: int) -> bool:
        """Returns whether an error is reported above a line. Five lines are allowed for its heading."""
        return self.error is not None and self.error.line < line - 5

    def read(self, block: Block) -> None:
        if self.error:
            return
        hits = (hit for pattern in _ERRORS for hit in block.search(pattern))
        for hit in sorted(hits, key=lambda hit: hit.start):
            if hit.is_warning or _QUOTED_CODE.match(hit.line):
                continue
            if not _SUMMARY.search(hit.line):
                self.error = _error_line(block, hit)
                return
            self.summary = self.summary or _error_line(block, hit)


def first_of(finders: Iterable[FirstErrorFinder]) -> ErrorLine | None:
    """Returns the first error of several steps, or else their first report of a failed command."""
    lines = [(not one.error, line) for one in finders if (line := one.error or one.summary)]
    return min(lines, key=lambda entry: (entry[0], entry[1].line))[1] if lines else None


def _error_line(block: Block, hit: Hit) -> ErrorLine:
    """Returns the hit's line. One that ends with a colon, as CMake's do, gets the next line too."""
    text = hit.line.strip()
    if text.endswith(":"):
        _, after = block.context(hit, lines=2, limit=400)
        text += " " + after.partition("\n")[2].strip().partition("\n")[0]
    return ErrorLine(block.line_number(hit), hide(text.strip())[:400])
