"""Reads a checkout's files as text, and notes each one that was looked for."""

import bisect
import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from rolecast.errors import UsageError
from rolecast.text import decode

#: How deep files, or the configs of a bazelrc, may include one another.
MAX_DEPTH = 100


@dataclass(frozen=True)
class Found:
    """A value from a checkout, and the FILE:LINE at which it stands."""

    value: str
    place: str


class Files:
    """The files of one checkout, by their paths from its root. Each is read once."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise UsageError(f"the project {root} is not a folder", "give the root of a checkout.")
        self.root = Path(os.path.abspath(root))
        self._texts: dict[str, str | None] = {}
        self._line_ends: dict[str, list[int]] = {}

    def text(self, name: str) -> str | None:
        """Returns a file's text, or None if there is no such file."""
        name = os.path.normpath(name)
        if name not in self._texts:
            path = self.root / name
            try:
                self._texts[name] = plain_text(path.read_bytes()) if path.is_file() else None
            except OSError as error:
                raise UsageError(f"cannot read {path}: {error.strerror}") from error
        return self._texts[name]

    def lines(self, name: str) -> list[Found]:
        """Returns the lines of a file that are neither empty nor comments, without trailing comments."""
        numbered = enumerate((self.text(name) or "").split("\n"), 1)
        lines = (Found(line.partition("#")[0].strip(), f"{name}:{number}") for number, line in numbered)
        return [line for line in lines if line.value]

    def matching(self, pattern: str) -> list[str]:
        """Returns the names of the files that match a glob."""
        names = sorted(str(path.relative_to(self.root)) for path in self.root.glob(pattern))
        return [name for name in names if self.text(name) is not None]

    def place(self, name: str, offset: int) -> str:
        """Returns FILE:LINE for a position in a file's text."""
        if name not in self._line_ends:
            self._line_ends[name] = [end.start() for end in re.finditer("\n", self.text(name) or "")]
        return f"{name}:{bisect.bisect_left(self._line_ends[name], offset) + 1}"

    @property
    def found_any(self) -> bool:
        return any(text is not None for text in self._texts.values())

    def digest(self) -> str:
        """Returns a hash of the files that were read so far. The checkout's location is no part of it."""
        return hashlib.sha256(json.dumps(self._texts, sort_keys=True).encode()).hexdigest()


def plain_text(data: bytes) -> str:
    """Returns a file's text with Unix line ends. Bytes that cannot be decoded are replaced."""
    return decode(data, "replace").replace("\r\n", "\n").replace("\r", "\n")
