"""The files of an image as a container would see them: their headers and hashes, never their content."""

import hashlib
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from rolecast.inventory.metadata import parser_for
from rolecast.inventory.package import Metadata
from rolecast.oci import tars
from rolecast.oci.image import ImageInfo
from rolecast.oci.stack import Stack, is_whiteout, read_members
from rolecast.oci.store import CHUNK, Store
from rolecast.runtime import Runtime

T = TypeVar("T")
#: In bytes. An rpm database can have a few hundred megabytes.
_LARGEST_METADATA = 1 << 29


class FileInfo(NamedTuple):
    type: bytes
    #: A file's hash if hashes were asked for, a link's target, or a device's numbers.
    content: bytes | str | tuple[int, int]
    mode: int
    owner: tuple[int, int]
    xattrs: tuple[tuple[str, str], ...]
    time: float
    #: Of a regular file's content, in bytes.
    size: int
    #: The parsed content, if the file is a package manager's record.
    metadata: Metadata | None


#: Files, or the members of one layer, by their absolute paths. Hard links share one `FileInfo` object.
Listing = Mapping[str, FileInfo]


def read_filesystem(runtime: Runtime, store: Store, image: ImageInfo, *, hashes: bool) -> Listing:
    """Returns the files of an image."""
    return visible_files(read_layers(runtime, store, image, hashes=hashes))


def read_layers(runtime: Runtime, store: Store, image: ImageInfo, *, hashes: bool) -> Sequence[Listing]:
    """Returns the members of each layer in the archive's order, whiteouts included."""
    return runtime.read_layers(store, image, lambda tar: read_members(tar, partial(_describe, tar, hashes)))


def visible_files(layers: Iterable[Listing]) -> Listing:
    """Returns the files that these layers leave, without the root folder."""
    stack = empty_stack()
    for layer in layers:
        stack.add(layer)
    stack.root.file = None
    return stack.files()


def empty_stack() -> Stack[FileInfo]:
    return Stack[FileInfo](lambda file: file.type, lambda file: str(file.content))


def _describe(tar: tarfile.TarFile, hashes: bool, path: str, member: tarfile.TarInfo) -> FileInfo:
    content: bytes | str | tuple[int, int]
    content, metadata = (member.devmajor, member.devminor) if member.isdev() else member.linkname, None
    parse = parser_for(path) if member.size <= _LARGEST_METADATA else None
    if member.isfile() and (parse or hashes) and not is_whiteout(path) and (file := tar.extractfile(member)):
        start = file.read() if parse else b""
        metadata = parse(start) if parse else None
        if hashes:
            hashed = hashlib.sha256(start)
            while chunk := file.read(CHUNK):
                hashed.update(chunk)
            content = hashed.digest()
    return FileInfo(
        type=tarfile.REGTYPE if member.isfile() else member.type,
        content=content,
        mode=_shared(member.mode & 0o7777),
        owner=_shared((member.uid, member.gid)),
        xattrs=tuple(sorted(tars.xattrs(member).items())),
        time=_shared(member.mtime),
        size=member.size if member.isfile() else 0,
        metadata=metadata,
    )


@lru_cache(typed=True)
def _shared(value: T) -> T:
    """Returns one object for equal values, since many files have the same owner, mode and time."""
    return value
