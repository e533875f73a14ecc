"""An image as a value: its platform, layers and settings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from rolecast.oci.store import Blob, DamagedBlobError, Store, digest_of

#: Marks the images that rolecast wrote. Its value is the version of their layout.
FORMAT_LABEL = "rolecast.format"
#: The history's line for each layer of a base that was given by reference or as a file.
OF_BASE = "base image"
#: What precedes a step's name in the history's line for its layer.
OF_STEP = "rolecast step: "

#: What an image can set. Engines add other keys of their own, which would change the digest.
_SETTINGS = (
    "Cmd", "Entrypoint", "Env", "ExposedPorts", "Healthcheck", "Labels", "OnBuild",
    "Shell", "StopSignal", "User", "Volumes", "WorkingDir",
)  # fmt: skip


@dataclass(frozen=True)
class ImageInfo:
    """What a runtime or a registry says about an image that it holds."""

    #: The holder's own name for the image. Docker's containerd store does not use the configuration's digest.
    id: str
    #: Digests of the uncompressed layers, lowest first.
    layers: tuple[str, ...]
    #: Env, User, Cmd and so on, as in an OCI configuration.
    config: Mapping[str, Any]
    platform: str
    size: int
    created: str = ""
    #: REPOSITORY@DIGEST for each registry that it was pulled from or pushed to.
    repo_digests: tuple[str, ...] = ()
    #: The lines that `docker history` shows, oldest first. None if they were not read.
    history: tuple[str, ...] | None = None
    #: The lines of the history that made a layer, as ENV's does not. Empty if they were not read.
    made_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layer:
    #: Of the uncompressed tar. A layer that only the engine holds has the size 0.
    blob: Blob
    #: The line that `docker history` shows.
    made_by: str


@dataclass(frozen=True)
class Image:
    platform: str
    epoch: int
    layers: tuple[Layer, ...] = ()
    config: Mapping[str, Any] = field(default_factory=dict)
    #: The engine's name for the base, if only the engine holds its layers.
    origin: str = field(default="", compare=False)
    #: While it is being built: what its steps left for later ones outside the layers.
    carried: Blob | None = None

    @classmethod
    def of(cls, info: ImageInfo, epoch: int, origin: str = "") -> "Image":
        """Returns an existing image as a base to build on."""
        layers = tuple(Layer(Blob(digest, 0), OF_BASE) for digest in info.layers)
        config = {key: info.config[key] for key in _SETTINGS if info.config.get(key)}
        return cls(info.platform, epoch, layers, config, origin or info.id)

    def with_layer(self, blob: Blob, made_by: str) -> "Image":
        return replace(self, layers=(*self.layers, Layer(blob, made_by)))

    def in_store(self, store: Store) -> "Image":
        """Returns the image with the sizes of its base's layers, which must be in the store by now."""
        layers = []
        for layer in self.layers:
            if not (blob := layer.blob if layer.blob.size else store.find(layer.blob.digest)):
                raise DamagedBlobError(layer.blob.digest)
            layers.append(replace(layer, blob=blob))
        return replace(self, layers=tuple(layers))

    def describe(self) -> ImageInfo:
        """Returns what an engine would say about this image."""
        config, size = json.loads(self.document())["config"], sum(layer.blob.size for layer in self.layers)
        lines = tuple(layer.made_by for layer in self.layers)
        return ImageInfo(
            self.digest, self.diff_ids, config, self.platform, size, self._created, (), lines, lines
        )

    @property
    def diff_ids(self) -> tuple[str, ...]:
        return tuple(layer.blob.digest for layer in self.layers)

    @property
    def engine_layers(self) -> list[str]:
        return [layer.blob.digest for layer in self.layers if not layer.blob.size]

    @property
    def env(self) -> dict[str, str]:
        return {name: value for name, _, value in (e.partition("=") for e in self.config.get("Env", ()))}

    @property
    def digest(self) -> str:
        return digest_of(self.document())

    def is_same(self, info: ImageInfo) -> bool:
        """Returns whether `info` describes this image. Not every engine names it by its digest."""
        return info.id == self.digest or (
            info.layers == self.diff_ids
            and info.created == self._created
            and Image.of(info, self.epoch).config == json.loads(self.document())["config"]
        )

    @property
    def _created(self) -> str:
        return datetime.fromtimestamp(self.epoch, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def document(self) -> bytes:
        """Returns the OCI image configuration."""
        created = self._created
        system, architecture = self.platform.split("/")[:2]
        return canonical(
            {
                "architecture": architecture,
                "os": system,
                "created": created,
                "config": {**self.config, "Labels": {**self.config.get("Labels", {}), FORMAT_LABEL: "1"}},
                "rootfs": {"type": "layers", "diff_ids": self.diff_ids},
                "history": [{"created": created, "created_by": layer.made_by} for layer in self.layers],
            }
        )


def shared_layers(a: Sequence[str], b: Sequence[str]) -> int:
    """Returns how many of their lowest layers two images have in common."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def canonical(document: object) -> bytes:
    """Returns JSON that is the same, byte for byte, for equal documents."""
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
