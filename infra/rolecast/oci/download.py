"""What a machine that has one image must download for another."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from rolecast.oci.store import Blob
from rolecast.text import in_units


@dataclass(frozen=True)
class Download:
    """The bytes of compressed layers. The manifest and the configuration add a few kB."""

    #: With Docker's classic store, which reuses a layer only if all below it are the same too.
    size: int
    #: With a store that reuses a blob wherever it lies, as containerd's does.
    reusing_blobs: int

    @classmethod
    def of(cls, blobs: Iterable[Blob], held: Container[str]) -> "Download":
        """`blobs` are the layers above those that both images begin with. `held` has the first's digests."""
        sizes = {blob.digest: blob.size for blob in blobs}
        return cls(sum(sizes.values()), sum(size for digest, size in sizes.items() if digest not in held))

    def __str__(self) -> str:
        less = f", or {_spelled(self.reusing_blobs)} if its store reuses blobs, as containerd's does"
        return _spelled(self.size) + (less if self.reusing_blobs < self.size else "")


def download_json(download: Download | None) -> dict[str, int | None]:
    return {
        "download": download.size if download else None,
        "download_reusing_blobs": download.reusing_blobs if download else None,
    }


def _spelled(size: int) -> str:
    return in_units(size) if size else "no layer"
