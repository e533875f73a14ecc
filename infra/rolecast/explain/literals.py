"""Extracts the literal text that every match of a regular expression contains."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

#: A table for bytes.translate that turns everything but ASCII letters into spaces.
LETTERS_ONLY = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256))
#: The parts of an expression: an escape, a class, a count, the start of a group, plain text, anything else.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\{[\d,]*\}|\((?:\?(?:P<\w+>|<?[!=]|i?:))?|[\w :'/,-]+|.")


@dataclass(frozen=True)
class Words:
    """The words of some literal text."""

    whole: frozenset[bytes]
    #: The letters at the ends of the text, which may be only part of a word in the log.
    fragments: tuple[bytes, ...]


@dataclass(frozen=True)
class Literals:
    """The literal text that is in every match of one alternative of an expression."""

    longest: str
    required: Words
    #: For each group such as (a|b), the words of its alternatives. A match has those of one of them.
    choices: tuple[tuple[Words, ...], ...]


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
    pieces = [text.encode().translate(LETTERS_ONLY).split(b" ") for text in texts if text]
    whole = frozenset(word for piece in pieces for word in piece[1:-1] if word)
    fragments = {letters for piece in pieces for letters in (piece[0], piece[-1]) if letters}
    return Words(whole, tuple(sorted(fragments, key=len, reverse=True)))
