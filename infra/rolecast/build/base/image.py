"""A base given by reference: the image that the lock names by its digest, or else what the tag names now."""

from dataclasses import replace

from rolecast.build.image_build import ImageBuild
from rolecast.cache.inputs import digest
from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock import vendored_base
from rolecast.lock.pins import VENDOR_AGAIN
from rolecast.net.artifacts import Artifact
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.names import Name


class ImageBase:
    def __init__(self, build: ImageBuild, ref: str) -> None:
        self._build, self._builder, self._ref = build, build.builder, ref
        self._pin = next((each for each in build.pins.files("base") if each.kind == "image"), None)
        self._wanted = vendored_base.by_digest(self._pin) if self._pin and self._pin.version else ref

    def reuse(self) -> bool:
        if found := self._find():
            self._start(*found)
        return found is not None

    def why_stale(self) -> str:
        is_pulled = self._builder.options.pull and self._wanted == self._ref
        return "--pull" if is_pulled else f"the engine does not have {self._wanted}"

    def make(self) -> None:
        wanted = self._wanted
        self._build.progress.task_started(f"pulling {wanted}")
        try:
            self._builder.runtime.pull(wanted, self._builder.options.platform)
        except SurroundingsError as error:
            if wanted != self._ref:
                error.hint = (
                    "the lock names this digest. `rolecast lock --update` takes what the tag has now."
                )
            elif any(word in error.message for word in ("not found", "manifest unknown", "does not exist")):
                hint = "check the base's name, and `docker login` for a private one."
                raise UsageError(error.message, hint) from error
            raise
        if not (found := self._present(wanted)):
            hint = "choose another base or platform."
            raise UsageError(f"{wanted} has no image for {self._builder.platform}", hint)
        self._start(*found)

    def _find(self) -> tuple[Image, str] | None:
        """Returns the base and its manifest's digest, from the vendor folder, the runtime or its registry."""
        builder, pin, wanted, offline = self._builder, self._pin, self._wanted, self._build.pins.offline
        if (
            pin
            and offline
            and (image := vendored_base.read(offline, pin, builder.cache.store, builder.epoch))
        ):
            return image, pin.version
        is_by_digest = wanted != self._ref
        if is_by_digest and (found := self._present(self._ref)) and self._matches_lock(self._entry(*found)):
            return found
        if (not builder.options.pull or offline or is_by_digest) and (found := self._present(wanted)):
            return found
        if offline:
            message = f"the build is offline, and neither the engine nor {offline} has {wanted}"
            raise SurroundingsError(message, VENDOR_AGAIN)
        if builder.registries and (image := builder.registries.base(wanted, builder.platform, builder.epoch)):
            return image, image.origin.partition("@")[2]
        return None

    def _present(self, ref: str) -> tuple[Image, str] | None:
        info = self._builder.runtime.inspect(ref)
        if not info or self._builder.options.platform not in (None, info.platform):
            return None
        return Image.of(info, self._builder.epoch), _manifest_digest(ref, info)

    def _entry(self, image: Image, manifest: str) -> Artifact:
        """Returns a lock's entry for the base. Its layers and settings identify it on any engine."""
        settings = vendored_base.settings_hash(image)
        return Artifact("image", self._ref, manifest, digest(image.diff_ids), "layers", settings)

    def _matches_lock(self, entry: Artifact) -> bool:
        """Returns whether a base is the locked one. Locks of release 0.1 hold the layers alone."""
        return not self._pin or (entry.sha256 == self._pin.sha256 and self._pin.group in ("", entry.group))

    def _start(self, image: Image, manifest: str) -> None:
        pin, entry = self._pin, self._entry(image, manifest)
        if image.platform != self._builder.platform:
            raise UsageError(
                f"{self._ref} is for {image.platform}, and the build is for {self._builder.platform}",
                f"give --platform {image.platform}, or --pull, or choose another base.",
            )
        if pin and not self._matches_lock(entry):
            raise SurroundingsError(
                f"refused {pin}: the lock has other {'layers' if entry.sha256 != pin.sha256 else 'settings'}",
                f"if the new image is to be trusted, run `rolecast lock --update {pin.name}`.",
            )
        self._build.state.start(image, [replace(entry, version=(pin and pin.version) or manifest)])


def _manifest_digest(ref: str, info: ImageInfo) -> str:
    """Returns the digest under which `ref`'s registry has the image, or "" for one that was made here."""
    if "@" in ref or not info.repo_digests:
        return ref.partition("@")[2]
    repository, names = Name.parse(ref).repository, map(Name.parse, info.repo_digests)
    return next((name.digest for name in names if name.repository == repository), "")
