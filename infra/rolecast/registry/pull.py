"""Fetches an image from its registry into the store."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from rolecast.errors import Cancelled, ImageNotFoundError, SurroundingsError
from rolecast.oci.image import ImageInfo
from rolecast.oci.names import Name
from rolecast.oci.store import Blob, DamagedBlobError, Store
from rolecast.oci.streams import store_layer
from rolecast.registry.errors import RefusedError, means_no_such_image
from rolecast.registry.published import Published
from rolecast.registry.repository import Repository

_PARALLEL_DOWNLOADS = 3


def pull(store: Store, ref: str, platform: str) -> ImageInfo:
    """Returns the image for this platform, once all its layers are in the store."""
    name, stop = Name.parse(ref), threading.Event()
    repository = Repository(name.host, name.path)
    try:
        found = Published.read(repository, name.reference, platform)
    except RefusedError as error:
        if means_no_such_image(error.message):
            raise ImageNotFoundError(error.message, error.hint) from error
        raise
    if not found:
        raise ImageNotFoundError(f"cannot pull {ref}: it is not found, or has no image for {platform}")

    def fetch(digest: str, compressed: Blob) -> int:
        if stop.is_set():
            raise Cancelled
        if known := store.find(digest):
            return known.size
        store.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=store.folder) as file:
            repository.download(compressed, file)
            file.seek(0)
            try:
                return store_layer(store, file, digest).size
            except DamagedBlobError:
                message = f"cannot pull {ref}: its layer {digest[:19]} does not match its configuration"
                raise SurroundingsError(message) from None

    pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
    try:
        size = sum(pool.map(fetch, found.info.layers, [layer.blob for layer in found.manifest.layers or ()]))
    finally:
        stop.set()
        pool.shutdown(wait=False)
    return replace(
        found.info, size=size, repo_digests=(f"{name.repository}@{name.digest or found.blob.digest}",)
    )
