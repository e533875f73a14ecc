"""Writes a verified image to the files and folders of --output."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from rolecast.errors import Cancelled, UsageError
from rolecast.oci.file_writer import check_writable, name_in_layout, staged_image
from rolecast.oci.files import FOLDER, SPELLINGS, ImageFile
from rolecast.oci.image import Image
from rolecast.oci.store import Blob, Store
from rolecast.spec import Variant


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
    outputs: Sequence[str], image: Image, refs: Sequence[str], store: Store, cancelled: threading.Event
) -> Iterator[None]:
    """Writes the files before the block, and gives them their names once it has succeeded."""

    def read(blob: Blob) -> Iterator[bytes]:
        for chunk in store.read(blob):
            if cancelled.is_set():
                raise Cancelled
            yield chunk

    with ExitStack() as stack:
        for file in map(_parsed, outputs):
            stack.enter_context(staged_image(file, image.in_store(store), refs, read))
        yield


def _parsed(text: str) -> ImageFile:
    if file := ImageFile.parse(text):
        return file
    raise UsageError(f'--output: "{text}" does not say what to write', f"give {SPELLINGS}.")
