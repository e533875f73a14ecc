"""Blobs on disk, each under the digest of its content."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from rolecast.atomic import PRIVATE, PartialFile

CHUNK = 1 << 20


@dataclass(frozen=True)
class Blob:
    digest: Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
    size: int


class DamagedBlobError(Exception):
    """A blob was gone or no longer matched its digest. It has been removed, so that it is made again."""


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


class Store:
    def __init__(self, cache: Path) -> None:
        self.folder = cache / "blobs" / "sha256"

    def path(self, digest: str) -> Path:
        return self.folder / Path(digest.removeprefix("sha256:")).name

    def has(self, blob: Blob) -> bool:
        return self.find(blob.digest) == blob

    def find(self, digest: str) -> Blob | None:
        try:
            return Blob(digest, self.path(digest).stat().st_size)
        except FileNotFoundError:
            return None

    def add(
        self, chunks: Iterable[bytes], among: Container[str] | None = None, is_likely_known: bool = False
    ) -> Blob:
        """Stores a blob. Nothing is kept if `chunks` raises, or if the digest is not `among` those given.

        One that `is_likely_known` does not replace the store's copy, and so need never reach the disk.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        hashed, size = hashlib.sha256(), 0
        with PartialFile(self.folder, PRIVATE) as partial:
            for chunk in chunks:
                hashed.update(chunk)
                size += partial.file.write(chunk)
            digest = "sha256:" + hashed.hexdigest()
            if among is not None and digest not in among:
                raise DamagedBlobError(digest)
            if not (is_likely_known and self.has(Blob(digest, size))):
                partial.rename(self.path(digest))
        return Blob(digest, size)

    def check(self, *blobs: Blob) -> None:
        """Removes every damaged blob among these, and then raises if there was one."""
        damaged = []
        for blob in blobs:
            try:
                for _ in self.read(blob):
                    pass
            except DamagedBlobError as error:
                damaged.append(error)
        if damaged:
            raise damaged[0]

    def read(self, blob: Blob) -> Iterator[bytes]:
        """Yields a blob in pieces, and raises at the end if they do not match its digest."""
        hashed = hashlib.sha256()
        for chunk in self.read_unchecked(blob):
            hashed.update(chunk)
            yield chunk
        if "sha256:" + hashed.hexdigest() != blob.digest:
            self.path(blob.digest).unlink(missing_ok=True)
            raise DamagedBlobError(blob.digest)

    def read_unchecked(self, blob: Blob) -> Iterator[bytes]:
        """Yields a blob in pieces, for a receiver that checks the digest itself."""
        try:
            with self.path(blob.digest).open("rb") as file:
                while chunk := file.read(CHUNK):
                    yield chunk
        except FileNotFoundError:
            raise DamagedBlobError(blob.digest) from None
