"""The stages that make an image's layers: the base, its Python, the playbooks and the copies."""

import functools
from collections.abc import Callable
from dataclasses import replace

from rolecast import credentials
from rolecast.build.base import start_on_base
from rolecast.build.base.python import with_python
from rolecast.build.context import Build
from rolecast.build.copy.stage import add_copies, add_first_copies, check_sources
from rolecast.build.stages import Stages
from rolecast.build.state import ImageState
from rolecast.build.steps.playbook import Playbook
from rolecast.lock.pins import listed
from rolecast.lock.sections import add_to_lock, lock_path, section_for
from rolecast.oci.image import Image
from rolecast.spec.reader import shown


def make_layers(
    build: Build, on_layer: Callable[[Image], None] = lambda _: None, user: Stages | None = None
) -> ImageState:
    """Returns the image with all its layers, held to its lock.

    `on_layer` hears of each step that has run. `user` is given if the image is a stage of another.
    """
    variant = build.variant
    own_variables = credentials.variables_among(variant.config.get("Env", {}))
    credentials.refuse("config.env", own_variables, variant.target.spec.verify.waive)
    playbooks = [Playbook(build, run) for run in variant.runs]

    @functools.cache
    def preflight() -> None:
        """Finds the spec's mistakes before the first work is done. A build with nothing to do is spared."""
        if user:
            user.preflight()
        for playbook in playbooks:
            playbook.check()
        check_sources(build)

    stages = Stages(build, make_layers, preflight, user)
    state = start_on_base(build, preflight, stages)
    if playbooks and state.has_base:
        state = with_python(build, state, preflight)
    state = add_first_copies(build, state, stages)
    for number, (playbook, run) in enumerate(zip(playbooks, variant.runs, strict=True), 1):
        if len(playbooks) > 1:
            build.log.progress.playbook_started(
                f"{run.playbook.name} (playbook {number} of {len(playbooks)})"
            )
        state = playbook.run(state, preflight, on_layer)
    build.pool.stop()
    state = replace(add_copies(build, state, stages), stages=stages.built)
    if build.pins.patch:
        from rolecast.build.patch import add_locked_patch

        state = add_locked_patch(build, state)
    if not build.log.first_stale:
        _hold_to_lock(build, state)
    return state


def _hold_to_lock(build: Build, state: ImageState) -> None:
    """Refuses an outdated lock under --locked, and else adds to the lock what is new to it."""
    builder, variant, pins, progress = build.builder, build.variant, build.pins, build.log.progress
    pins.refuse_outdated(state.artifacts, finished=not variant.caches)  # a cache may spare a download
    section = section_for(variant, state.suites, state.artifacts)
    if not (builder.is_plan or builder.rewrites_lock) and (
        added := add_to_lock(variant, builder.platform, section)
    ):
        progress.say(f"added to {shown(lock_path(variant.target))}: {listed([each.new for each in added])}")
    for step, unpinned in state.unpinned.items():
        if step in pins.unpinned:
            progress.say(f"{step} is unpinned: {build.secrets.hide(pins.unpinned[step])}")
        elif unpinned and (pins.locked or builder.rewrites_lock):
            what = f"the lock cannot pin what {step} takes: {listed(unpinned)}"
            progress.warn(f"{what}. --locked refuses that, unless `unpinned` names the step")
