"""Writes files as a layer that fits the image below it."""

import posixpath
import re
import tarfile
from collections.abc import Iterator, Sequence
from copy import copy

from rolecast.build.copy.sources import Item
from rolecast.errors import StepError, UsageError, suggest
from rolecast.oci import tars
from rolecast.oci.tree import File, FileTree
from rolecast.runtime.agent.times import next_moment

_SYSTEM_FOLDER = re.compile(
    r"/(home|media|mnt|opt|srv|usr(/\w+)?|var(/\w+)?|(boot|dev|etc|proc|root|run|sys|usr/s?bin|usr/lib)(/.*)?)?"
)

Owner = tuple[int, int]


class NewLayer:
    """Links among the folders below are followed, and folders that exist keep their owners and modes."""

    def __init__(self, below: FileTree, epoch: int, where: str) -> None:
        """`where` begins each error's message."""
        self.below, self._where = below, where
        self._time = next_moment(epoch, below.times)
        #: By their paths in the image.
        self.items: dict[str, Item] = {}

    def owner(self, text: str) -> Owner:
        """Returns the ids for USER or USER:GROUP. Without a group, it is the user's own."""
        user, _, group = text.partition(":")
        row = self._account("/etc/passwd", user, "user")
        uid, gid = (row[2], row[3]) if row else (user, user)
        if group:
            gid = row[2] if (row := self._account("/etc/group", group, "group")) else group
        return int(uid), int(gid)

    def place(
        self, items: Sequence[Item], dest: str, owner: Owner | None = None, mode: int | None = None
    ) -> None:
        """Adds items under a folder. A single file takes the name `dest`, unless that is a folder."""
        if len(items) == 1 and items[0].header.name and not (dest.endswith("/") or self._is_folder(dest)):
            dest, items[0].header.name = posixpath.split(posixpath.normpath(dest))
        for item in items:
            header, path = item.header, posixpath.join(dest, item.header.name)
            if not isinstance(item.origin, File):
                header.mtime = self._time
            header.uid, header.gid = owner or (header.uid, header.gid)
            if mode is not None and (header.isreg() or header.isdir()):  # who may read a folder may enter it
                header.mode = mode if header.isreg() else mode & 0o777 | (mode & 0o444) >> 2 | 0o700
            if header.isdir():
                self._add_folder(self.below.resolve(path), owner, item)
            else:
                folder, name = posixpath.split(path)
                self._add_folder(folder := self.below.resolve(folder), owner)
                self._add_file(posixpath.join(folder, name), item)

    def write(self, path: str, text: str) -> None:
        header, data = tarfile.TarInfo("file"), text.encode(errors="replace")
        header.size = len(data)
        self.place([Item(header, lambda: [data])], path)

    def give(self, folder: str, owner: Owner) -> None:
        """Makes a folder the owner's, unless it is one of the system's or belongs to someone already."""
        existing = self.below.get(path := self.below.resolve(folder))
        if existing and (
            _SYSTEM_FOLDER.fullmatch(path) or existing.header.uid or existing.header.mode & 0o002
        ):
            return
        self._add_folder(path, None)
        self.items[path].header.uid, self.items[path].header.gid = owner

    def archive(self) -> Iterator[bytes]:
        """Yields the layer as a tar archive."""
        first_names: dict[File, str] = {}
        for path in sorted(self.items, key=lambda path: path.split("/")):
            item = self.items[path]
            header = _cleaned(item.header, path)
            if header.isreg() and isinstance(item.origin, File):
                first = first_names.setdefault(item.origin, header.name)
                if first != header.name:
                    header.type, header.linkname, header.size = tarfile.LNKTYPE, first, 0
            yield from self._member(header, item)
        yield tars.END

    def _account(self, file: str, name: str, kind: str) -> list[str] | None:
        """Returns the line of passwd or group for a name or number. A number needs none."""
        rows = [line.split(":") for line in self.below.text(file).splitlines()]
        rows = [
            row
            for row in rows
            if len(row) > 3 and row[2].isdecimal() and (kind == "group" or row[3].isdecimal())
        ]
        found = next((row for row in rows if name in (row[0], row[2])), None)
        if not found and name == "root":
            return ["root", "", "0", "0"]
        if not found and not (name.isdecimal() and int(name) < 2**32 - 1):
            hint = suggest(name, (row[0] for row in rows))
            hint = hint or "give a number, or have a role or a task add it and copy without `first`."
            raise UsageError(f'{self._where}: the image has no {kind} "{name}"', hint)
        return found

    def _is_folder(self, path: str) -> bool:
        return bool((file := self.below.get(self.below.resolve(path))) and file.header.isdir())

    def _add_folder(self, path: str, owner: Owner | None, item: Item | None = None) -> None:
        """Adds a folder and those above it. An engine would reset those that a layer leaves out."""
        if path == "/" or (path in self.items and self.items[path].header.isdir()):
            return
        self._add_folder(posixpath.dirname(path), owner)
        if (existing := self.below.get(path)) and existing.header.isdir():
            item = Item(copy(existing.header))
        elif existing or path in self.items:
            raise UsageError(f"{self._where}: {path} is not a folder in the image")
        elif not item:
            item = Item(tars.folder_header())
            item.header.uid, item.header.gid = owner or (0, 0)
        item.header.mtime = self._time
        self.items[path] = item

    def _add_file(self, path: str, item: Item) -> None:
        if (existing := self.items.get(path) or self.below.get(path)) and existing.header.isdir():
            raise UsageError(f"{self._where}: {path} is a folder in the image, which a file cannot replace")
        self.items[path] = item

    def _member(self, header: tarfile.TarInfo, item: Item) -> Iterator[bytes]:
        if posixpath.basename(header.name).startswith(tars.WHITEOUT):
            raise UsageError(
                f"{self._where}: /{header.name}: an image cannot hold a name that begins with .wh."
            )
        yield header.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
        size = 0
        for chunk in item.read() if header.isreg() else ():
            size += len(chunk)
            yield chunk
        if size != header.size:
            raise StepError(
                f"{self._where}: /{header.name} changed while it was being copied", "build again."
            )
        yield bytes(-size % tarfile.BLOCKSIZE)


def _cleaned(original: tarfile.TarInfo, path: str) -> tarfile.TarInfo:
    """Returns a header for this path, without what another tool may have added."""
    header = copy(original)
    header.name, header.uname, header.gname, header.mtime = path[1:], "", "", int(header.mtime)
    header.type, header.size = (tarfile.REGTYPE, header.size) if header.isreg() else (header.type, 0)
    header.pax_headers = {
        key: value for key, value in header.pax_headers.items() if key.startswith(tars.XATTR)
    }
    return header
