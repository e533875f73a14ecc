"""Manifests, indexes and image configurations. Their shape is checked as they are read."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from rolecast.oci.file_reader import HistoryLine
from rolecast.oci.image import canonical
from rolecast.oci.store import Blob, digest_of
from rolecast.registry.errors import MalformedError

T = TypeVar("T")

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
CONFIG = "application/vnd.oci.image.config.v1+json"
TAR_LAYER = "application/vnd.oci.image.layer.v1.tar"
GZIP_LAYER = "application/vnd.oci.image.layer.v1.tar+gzip"
#: Docker's own formats have the same shape.
ACCEPTED = (
    MANIFEST,
    INDEX,
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)

Digest = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]


class Document(Struct, frozen=True, rename="camel"):
    """A JSON document of the OCI specifications. Fields that we do not know are ignored."""


class Descriptor(Document, frozen=True, omit_defaults=True):
    media_type: str
    digest: Digest
    size: Annotated[int, Meta(ge=0)]
    annotations: dict[str, str] | None = None
    platform: dict[str, Any] | None = None
    artifact_type: str | None = None

    @classmethod
    def of(cls, media_type: str, blob: Blob, **more: Any) -> "Descriptor":
        return cls(media_type, blob.digest, blob.size, **more)

    @property
    def blob(self) -> Blob:
        return Blob(self.digest, self.size)

    @property
    def compression(self) -> str:
        """A layer's "gzip" or "zstd". Docker's own media types end in them too."""
        return self.media_type.replace("+", ".").rpartition(".")[2]


class Manifest(Document, frozen=True):
    """An index, which has `manifests`, or another manifest, which has `config` and `layers`."""

    schema_version: int = 2
    media_type: str = MANIFEST
    config: Descriptor | None = None
    layers: list[Descriptor] | None = None
    manifests: list[Descriptor] | None = None
    annotations: dict[str, str] | None = None
    #: An attachment has these two: its type, and the manifest that it is attached to.
    artifact_type: str | None = None
    subject: Descriptor | None = None

    def encoded(self) -> bytes:
        return canonical({name: each for name, each in msgspec.to_builtins(self).items() if each is not None})

    @property
    def blob(self) -> Blob:
        """The digest and size of `encoded()`."""
        return Blob(digest_of(data := self.encoded()), len(data))


class RootFs(Struct, frozen=True):
    diff_ids: list[Digest]


class Configuration(Document, frozen=True):
    os: str
    architecture: str
    rootfs: RootFs
    config: dict[str, Any] | None = None
    history: list[HistoryLine] | None = None

    @property
    def platform(self) -> str:
        return f"{self.os}/{self.architecture}"


def layer_descriptor(blob: Blob, compression: str) -> Descriptor:
    return Descriptor.of(f"{TAR_LAYER}+{compression}", blob)


def data_configuration(diff_ids: list[str]) -> dict[str, Any]:
    """Returns an image configuration for layers that hold data, and are not meant to run.

    GitLab's registry refuses other types of configuration, and Quay wants these fields in this type.
    """
    rootfs, history = {"type": "layers", "diff_ids": diff_ids}, [{"created_by": "rolecast"}] * len(diff_ids)
    return {"architecture": "unknown", "os": "unknown", "config": {}, "rootfs": rootfs, "history": history}


def parsed(kind: type[T], data: bytes, what: str) -> T:
    """Returns a JSON document as a `kind`. `what` names the document in errors."""
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise MalformedError(f"{what} is malformed: {str(error)[:200]!r}") from None
