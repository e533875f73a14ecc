"""Turns a saved log into plain lines of text."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from rolecast.text import decode_chunks

#: About this many characters are read at a time.
BLOCK_SIZE = 1 << 20
#: A longer line is read only this many characters to each side of a match.
LINE_WIDTH = 1000
#: A terminal's codes for colours, cursor movements and hyperlinks.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])")
#: How JSON, shells and pagers write out the start of such a code.
_WRITTEN_ESCAPES = ("\\u001b[", "\\x1b[", "\\033[", "\\e[", "^[[", "\u241b[")
#: GCC's curly quotes, and the character that stands for a byte that could not be decoded.
_QUOTES = "\u2018\u2019\ufffd"
#: What GitHub, GitLab, Jenkins, Azure, Cloud Build, BuildKit or torchrun puts before a line.
PREFIX = (
    r"\ufeff|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?\]? ?"
    r"|\d\d[OE][ +]|#\d+ [\d.]+ |\d+\.\d{1,3} |##\[\w+\]|\[rank\d+\]: |Step #\d+(?: - \"[^\"\n]*\")?: "
    r"|[^\t\n]+\t[^\t\n]+\t(?=\d{4}-)"
)
#: Starting with a line end makes the search much faster than ^ does.
_PREFIXES = re.compile(rf"\n(?:{PREFIX})+")


def decode(stream: BinaryIO) -> Iterator[str]:
    """Returns the text of a log in pieces. The log may be compressed."""
    return decode_chunks(_read(stream), "replace")


def _read(stream: BinaryIO) -> Iterator[bytes]:
    """Yields the log's decompressed bytes. Raises OSError if they cannot be read."""
    from xopen import xopen

    try:
        log = xopen(stream, "rb", threads=0)
        while chunk := log.read(BLOCK_SIZE):
            yield chunk
    except OSError:
        raise
    except Exception as error:  # Each decompressor has exception classes of its own.
        raise OSError(f"the compressed data is damaged or cut short ({error})") from error


def blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Yields cleaned text in blocks of whole lines. A line that is longer than a block is split."""
    rest = ""
    for piece in pieces:
        text = rest + piece
        end = text.rfind("\n") + 1
        if not end and len(text) > BLOCK_SIZE:
            end = max(text.rfind("\r") + 1, len(text) - 4096)
        if end:
            yield clean(text[:end])
        rest = text[end:]
    if rest:
        yield clean(rest)


def clean(text: str) -> str:
    """Returns the text with straight quotes and Unix line ends, and without terminal codes or NULs."""
    for quote in _QUOTES:
        text = text.replace(quote, "'")
    text = text.replace("\0", "")
    for spelling in _WRITTEN_ESCAPES:
        if spelling[0] in text:
            text = text.replace(spelling, "\x1b[")
    return _ESCAPES.sub("", text).replace("\r\n", "\n")


def strip_prefixes(lines: str) -> str:
    """Returns the lines without the timestamps and step numbers that CI adds.

    Lines that a terminal drew over, or that were quoted in a JSON string, become lines of their own.
    """
    lines = lines.replace("\r", "\n").replace("\\n", "\n").replace('\\"', '"')
    return _PREFIXES.sub("\n", "\n" + lines)[1:]


def line_span(text: str, position: int, lines: int = 0, limit: int = LINE_WIDTH) -> tuple[int, int]:
    """Returns the start and end of the line at `position`, with `lines` more lines on each side.

    Neither is more than `limit` characters from `position`.
    """
    low, high = max(0, position - limit), min(len(text), position + limit)
    left, right = position + 1, position - 1
    for _ in range(lines + 1):
        left = text.rfind("\n", low, max(low, left - 1)) + 1 or low
        right = following if (following := text.find("\n", right + 1, high)) >= 0 else high
    return left, right
