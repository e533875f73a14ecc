"""The image that a build starts from, and the Python that Ansible needs in it."""

from collections.abc import Callable
from dataclasses import replace

from rolecast.build.base.debian import debian_base
from rolecast.build.base.image import image_base
from rolecast.build.context import Build
from rolecast.build.stages import Stages
from rolecast.build.state import ImageState
from rolecast.errors import UsageError
from rolecast.oci.image import Image
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.spec import Variant


def start_on_base(build: Build, preflight: Callable[[], None], stages: Stages) -> ImageState:
    """Returns the variant's base. `preflight` is called before it is made or pulled.

    A suite is made from the host's mirror, or else is Docker Hub's image. A lock says which, for every host.
    """
    base, locked = build.variant.base, build.pins.locked
    if isinstance(base, Variant):  # with the settings that it would have under a tag
        image = stages.image_of(base, as_base=True)
        state = ImageState(replace(image, config=image.describe().config)) if image else None
    elif isinstance(base, str):
        state = image_base(build, "base", base, preflight)
    elif (mirror := debian_mirror()) and (not locked or locked.suites):
        state = debian_base(build, base.debian, mirror, preflight)
    elif locked and locked.suites:
        hint = "set ROLECAST_DEBIAN_MIRROR. The image's apt sources will name it."
        raise UsageError("the lock's base is made from Debian's packages, and this host has no mirror", hint)
    else:
        why = "the lock has it" if locked else "this host has no Debian mirror"
        build.log.progress.say(f"the base is Docker Hub's debian:{base.debian}, since {why}")
        state = image_base(build, "base", f"debian:{base.debian}", preflight)
    return state or ImageState(Image(build.builder.platform, build.builder.epoch), has_base=False)
