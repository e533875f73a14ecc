"""Finds known causes in a log. Only a few blocks are in memory at a time, so the log may be of any size."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO

from rolecast.explain import text as logtext
from rolecast.explain.causes import Cause, Families, causes
from rolecast.explain.causes.families import Family, families_in
from rolecast.explain.first_error import ErrorLine, FirstErrorFinder
from rolecast.explain.search import Block, Hit
from rolecast.masking import hide

#: The most characters of context that a cause sees on each side of its line.
_CONTEXT = 16000
#: This many characters at the start of a log are also searched for signs of its family.
_HEAD = 200_000
#: One cause is reported for at most this many different files or names.
_MAX_VARIANTS = 5
#: A build succeeded if its log's last line matches _SUCCESS and no line has one of _FAILURES.
_SUCCESS = re.compile(
    r"Build completed successfully|Successfully (?:installed|built|tagged)|\[100%\] Built target"
    r"|100% tests passed|Build files have been written|Job succeeded|Finished: SUCCESS"
)
_FAILURES = ("did NOT complete", ": *** ", "FAILED", "exit code", "exit status", "Configuring incomplete")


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


@dataclass(frozen=True)
class Explanation:
    """The known causes that a log shows, in the order of their lines."""

    findings: list[Finding]
    #: The log's first real error. It is set only if there is no finding.
    first_error: ErrorLine | None = None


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
    variants: dict[str, dict[str, Finding]] = {}
    errors = FirstErrorFinder()
    failed, head, last_line = False, "", ""
    for block in _blocks(pieces):
        head = head or block.text[:_HEAD]
        errors.read(block)
        for finding in _findings(block, errors, facts, _families(family, head, block)):
            known = variants.setdefault(finding.id, {})
            if len(known) < _MAX_VARIANTS:
                known.setdefault(finding.cause, finding)
        failed = failed or any(mark in block.text for mark in _FAILURES)
        last_line = block.text[-_CONTEXT:].rstrip().rpartition("\n")[2]
    if not failed and _SUCCESS.search(last_line):
        return Explanation([])
    found = [finding for known in variants.values() for finding in known.values()]
    findings = _worth_reporting(sorted(found, key=lambda finding: finding.line))
    return Explanation(findings, None if findings else errors.result)


def _worth_reporting(found: list[Finding]) -> list[Finding]:
    """Returns the findings that are no consequence of another, or else the first fallback."""
    ids = {finding.id for finding in found}
    hidden = {name for cause in causes() if cause.id in ids for name in cause.hides}
    fallbacks = {cause.id for cause in causes() if cause.fallback}
    if ids - fallbacks:
        return [finding for finding in found if finding.id not in hidden | fallbacks]
    return found[:1]


def _blocks(pieces: Iterable[str]) -> Iterator[Block]:
    before, first_line = "", 1
    for body, following in itertools.pairwise(itertools.chain(logtext.blocks(pieces), [""])):
        yield Block(before, body, following[:_CONTEXT], first_line)
        before, first_line = (before + body[-_CONTEXT:])[-_CONTEXT:], first_line + body.count("\n")


def _families(known: Family | None, head: str, block: Block) -> Families:
    return functools.cache(lambda: (known,) if known else families_in(head + block.text))


def _findings(
    block: Block, errors: FirstErrorFinder, facts: Mapping[str, str], families: Families
) -> Iterator[Finding]:
    """Yields the findings in a block. A line gets only the first cause that fits it."""
    explained: set[int] = set()
    for cause in causes():
        reported: set[str] = set()
        for hit in _hits(cause, block, errors):
            if hit.start in explained or cause.look_up(hit.match) is None:
                continue
            if hit.is_warning and not cause.warning:
                continue
            before, after = block.context(hit, cause.lines, _CONTEXT)
            if not (described := cause.describe(hit.match, before, after, facts, families)):
                continue
            explained.add(hit.start)
            text, fix = described
            if text not in reported and len(reported) < _MAX_VARIANTS:
                reported.add(text)
                line = hide(hit.line.strip())[:400]
                yield Finding(cause.id, block.line_number(hit), hide(text), hide(fix), line)


def _hits(cause: Cause, block: Block, errors: FirstErrorFinder) -> Iterator[Hit]:
    """Yields the matches of a cause's expressions. Those of a fallback end with the log's first error."""
    if cause.fallback and errors.has_error_before(block.first_line):
        return
    for pattern in cause.match:
        for hit in block.search(pattern):
            if cause.fallback and errors.has_error_before(block.line_number(hit)):
                break
            yield hit
