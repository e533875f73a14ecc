"""Sends tar archives and answers to rolecast.

An answer is the pieces of an archive, if it has one, then an empty piece, then a piece of JSON. A piece is
its length in four bytes, followed by its data.
"""

from __future__ import annotations

import json
import os
import stat
import struct
import sys
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rolecast.runtime.agent.files import CHUNK, names_path, xattrs

_TYPES = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
    stat.S_IFIFO: tarfile.FIFOTYPE,
    stat.S_IFCHR: tarfile.CHRTYPE,
    stat.S_IFBLK: tarfile.BLKTYPE,
}


def send(piece: bytes | bytearray) -> None:
    sys.stdout.buffer.write(struct.pack(">L", len(piece)))
    sys.stdout.buffer.write(piece)


def answer(content: dict[str, Any]) -> None:
    send(b"")
    send(json.dumps(content).encode())
    sys.stdout.flush()


class Archive:
    """Sends a tar archive while it searches it for `needles`, which are in hexadecimal, and for `paths`."""

    def __init__(
        self,
        needles: Iterable[str],
        paths: Iterable[str] = (),
        links: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`links` has all the names of each hard-linked file."""
        self._paths, self._links = [*map(os.fsencode, paths)], links or {}
        self._needles = [bytes.fromhex(needle) for needle in needles]
        #: For each needle that was found, the first file that holds it.
        self.seen: dict[str, str] = {}
        self._first_names: dict[str, str] = {}
        self._unsent = bytearray()

    def add(self, path: str, status: os.stat_result, mtime: int | None = None) -> None:
        """Adds a file with this status, and with its own time unless `mtime` is given."""
        if os.path.basename(path).startswith(".wh."):
            raise ValueError(f"{path}: an image cannot hold a name that begins with .wh.")
        info = tarfile.TarInfo(path[1:])
        info.type = _TYPES[stat.S_IFMT(status.st_mode)]
        info.mode, info.uid, info.gid = stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid
        info.mtime = max(0, int(status.st_mtime)) if mtime is None else mtime
        info.pax_headers = {f"SCHILY.xattr.{name}": value for name, value in xattrs(path).items()}
        if info.isreg():
            first = self._first_names.setdefault(self._links.get(path, [path])[0], path)
            if first == path:
                info.size = status.st_size
            else:
                info.type, info.linkname = tarfile.LNKTYPE, first[1:]
        elif info.issym():
            info.linkname = os.readlink(path)
        elif info.isdev():
            info.devmajor, info.devminor = os.major(status.st_rdev), os.minor(status.st_rdev)
        self.add_header(info)
        if info.size:
            self._add_content(path, info.size)

    def add_text(self, path: str, text: str) -> None:
        info, data = tarfile.TarInfo(path[1:]), os.fsencode(text)
        info.size = len(data)
        self.add_header(info)
        self._search(path, data)
        self._write(data + bytes(-len(data) % tarfile.BLOCKSIZE))

    def add_header(self, info: tarfile.TarInfo) -> None:
        block = info.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
        self._search("/" + info.name, block)
        self._write(block)

    def finish(self) -> None:
        send(self._unsent + bytes(2 * tarfile.BLOCKSIZE))

    def _add_content(self, path: str, size: int) -> None:
        overlap, tail, left = max(map(len, [*self._needles, *self._paths]), default=0) + 16, b"", size
        with open(path, "rb", buffering=0) as file:
            while left:
                chunk = file.read(min(CHUNK, left))
                if not chunk:
                    raise ValueError(f"{path} shrank while it was being read")
                left -= len(chunk)
                self._search(path, tail + chunk)
                tail = chunk[-overlap:]
                self._write(chunk if left else chunk + bytes(-size % tarfile.BLOCKSIZE))

    def _write(self, data: bytes) -> None:
        """Sends large pieces at once, and gathers small ones."""
        if len(self._unsent) + len(data) < CHUNK:
            self._unsent += data
            return
        if self._unsent:
            send(self._unsent)
            self._unsent.clear()
        send(data)

    def _search(self, path: str, data: bytes) -> None:
        for needle in self._needles:
            if needle in data:
                self.seen.setdefault(needle.hex(), path)
        for wanted in self._paths:
            if names_path(data, wanted):
                self.seen.setdefault(wanted.hex(), path)
