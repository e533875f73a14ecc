"""Finds the Debian packages that hold a file, in a release's Contents indexes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from xopen import xopen

_BLOCK = 16 << 20


def packages_with(indexes: Sequence[Path], text: str, patterns: Sequence[str]) -> list[str]:
    """Returns the packages that have a file whose path holds `text` and matches a pattern, in any case.

    An earlier pattern's packages come first, and among those the shortest names. Paths have no leading /.
    """
    wanted = [re.compile(pattern, re.IGNORECASE) for pattern in patterns]
    found = set()
    for line in (line for index in indexes for line in _lines_with(index, text.lower().encode())):
        path, _, owners = line.decode(errors="replace").rpartition(" ")
        for rank in (rank for rank, pattern in enumerate(wanted) if pattern.fullmatch(path.rstrip())):
            names = (owner.rpartition("/")[2] for owner in owners.split(","))
            found |= {(rank, len(name), name) for name in names}
    return list(dict.fromkeys(name for *_, name in sorted(found)))


def _lines_with(index: Path, text: bytes) -> Iterator[bytes]:
    """Yields the lines that hold a text, in lower case. An index has millions, so they are not split."""
    with xopen(index, "rb", threads=0) as file:
        while block := (file.read(_BLOCK) + file.readline()).lower():
            end = 0
            while (at := block.find(text, end)) >= 0:
                end = block.find(b"\n", at) + 1 or len(block)
                yield block[block.rfind(b"\n", 0, at) + 1 : end].rstrip()
