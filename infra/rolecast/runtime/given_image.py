"""The image that is given to `verify`, `diff` or `sbom`: one that the runtime holds, or one in a file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rolecast import settings
from rolecast.oci.files import ImageFile
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.store import Blob, DamagedBlobError, Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.failures import RefusedError
from rolecast.runtime.interface import Runtime
from rolecast.runtime.selection import open_runtime


def runtime_for(name: str | None, *refs: str) -> Runtime:
    """Returns the runtime for these images. Those in files need no engine."""
    return open_runtime(name, needs_engine=not all(map(ImageFile.parse, refs)))


def describe_image(runtime: Runtime, ref: str) -> ImageInfo:
    """Returns what is known of an image. A file's layers are copied to the store, where runtimes look."""
    if not (file := ImageFile.parse(ref)):
        return runtime.require(ref)
    from rolecast.oci.file_reader import read_image

    store = Store(settings.cache_dir())
    info = read_image(file, store, runtime.platform)
    with suppress(DamagedBlobError):  # the store may have had a damaged copy, which is gone now
        store.check(*(Blob(digest, 0) for digest in info.layers))
        return info
    return read_image(file, store, runtime.platform)


def history_of(runtime: Runtime, info: ImageInfo) -> tuple[str, ...] | None:
    """Returns the lines of an image's history, oldest first, or None if they cannot be had."""
    if info.history is None and (rows := engine_history(runtime, info)) is not None:
        return tuple(line for line, _ in rows)
    return info.history


def engine_history(runtime: Runtime, info: ImageInfo) -> list[tuple[str, int]] | None:
    """Returns each line of an image's history with the bytes that it added, if the engine has the image."""
    with suppress(RefusedError):
        return Engine().history(info.id) if runtime.has_engine else None
    return None


@contextmanager
def runnable(runtime: Runtime, ref: str, info: ImageInfo | None = None) -> Iterator[str]:
    """Yields a reference on which sandboxes start. `info` spares a second call of `describe_image`."""
    if not ImageFile.parse(ref):
        yield ref
        return
    store, info = Store(settings.cache_dir()), info or describe_image(runtime, ref)
    with runtime.loaded(store, Image.of(info, settings.DEFAULT_EPOCH).in_store(store)) as loaded:
        yield loaded
