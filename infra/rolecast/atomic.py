"""Writes files so that no reader ever sees a part of one."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

#: The mode of the cache's own files.
PRIVATE = 0o600


class PartialFile:
    """A new file in a folder. It is removed at the end of the `with` block, unless `rename` was called.

    Where the system allows, it has no name until then, so that even SIGKILL leaves nothing. Elsewhere it is
    named partial-XXXXXXXX, which cache/eviction.py knows as a leftover.
    """

    def __init__(self, folder: Path, mode: int = 0o666) -> None:
        self._path = folder / f"partial-{os.urandom(4).hex()}"
        unnamed = getattr(os, "O_TMPFILE", 0) if os.path.isdir("/proc/self/fd") else 0
        try:
            handle = os.open(folder, os.O_WRONLY | unnamed, mode)
        except OSError:
            handle = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        self.file = open(handle, "wb")  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._path.unlink(missing_ok=True)
        self.file.close()

    def rename(self, path: Path) -> None:
        """Puts the file at a path in its folder, in place of any file that is there."""
        if not self._path.exists():  # with a folder's descriptor, Python follows the link
            os.link(f"/proc/self/fd/{self.file.fileno()}", self._path, src_dir_fd=self.file.fileno())
        self.file.close()
        self._path.replace(path)


def write_file(path: Path, chunks: Iterable[bytes], mode: int = 0o666) -> None:
    """Replaces a file whole or not at all, and makes its folder if need be. The umask applies to `mode`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with PartialFile(path.parent, mode) as partial:
        partial.file.writelines(chunks)
        partial.rename(path)


def write_checked(path: Path, content: object) -> None:
    """Writes a private file of JSON with a checksum."""
    write_file(path, [json.dumps({"checksum": _checksum(content), "record": content}).encode()], PRIVATE)


def read_checked(path: Path) -> Any:
    """Returns what `write_checked` wrote, or None if the file is missing or damaged."""
    with suppress(OSError, KeyError, TypeError, ValueError):
        document = json.loads(path.read_bytes())
        if document["checksum"] == _checksum(document["record"]):
            return document["record"]
    return None


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()
