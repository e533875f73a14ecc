"""Writes `config.env` where the role rolecast_provide writes the roles' variables, for login shells."""

import json
import re
import shlex
from collections.abc import Mapping

from rolecast import provides
from rolecast.build.copy.layer import NewLayer
from rolecast.oci.tree import FileTree

#: From this, a role in an image built on this one writes the profile anew. Any role outranks it.
_RECORD = f"{provides.FOLDER}/{provides.OF_CONFIG}.json"
_PROFILE = "/etc/profile.d/rolecast.sh"
#: Login shells read it last. rolecast_provide removes a base's, which it supersedes.
_PATH_PROFILE = "/etc/profile.d/zz-rolecast-config.sh"
_HEADER = "# From config.env of the image's spec.\n"


def for_shells(env: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables whose names a shell can hold."""
    return {name: env[name] for name in sorted(env) if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)}


def environment_files(below: FileTree) -> list[str]:
    """Returns the paths that `write_environment` may read or write."""
    return [_RECORD, _PROFILE, _PATH_PROFILE, *_records(below)]


def write_environment(layer: NewLayer, env: Mapping[str, str]) -> None:
    """Adds the variables to the profile and to the records in /etc/rolecast, over the roles' values."""
    variables, profile = {n: v for n, v in env.items() if n != "PATH"}, layer.below.text(_PROFILE)
    if "PATH" in env:  # Debian's /etc/profile would reset it
        path = shlex.quote(env["PATH"])
        layer.write(_PATH_PROFILE, f"{_HEADER}export PATH={path}\n")
        profile = re.sub(r"(?s)\A(.*\nrolecast_path=).*?(?=\ncase )", lambda m: m[1] + path, profile)
    if variables:  # the first line for a variable counts, and a value that the caller has set stays
        lines = [f'[ -n "${{{n}+set}}" ] || export {n}={shlex.quote(v)}\n' for n, v in variables.items()]
        profile = "".join([_HEADER, *lines, profile])
    if profile:
        layer.write(_PROFILE, profile)
    for file in _records(layer.below) | {_RECORD}:
        text = layer.below.text(file) or '{"version": 1, "rank": 0}'
        [old] = provides.parse({file.rpartition("/")[2]: text})
        new = {**old.env, **{n: v for n, v in variables.items() if n in old.env or file == _RECORD}}
        if new != old.env:
            layer.write(file, json.dumps(json.loads(text) | {"env": new}, indent=2, sort_keys=True) + "\n")


def _records(below: FileTree) -> set[str]:
    return set(below.glob(f"{provides.FOLDER}/*.json"))
