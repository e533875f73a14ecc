"""The files of an image as a container would see them: a small entry for each, never the content."""

import hashlib
import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rolecast.inventory.metadata import parser_for
from rolecast.inventory.package import Metadata
from rolecast.oci import tars
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import CHUNK, Store
from rolecast.runtime import Runtime

#: In bytes. An rpm database can have a few hundred megabytes.
_LARGEST_METADATA = 1 << 29


class Entry(NamedTuple):
    type: bytes
    #: A file's hash if hashes were asked for, a link's target, or a device's numbers.
    content: bytes | str | tuple[int, int]
    mode: int
    owner: tuple[int, int]
    xattrs: tuple[tuple[str, str], ...]
    time: float
    #: What the file says, if it is one of a package manager's.
    metadata: Metadata | None


@dataclass
class Layer:
    """What one layer holds. The names of one hard-linked file share one `Entry` object."""

    entries: dict[str, Entry] = field(default_factory=dict)
    #: Hard links to files of lower layers.
    links: dict[str, str] = field(default_factory=dict)
    #: The paths that it deletes from the layers below, and the folders that it empties.
    deleted: set[str] = field(default_factory=set)
    emptied: set[str] = field(default_factory=set)
    #: Every member in the archive's order, whiteouts included.
    members: dict[str, Entry] = field(default_factory=dict)


def read_filesystem(runtime: Runtime, store: Store, image: ImageInfo, *, hashes: bool) -> dict[str, Entry]:
    """Returns the image's files by their absolute paths."""
    return stack(read_layers(runtime, store, image, hashes=hashes))


def read_layers(runtime: Runtime, store: Store, image: ImageInfo, *, hashes: bool) -> list[Layer]:
    return runtime.read_layers(store, image, lambda tar: _read_layer(tar, hashes))


def _read_layer(tar: tarfile.TarFile, hashes: bool) -> Layer:
    layer = Layer()
    while member := tar.next():
        tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
        path = _absolute(member.name)
        folder, name = posixpath.split(path)
        if name == tars.OPAQUE:
            layer.emptied.add(folder)
        elif name.startswith(tars.WHITEOUT):
            layer.deleted.add(posixpath.join(folder, name.removeprefix(tars.WHITEOUT)))
        elif member.islnk():
            target = _absolute(member.linkname)
            if target in layer.entries:
                layer.entries[path] = layer.entries[target]
            else:
                layer.links[path] = target
        elif name:
            layer.entries[path] = _entry(tar, member, path, hashes)
        layer.members[path] = layer.entries.get(path) or _entry(tar, member, path, False)
    return layer


def _entry(tar: tarfile.TarFile, member: tarfile.TarInfo, path: str, hashes: bool) -> Entry:
    content: bytes | str | tuple[int, int]
    content, metadata = (member.devmajor, member.devminor) if member.isdev() else member.linkname, None
    parse = parser_for(path) if member.size <= _LARGEST_METADATA else None
    if member.isfile() and (parse or hashes) and (file := tar.extractfile(member)):
        start = file.read() if parse else b""
        metadata = parse(start) if parse else None
        if hashes:
            hashed = hashlib.sha256(start)
            while chunk := file.read(CHUNK):
                hashed.update(chunk)
            content = hashed.digest()
    return Entry(
        type=tarfile.REGTYPE if member.isfile() else member.type,
        content=content,
        mode=member.mode & 0o7777,
        owner=(member.uid, member.gid),
        xattrs=tuple(sorted(item for item in member.pax_headers.items() if item[0].startswith(tars.XATTR))),
        time=member.mtime,
        metadata=metadata,
    )


def stack(layers: Iterable[Layer]) -> dict[str, Entry]:
    """Returns the files that these layers leave, by their absolute paths."""
    files: dict[str, Entry] = {}
    for layer in layers:
        linked = {path: files[target] for path, target in layer.links.items() if target in files}
        entries = layer.entries | linked
        replaced = {
            path
            for path, entry in entries.items()
            if path in files and files[path].type == tarfile.DIRTYPE != entry.type
        }
        if emptied := layer.emptied | layer.deleted | replaced:
            files = {
                path: entry
                for path, entry in files.items()
                if path not in layer.deleted and emptied.isdisjoint(_folders_above(path))
            }
        files |= entries
    return files


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
    yield "/"


def _absolute(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/"))
