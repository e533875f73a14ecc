"""Searches one block of a log for many regular expressions at once.

Trying every expression on every line is far too slow. An expression is skipped unless the block has all of
its literal words, and is then tried only on the lines that have its longest literal text.
"""

import copy
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from rolecast.explain.literals import LETTERS_ONLY, Words, literals
from rolecast.explain.text import line_span, strip_prefixes

#: A longer run of letters and digits is taken to be base64.
_LONG_TOKEN = 500
_WARNING = re.compile(
    r"(?i:warning|\bnote|\bremark)(?: #[\w-]+)?:|\bWARN(?:ING)?[:\] ]"
    r"|^[WI]\d{4} |: [WI] \w|^\s*(?:DEBUG:|debconf: |-- |checking |[WI] (?:external|tensorflow)/)"
)
_ERROR = re.compile(r"\b(?:error|fatal):", re.IGNORECASE)


class Hit(NamedTuple):
    """A match of an expression in a line of a block."""

    #: Where the line starts and ends in the block's text.
    start: int
    end: int
    #: The match in that line, after its prefixes were stripped.
    match: re.Match[str]

    @property
    def line(self) -> str:
        """Returns the matched line. If the log's line quotes several lines, it is the one with the match."""
        text = self.match.string
        return text[slice(*line_span(text, self.match.start()))]

    @property
    def is_warning(self) -> bool:
        """Returns whether the line is a warning or a remark, which does not stop a build."""
        line = self.line
        warning, error = _WARNING.search(line), _ERROR.search(line)
        return warning is not None and not (error and error.start() < warning.start())


class Block:
    """A part of a log to search, with some text on each side as context."""

    def __init__(self, before: str, body: str, after: str, first_line: int) -> None:
        self.text = before + body + after
        self._start, self._end = len(before), len(before) + len(body)
        self.first_line = first_line
        self._words = _words_in(self.text)
        self._joined_words = b" ".join(self._words)
        self._fragments: dict[bytes, bool] = {}
        self._lines: dict[str, list[tuple[int, int, str]]] = {}
        self._stripped: dict[tuple[int, int], str] = {}

    def search(self, pattern: str) -> Iterator[Hit]:
        """Yields a hit for each line that the expression matches."""
        for literal in literals(pattern):
            has = self._has_words
            if has(literal.required) and all(any(map(has, choice)) for choice in literal.choices):
                search = compiled(pattern).search
                for start, end, line in self._lines_with(literal.longest):
                    if match := search(line):
                        yield Hit(start, end, match)

    def _has_words(self, needed: Words) -> bool:
        return needed.whole <= self._words and all(map(self._has_fragment, needed.fragments))

    def _has_fragment(self, letters: bytes) -> bool:
        if letters not in self._fragments:
            self._fragments[letters] = letters in self._words or letters in self._joined_words
        return self._fragments[letters]

    def split(self, hit: Hit) -> tuple["Block", "Block"]:
        """Returns the part above a hit's line, and the rest. Each keeps the other as context."""
        above, rest = copy.copy(self), copy.copy(self)
        above._end = rest._start = max(hit.start, self._start)
        above._lines, rest._lines = {}, {}
        rest.first_line = self.line_number(hit)
        return above, rest

    def line_number(self, hit: Hit) -> int:
        """Returns the number of the hit's line in the whole log, counted from 1."""
        return self.first_line + self.text.count("\n", self._start, hit.start)

    def context(self, hit: Hit, lines: int, limit: int) -> tuple[str, str]:
        """Returns the text before and after a hit's match: `lines` lines or `limit` characters of each."""
        low, _ = line_span(self.text, hit.start, lines, limit)
        _, high = line_span(self.text, hit.end, lines, limit)
        line = hit.match.string
        return (
            strip_prefixes(self.text[low : hit.start]) + line[: hit.match.start()],
            line[hit.match.end() :] + strip_prefixes(self.text[hit.end : high]),
        )

    def _lines_with(self, literal: str) -> list[tuple[int, int, str]]:
        if literal not in self._lines:
            lines = self._lines[literal] = []
            position, stop = self._start, self._end + len(literal) - 1
            while position < self._end and (position := self.text.find(literal, position, stop)) >= 0:
                start, end = span = line_span(self.text, position)
                if span not in self._stripped:
                    self._stripped[span] = strip_prefixes(self.text[start:end])
                lines.append((start, end, self._stripped[span]))
                position = end + 1
        return self._lines[literal]


def _words_in(text: str) -> set[bytes]:
    """Returns a text's runs of letters. Long base64 is cut to its two ends, as it has a great many."""
    tokens = set(text.encode(errors="replace").split())
    encoded = {
        token for token in tokens if len(token) > _LONG_TOKEN and token.translate(None, b"+/=").isalnum()
    }
    kept = (tokens - encoded) | {end for token in encoded for end in (token[:60], token[-60:])}
    return set(b" ".join(kept).translate(LETTERS_ONLY).split())


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Returns the compiled expression. Most are never needed, so none is compiled in advance."""
    return re.compile(pattern, re.MULTILINE)
