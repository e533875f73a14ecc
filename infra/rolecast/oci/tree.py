"""An image's files as a container would see them, read from the headers of its layers."""

import fnmatch
import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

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
        header, layer = node.file or (folder_header(), None)
        return cls(header, layer, node)

    @cached_property
    def children(self) -> dict[str, "File"]:
        nodes = self._node.children or {}
        return {
            posixpath.basename(path): File.of(node) for path, node in nodes.items() if not node.is_deleted
        }


class FileTree:
    """Finds and reads files in stored layers."""

    def __init__(self, store: Store, layers: Iterable[Blob] = ()) -> None:
        self._store = store
        self.stack = Stack[_Member](lambda member: member[0].type, lambda member: member[0].linkname)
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
        self.stack.add(members)
        headers = (header for path, (header, _) in members.items() if not is_whiteout(path))
        self.times |= {int(header.mtime) for header in headers if header.isreg()}

    def get(self, path: str) -> File | None:
        """Returns the file at a path. It follows no symbolic link."""
        return File.of(node) if (node := self.stack.get(path)) else None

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


def folder_header() -> tarfile.TarInfo:
    """Returns the header of a folder that belongs to root, with the mode 755."""
    header = tarfile.TarInfo()
    header.type, header.mode = tarfile.DIRTYPE, 0o755
    return header
