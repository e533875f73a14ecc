"""Streams the copy of a checkout as a tar archive."""

import hashlib
import os
import stat
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from rolecast import settings
from rolecast.oci import tars
from rolecast.oci.store import CHUNK
from rolecast.verify.project_run.digest import digest_of, mode_of
from rolecast.verify.project_run.listing import Listing, reading

#: An empty folder beside the copy.
HOME = "home"


class Archive:
    """The archive of a listing. Everything in it belongs to one user, and files keep their times."""

    def __init__(self, listing: Listing, uid: int, gid: int) -> None:
        self._listing, self._uid, self._gid = listing, uid, gid
        self._contents: dict[str, str] = {}
        #: The digest of what was sent, even if the checkout changed meanwhile. Set when `chunks` has run out.
        self.digest = ""

    def chunks(self) -> Iterator[bytes]:
        listing, root = self._listing, PurePosixPath(self._listing.root)
        for folder in [HOME, *root.parents[-2::-1], root]:
            yield self._header(str(folder), tarfile.DIRTYPE).tobuf()
        with reading():
            for name, status in listing.entries.items():
                if stat.S_ISDIR(status.st_mode):
                    yield self._header(f"{root}/{name}", tarfile.DIRTYPE).tobuf()
                elif stat.S_ISLNK(status.st_mode):
                    link = self._header(f"{root}/{name}", tarfile.SYMTYPE)
                    link.linkname, link.mtime = listing.link_target(name), status.st_mtime
                    yield link.tobuf()
                else:
                    yield from self._file(name, status)
            self.digest = digest_of(listing, self._contents)
        for top in listing.versions:
            yield self._header(f"{top}/.git", tarfile.DIRTYPE).tobuf()
        yield tars.END

    def _file(self, name: str, status: os.stat_result) -> Iterator[bytes]:
        """Yields nothing for a file that has gone. One that shrinks as it is read is filled up with zeros."""
        try:
            handle = os.open(self._listing.path(name), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except FileNotFoundError:
            return
        with open(handle, "rb") as file:
            header, content = self._header(f"{self._listing.root}/{name}", tarfile.REGTYPE), hashlib.sha256()
            header.mode, header.mtime = mode_of(status), status.st_mtime
            header.size = os.fstat(handle).st_size
            yield header.tobuf()
            for start in range(0, header.size, CHUNK):
                size = min(CHUNK, header.size - start)
                content.update(chunk := file.read(size).ljust(size, b"\0"))
                yield chunk
        yield bytes(-header.size % tarfile.BLOCKSIZE)
        self._contents[name] = content.hexdigest()

    def _header(self, name: str, kind: bytes) -> tarfile.TarInfo:
        header = tarfile.TarInfo(name)
        header.type, header.mode, header.mtime = kind, 0o755, settings.DEFAULT_EPOCH
        header.uid, header.gid = self._uid, self._gid
        return header
