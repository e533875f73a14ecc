"""Says which stages of a build would have work to do, and why. It changes nothing."""

import functools

from rolecast.build.base.choice import base_of
from rolecast.build.base.python import reuse_python
from rolecast.build.copy.stage import add_copies
from rolecast.build.finish import finish
from rolecast.build.image_build import ImageBuild
from rolecast.build.pipeline import warn_of_unpinned
from rolecast.build.progress import StepResult
from rolecast.build.squash import MAX_LAYERS, needs_merging
from rolecast.build.steps.playbook import Playbook


def plan_image(build: ImageBuild) -> None:
    """Reports each step as cached or stale. If none is stale, the result has the image's digest."""
    builder, result = build.builder, build.result
    publisher = None
    if builder.options.push and builder.registries:
        from rolecast.publish.publisher import Publisher

        publisher = Publisher(
            builder.registries, build.variant, builder.options.strict, builder.options.attest
        )
    _plan_layers(build)
    if not result.first_stale and needs_merging(builder, build.state.image):
        build.report(StepResult("layers", [], "stale", f"there are over {MAX_LAYERS}, to be merged"))
    if not result.first_stale:
        build.pins.refuse_outdated(build.state.artifacts, finished=True)
        if build.pins.locked:
            warn_of_unpinned(build)
        image = finish(build)
        result.published = publisher is not None and publisher.is_published(image)
        result.manifest = publisher.manifest_digest(image) if publisher and result.published else None


def _plan_layers(build: ImageBuild) -> None:
    playbooks = [Playbook(build, run) for run in build.variant.runs]

    @functools.cache
    def check() -> None:
        for playbook in playbooks:
            playbook.check()

    build.before_work = check
    if not (base := base_of(build)).reuse():
        build.report(StepResult("base", [], "stale", base.why_stale()))
    elif playbooks and not reuse_python(build):
        build.report(StepResult("python", [], "stale", "the base has not been searched for a Python yet"))
    for playbook in playbooks:
        playbook.plan()
    add_copies(build, _plan_layers, may_write=False)
