"""The stage that follows the playbooks: the user's working folder, the copies, and `config.env`."""

import json
import shlex
from collections.abc import Callable

from rolecast import provides
from rolecast.build.copy.layer import NewLayer
from rolecast.build.copy.origins import image_by_reference, image_of_spec, origin_name
from rolecast.build.copy.sources import project_items
from rolecast.build.copy.steps import DirectSteps, private_paths
from rolecast.build.finish import final_environment
from rolecast.build.image_build import ImageBuild
from rolecast.build.secrets import read_secrets, secret_names
from rolecast.cache.inputs import digest
from rolecast.oci.image import FORMAT_LABEL, Image

#: Login shells read it after the roles' own profile. rolecast_provide removes a base's, which it supersedes.
_PROFILE = "/etc/profile.d/zz-rolecast-config.sh"


def check_sources(build: ImageBuild) -> None:
    """Refuses a copy of what the project lacks, so that it shows before the steps and not after them."""
    for entry in build.variant.copies:
        if not entry.origin:
            project_items(entry, build.variant.target.project, private_paths(build))


def add_copies(build: ImageBuild, stages: Callable[[ImageBuild], None], may_write: bool) -> None:
    """Adds the layers that need no Ansible. `stages` builds or plans another spec that is copied from."""
    steps = DirectSteps(build, may_write)
    origins: dict[str, Image | None] = {}
    if user := _workdir_owner(build):
        _give_workdir(build, steps, user)
    for entry in build.variant.copies:
        if entry.origin and (name := origin_name(entry.origin)) not in origins:
            if isinstance(entry.origin, str):
                origins[name] = image_by_reference(build, entry.origin, may_write)
            else:
                origins[name] = image_of_spec(
                    build, entry.origin, stages, read_secrets if may_write else secret_names
                )
        steps.copy(entry, origins[origin_name(entry.origin)] if entry.origin else None)
    _settle_environment(build, steps)


def _workdir_owner(build: ImageBuild) -> str:
    """Returns the user that a role added for the developer, if the spec has a working folder to give them."""
    if build.variant.config.get("WorkingDir", "/").strip("/"):
        for provision in reversed(provides.parse(build.state.provides)):
            if provision.name == "configure_env":
                return str(provision.features.get("user") or "")
    return ""


def _give_workdir(build: ImageBuild, steps: DirectSteps, user: str) -> None:
    folder, where = (
        build.variant.config["WorkingDir"],
        build.variant.target.document.where(["config", "workdir"]),
    )
    inputs = {"entry": digest(["workdir", folder, user])}
    steps.add("workdir", where, lambda: inputs, lambda layer: layer.give(folder, layer.owner(user)))


def _settle_environment(build: ImageBuild, steps: DirectSteps) -> None:
    """Writes `config.env` where login shells and the roles' promises would contradict it."""
    own, state = build.variant.config.get("Env", {}), build.state
    final = final_environment(build) if state.has_base else own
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
