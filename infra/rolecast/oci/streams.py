"""Reads layers as streams, whatever their compression."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import IO, Any, TypeVar

import zstandard

from rolecast.oci.store import CHUNK, Blob, DamagedBlobError, Store

T = TypeVar("T")

#: What reading a damaged stream raises.
STREAM_ERRORS = (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError)
_BUFFER = 1 << 16


def read_stored_layers(store: Store, digests: Iterable[str], read: Callable[[tarfile.TarFile], T]) -> list[T]:
    """Returns what `read` makes of each of these layers, and raises if one is missing or damaged."""
    results = []
    for digest in digests:
        if not (blob := store.find(digest)):
            raise DamagedBlobError(digest)
        chunks = store.read(blob)
        try:
            with open_tar(as_file(chunks)) as layer:
                results.append(read(layer))
        except tarfile.TarError:
            store.check(blob)
            raise
        for _ in chunks:  # the digest is checked at the end
            pass
    return results


def store_layer(store: Store, file: IO[bytes], digest: str) -> Blob:
    """Stores a layer that may be compressed. Raises DamagedBlobError unless its content has this digest."""
    try:
        return store.add(iter(partial(uncompressed(file).read, CHUNK), b""), among=[digest])
    except STREAM_ERRORS as error:
        raise DamagedBlobError(digest) from error


def uncompressed(file: Any) -> Any:
    """Returns a buffered file's content, unpacked if it is gzip or zstd."""
    start = file.peek(4)
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    return gzip.open(file) if start.startswith(b"\x1f\x8b") else file


def open_tar(file: IO[bytes]) -> tarfile.TarFile:
    """Opens a tar archive to be read once, forwards."""
    return tarfile.open(fileobj=file, mode="r|*", bufsize=_BUFFER, encoding="utf-8")


def as_file(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks), _BUFFER)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
