"""Finds and reads the files in stored layers, and merges layers into one."""

import fnmatch
import posixpath
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

from rolecast.oci import tars
from rolecast.oci.stack import Node, Stack, absolute, is_whiteout, read_members
from rolecast.oci.store import CHUNK, Blob, DamagedBlobError, Store

#: As Linux does, give up on a path after following this many links.
_MAX_LINKS = 40


#: A member's header, and the layer that holds it.
_Member = tuple[tarfile.TarInfo, Blob]


@dataclass(frozen=True)
class File:
    """A file of any kind. The names of a hard-linked file give equal ones."""

    header: tarfile.TarInfo
    #: The layer that holds its content. None for a folder that no layer has a member for.
    layer: Blob | None
    _node: Node[_Member] = field(compare=False)

    @classmethod
    def of(cls, node: Node[_Member]) -> "File":
        header, layer = node.file or (tars.folder_header(), None)
        return cls(header, layer, node)

    @cached_property
    def children(self) -> dict[str, "File"]:
        nodes = self._node.children or {}
        return {
            posixpath.basename(path): File.of(node) for path, node in nodes.items() if not node.is_deleted
        }


class FileTree:
    """An image's files as a container would see them, read from the headers of its layers."""

    def __init__(self, store: Store, layers: Iterable[Blob] = ()) -> None:
        self._store = store
        self._stack = Stack[_Member](lambda member: member[0].type, lambda member: member[0].linkname)
        #: The time of every regular file in any layer.
        self.times: set[int] = set()
        for layer in layers:
            self.add(layer)

    def add(self, layer: Blob) -> None:
        """Puts a stored layer on top."""
        try:
            with tarfile.open(self._store.path(layer.digest), "r:", encoding="utf-8") as archive:
                members = read_members(archive, lambda _, header: (header, layer))
        except (FileNotFoundError, tarfile.TarError):
            self._store.check(layer)
            raise
        if self._store.find(layer.digest) != layer:
            self._store.check(layer)
            raise DamagedBlobError(layer.digest)
        members.pop("/", None)
        self._stack.add(members)
        headers = (header for path, (header, _) in members.items() if not is_whiteout(path))
        self.times |= {int(header.mtime) for header in headers if header.isreg()}

    def get(self, path: str) -> File | None:
        """Returns the file at a path. It follows no symbolic link."""
        return File.of(node) if (node := self._stack.get(path)) else None

    def resolve(self, path: str) -> str:
        """Returns a path with its links followed, as far as it exists."""
        done, left, followed = "/", path.split("/")[::-1], 0
        while left:
            step = posixpath.normpath(posixpath.join(done, left.pop()))
            if (file := self.get(step)) and file.header.issym() and (followed := followed + 1) <= _MAX_LINKS:
                done = "/" if file.header.linkname.startswith("/") else done
                left += file.header.linkname.split("/")[::-1]
            else:
                done = step
        return done

    def glob(self, pattern: str) -> list[str]:
        """Returns the paths that match, in order. A name that exists is taken as it is."""
        paths = ["/"]
        for part in filter(None, absolute(pattern).split("/")):
            folders = [(path, file.children) for path in paths if (file := self.get(self.resolve(path)))]
            paths = [
                posixpath.join(path, name)
                for path, names in folders
                for name in ([part] if part in names else sorted(fnmatch.filter(names, part)))
            ]
        return paths

    def read(self, file: File) -> Iterator[bytes]:
        """Yields a regular file's content. The caller checks its layer for damage."""
        assert file.layer is not None
        with tarfile.open(self._store.path(file.layer.digest), "r:") as archive:
            content = archive.extractfile(file.header)
            while content and (chunk := content.read(CHUNK)):
                yield chunk

    def text(self, path: str) -> str:
        """Returns a regular file's text, or "" if there is none."""
        file = self.get(self.resolve(path))
        return b"".join(self.read(file)).decode(errors="replace") if file and file.header.isreg() else ""


def merged(store: Store, layers: Sequence[Blob]) -> Iterator[bytes]:
    """Yields in pieces one layer that leaves the same files as these, whatever lies below them.

    The layers must hold no sparse files, and rolecast's own do not.
    """
    store.check(*layers)
    first_names: dict[tarfile.TarInfo, str] = {}
    with ExitStack() as files:
        opened = {layer: files.enter_context(store.path(layer.digest).open("rb")) for layer in layers}
        for path, node in FileTree(store, layers)._stack.walk():
            folder, name = posixpath.split(path := path[1:])
            if node.is_deleted:
                yield from tars.member(posixpath.join(folder, tars.WHITEOUT + name), 0, [])
            elif node.file:
                header, layer = node.file
                yield from _member(header, opened[layer], path, first_names.setdefault(header, path))
            if node.hides and node.children is not None:
                yield from tars.member(posixpath.join(path, tars.OPAQUE), 0, [])
    yield tars.END


def _member(header: tarfile.TarInfo, layer: IO[bytes], name: str, first_name: str) -> Iterator[bytes]:
    """Yields a member under this name: as a hard link if it was already written under another."""
    header = copy(header)
    header.name = name
    header.pax_headers = tars.xattrs(header)
    if first_name != name:
        header.type, header.linkname, header.size = tarfile.LNKTYPE, first_name, 0
    yield header.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
    layer.seek(header.offset_data)
    for start in range(0, header.size, CHUNK):
        yield layer.read(min(CHUNK, header.size - start))
    yield bytes(-header.size % tarfile.BLOCKSIZE)
