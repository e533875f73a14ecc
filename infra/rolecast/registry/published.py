"""An image as a registry holds it, read without its layers."""

from dataclasses import dataclass

from rolecast.oci.file_reader import layer_makers
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import Blob
from rolecast.registry.errors import MalformedError
from rolecast.registry.manifests import Configuration, Manifest, parsed
from rolecast.registry.repository import Repository


@dataclass(frozen=True)
class Published:
    repository: Repository
    manifest: Manifest
    #: The manifest's own digest and size.
    blob: Blob
    #: Its `id` is the configuration's digest.
    info: ImageInfo

    @classmethod
    def read(cls, repository: Repository, reference: str, platform: str) -> "Published | None":
        """Returns the image, if there is one. `platform` only chooses among the images of an index."""
        found = repository.manifest(reference)
        entries = found[0].manifests if found else None
        if entries is not None:
            fitting = [
                entry.digest
                for entry in entries
                if entry.platform
                and f"{entry.platform.get('os')}/{entry.platform.get('architecture')}" == platform
            ]
            found = repository.manifest(fitting[0]) if fitting else None
        if not found or not (config := found[0].config):
            return None
        what = f"the image {reference} in {repository}"
        settings = parsed(Configuration, repository.read(config.blob), what)
        layers = tuple(settings.rootfs.diff_ids)
        if len(layers) != len(found[0].layers or ()):
            raise MalformedError(
                f"{what} is malformed: its manifest and configuration differ in their layers"
            )
        made_by = layer_makers(settings.history)
        info = ImageInfo(config.digest, layers, settings.config or {}, settings.platform, 0, made_by=made_by)
        return cls(repository, *found, info)

    def is_compressed_as(self, compression: str) -> bool:
        return all(layer.compression == compression for layer in self.manifest.layers or ())
