"""Decodes users' files (UTF-8, UTF-16 or UTF-32, with or without a byte order mark), and spells sizes."""

import codecs
import itertools
import json
from collections.abc import Iterator


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(json.detect_encoding(data), errors)


def decode_chunks(chunks: Iterator[bytes], errors: str) -> Iterator[str]:
    """Decodes a file in pieces. The first piece must hold its first four bytes."""
    first = next(chunks, b"")
    return codecs.iterdecode(itertools.chain([first], chunks), json.detect_encoding(first), errors)


def in_units(size: int) -> str:
    """Returns a number of bytes in kB, MB or GB."""
    unit, factor = next(((u, f) for u, f in (("GB", 1e9), ("MB", 1e6)) if size >= f), ("kB", 1e3))
    return f"{size / factor:.{0 if size >= 100 * factor else 1}f} {unit}"
