"""Compares a patch's layer with the image below it: what really changed, and whose work that would undo."""

import hashlib
import itertools
import posixpath
import re
import tarfile
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rolecast.oci import tars
from rolecast.oci.stack import is_whiteout
from rolecast.oci.store import Blob, Store
from rolecast.oci.tree import File, FileTree
from rolecast.packages.apt.database import OwnedFile, owned_files
from rolecast.packages.layer_parts import LayerParts
from rolecast.runtime.agent.files import ancestors

#: Databases and caches, which the tools that write them keep up to date.
_DERIVED = re.compile(r"/var/(cache|log|lib/(apt|dpkg|ucf|systemd))(/.*)?|.*(\.cache|\.pyc|/__pycache__|-)")
#: What is removed to make an image small. It stays out, and stands in no patch's way.
_DISPENSABLE = re.compile(r"/usr/share/(doc|doc-base|info|lintian|locale|man)(/.*)?|.*(\.pyc|/__pycache__)")

#: Returns the header with which the installed version of a package shipped a file, if that can be known.
Shipped = Callable[[OwnedFile], tarfile.TarInfo | None]


class Undone(NamedTuple):
    """Something that a step did to a file, and that the patch would take back."""

    path: str
    verb: str
    step: str
    package: str

    def __str__(self) -> str:
        return f"{self.step or 'the base'} {self.verb} {self.path}" + f" of {self.package}" * bool(
            self.package
        )


class _Version(NamedTuple):
    #: The number of the layer from which on the path had this file, or none.
    since: int
    file: File | None


class PatchReview:
    def __init__(self, store: Store, below: Sequence[tuple[Blob, str]], layer: Blob) -> None:
        """`below` has each layer of the image with the name of its step, which is "" for the base."""
        self._parts, self._steps = LayerParts(store, layer), [step for _, step in below]
        self._numbers = {blob: number for number, (blob, _) in enumerate(below)}
        self._before, self._after = FileTree(store), FileTree(store, [layer])
        self._whiteouts = {_deleted_by(path): path for path in self._parts.members if is_whiteout(path)}
        written = [path for path in self._parts.members if not is_whiteout(path)]
        self._history: dict[str, list[_Version]] = {path: [] for path in [*written, *self._whiteouts]}
        for number, (blob, _) in enumerate(below):
            self._before.add(blob)
            for path, versions in self._history.items():
                if (file := self._before.get(path)) != (versions[-1].file if versions else None):
                    versions.append(_Version(number, file))
        self._owned = owned_files(self._before, self._before)
        self._shipped_now = owned_files(self._after, self._before)
        self._changed = [path for path in written if not (self._is_same(path) or self._stays_out(path))]
        #: The layers that installed a package which the patch replaces.
        self._installing = {
            self._layer_of(listing)
            for listing in {each.listed_in for each in self._shipped_now.values()}
            if self._before.get(listing)
        }

    def trimmed(self) -> Blob | None:
        """Stores the layer without the files that differ in their times alone. dpkg rewrites them all."""
        kept = [*self._changed, *self._whiteouts.values()]
        return self._parts.store(kept) if kept else None

    def undone(self, shipped: Shipped) -> list[Undone]:
        found = []
        for path in [*self._changed, *(each for top in self._whiteouts for each in self._walk(top))]:
            if not _DERIVED.fullmatch(path) and (deed := self._deed(path, shipped)):
                owner = self._owned.get(path) or self._shipped_now.get(path)
                found.append(Undone(path, deed[0], self._steps[deed[1]], owner.package if owner else ""))
        return found

    def _deed(self, path: str, shipped: Shipped) -> tuple[str, int] | None:
        """Returns what was done to a path that the patch changes, and in which layer."""
        old, new, owner = self._before.get(path), self._after.get(path), self._owned.get(path)
        if not old:
            return None if (layer := self._deleted_in(path)) is None else ("deleted", layer)
        versions = self._history.get(path) or [_Version(self._layer_of(path), old)]
        last = versions[-1].since
        if owner and owner.md5:
            content = self._content(old)
            is_kept = new and self._parts.content(path) == content
            if not (is_kept or hashlib.md5(content, usedforsecurity=False).hexdigest() == owner.md5):
                return "edited" if old.header.isreg() else "replaced", last
        elif not owner and self._steps[last] and path in self._shipped_now and not old.header.isdir():
            return "made", last
        elif not owner and old.header.isreg() and (layer := self._lost_lines(path, versions)) is not None:
            return "edited", layer
        if not new or _attributes(old.header) == _attributes(new.header) or self._loses_its_target(path, old):
            return None
        alike = itertools.takewhile(
            lambda each: each.file and _attributes(each.file.header) == _attributes(old.header),
            versions[::-1],
        )
        layer = min(each.since for each in alike)
        if not self._steps[layer] and not (owner and layer > self._layer_of(owner.listed_in)):
            return None
        if owner and (header := shipped(owner)) and _attributes(header) == _attributes(old.header):
            return None
        is_replaced = (old.header.type, old.header.linkname) != (new.header.type, new.header.linkname)
        return "replaced" if is_replaced else "set the mode, owner or attributes of", layer

    def _deleted_in(self, path: str) -> int | None:
        """Returns the layer that lacks a path which the patch writes, or None if the path is simply new."""
        if versions := self._history[path]:
            return versions[-1].since
        if owner := self._owned.get(path):
            return self._layer_of(owner.listed_in)
        # An alternative for a file that the package had all along was removed by the step that installed it.
        target = self._parts.members[path].linkname if path.startswith("/etc/alternatives/") else ""
        if target and self._before.get(real := self._before.resolve(target)) and real in self._owned:
            return self._layer_of(self._owned[real].listed_in)
        return None

    def _lost_lines(self, path: str, versions: Sequence[_Version]) -> int | None:
        """Returns a step's layer whose edit of a generated file, such as the CA bundle, the patch drops."""
        lines = [set(self._content(each.file).splitlines()) for each in [_Version(0, None), *versions]]
        patched = set(self._parts.content(path).splitlines()) if path in self._parts.members else set()
        for version, (earlier, later) in zip(versions, itertools.pairwise(lines), strict=True):
            is_lost = ((later - earlier) & lines[-1]) - patched or ((earlier - later) - lines[-1]) & patched
            if is_lost and self._steps[version.since] and version.since not in self._installing:
                return version.since
        return None

    def _loses_its_target(self, path: str, old: File) -> bool:
        """Returns whether a link leads to a file that the patch removes, as an older library is."""
        target = self._before.resolve(path)
        return old.header.issym() and not self._whiteouts.keys().isdisjoint([target, *ancestors(target)])

    def _is_same(self, path: str) -> bool:
        old, new = self._before.get(path), self._after.get(path)
        if not (old and new and _attributes(old.header) == _attributes(new.header)):
            return False
        return old.header.size == new.header.size and self._content(old) == self._parts.content(path)

    def _stays_out(self, path: str) -> bool:
        if self._before.get(path) or (layer := self._deleted_in(path)) is None:
            return False
        return bool(_DISPENSABLE.fullmatch(path) or (path in self._owned and not self._steps[layer]))

    def _content(self, file: File | None) -> bytes:
        return b"".join(self._before.read(file)) if file and file.header.isreg() else b""

    def _layer_of(self, path: str) -> int:
        file = self._before.get(path)
        return self._numbers[file.layer] if file and file.layer else 0

    def _walk(self, path: str) -> Iterator[str]:
        if file := self._before.get(path):
            yield path
            for name in file.children:
                yield from self._walk(f"{path}/{name}")


def _attributes(header: tarfile.TarInfo) -> tuple[object, ...]:
    """Returns all that a header says of a file but its size and time."""
    mode = 0 if header.issym() else header.mode & 0o7777
    return header.type, header.linkname, mode, header.uid, header.gid, tars.xattrs(header)


def _deleted_by(whiteout: str) -> str:
    folder, name = posixpath.split(whiteout)
    return posixpath.join(folder, name.removeprefix(tars.WHITEOUT))
