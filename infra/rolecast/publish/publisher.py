"""Pushes verified images, tells whether a tag already is one, and joins those of several platforms."""

import functools
import itertools
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from rolecast.errors import CheckError
from rolecast.oci.download import Download
from rolecast.oci.image import OF_BASE, Image, Layer, shared_layers
from rolecast.oci.names import Name, split_tag
from rolecast.oci.store import Blob
from rolecast.publish import proof
from rolecast.publish.registries import Registries
from rolecast.registry.attachments import Attachment, attach, attached
from rolecast.registry.errors import DeniedError, MalformedError, RefusedError
from rolecast.registry.manifests import CONFIG, INDEX, Descriptor, Manifest
from rolecast.registry.published import Published
from rolecast.registry.repository import Repository
from rolecast.spec import Variant
from rolecast.spec.references import content_reference, joined
from rolecast.verify import Report

#: Returns the attachments for a repository's name and a manifest's digest.
Attest = Callable[[str, str], Sequence[Attachment]]
_EARLY_AT_ONCE = 2
_ATTACHMENTS = {"sbom", "provenance", "verification"}


class Publisher:
    """Publishes one variant."""

    def __init__(
        self,
        registries: Registries,
        variant: Variant,
        strict: bool,
        attest: bool = False,
        mask: Callable[[str], str] = str,
    ) -> None:
        """With `attest`, an image counts as published only if it has its attachments."""
        self._registries, self._variant, self._attest = registries, variant, attest
        self._names = names_of(variant, "--push")
        self._annotations = proof.annotations_for(variant, strict, mask)
        self._read: dict[Name, Published | None] = {}
        self._attached: dict[tuple[Repository, str], set[str]] = {}
        self._uploading: set[tuple[Layer, Repository]] = set()
        self._slots, self._is_stopped = threading.Semaphore(_EARLY_AT_ONCE), False
        self._note_layers = functools.cache(lambda platform: [self._get(n, platform) for n in self._names])
        #: After a push: what a machine downloads that has the image which the first name held before.
        self.download: Download | None = None

    def close(self) -> None:
        """Drops the early uploads that have not begun. Nothing waits for the others."""
        self._is_stopped = True

    def check_access(self) -> None:
        for repository in self._repositories():
            repository.check_writable()

    def upload_early(self, image: Image) -> None:
        """Uploads the steps' layers in the background. No manifest names them until the image has passed.

        A given base waits for that, since it has not been searched for credentials.
        """

        def upload(layer: Layer, repository: Repository) -> None:
            with self._slots:
                try:
                    if not self._is_stopped:
                        if not self._registries.is_located(layer.blob):
                            self._note_layers(image.platform)  # what our names hold now may have the layer
                        self._registries.place_layer(image, layer, repository)
                except BaseException:  # the push itself places every layer, and reports what fails then
                    self.close()

        own = [
            each for each in image.layers if each.made_by != OF_BASE and self._registries.is_local(each.blob)
        ]
        for pair in itertools.product(own, self._repositories()):
            if pair not in self._uploading:
                self._uploading.add(pair)
                threading.Thread(target=upload, args=pair, daemon=True).start()

    def is_published(self, image: Image) -> bool:
        found = [self._at(name, image) for name in self._names]
        return all(each and self._is_final(each) and self._has_attachments(each) for each in found)

    def manifest_digest(self, image: Image) -> str | None:
        """Returns the digest of the manifest under the first name, if that is this image."""
        found = self._at(self._names[0], image)
        return found.blob.digest if found else None

    def is_proved_elsewhere(self, image: Image) -> bool:
        """Returns whether an image whose layers are not here has passed this verification and was pushed."""
        held = (self._at(name, image) for name in self._all_names(image))
        if not self._registries.lacks(image) or not any(each and self._is_final(each) for each in held):
            return False
        # Attachments are made from the layers, so none may be missing.
        return not self._attest or (self.is_published(image) and self._has_content_tags(image))

    @property
    def unchanged(self) -> str:
        """The message that replaces the report, when an image is not verified again."""
        waivers = [f"waived {check}: {why}" for check, why in self._variant.target.spec.verify.waive.items()]
        moved = [self.summary] if self.download and self.download.size else []
        return "\n".join(["published and verified already; nothing to download", *waivers, *moved])

    @property
    def summary(self) -> str:
        """The message after a push."""
        which = "that has the last image" if self._read[self._names[0]] else "with no part of it"
        return f"published; a machine {which} downloads {self.download}"

    def push(self, image: Image, attest: Attest | None = None, report: Report | None = None) -> str:
        """Publishes an image under all its names, and returns the digest of the first one's manifest.

        Layers and attachments are in place in every repository before the first tag moves. `report` says
        which files the verification read.
        """
        self._annotations |= proof.annotations_of_files(self._variant, report)
        self.close()
        held = {name: found for name in self._all_names(image) if (found := self._as_wanted(name, image))}
        # A content tag is written again only for another compression, since tags may be immutable.
        kept = {name: found for name, found in held.items() if self._proves(found) or name not in self._names}
        moving = {
            name: self._registries.repository(name) for name in self._all_names(image) if name not in kept
        }
        manifests = {each: self._manifest(image, each) for each in dict.fromkeys(moving.values())}
        if attest:
            for repository, manifest in manifests.items():
                repository.put_manifest(manifest.blob.digest, manifest)
                self._attach(repository, manifest.media_type, manifest.blob, attest)
            for found in filter(self._proves, kept.values()):
                self._attach(found.repository, found.manifest.media_type, found.blob, attest)
        now = {name: (found.manifest, found.blob) for name, found in kept.items()}
        for name, repository in moving.items():
            now[name] = self._move_tag(name, image, manifests[repository], attest)
        manifest, blob = now[self._names[0]]
        self.download = _download(self._read[self._names[0]], image, manifest)
        return blob.digest

    def _manifest(self, image: Image, repository: Repository) -> Manifest:
        """Uploads the image's blobs, and returns its manifest."""
        earlier = self._proof(image)
        config = Descriptor.of(CONFIG, repository.write(image.document()))
        layers = self._registries.place(image, repository, self._variant.target.spec.verify.waive)
        annotations = earlier.manifest.annotations if earlier else self._annotations
        return Manifest(config=config, layers=layers, annotations=annotations)

    def _move_tag(
        self, name: Name, image: Image, manifest: Manifest, attest: Attest | None
    ) -> tuple[Manifest, Blob]:
        """Returns the manifest under the tag. An immutable tag that is this image keeps its own."""
        try:
            self._registries.repository(name).put_manifest(name.tag, manifest)
        except RefusedError as error:
            found = self._get(name, image.platform)
            if not found or found.info.id != image.digest:
                raise
            if not self._is_final(found):
                what = (
                    "its earlier compression"
                    if self._proves(found)
                    else "the note of its earlier verification"
                )
                self._registries.warn(f"{error.message}; the tag is this image already, and keeps {what}")
            if attest:
                self._attach(found.repository, found.manifest.media_type, found.blob, attest)
            return found.manifest, found.blob
        return manifest, manifest.blob

    def _attach(self, repository: Repository, media_type: str, manifest: Blob, attest: Attest) -> None:
        if missing := _ATTACHMENTS - self._attachments(repository, manifest.digest):
            wanted = [each for each in attest(str(repository), manifest.digest) if each.name in missing]
            attach(repository, Descriptor.of(media_type, manifest), wanted)
            self._attached[repository, manifest.digest] |= missing

    def _attachments(self, repository: Repository, digest: str) -> set[str]:
        if (repository, digest) not in self._attached:
            self._attached[repository, digest] = set(attached(repository, digest))
        return self._attached[repository, digest]

    def _has_attachments(self, found: Published) -> bool:
        return not self._attest or self._attachments(found.repository, found.blob.digest) >= _ATTACHMENTS

    def _has_content_tags(self, image: Image) -> bool:
        return all(self._as_wanted(name, image) for name in self._all_names(image))

    def _proof(self, image: Image) -> Published | None:
        """Returns the image as one of its names holds it, if that shows it has passed this verification."""
        everywhere = [self._at(name, image) for name in self._all_names(image)]
        return next((found for found in everywhere[::-1] if found and self._proves(found)), None)

    def _proves(self, found: Published) -> bool:
        return proof.satisfies(found.manifest, self._annotations, self._variant)

    def _is_final(self, found: Published) -> bool:
        """Returns whether a push would leave this image's manifest as it is."""
        return self._proves(found) and found.is_compressed_as(self._registries.compression)

    def _repositories(self) -> list[Repository]:
        return list(dict.fromkeys(map(self._registries.repository, self._names)))

    def _all_names(self, image: Image) -> list[Name]:
        """Returns the names in the order in which they move: the content tags first."""
        return [
            *(Name.parse(content_reference(ref, image.digest)) for ref in self._variant.refs),
            *self._names,
        ]

    def _at(self, name: Name, image: Image) -> Published | None:
        """Returns what is published under a name, if it is this image."""
        if name not in self._read:
            self._read[name] = self._get(name, image.platform)
        found = self._read[name]
        return found if found and found.info.id == image.digest else None

    def _as_wanted(self, name: Name, image: Image) -> Published | None:
        """Returns what is published under a name, if it is this image in the compression that is wanted."""
        found = self._at(name, image)
        return found if found and found.is_compressed_as(self._registries.compression) else None

    def _get(self, name: Name, platform: str) -> Published | None:
        with suppress(DeniedError, MalformedError):  # a push reports the first, and replaces the second
            return self._registries.published(name, platform)
        return None


def _download(last: Published | None, image: Image, manifest: Manifest) -> Download:
    """Returns what a machine that has the last image downloads for the one in this manifest."""
    shared = shared_layers(last.info.layers, image.diff_ids) if last else 0
    held = {layer.digest for layer in last.manifest.layers or ()} if last else set()
    return Download.of((layer.blob for layer in (manifest.layers or [])[shared:]), held)


def names_of(variant: Variant, option: str) -> list[Name]:
    return [Name.of_own(ref, option) for ref in variant.refs]


def for_platform(variant: Variant, platform: str) -> Variant:
    """Returns the variant under the names that `join` looks for: TAG-ARCHITECTURE."""
    suffix, parts = platform.partition("/")[2], map(split_tag, variant.refs)
    return replace(variant, refs=[joined(name, f"{tag}-{suffix}", "--per-platform") for name, tag in parts])


def index_of(repository: Repository, tag: str, platforms: Sequence[str]) -> Manifest:
    """Returns the index of the images that `build --push --per-platform` left beside the tag."""
    entries = []
    for platform in sorted(platforms):
        system, architecture = platform.split("/")
        part = f"{tag}-{architecture}"
        hint = f"run `rolecast build --push --per-platform --platform {platform}` first."
        if not (found := Published.read(repository, part, platform)):
            raise CheckError(f"{repository}:{part} is not published", hint)
        if found.info.platform != platform:
            raise CheckError(f"{repository}:{part} is an image for {found.info.platform}", hint)
        if not proof.was_verified(found.manifest):
            raise CheckError(f"{repository}:{part} was not verified by rolecast", hint)
        where = {"os": system, "architecture": architecture}
        entries.append(Descriptor.of(found.manifest.media_type, found.blob, platform=where))
    return Manifest(media_type=INDEX, manifests=entries)
