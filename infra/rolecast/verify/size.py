"""An image's unpacked size: the sum of its uncompressed layers, the same on every runtime and store."""

import tarfile
from typing import TYPE_CHECKING

from rolecast import settings
from rolecast.atomic import read_checked, write_checked
from rolecast.cache.inputs import digest
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import CHUNK, Store

if TYPE_CHECKING:
    from rolecast.runtime import Runtime


def unpacked_size(runtime: "Runtime", image: ImageInfo) -> int:
    """Returns the size in bytes. Layers that only an engine holds are read once, and their sizes cached.

    An engine's own figure will not do: one store counts the files, and another the compressed layers.
    """
    store = Store(settings.cache_dir())
    memos = {layer: settings.cache_dir() / "hashes" / digest(["size", layer]) for layer in image.layers}
    sizes = {
        layer: blob.size if (blob := store.find(layer)) else read_checked(memos[layer]) for layer in memos
    }
    if None in sizes.values():
        sizes = dict(zip(image.layers, runtime.read_layers(store, image, _length), strict=True))
        for layer, size in sizes.items():
            write_checked(memos[layer], size)
    return sum(sizes[layer] for layer in image.layers)


def _length(layer: tarfile.TarFile) -> int:
    assert layer.fileobj
    while layer.fileobj.read(CHUNK):
        pass
    return layer.fileobj.tell()
