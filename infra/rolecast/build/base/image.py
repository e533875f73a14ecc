"""An image given by reference or as a file: the one that the lock pins, or else what the name stands for."""

from collections.abc import Callable
from dataclasses import replace

from rolecast.build.builder import Builder
from rolecast.build.context import Build
from rolecast.build.state import ImageState
from rolecast.cache.inputs import digest
from rolecast.errors import ImageNotFoundError, SurroundingsError, UsageError
from rolecast.lock import vendored_base
from rolecast.lock.pins import VENDOR_AGAIN
from rolecast.net.artifacts import Artifact
from rolecast.oci.files import ImageFile
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.names import Name

#: An image, and the digest of its manifest if it came from a registry.
_Found = tuple[Image, str]


def image_base(build: Build, section: str, ref: str, preflight: Callable[[], None]) -> ImageState | None:
    """Finds or pulls an image, and holds it to the lock's section. Returns None if a plan would pull it."""
    builder = build.builder
    pin = next((each for each in build.pins.files(section) if each.kind == "image"), None)
    wanted = vendored_base.by_digest(pin) if pin and pin.version else ref
    if file := ImageFile.parse(ref, None if ref == builder.options.base else build.variant.target.project):
        image, manifest = _read(builder, file), ""
    elif found := _find(build, ref, wanted, pin):
        image, manifest = found
    elif builder.is_plan:
        is_pulled = builder.options.pull and wanted == ref
        build.log.end(section, "stale", why="--pull" if is_pulled else f"the engine does not have {wanted}")
        return None
    else:
        preflight()
        build.log.progress.task_started(f"pulling {wanted}")
        image, manifest = _pull(builder, wanted, is_locked=wanted != ref)
    if section == "base" and image.platform != builder.platform:
        raise UsageError(
            f"{ref} has no image for {builder.platform} here: it is for {image.platform}",
            f"give --platform {image.platform}, or --pull, or choose another base.",
        )
    entry = _entry(ref, image, manifest)
    if pin and not _matches(pin, entry):
        raise SurroundingsError(
            f"refused {pin}: the lock has other {'layers' if entry.sha256 != pin.sha256 else 'settings'}",
            f"if the new image is to be trusted, run `rolecast lock --update {pin.name}`.",
        )
    return ImageState(image, artifacts={section: [replace(entry, version=(pin and pin.version) or manifest)]})


def _read(builder: Builder, file: ImageFile) -> Image:
    from rolecast.oci.file_reader import read_image

    store = None if builder.is_plan else builder.cache.store
    image = Image.of(read_image(file, store, builder.platform), builder.epoch)
    return image.in_store(store) if store else image


def _find(build: Build, ref: str, wanted: str, pin: Artifact | None) -> _Found | None:
    """Looks in the vendor folder, the runtime and the registry. `wanted` is `ref` by its locked digest."""
    builder, offline = build.builder, build.pins.offline
    if pin and offline and (image := vendored_base.read(offline, pin, builder.cache.store, builder.epoch)):
        return image, pin.version
    if pin and wanted != ref and (found := _present(builder, ref)) and _matches(pin, _entry(ref, *found)):
        return found
    if (not builder.options.pull or offline or wanted != ref) and (found := _present(builder, wanted)):
        return found
    if offline:
        message = f"the build is offline, and neither the engine nor {offline} has {wanted}"
        raise SurroundingsError(message, VENDOR_AGAIN)
    if builder.registries and (image := builder.registries.base(wanted, builder.platform, builder.epoch)):
        return image, image.origin.partition("@")[2]
    return None


def _pull(builder: Builder, wanted: str, is_locked: bool) -> _Found:
    try:
        builder.runtime.pull(wanted, builder.options.platform)
    except SurroundingsError as error:
        if is_locked:
            error.hint = "the lock names this digest. `rolecast lock --update` takes what the tag has now."
        elif isinstance(error, ImageNotFoundError):
            hint = "check the name, and `docker login` for a private image. A spec is NAME.yaml or ./FOLDER."
            raise UsageError(error.message, hint) from error
        raise
    if not (found := _present(builder, wanted)):
        raise UsageError(f"{wanted} has no image for {builder.platform}", "choose another base or platform.")
    return found


def _present(builder: Builder, ref: str) -> _Found | None:
    info = builder.runtime.inspect(ref)
    if not info or builder.options.platform not in (None, info.platform):
        return None
    return Image.of(info, builder.epoch), _manifest_digest(ref, info)


def _entry(ref: str, image: Image, manifest: str) -> Artifact:
    """Returns a lock's entry for an image. Its layers and settings identify it on any engine."""
    return Artifact(
        "image", ref, manifest, digest(image.diff_ids), "layers", vendored_base.settings_hash(image)
    )


def _matches(pin: Artifact, entry: Artifact) -> bool:
    """Returns whether an image is the locked one. Locks of release 0.1 hold the layers alone."""
    return entry.sha256 == pin.sha256 and pin.group in ("", entry.group)


def _manifest_digest(ref: str, info: ImageInfo) -> str:
    """Returns the digest under which `ref`'s registry has the image, or "" for one that was made here."""
    if "@" in ref or not info.repo_digests:
        return ref.partition("@")[2]
    repository, names = Name.parse(ref).repository, map(Name.parse, info.repo_digests)
    return next((name.digest for name in names if name.repository == repository), "")
