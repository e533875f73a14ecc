"""The images that a spec copies from: another spec's, or one given by reference."""

from collections.abc import Callable
from dataclasses import replace

from rolecast.build.base.choice import base_of
from rolecast.build.image_build import ImageBuild
from rolecast.build.progress import Reporter, StepResult
from rolecast.build.result import ImageResult
from rolecast.build.state import ImageState
from rolecast.lock.file import LockedImage
from rolecast.masking import Secrets
from rolecast.oci.image import Image
from rolecast.spec import Variant
from rolecast.spec.reader import shown


def origin_name(origin: Variant | str) -> str:
    return origin if isinstance(origin, str) else shown(origin.target.document.path)


def image_of_spec(
    build: ImageBuild,
    variant: Variant,
    stages: Callable[[ImageBuild], None],
    secrets: Callable[[Variant], Secrets],
) -> Image | None:
    """Takes another spec through `stages`, under its own lock. Returns None if a plan finds it stale."""
    builder, progress = build.builder, _Prefixed(build, variant.target.document.path.name)
    other = ImageBuild(builder, ImageResult(variant), progress, secrets(variant), builder.pins_for(variant))
    build.result.origins.append(other.result)
    try:
        with other.pool:
            stages(other)
    finally:
        build.state.records += other.state.records
    return None if other.result.first_stale else other.state.image


def image_by_reference(build: ImageBuild, ref: str, may_pull: bool) -> Image | None:
    """Finds and pins an image as if it were a base. Returns None if a plan would have to pull it."""
    section, pins = f"copy from {ref}", build.pins
    if pins.locked:
        pins = replace(pins, locked=LockedImage(ref, (), {"base": pins.locked.steps.get(section, ())}))
    result = ImageResult(replace(build.variant, base=ref))
    other = replace(build, result=result, pins=pins, state=ImageState())
    if not (base := base_of(other)).reuse():
        if not may_pull:
            build.report(StepResult(section, [], "stale", base.why_stale()))
            return None
        base.make()
    build.state.artifacts[section] = other.state.artifacts["base"]
    return other.state.image


class _Prefixed(Reporter):
    """Reports another spec's steps among the build's own, with that spec's name in front."""

    def __init__(self, build: ImageBuild, name: str) -> None:
        self._build, self._prefix = build, f"{name}: "

    def step_started(self, name: str, why: str) -> None:
        self._build.progress.step_started(self._prefix + name, why)

    def task_started(self, name: str) -> None:
        self._build.progress.task_started(name)

    def step_ended(self, step: StepResult) -> None:
        self._build.report(replace(step, name=self._prefix + step.name))

    def say(self, text: str) -> None:
        self._build.progress.say(self._prefix + text)
