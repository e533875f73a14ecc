"""Writes a verified image to the files and folders of --output."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from rolecast.errors import Cancelled, UsageError
from rolecast.oci.archive import CompressedImage, stored_layers
from rolecast.oci.compression import compressed
from rolecast.oci.file_writer import check_writable, name_in_layout, staged_image
from rolecast.oci.files import DOCKER_ARCHIVE, FOLDER, SPELLINGS, ImageFile
from rolecast.oci.image import Image
from rolecast.oci.store import Blob, Store
from rolecast.spec import Variant


def check_compression(compression: str | None, outputs: Sequence[str], push: bool) -> None:
    """Raises before the build if a compression is unknown, or would apply to nothing."""
    if compression not in (None, "gzip", "zstd"):
        raise UsageError(f'the compression is "{compression}"', "give gzip or zstd.")
    if compression and not push and all(_parsed(each).transport == DOCKER_ARCHIVE for each in outputs):
        hint = "give --push too, or --output with oci:DIR or oci-archive:FILE."
        raise UsageError("--compression applies to a pushed image or an OCI layout", hint)


def check_outputs(outputs: Sequence[str], variants: Sequence[Variant]) -> None:
    """Raises before the build if one of the images could not be written, or would replace another."""
    for file in map(_parsed, outputs):
        check_writable(file)
        names = {name_in_layout(file, each.refs[0]) if file.transport == FOLDER else "" for each in variants}
        if len(names) < len(variants):
            hint = "choose one with --only. An oci:DIR with no name takes several, if their tags differ."
            raise UsageError(f"--output {file} holds one image, and there are {len(variants)} variants", hint)


@contextmanager
def staged_outputs(
    outputs: Sequence[str],
    image: Image,
    refs: Sequence[str],
    store: Store,
    cancelled: threading.Event,
    compression: str | None = None,
) -> Iterator[None]:
    """Writes the files before the block, and gives them their names once it has succeeded.

    A docker-archive's layers are never compressed, since it has no media types to say so.
    """

    def read(source: Store, blob: Blob) -> Iterator[bytes]:
        for chunk in source.read(blob):
            if cancelled.is_set():
                raise Cancelled
            yield chunk

    files, image = [*map(_parsed, outputs)], image.in_store(store)
    with ExitStack() as stack:
        plain = in_layout = image, store
        if compression and any(file.transport != DOCKER_ARCHIVE for file in files):
            folder = tempfile.TemporaryDirectory(prefix="partial-", dir=store.folder.parents[1])
            scratch = Store(Path(stack.enter_context(folder)))
            forms = {b: scratch.add(compressed(read(store, b), compression)) for b in stored_layers(image)}
            in_layout = CompressedImage(**vars(image), compression=compression, forms=forms), scratch
        for file in files:
            written, source = plain if file.transport == DOCKER_ARCHIVE else in_layout
            stack.enter_context(staged_image(file, written, refs, partial(read, source)))
        yield


def _parsed(text: str) -> ImageFile:
    if file := ImageFile.parse(text):
        return file
    raise UsageError(f'--output: "{text}" does not say what to write', f"give {SPELLINGS}.")
