"""An image as the files of an OCI layout, and as one archive that is both a layout and a docker-archive."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rolecast.oci import tars
from rolecast.oci.image import Image, canonical
from rolecast.oci.names import Name
from rolecast.oci.store import Blob, digest_of

LAYOUT_FILE = canonical({"imageLayoutVersion": "1.0.0"})
#: The annotations by which skopeo finds an image in a layout, and by which containerd names it.
REF_NAME, FULL_NAME = "org.opencontainers.image.ref.name", "io.containerd.image.name"
_MEDIA = "application/vnd.oci.image."


@dataclass(frozen=True, kw_only=True)
class CompressedImage(Image):
    """An image whose layers are written compressed."""

    #: "gzip" or "zstd".
    compression: str
    #: The compressed form of each layer.
    forms: Mapping[Blob, Blob]


def blob_path(digest: str) -> str:
    return "blobs/" + digest.replace(":", "/")


def documents(image: Image) -> dict[str, bytes]:
    """Returns the manifest and the configuration, by their paths."""
    return {blob_path(digest_of(data)): data for data in (manifest(image), image.document())}


def index_entry(image: Image, ref: str, ref_name: str = "") -> dict[str, Any]:
    """Returns the image's entry in index.json."""
    name, (system, architecture) = Name.parse(ref), image.platform.split("/")[:2]
    names = {FULL_NAME: f"{name.repository}:{name.reference}"} | ({REF_NAME: ref_name} if ref_name else {})
    more = {"annotations": names, "platform": {"os": system, "architecture": architecture}}
    return _descriptor("manifest.v1+json", _blob(manifest(image))) | more


def archive(
    image: Image,
    refs: Sequence[str],
    read: Callable[[Blob], Iterator[bytes]],
    *,
    ref_name: str = "",
    without: int = 0,
) -> Iterator[bytes]:
    """Yields the archive in pieces. The lowest `without` layers are named in it, but left out."""
    listed = {
        "Config": blob_path(image.digest),
        "RepoTags": refs,
        "Layers": [blob_path(blob.digest) for blob in _layers(image)],
    }
    files = {
        "oci-layout": LAYOUT_FILE,
        "index.json": canonical({"schemaVersion": 2, "manifests": [index_entry(image, refs[0], ref_name)]}),
        "manifest.json": canonical([listed]),
        **documents(image),
    }
    for folder in ("blobs", "blobs/sha256"):  # Apptainer does not make them by itself
        yield tars.folder_header(folder).tobuf()
    for path, data in files.items():
        yield from tars.member(path, len(data), [data])
    for blob in stored_layers(image, without):
        yield from tars.member(blob_path(blob.digest), blob.size, read(blob))
    yield tars.END


def stored_layers(image: Image, without: int = 0) -> list[Blob]:
    """Returns the distinct layers that the store holds, leaving out the lowest `without`."""
    return list(dict.fromkeys(blob for blob in _layers(image)[without:] if blob.size))


def manifest(image: Image) -> bytes:
    kind = "layer.v1.tar" + (f"+{image.compression}" if isinstance(image, CompressedImage) else "")
    return canonical(
        {
            "schemaVersion": 2,
            "mediaType": _MEDIA + "manifest.v1+json",
            "config": _descriptor("config.v1+json", _blob(image.document())),
            "layers": [_descriptor(kind, blob) for blob in _layers(image)],
        }
    )


def _layers(image: Image) -> list[Blob]:
    """Returns the layers' blobs as they are written."""
    forms = image.forms if isinstance(image, CompressedImage) else {}
    return [forms.get(layer.blob, layer.blob) for layer in image.layers]


def _blob(data: bytes) -> Blob:
    return Blob(digest_of(data), len(data))


def _descriptor(kind: str, blob: Blob) -> dict[str, Any]:
    return {"mediaType": _MEDIA + kind, "digest": blob.digest, "size": blob.size}
