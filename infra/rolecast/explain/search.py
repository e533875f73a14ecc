"""Searches one block of a log for many regular expressions at once.

Trying every expression on every line is far too slow. An expression is skipped unless the block has all of
its literal words, and is then tried only on the lines that have its longest literal text.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rolecast.explain.text import line_span, strip_prefixes

_LETTERS_ONLY = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256))
_LONG_TOKEN = 500
#: The parts of an expression: an escape, a class, a count, the start of a group, plain text, anything else.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\{[\d,]*\}|\((?:\?(?:P<\w+>|<?[!=]|i?:))?|[\w :'/,-]+|.")
_WARNING = re.compile(
    r"(?i:warning|\bnote|\bremark)(?: #[\w-]+)?:|\bWARN(?:ING)?[:\] ]"
    r"|^[WI]\d{4} |: [WI] \w|^\s*(?:DEBUG:|-- |checking |[WI] (?:external|tensorflow)/)"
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


@dataclass(frozen=True)
class Words:
    """The words of some literal text."""

    whole: frozenset[bytes]
    #: The letters at the ends of the text, which may be only part of a word in the log.
    partial: tuple[bytes, ...]


@dataclass(frozen=True)
class Literals:
    """The literal text that is in every match of one alternative of an expression."""

    longest: str
    required: Words
    #: For each group such as (a|b), the words of its alternatives. A match has those of one of them.
    choices: tuple[tuple[Words, ...], ...]


class Block:
    """A part of a log to search, with some text on each side as context."""

    def __init__(self, before: str, body: str, after: str, first_line: int) -> None:
        self.text = before + body + after
        self._start, self._end = len(before), len(before) + len(body)
        self.first_line = first_line
        self._words = _words_in(self.text)
        self._joined_words = b" ".join(self._words)
        self._letters: dict[bytes, bool] = {}
        self._lines: dict[str, list[tuple[int, int, str]]] = {}
        self._stripped: dict[tuple[int, int], str] = {}

    def search(self, pattern: str) -> Iterator[Hit]:
        """Yields a hit for each line that the expression matches."""
        for literal in literals(pattern):
            if self._has(literal.required) and all(any(map(self._has, one)) for one in literal.choices):
                search = compiled(pattern).search
                for start, end, line in self._lines_with(literal.longest):
                    if match := search(line):
                        yield Hit(start, end, match)

    def _has(self, needed: Words) -> bool:
        return needed.whole <= self._words and all(map(self._has_letters, needed.partial))

    def _has_letters(self, letters: bytes) -> bool:
        if letters not in self._letters:
            self._letters[letters] = letters in self._words or letters in self._joined_words
        return self._letters[letters]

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
    return set(b" ".join(kept).translate(_LETTERS_ONLY).split())


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Returns the compiled expression. Most are never needed, so none is compiled in advance."""
    return re.compile(pattern, re.MULTILINE)


@functools.cache
def literals(pattern: str) -> list[Literals]:
    """Returns the literal text of each top-level alternative of an expression."""
    return _parse(iter([] if pattern.startswith("(?i)") else _TOKEN.findall(pattern)))


def _parse(tokens: Iterator[str]) -> list[Literals]:
    """Reads the alternatives of a group, up to its closing parenthesis.

    A double quote does not count as literal, because a log in JSON has a backslash before it.
    """
    alternatives: list[Literals] = []
    texts, previous = [""], ""
    groups: list[list[Literals]] = []
    for token in itertools.chain(tokens, [")"]):
        if token in ("|", ")"):
            choices = tuple(tuple(one.required for one in group) for group in groups if group)
            alternatives.append(Literals(max(texts, key=len), _words(texts), choices))
            if token == ")":
                break
            texts, groups = [""], []
        elif token[0] == "\\" and not token[1].isalnum():
            texts[-1] += token[1]
        elif token[0] not in '\\([{.^$?*+"':
            texts[-1] += token
        else:
            if token[0] == "(":
                group = _parse(tokens)
                groups.append([] if token.endswith(("!", "=", "i:")) else group)  # Lookarounds, any case.
            elif token[0] in "?*{":  # What came just before is optional.
                texts[-1] = texts[-1][:-1]
                if previous.startswith("("):
                    groups.pop()
            texts.append("")
        previous = token
    return alternatives


def _words(texts: list[str]) -> Words:
    pieces = [text.encode().translate(_LETTERS_ONLY).split(b" ") for text in texts if text]
    whole = frozenset(word for piece in pieces for word in piece[1:-1] if word)
    partial = {letters for piece in pieces for letters in (piece[0], piece[-1]) if letters}
    return Words(whole, tuple(sorted(partial, key=len, reverse=True)))
