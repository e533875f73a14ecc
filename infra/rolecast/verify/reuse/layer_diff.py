"""Finds the files in which two images differ, from the layers that they do not share."""

import ast
import functools
import tarfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rolecast.cache import keys
from rolecast.cache.records import Record, Records
from rolecast.cache.results import Listing, Member
from rolecast.oci import tars
from rolecast.oci.image import ImageInfo, shared_layers
from rolecast.oci.stack import Stack, read_members
from rolecast.oci.store import CHUNK, Store
from rolecast.verify.sources import checks_digest

if TYPE_CHECKING:
    from rolecast.runtime import Runtime

#: Builds give every file a new time, except from the year 2100 on, where Bazel's own files must stay.
_KEPT_TIMES = 4102444800
#: The digest of a layer, and one of its members.
_File = tuple[str, Member]


@dataclass(frozen=True)
class FileChanges:
    added: Collection[str] = ()
    altered: Collection[str] = ()
    removed: Collection[str] = ()
    #: Every path of the earlier image. It may be empty if nothing was added.
    earlier: Collection[str] = ()
    #: The target of each symbolic link of the later image. It may be empty if nothing was added.
    links: Mapping[str, str] = field(default_factory=dict)


class LayerDiff:
    """Compares earlier images with one image that the runtime holds."""

    def __init__(self, runtime: "Runtime", cache: Path, image: ImageInfo) -> None:
        self._runtime = runtime
        self._store, self._records = Store(cache), Records(cache)
        self._image = image
        self._listings: dict[str, Mapping[str, Member]] = {}

    def since(self, earlier: Sequence[str]) -> FileChanges | None:
        """Returns what changed since the image of these layers, or None if the store lacks what differs."""
        count = shared_layers(earlier, self._image.layers)
        old, new = earlier[count:], self._image.layers[count:]
        if not all(self._list_stored(layer) for layer in (*old, *new)):
            return None
        stacks = self._stack(old), self._stack(new)
        # Layers of the same shape hide the same files below them, so those need not be listed.
        if _shape(stacks[0]) != _shape(stacks[1]):
            self._list_all(earlier[:count])
            stacks = self._stack(earlier), self._stack(self._image.layers)
        before, after = stacks[0].files(), stacks[1].files()
        altered = [path for path in before.keys() & after.keys() if self._differ(before[path], after[path])]
        added, removed = after.keys() - before.keys(), before.keys() - after.keys()
        links = {path: _link_name(file) for path, file in after.items() if _type(file) == tarfile.SYMTYPE}
        return FileChanges(added, set(altered), removed, set(before), links)

    def _list_stored(self, layer: str) -> bool:
        """Lists a layer unless that is done. Returns False if the store lacks it, or it is damaged."""
        if layer not in self._listings:
            with suppress(FileNotFoundError, tarfile.TarError), self._store.path(layer).open("rb") as file:
                with tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as tar:
                    members = _members(tar)
                # tarfile takes a cut or a damaged header for the end of the archive.
                file.seek(tar.offset)
                if file.read(len(tars.END)) == tars.END:
                    self._listings[layer] = members
        return layer in self._listings

    def _list_all(self, layers: Sequence[str]) -> None:
        """Lists some of the image's layers, and caches the lists: they are large, and seldom change."""
        exported = functools.cache(lambda: self._runtime.read_layers(self._store, self._image, _members))
        for number, layer in enumerate(layers):
            key = keys.listing(checks_digest(), layer)
            if layer in self._listings:
                continue
            if records := self._records.find(key):
                self._listings[layer] = records[0].result.members
                continue
            if not self._list_stored(layer):
                self._listings[layer] = exported()[number]
            self._records.add(key, Record({}, Listing(self._listings[layer])))

    def _stack(self, layers: Iterable[str]) -> Stack[_File]:
        stack = Stack(_type, _link_name)
        for layer in layers:
            stack.add({path: (layer, member) for path, member in self._listings[layer].items()})
        return stack

    def _differ(self, old: _File, new: _File) -> bool:
        if old[1].header != new[1].header:
            return True
        if old[0] == new[0] or not (size := old[1].size):
            return False
        path = self._store.path
        with suppress(FileNotFoundError), path(old[0]).open("rb") as a, path(new[0]).open("rb") as b:
            a.seek(old[1].offset)
            b.seek(new[1].offset)
            pieces = (min(CHUNK, size - start) for start in range(0, size, CHUNK))
            return any(a.read(piece) != b.read(piece) for piece in pieces)
        return True  # The store lacks one of the layers.


def _members(tar: tarfile.TarFile) -> dict[str, Member]:
    def describe(_: str, info: tarfile.TarInfo) -> Member:
        xattrs, time = sorted(tars.xattrs(info).items()), info.mtime if info.mtime >= _KEPT_TIMES else 0
        header = (info.type, info.mode & 0o7777, info.uid, info.gid, info.size, info.linkname, xattrs, time)
        return Member(ascii(header), info.offset_data, info.size)

    return read_members(tar, describe)


def _type(file: _File) -> bytes:
    return file[1].header.split("'", 2)[1].encode()


def _link_name(file: _File) -> str:
    return str(ast.literal_eval(file[1].header)[5])


def _shape(stack: Stack[_File]) -> list[tuple[str, bool, bool, bool]]:
    """Returns for each path whether it has a member, is a folder, and hides what lower layers have."""
    return [(path, bool(node.file), node.children is not None, node.hides) for path, node in stack.walk()]
