"""gzip by ISA-L, and zstd, on every core. The result does not depend on how many there are."""

import gzip
import os
import struct
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO

import zstandard
from isal import igzip, isal_zlib

from rolecast.oci.store import CHUNK

_LEVEL, _ZSTD_LEVEL = 2, 3
#: No name, no time, no operating system.
_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_EMPTY_LAST_BLOCK = b"\x03\0"


def compressed(chunks: Iterable[bytes], compression: str) -> Iterator[bytes]:
    """Yields the chunks as "gzip" or "zstd"."""
    return {"gzip": gzipped, "zstd": _as_zstd}[compression](chunks)


def gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields one gzip member, in which each chunk is deflated by itself."""
    workers = _workers()
    waiting: deque[Future[bytes]] = deque()
    checksum = size = 0
    yield _HEADER
    with ThreadPoolExecutor(workers) as pool:
        for chunk in chunks:
            waiting.append(pool.submit(_deflated, chunk))
            checksum, size = isal_zlib.crc32(chunk, checksum), size + len(chunk)
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    yield _EMPTY_LAST_BLOCK + struct.pack("<LL", checksum, size % 2**32)


def gunzipped(file: IO[bytes], size: int) -> Iterator[bytes]:
    """Yields a gzip file's content until it passes `size` or is damaged. The caller checks its digest."""
    with suppress(gzip.BadGzipFile, EOFError, isal_zlib.error), igzip.open(file) as content:  # type: ignore[arg-type,no-untyped-call]
        while size >= 0 and (chunk := content.read(CHUNK)):
            size -= len(chunk)
            yield chunk


def _as_zstd(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields one frame. zstd writes the same bytes with any number of workers, as long as it has one."""
    compressor = zstandard.ZstdCompressor(_ZSTD_LEVEL, threads=_workers()).compressobj()
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def _workers() -> int:
    return min(8, os.cpu_count() or 1)


def _deflated(chunk: bytes) -> bytes:
    deflater = isal_zlib.compressobj(_LEVEL, wbits=-isal_zlib.MAX_WBITS)
    return deflater.compress(chunk) + deflater.flush(isal_zlib.Z_SYNC_FLUSH)
