"""The image that a build starts from. `debian_base.py`, `image_base.py` and `file_base.py` have the kinds."""

from typing import Protocol

from rolecast.build.base.debian import MirrorBase
from rolecast.build.base.image import ImageBase
from rolecast.build.image_build import ImageBuild
from rolecast.errors import UsageError
from rolecast.oci.files import ImageFile
from rolecast.packages.apt.mirror import debian_mirror


class Base(Protocol):
    def reuse(self) -> bool:
        """Starts the image on the base if that takes no work, and returns whether it did."""

    def why_stale(self) -> str:
        """Returns why `reuse` could not."""

    def make(self) -> None:
        """Starts the image on the base, after making or pulling it."""


def base_of(build: ImageBuild) -> Base:
    """Returns the variant's base. A suite is made from the host's mirror, or else is Docker Hub's image.

    A lock says which of the two it holds, and every host then builds that one.
    """
    if isinstance(base := build.variant.base, str):
        folder = None if build.builder.options.base else build.variant.target.document.path.parent
        if file := ImageFile.parse(base, folder):
            from rolecast.build.base.file import FileBase

            return FileBase(build, base, file)
        return ImageBase(build, base)
    mirror, locked, ref = debian_mirror(), build.pins.locked, f"debian:{base.debian}"
    if mirror and (not locked or locked.suites):
        return MirrorBase(build, base.debian, mirror)
    if locked and locked.suites:
        hint = "set ROLECAST_DEBIAN_MIRROR. The image's apt sources will name it."
        raise UsageError("the lock's base is made from Debian's packages, and this host has no mirror", hint)
    why = "the lock has it" if locked else "this host has no Debian mirror"
    build.progress.say(f"the base is Docker Hub's {ref}, since {why}")
    return ImageBase(build, ref)
