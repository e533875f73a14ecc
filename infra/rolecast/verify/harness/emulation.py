"""Skips the checks that cannot work when an emulator such as QEMU runs the image's programs."""

import pytest

from rolecast.verify.harness.image import ImageUnderTest

#: The 32-bit architecture that a 64-bit processor also runs by itself.
_ALSO_NATIVE = {"amd64": "386", "arm64": "arm"}


def is_emulated(image_platform: str, machine_platform: str) -> bool:
    """Returns whether a machine needs an emulator for an image. Platforms are spelt as in linux/arm64."""
    image, machine = (platform.split("/")[1] for platform in (image_platform, machine_platform))
    return image not in (machine, _ALSO_NATIVE.get(machine))


def skip_if_emulated(image: ImageUnderTest, what: str) -> None:
    """Skips the running check under emulation. `what` is the subject of "... does not work"."""
    if image.emulated:
        pytest.skip(f"{what} does not work under emulation, and this host emulates {image.info.platform}.")
