"""Writes an image to an OCI layout or an archive. A file gets its name only when it is whole."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rolecast.atomic import PartialFile, write_file
from rolecast.errors import UsageError
from rolecast.oci import archive
from rolecast.oci.files import DOCKER_ARCHIVE, FOLDER, ImageFile
from rolecast.oci.image import Image, canonical
from rolecast.oci.names import Name
from rolecast.oci.store import Blob

#: What the OCI layout allows as an image's name.
_NAME = re.compile(r"[A-Za-z0-9]+(?:(?:[-._:@+/]|--)[A-Za-z0-9]+)*")


def check_writable(file: ImageFile) -> None:
    """Raises if the image could not be written there, or would replace something that is no image."""
    path = file.path.resolve()
    is_docker = file.transport == DOCKER_ARCHIVE
    if file.name and (Name.parse(file.name).digest if is_docker else not _NAME.fullmatch(file.name)):
        raise UsageError(f'cannot write {file}: "{file.name}" is not a valid name for an image')
    is_there = file.transport == FOLDER and path.is_dir()
    if not (folder := path if is_there else path.parent).is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write {file}", f"{folder} must be a folder that you can write to.")
    if is_there:
        if any(path.iterdir()) and not (path / "oci-layout").is_file():
            raise UsageError(f"{file.path} is neither empty nor an OCI layout", "give a new folder.")
        _index(path)
    elif path.exists() and (file.transport == FOLDER or not path.is_file()):
        raise UsageError(
            f"cannot write {file}: it is not a {'folder' if file.transport == FOLDER else 'file'}"
        )


def name_in_layout(file: ImageFile, ref: str) -> str:
    """Returns the name under which a layout lists an image: the one that was asked for, or else its tag."""
    tag = Name.parse(ref).reference
    return file.name or (
        tag if _NAME.fullmatch(tag) else "-".join(re.findall("[A-Za-z0-9]+", tag)) or "latest"
    )


def staged_image(
    file: ImageFile, image: Image, refs: Sequence[str], read: Callable[[Blob], Iterator[bytes]]
) -> AbstractContextManager[None]:
    """Writes an image before the block. Only after the block does it replace the image of that name."""
    check_writable(file)
    path = file.path.resolve()
    if file.transport == DOCKER_ARCHIVE:
        refs = [file.name if Name.parse(file.name).tag else f"{file.name}:latest"] if file.name else refs
        return _staged(path, archive.archive(image, refs, read, ref_name=Name.parse(refs[0]).reference))
    if file.transport != FOLDER:
        return _staged(path, archive.archive(image, refs, read, ref_name=name_in_layout(file, refs[0])))
    return _staged_layout(
        path, image, archive.index_entry(image, refs[0], name_in_layout(file, refs[0])), read
    )


@contextmanager
def _staged_layout(
    folder: Path, image: Image, entry: dict[str, Any], read: Callable[[Blob], Iterator[bytes]]
) -> Iterator[None]:
    """Writes index.json last, so that it never names what is not there yet."""
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
        with suppress(OSError):  # NFS cannot lock a folder
            fcntl.flock(handle, fcntl.LOCK_EX)  # the variants of a matrix take turns
        try:
            files = {"oci-layout": archive.LAYOUT_FILE, **archive.documents(image)}
            layers = {archive.blob_path(blob.digest): read(blob) for blob in archive.stored_layers(image)}
            for path, chunks in [*layers.items(), *((path, [data]) for path, data in files.items())]:
                write_file(folder / path, chunks)
            index = _index(folder)
            index["manifests"] = [*(e for e in index["manifests"] if _name(e) != _name(entry)), entry]
            with _staged(folder / "index.json", [canonical(index)]):
                yield
        except BaseException:
            if is_new and not (folder / "index.json").exists():
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _name(entry: dict[str, Any]) -> object:
    return (entry.get("annotations") or {}).get(archive.REF_NAME)


def _index(folder: Path) -> dict[str, Any]:
    try:
        index = dict(json.loads((folder / "index.json").read_bytes()))
        return index | {"manifests": [dict(entry) for entry in index.get("manifests") or ()]}
    except FileNotFoundError:
        return {"schemaVersion": 2, "manifests": []}
    except (RecursionError, TypeError, ValueError) as error:
        raise UsageError(
            f"{folder}/index.json is damaged: {error}", "remove the folder, or give another."
        ) from None


@contextmanager
def _staged(path: Path, chunks: Iterable[bytes]) -> Iterator[None]:
    """Writes a file before the block, and gives it its name after the block."""
    with PartialFile(path.parent) as partial:
        partial.file.writelines(chunks)
        partial.file.flush()
        yield
        partial.rename(path)
