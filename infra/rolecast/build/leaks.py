"""Searches a stored layer for a build's secrets, also inside archives and compressed files."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, BinaryIO, cast

import zstandard
from debian.arfile import ArError, ArFile

from rolecast.errors import StepError
from rolecast.masking import Secrets
from rolecast.oci.store import CHUNK, Blob, Store

#: A wheel in a .tar.gz in a zip file is four deep.
_DEEPEST = 6
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(zstandard.open, closefd=False),
}
_DAMAGE = (ArError, EOFError, OSError, RuntimeError, ValueError, lzma.LZMAError, tarfile.TarError, zlib.error)


def refuse_secrets(store: Store, layer: Blob, secrets: Secrets, where: str) -> None:
    """Removes a layer that holds a secret from the store, and raises. `where` begins the message."""
    with tarfile.open(store.path(layer.digest), "r:") as tar:
        for member in tar:
            named = secrets.named_in(f"{member.name} {member.linkname}".encode(errors="surrogateescape"))
            if member.isfile() and (file := tar.extractfile(member)):
                named = named or _search(file, secrets, _DEEPEST)
            if named:
                store.path(layer.digest).unlink()
                raise StepError(
                    f"{where}: {named} would end up in the image, in {secrets.mask('/' + member.name)}",
                    "leave that file out, or remove it before the role ends.",
                )


def _search(file: IO[bytes], secrets: Secrets, depth: int) -> str:
    overlap, tail = max(map(len, [*secrets.needles, *secrets.words])) + 1, b""
    while chunk := file.read(CHUNK):
        if named := secrets.named_in(tail + chunk):
            return named
        tail = chunk[-overlap:]
    with suppress(*_DAMAGE, zipfile.BadZipFile, zstandard.ZstdError):  # it only looked like an archive
        for inner in _contents(file) if depth else ():
            with tempfile.SpooledTemporaryFile(16 * CHUNK) as copy:
                with suppress(*_DAMAGE):
                    shutil.copyfileobj(inner, copy, CHUNK)
                copy.seek(0)
                if named := _search(copy, secrets, depth - 1):
                    return named
    return ""


def _contents(file: IO[bytes]) -> Iterator[Any]:
    """Yields a stream for each file that an archive or a compressed file holds."""
    file.seek(0)
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    if opener := next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None):
        yield opener(file)
    elif start.startswith((b"x\x01", b"x^", b"x\x9c", b"x\xda")):  # zlib, as in git's objects
        yield io.BytesIO(zlib.decompressobj().decompress(file.read(64 * CHUNK), 256 * CHUNK))
    elif start.startswith(b"PK\x03\x04"):
        yield from map((archive := zipfile.ZipFile(file)).open, archive.infolist())
    elif start.startswith(b"!<arch>\ndebian"):
        yield from ArFile(fileobj=cast(BinaryIO, file)).getmembers()
    elif start[257:262] == b"ustar":
        tar = tarfile.open(fileobj=file, mode="r:")  # noqa: SIM115
        yield from (tar.extractfile(member) for member in tar if member.isfile())
