"""The stage that follows the playbooks: the user's working folder, the copies, and `config.env`."""

import json
import shlex
from collections.abc import Callable
from dataclasses import replace

from rolecast import provides
from rolecast.build.base.image import image_base
from rolecast.build.context import Build, open_build
from rolecast.build.copy.layer import NewLayer
from rolecast.build.copy.sources import project_items
from rolecast.build.copy.steps import DirectSteps, origin_name, private_paths
from rolecast.build.finish import final_environment
from rolecast.build.progress import Reporter, StepLog, StepResult
from rolecast.build.state import ImageState
from rolecast.cache.inputs import digest
from rolecast.lock.sections import section_for
from rolecast.oci.image import FORMAT_LABEL, Image
from rolecast.spec import Variant

#: Login shells read it after the roles' own profile. rolecast_provide removes a base's, which it supersedes.
_PROFILE = "/etc/profile.d/zz-rolecast-config.sh"


def check_sources(build: Build) -> None:
    """Refuses a copy of what the project lacks, so that it shows before the steps and not after them."""
    for entry in build.variant.copies:
        if not entry.origin:
            project_items(entry, build.variant.target.project, private_paths(build))


def add_copies(build: Build, state: ImageState, make_layers: Callable[[Build], ImageState]) -> ImageState:
    """Returns the image with the layers that need no Ansible. `make_layers` builds a spec to copy from."""
    steps = DirectSteps(build, state)
    origins: dict[str, Image | None] = {}
    if user := _workdir_owner(build, state):
        _give_workdir(build, steps, user)
    for entry in build.variant.copies:
        name = origin_name(entry.origin) if entry.origin else ""
        if entry.origin and name not in origins:
            if isinstance(entry.origin, str):
                origins[name], steps.state = _named_image(build, steps.state, entry.origin)
            else:
                origins[name], steps.state = _image_of_spec(build, steps.state, entry.origin, make_layers)
        steps.copy(entry, origins.get(name))
    _settle_environment(build, steps)
    return steps.state


def _named_image(build: Build, state: ImageState, ref: str) -> tuple[Image | None, ImageState]:
    """Finds an image as if it were a base. Returns it, and the state with its pin."""
    if not (found := image_base(build, section := f"copy from {ref}", ref, lambda: None)):
        return None, state
    return found.image, state.with_artifacts(section, found.artifacts[section])


def _image_of_spec(
    build: Build, state: ImageState, variant: Variant, make_layers: Callable[[Build], ImageState]
) -> tuple[Image | None, ImageState]:
    """Builds another spec under its own lock. Returns its image, and the state with that lock's section."""
    log = StepLog(_Prefixed(build.log, variant.target.document.path.name))
    log.records = build.log.records
    with open_build(build.builder, variant, log) as other:
        made = make_layers(other)
    origins = [*state.origins, (variant, section_for(variant, made.suites, made.artifacts)), *made.origins]
    return None if log.first_stale else made.image, replace(state, origins=origins)


class _Prefixed(Reporter):
    """Reports another spec's steps among the build's own, with that spec's name in front."""

    def __init__(self, log: StepLog, name: str) -> None:
        self._log, self._prefix = log, f"{name}: "

    def step_started(self, name: str, why: str) -> None:
        self._log.progress.step_started(self._prefix + name, why)

    def task_started(self, name: str) -> None:
        self._log.progress.task_started(name)

    def task_progress(self, text: str) -> None:
        self._log.progress.task_progress(text)

    def step_ended(self, step: StepResult) -> None:
        self._log.add(replace(step, name=self._prefix + step.name))

    def say(self, text: str) -> None:
        self._log.progress.say(self._prefix + text)

    def warn(self, text: str) -> None:
        self._log.progress.warn(self._prefix + text)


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
    """Writes `config.env` where login shells and the roles' promises would contradict it."""
    own, state = build.variant.config.get("Env", {}), steps.state
    final = final_environment(build.variant, state) if state.has_base else own
    may_promise = state.has_base and FORMAT_LABEL in state.image.config.get("Labels", {})
    promised = provides.environment(provides.parse(state.provides), state.image.env if may_promise else {})
    overruled = {
        name: final[name] for name in own if name == "PATH" or promised.get(name, own[name]) != own[name]
    }

    def fill(layer: NewLayer) -> None:
        if "PATH" in own:  # Debian's /etc/profile would reset it
            script = f"# From config.env of the image's spec.\nexport PATH={shlex.quote(final['PATH'])}\n"
            layer.write(_PROFILE, script)
        for path in layer.below.glob(f"{provides.FOLDER}/*.json"):
            env = (promise := json.loads(layer.below.text(path))).get("env", {})
            if changed := {name: value for name, value in overruled.items() if name in env}:
                layer.write(
                    path, json.dumps(promise | {"env": env | changed}, indent=2, sort_keys=True) + "\n"
                )

    if overruled:
        where = build.variant.target.document.where(["config", "env"])
        steps.add("profile", where, lambda: {"entry": digest(["profile", overruled])}, fill)
