"""Finds the files in which two images differ, from the layers that they do not share."""

import ast
import functools
import posixpath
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
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import CHUNK, Store
from rolecast.verify.sources import checks_digest

if TYPE_CHECKING:
    from rolecast.runtime import Runtime

#: Builds give every file a new time, except from the year 2100 on, where Bazel's own files must stay.
_KEPT_TIMES = 4102444800
#: Each path's member, with the digest of the layer that holds it.
_Files = dict[str, tuple[str, Member]]


@dataclass(frozen=True)
class FileChanges:
    added: Collection[str] = ()
    altered: Collection[str] = ()
    removed: Collection[str] = ()
    #: Every path of the earlier image. It may be empty if nothing was added.
    earlier: Collection[str] = ()
    #: The target of each symbolic link of the later image. It may be empty if nothing was added.
    links: Mapping[str, str] = field(default_factory=dict)


def shared_layers(a: Sequence[str], b: Sequence[str]) -> int:
    """Returns how many of their lowest layers two images have in common."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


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
        before, after = self._stack(old), self._stack(new)
        # Layers that name the same paths hide the same files below them, so those need not be listed.
        if before.keys() != after.keys():
            self._list_all(earlier[:count])
            before, after = self._stack(earlier), self._stack(self._image.layers)
        altered = [path for path in before.keys() & after.keys() if self._differ(before[path], after[path])]
        added, removed = after.keys() - before.keys(), before.keys() - after.keys()
        links = {path: target for path, (_, member) in after.items() if (target := _link_target(member))}
        return FileChanges(
            _without_whiteouts(added),
            _without_whiteouts(altered),
            _without_whiteouts(removed),
            _without_whiteouts(before),
            links,
        )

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

    def _stack(self, layers: Iterable[str]) -> _Files:
        """Returns the files that these layers leave, and their whiteouts."""
        files: _Files = {}
        for layer in layers:
            members = self._listings[layer]
            whiteouts = [path for path in members if f"/{tars.WHITEOUT}" in path]
            gone = {path.replace(f"/{tars.WHITEOUT}", "/") for path in whiteouts}
            emptied = [path.removesuffix(tars.OPAQUE) for path in whiteouts if path.endswith(tars.OPAQUE)]
            if whiteouts:
                inside = (*emptied, *(f"{path}/" for path in gone))
                files = {p: file for p, file in files.items() if p not in gone and not p.startswith(inside)}
            files |= {path: (layer, member) for path, member in members.items()}
        return files

    def _differ(self, old: tuple[str, Member], new: tuple[str, Member]) -> bool:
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
    members: dict[str, Member] = {}
    while info := tar.next():
        tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
        xattrs = sorted(item for item in info.pax_headers.items() if item[0].startswith(tars.XATTR))
        time = info.mtime if info.mtime >= _KEPT_TIMES else 0
        header = (info.type, info.mode & 0o7777, info.uid, info.gid, info.size, info.linkname, xattrs, time)
        linked = members.get(_absolute(info.linkname)) if info.islnk() else None
        members[_absolute(info.name)] = linked or Member(ascii(header), info.offset_data, info.size)
    return members


def _link_target(member: Member) -> str:
    return ast.literal_eval(member.header)[5] if member.header.startswith(f"({tarfile.SYMTYPE!r}") else ""


def _absolute(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/"))


def _without_whiteouts(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if f"/{tars.WHITEOUT}" not in path}
