"""Hands an image to the engine, without the layers that it has."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rolecast.errors import Cancelled, SurroundingsError
from rolecast.oci.archive import archive, manifest, stored_layers
from rolecast.oci.image import FORMAT_LABEL, Image, shared_layers
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.identity import store_of
from rolecast.runtime.docker.owner import owned_name

SCRATCH_REPOSITORY = "rolecast-scratch"


@contextmanager
def loaded(engine: Engine, store: Store, image: Image, stop: threading.Event | None = None) -> Iterator[str]:
    """Loads an image, and yields a reference that holds until the block ends. Tag it to keep it."""
    ref = f"{SCRATCH_REPOSITORY}:{owned_name()}"
    others = engine.images(FORMAT_LABEL)
    if store_of(engine) == "containerd":
        image = _with_base_layers(engine, store, image)
        # There an image's id is its manifest's digest. Only one that we loaded has uncompressed blobs.
        others = [other for other in others if store.find(other.id)]
        store.add([manifest(image)])
    held = max((shared_layers(image.diff_ids, other.layers) for other in others), default=0)

    # The classic store refuses a layer that does not match its digest, so hashing it here too would be waste.
    read = store.read_unchecked if store_of(engine) == "classic" else store.read

    def pieces(without: int) -> Iterator[bytes]:
        for piece in archive(image, [ref], read, without=without):
            if stop and stop.is_set():
                raise Cancelled
            yield piece

    def load(without: int) -> None:
        try:
            engine.load(pieces(without))
        except (SurroundingsError, DamagedBlobError):
            store.check(*stored_layers(image, without))
            raise

    try:
        try:
            load(held)
        except SurroundingsError:
            if not held:
                raise
            load(0)  # someone removed those layers meanwhile
        if not engine.inspect(ref):  # it went with the last tag that another command had on the same image
            load(0)
        yield ref
    finally:
        engine.untag(ref)


@contextmanager
def loaded_on_top(engine: Engine, store: Store, image: Image) -> Iterator[str]:
    """Like `loaded`, but sends only the last layer. The engine must have an image with all the others.

    The result runs. On the containerd store it cannot be saved or pushed if its base was pulled.
    """
    ref = f"{SCRATCH_REPOSITORY}:{owned_name()}"
    try:
        engine.load(archive(image, [ref], store.read, without=len(image.layers) - 1))
        yield ref
    finally:
        engine.untag(ref)


def _with_base_layers(engine: Engine, store: Store, image: Image) -> Image:
    """Returns the image with its base's layers in the store, so that they can be sent too.

    The containerd store has a pulled base's blobs under other digests, since they came compressed. It would
    run an image whose blobs it lacks, but could not save or push it.
    """
    from rolecast.runtime.docker.export import export_layers

    export_layers(engine, store, image.origin, image.engine_layers)
    return image.in_store(store)
