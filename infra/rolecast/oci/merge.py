"""Makes one layer of several, which leaves the same files on whatever lies below them."""

import posixpath
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from typing import IO

from rolecast.oci import tars
from rolecast.oci.store import CHUNK, Blob, Store
from rolecast.oci.tree import FileTree


def merged(store: Store, layers: Sequence[Blob]) -> Iterator[bytes]:
    """Yields the merged layer in pieces. The layers must hold no sparse files, as rolecast's own do not."""
    store.check(*layers)
    first_names: dict[tarfile.TarInfo, str] = {}
    with ExitStack() as files:
        opened = {layer: files.enter_context(store.path(layer.digest).open("rb")) for layer in layers}
        for path, node in FileTree(store, layers).stack.walk():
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
