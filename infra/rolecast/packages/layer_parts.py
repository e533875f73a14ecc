"""Writes chosen members of a stored layer as a new layer, each byte for byte as it was."""

import os
import tarfile
from collections.abc import Collection, Iterator

from rolecast.oci import tars
from rolecast.oci.stack import absolute
from rolecast.oci.store import CHUNK, Blob, Store
from rolecast.runtime.agent.files import ancestors


class LayerParts:
    """A layer that the agent has just written: it is sorted, and names no path twice."""

    def __init__(self, store: Store, layer: Blob) -> None:
        self._store, self._path = store, store.path(layer.digest)
        with tarfile.open(self._path, "r:", encoding="utf-8") as archive:
            #: By their absolute paths, in the layer's order.
            self.members = {absolute(header.name): header for header in archive}
        #: For each name of a hard-linked file, all its names.
        self.links: dict[str, list[str]] = {}
        for path, header in self.members.items():
            if header.islnk():
                first = absolute(header.linkname)
                self.links[path] = self.links.setdefault(first, [first])
                self.links[path].append(path)

    def content(self, path: str) -> bytes:
        header = self.members[self.links.get(path, [path])[0]]
        return b"".join(self._read(header.offset_data, header.offset_data + header.size))

    def store(self, paths: Collection[str]) -> Blob:
        """Stores a layer of these members, their other names and their folders."""
        names = {name for path in paths for name in self.links.get(path, [path])}
        folders = {folder for name in names for folder in ancestors(name)}  # an engine resets one left out
        return self._store.add(self._archive(names | folders))

    def _archive(self, paths: Collection[str]) -> Iterator[bytes]:
        ranges: list[list[int]] = []
        for header in (header for path, header in self.members.items() if path in paths):
            end = header.offset_data + header.size + -header.size % tarfile.BLOCKSIZE
            if ranges and ranges[-1][1] == header.offset:
                ranges[-1][1] = end
            else:
                ranges.append([header.offset, end])
        for start, end in ranges:
            yield from self._read(start, end)
        yield tars.END

    def _read(self, start: int, end: int) -> Iterator[bytes]:
        with self._path.open("rb", buffering=0) as file:
            for offset in range(start, end, CHUNK):
                yield os.pread(file.fileno(), min(CHUNK, end - offset), offset)
