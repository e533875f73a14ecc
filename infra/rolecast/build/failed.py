"""Keeps what a failed build left, so that it can be looked into."""

import re

from rolecast.build.context import Build
from rolecast.errors import NoAnswerError, RolecastError
from rolecast.oci.image import Image
from rolecast.oci.store import DamagedBlobError
from rolecast.provision.messages import StepFailed

#: Holds one image for each name whose last build failed.
FAILED_REPOSITORY = "rolecast-failed"


def failed_ref(build: Build) -> str:
    return f"{FAILED_REPOSITORY}:{re.sub(r'[^a-zA-Z0-9_.]+', '-', build.variant.refs[0]).strip('-')[-120:]}"


def keep_failed_step(
    build: Build, step: str, task: StepFailed | None, before: Image, error: RolecastError
) -> None:
    """Keeps the image as the failing task left it.

    If that may hold a secret, keeps the image from before the step instead.
    """
    image, why_not = None, ""
    try:
        if task and (task.sensitive or build.pool.secret_was_read()):
            why_not = "it used a secret, so its own files are not kept"
        elif task:
            image = build.pool.unfinished_image(step)
    except (DamagedBlobError, OSError, RolecastError) as obstacle:
        why_not = f"its own files are not kept: {build.secrets.mask(str(obstacle))}"
    if image:
        keep_failed(build, image, error, "the image as the failing task left it")
    else:
        what = f"the image as it stood before {step}" + (f" ({why_not})" if why_not else "")
        keep_failed(build, before, error, what)


def keep_failed(build: Build, image: Image, error: RolecastError, what: str) -> None:
    """Tags the image, and adds to the error's hint how to enter it. `what` names it there."""
    runtime, ref = build.builder.runtime, failed_ref(build)
    try:
        runtime.untag(ref)
        runtime.tag(build.pool.load(image), ref)
    except NoAnswerError:  # the likely cause: a task fails when its engine goes away
        raise
    except (DamagedBlobError, OSError, RolecastError) as obstacle:  # the failure itself matters more
        error.hint = "\n".join(filter(None, [error.hint, f"{what} could not be kept: {obstacle}"]))
        return
    command = f"docker run --rm -it --network host --user 0 --entrypoint sh {ref}"
    if not runtime.has_engine:
        command = f"rolecast shell --runtime native {ref}"
    error.hint = "\n".join(filter(None, [error.hint, f"to enter {what}:", f"$ {command}"]))
