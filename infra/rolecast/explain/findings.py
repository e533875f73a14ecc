"""Finds known causes in the failed steps of a log. It streams, so the log may be of any size."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO, Literal, NamedTuple

from rolecast.explain import text as logtext
from rolecast.explain.causes import Cause, Families, causes
from rolecast.explain.causes.families import Family, families_in
from rolecast.explain.first_error import ErrorLine, FirstErrorFinder, first_of
from rolecast.explain.search import Block, Hit
from rolecast.explain.steps import read_failed_steps
from rolecast.masking import hide

#: The most characters of context that a cause sees on each side of its line.
_CONTEXT = 16000
#: This many characters at the start of a log are also searched for signs of its family.
_HEAD = 200_000
#: A build succeeded if its log's last line matches _SUCCESS and no line has one of _FAILURES.
_SUCCESS = re.compile(
    r"Build completed successfully|Successfully (?:installed|built|tagged)|\[100%\] Built target"
    r"|100% tests passed|Build files have been written|Job succeeded|Finished: SUCCESS"
)
_FAILURES = ("did NOT complete", ": *** ", "FAILED", "exit code", "exit status", "Configuring incomplete")
#: A package manager or CMake has finished. The errors above this line did not stop the step.
_COMMAND_FINISHED = (
    r"^ *Successfully installed \w",
    r"^ *Installing collected packages: ",
    r"^ *Installed /\S+\.egg$",
    r"^Complete!$",
    r"^OK: \d+ MiB in \d+ packages",
    r"^ *-- Build files have been written",
)
#: A cause that a warning names replaces a general cause at most this many lines below it.
_WARNING_REACH = 12


@dataclass(frozen=True)
class Finding:
    """A known cause that a log shows."""

    id: str
    #: The number of the line that shows it, counted from 1.
    line: int
    cause: str
    fix: str
    #: The text of that line.
    text: str
    #: The program, header or library that the line names, if the cause is about one.
    file: str = ""
    #: What the checks of an image say. "found" is a fault that only they show: its line is 0, and its text
    #: is the check's command.
    status: Literal["unchecked", "confirmed", "dropped", "found"] = "unchecked"
    #: The ids of the checks that say so.
    checks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """The known causes that a log shows, in the order of their lines."""

    findings: list[Finding]
    #: The first real error of the step that failed. It is set only if the log shows no known cause.
    first_error: ErrorLine | None = None
    #: The log's causes that the checks show the image not to have.
    dropped: list[Finding] = field(default_factory=list)


def explain_log(stream: BinaryIO) -> Explanation:
    """Returns the known causes in a saved log, or its first error if there is none."""
    return _explain(logtext.decode(stream), {})


def explain_text(
    text: str, facts: Mapping[str, str] | None = None, family: Family | None = None
) -> list[Finding]:
    """Returns the known causes in a command's output.

    `facts` are values for the causes' placeholders, such as {"gcc": "14"}. They override what is guessed
    from the lines around a match. Fixes name the packages of `family`, or of the family that the text shows.
    """
    return _explain([text], facts or {}, family).findings


def _explain(pieces: Iterable[str], facts: Mapping[str, str], family: Family | None = None) -> Explanation:
    log = _Log(family)
    steps = read_failed_steps(log.blocks(pieces), lambda: _StepReader(log, facts))
    if log.succeeded:
        return Explanation([])
    results = [step.finish() for step in steps]
    if findings := _root_causes([match for result in results for match in result.matches.values()]):
        return Explanation(findings)
    return Explanation([], first_of(result.errors for result in results))


class _Match(NamedTuple):
    """A finding, with the entry of the catalogue that made it."""

    finding: Finding
    cause: Cause
    in_warning: bool


def _root_causes(matches: list[_Match]) -> list[Finding]:
    """Returns each cause once, without consequences of other causes. A fallback counts only alone."""
    matches = sorted(matches, key=lambda match: match.finding.line)
    if all(match.cause.fallback for match in matches):
        return [match.finding for match in matches[:1]]
    ids = {match.cause.id for match in matches}
    hidden = {name for cause in causes() if cause.id in ids for name in cause.hides}
    warnings = [one.finding.line for one in matches if one.in_warning and one.cause.id not in hidden]
    first: dict[str, Finding] = {}
    for finding, cause, _ in matches:
        follows_warning = any(0 < finding.line - line <= _WARNING_REACH for line in warnings)
        if not (cause.id in hidden or cause.fallback or (cause.general and follows_warning)):
            first.setdefault(cause.id, finding)
    return list(first.values())


class _Log:
    """What is known of the log as a whole: its family of systems, and whether the build succeeded."""

    def __init__(self, family: Family | None) -> None:
        self._family = family
        self._head = self._last_line = ""
        self._has_failure = False

    def blocks(self, pieces: Iterable[str]) -> Iterator[str]:
        """Yields the log's cleaned text."""
        for block in logtext.blocks(pieces):
            self._head += block[: _HEAD - len(self._head)]
            self._has_failure = self._has_failure or any(mark in block for mark in _FAILURES)
            self._last_line = block[-_CONTEXT:].rstrip().rpartition("\n")[2] or self._last_line
            yield block

    @property
    def succeeded(self) -> bool:
        return not self._has_failure and _SUCCESS.search(self._last_line) is not None

    def families(self, block: Block) -> Families:
        return functools.cache(
            lambda: (self._family,) if self._family else families_in(self._head + block.text)
        )


@dataclass
class _Evidence:
    """The first match of each cause, by id, and the first error, in a stretch of a step."""

    matches: dict[str, _Match] = field(default_factory=dict)
    errors: FirstErrorFinder = field(default_factory=FirstErrorFinder)

    def __bool__(self) -> bool:
        return bool(self.matches or self.errors.error or self.errors.summary)


class _StepReader:
    """Searches one step, a block at a time, and keeps the errors since the last command that finished."""

    def __init__(self, log: _Log, facts: Mapping[str, str]) -> None:
        self._log, self._facts = log, facts
        self._latest, self._earlier = _Evidence(), _Evidence()
        #: The end of the text that was searched, as context.
        self._before = ""
        #: The text that is not yet searched, its length, and the numbers of its first line and of the next.
        self._unread: list[str] = []
        self._length = self._first_line = self._next_line = 0

    def add(self, text: str, first_line: int) -> None:
        if not self._first_line:
            self._first_line = self._next_line = first_line
        # Empty lines stand for those of other steps, which keeps the numbers right.
        self._unread.append("\n" * (first_line - self._next_line) + text)
        self._length += len(self._unread[-1])
        self._next_line = first_line + text.count("\n")
        if self._length > logtext.BLOCK_SIZE // 2 + 2 * _CONTEXT:
            unread = "".join(self._unread)
            end = len(unread) - _CONTEXT
            self._search(unread, unread.rfind("\n", end - _CONTEXT, end) + 1 or end)

    def finish(self) -> _Evidence:
        """Searches the rest of the step. Earlier errors count if none follows the last finished command."""
        if unread := "".join(self._unread):
            self._search(unread, len(unread))
        return self._latest or self._earlier

    def _search(self, unread: str, end: int) -> None:
        body, after = unread[:end], unread[end:]
        self._unread, self._length = [after], len(after)
        block = Block(self._before, body, after, self._first_line)
        if finished := [hit for pattern in _COMMAND_FINISHED for hit in block.search(pattern)]:
            above, block = block.split(max(finished, key=lambda hit: hit.start))
            self._read(above)
            self._latest, self._earlier = _Evidence(), self._latest or self._earlier
        self._read(block)
        self._before = (self._before + body[-_CONTEXT:])[-_CONTEXT:]
        self._first_line += body.count("\n")

    def _read(self, block: Block) -> None:
        self._latest.errors.read(block)
        matches = _matches(block, self._latest.errors, self._facts, self._log.families(block))
        for match in sorted(matches, key=lambda match: match.finding.line):
            self._latest.matches.setdefault(match.cause.id, match)


def _matches(
    block: Block, errors: FirstErrorFinder, facts: Mapping[str, str], families: Families
) -> Iterator[_Match]:
    """Yields each cause's first match in a block. A line gets only the first cause that fits it."""
    explained: set[int] = set()
    for cause in causes():
        first: tuple[Hit, str, str] | None = None
        for hit in _hits(cause, block, errors):
            if hit.start in explained or cause.look_up(hit.match) is None:
                continue
            if hit.is_warning and not cause.warning:
                continue
            before, after = block.context(hit, cause.lines, _CONTEXT)
            if described := cause.describe(hit.match, before, after, facts, families):
                explained.add(hit.start)
                if not first or hit.start < first[0].start:
                    first = (hit, *described)
        if first:
            hit, text, fix = first
            line, file = hide(hit.line.strip())[:400], hide(hit.match.groupdict().get("file") or "")
            finding = Finding(cause.id, block.line_number(hit), hide(text), hide(fix), line, file)
            yield _Match(finding, cause, hit.is_warning)


def _hits(cause: Cause, block: Block, errors: FirstErrorFinder) -> Iterator[Hit]:
    """Yields the matches of a cause's expressions. Those of a fallback end with the log's first error."""
    if cause.fallback and errors.has_error_before(block.first_line):
        return
    for pattern in cause.match:
        for hit in block.search(pattern):
            if cause.fallback and errors.has_error_before(block.line_number(hit)):
                break
            yield hit
