"""Reads an image's layers out of the engine, as `docker save` gives them."""

import json
import posixpath
import tarfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TypeVar

from rolecast.errors import SurroundingsError
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import CHUNK, DamagedBlobError, Store
from rolecast.oci.streams import STREAM_ERRORS, as_file, open_tar, read_stored_layers, uncompressed
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.failures import RefusedError
from rolecast.runtime.docker.identity import store_of

T = TypeVar("T")


def export_layers(engine: Engine, store: Store, ref: str, wanted: Collection[str]) -> None:
    """Copies those layers of an image into the store that have the wanted digests."""
    if not (missing := {digest for digest in wanted if not store.find(digest)}):
        return

    def keep(file: IO[bytes]) -> None:
        with suppress(DamagedBlobError):  # it is some other file of the export
            store.add(iter(partial(file.read, CHUNK), b""), among=missing)

    with _unless_blobs_are_missing(engine):
        _read_export(engine, ref, keep)
    if not all(map(store.find, missing)):
        _fetch_from_registry(engine, store, ref)


def read_layers(
    engine: Engine, store: Store, image: ImageInfo, read: Callable[[tarfile.TarFile], T]
) -> list[T]:
    """Returns what `read` makes of each layer, lowest first. The store is tried first, as it is quicker."""
    if all(map(store.find, image.layers)):
        with suppress(DamagedBlobError, tarfile.TarError):
            return read_stored_layers(store, image.layers, read)

    def read_if_layer(file: IO[bytes]) -> list[T]:
        try:
            layer = open_tar(file)
        except tarfile.ReadError:
            return []  # one of the export's documents
        with layer:
            return [read(layer)]

    with _unless_blobs_are_missing(engine):
        if all(results := _read_export(engine, image.id, read_if_layer)) and len(results) == len(
            image.layers
        ):
            return [result[0] for result in results if result]
    _fetch_from_registry(engine, store, image.id)
    return read_stored_layers(store, image.layers, read)


@contextmanager
def _unless_blobs_are_missing(engine: Engine) -> Iterator[None]:
    """Passes over the containerd store's refusal to export an image whose blobs it does not all have."""
    try:
        yield
    except RefusedError as error:
        if store_of(engine) != "containerd" or "not found" not in error.reason:
            raise


def _fetch_from_registry(engine: Engine, store: Store, ref: str) -> None:
    """Takes a pulled image's layers from where it was pulled, since the engine cannot export them.

    Up to Docker 29.7.2, the containerd store downloads no layer that it already has unpacked.
    """
    from rolecast.registry.pull import pull

    info, reasons = engine.require(ref), []
    for source in info.repo_digests if store_of(engine) == "containerd" else ():
        try:
            if pull(store, source, info.platform).layers == info.layers:
                return
        except SurroundingsError as error:
            reasons.append(error.message)
    message = "\n".join([f"the engine's export of {ref} lacks layers", *reasons])
    raise SurroundingsError(message, "remove the image and all that share its layers, and pull it again.")


def _read_export(engine: Engine, ref: str, read: Callable[[IO[bytes]], T]) -> list[T | None]:
    """Gives `read` each file of the export, and returns its results for the layers, lowest first.

    Engines differ in how they name and order layers, and the manifest that lists them may come last.
    """
    results: dict[str, T] = {}
    links: dict[str, str] = {}
    names: list[str] = []
    try:
        with open_tar(as_file(engine.save(ref))) as export:
            for member in export:
                if member.issym():
                    folder = posixpath.dirname(member.name)
                    links[member.name] = posixpath.normpath(posixpath.join(folder, member.linkname))
                elif member.isfile() and (file := export.extractfile(member)):
                    if member.name == "manifest.json":
                        names = json.load(file)[0]["Layers"] or []
                    else:
                        results[member.name] = read(uncompressed(file))
    except STREAM_ERRORS as error:
        raise SurroundingsError(f"cannot read the engine's export of {ref}: {error}") from error
    return [results.get(links.get(name, name)) for name in names]
