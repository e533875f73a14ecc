"""Reads a size as users write it."""

import re
from decimal import Decimal

from rolecast.errors import UsageError


def bytes_in(text: str) -> int | None:
    """Returns the bytes in a size, or None. 10G and 10GB count in thousands, and 10GiB in 1024s."""
    if not (match := re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?) ?(?:([kmgt])(i?))?b?", text.lower(), re.ASCII)):
        return None
    factor: int = (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ")
    return int(Decimal(match[1]) * factor)


def size_limit(text: str, where: str) -> int:
    """Returns the bytes in a limit. `where` is its file and line, or its option."""
    if not (size := bytes_in(text.strip())):
        raise UsageError(f'{where}: "{text[:100]}" is not a size above zero', "write it as in 2GB or 500MiB.")
    return size
