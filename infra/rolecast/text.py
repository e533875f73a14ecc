"""Decodes users' files, which may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import codecs
import itertools
import json
from collections.abc import Iterator


def decode(data: bytes, errors: str = "strict") -> str:
    return "".join(decode_chunks(iter([data]), errors))


def decode_chunks(chunks: Iterator[bytes], errors: str) -> Iterator[str]:
    """Decodes a file in pieces. The first piece must hold its first four bytes."""
    first = next(chunks, b"")
    return codecs.iterdecode(itertools.chain([first], chunks), json.detect_encoding(first), errors)
