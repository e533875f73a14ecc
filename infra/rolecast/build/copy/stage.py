"""The layers that need no Ansible: the copies, the user's working folder, and `config.env`."""

from dataclasses import replace
from functools import partial

from rolecast import provides
from rolecast.build.base.image import image_base
from rolecast.build.context import Build
from rolecast.build.copy.environment import environment_files, for_shells, write_environment
from rolecast.build.copy.sources import project_items
from rolecast.build.copy.steps import DirectSteps, private_paths
from rolecast.build.finish import final_environment, refuse_secret_settings
from rolecast.build.stages import Stages
from rolecast.build.state import ImageState
from rolecast.cache.inputs import digest
from rolecast.oci.image import Image
from rolecast.spec import CopyEntry, Variant


def check_sources(build: Build) -> None:
    """Refuses a copy of what the project lacks, so that it shows before the steps and not after them."""
    for entry in build.variant.copies:
        if not entry.origin:
            project_items(entry, build.variant.target.project, private_paths(build))


def add_first_copies(build: Build, state: ImageState, stages: Stages) -> ImageState:
    """Returns the base with the copies that lie under the roles. Standalone steps see them too."""
    if not (entries := [entry for entry in build.variant.copies if entry.first]):
        return state
    _copy(build, steps := DirectSteps(build, state), entries, stages)
    return replace(steps.state, base_layers=len(steps.state.image.layers), has_base=not build.log.first_stale)


def add_copies(build: Build, state: ImageState, stages: Stages) -> ImageState:
    """Returns the image with the layers that lie on top of the roles."""
    steps = DirectSteps(build, state)
    if user := _workdir_owner(build, state):
        _give_workdir(build, steps, user)
    _copy(build, steps, [entry for entry in build.variant.copies if not entry.first], stages)
    _settle_environment(build, steps)
    return steps.state


def _copy(build: Build, steps: DirectSteps, entries: list[CopyEntry], stages: Stages) -> None:
    images: dict[str, Image | None] = {}
    for entry in entries:
        if isinstance(origin := entry.origin, Variant):
            steps.copy(entry, stages.image_of(origin, as_base=False))
            continue
        if origin and origin not in images:
            images[origin], steps.state = _named_image(build, steps.state, origin)
        steps.copy(entry, images.get(origin or ""))


def _named_image(build: Build, state: ImageState, ref: str) -> tuple[Image | None, ImageState]:
    """Finds an image as if it were a base. Returns it, and the state with its pin."""
    if not (found := image_base(build, section := f"copy from {ref}", ref, lambda: None)):
        return None, state
    return found.image, state.with_artifacts(section, found.artifacts[section])


def _workdir_owner(build: Build, state: ImageState) -> str:
    """Returns the user that a role added for the developer, if the spec has a working folder to give them."""
    if build.variant.config.get("WorkingDir", "/").strip("/"):
        for provision in reversed(provides.parse(state.provides)):
            if provision.name == "configure_env":
                return str(provision.features.get("user") or "")
    return ""


def _give_workdir(build: Build, steps: DirectSteps, user: str) -> None:
    folder, where = (
        build.variant.config["WorkingDir"],
        build.variant.target.document.where(["config", "workdir"]),
    )
    inputs = {"entry": digest(["workdir", folder, user])}
    steps.add("workdir", where, lambda: inputs, lambda layer: layer.give(folder, layer.owner(user)))


def _settle_environment(build: Build, steps: DirectSteps) -> None:
    """Adds the layer that gives `config.env` to shells, which may start with no environment or reset PATH."""
    state, final = steps.state, final_environment(build.variant, steps.state)
    if env := for_shells({name: final[name] for name in build.variant.config.get("Env", {})}):
        refuse_secret_settings(build, state.image)
        where = build.variant.target.document.where(["config", "env"])
        inputs = {"entry": digest(["profile", env])}
        steps.add("config.env", where, lambda: inputs, partial(write_environment, env=env), environment_files)
        steps.state = replace(steps.state, provides=state.provides)  # which `final` was made from
