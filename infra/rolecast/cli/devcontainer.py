"""`rolecast devcontainer`: gives an editor the container that `rolecast shell` would start.

The file is the same for every developer. Its initializeCommand makes what is one developer's own: the image
with their account, under a name that they all use, and a stopped container that holds their mounts.
"""

import argparse
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from rolecast.cli import shell_options
from rolecast.cli.outcome import Outcome
from rolecast.errors import UsageError
from rolecast.shell.host_login import HostLogin
from rolecast.shell.on_engine import NO_LABELS, shared_options
from rolecast.shell.project import Project, find_project
from rolecast.shell.session import locked
from rolecast.shell.setup import ShellSetup, prepare
from rolecast.shell.user_image import suffixed

EXAMPLE = "rolecast devcontainer xla --only accelerator=cuda --gpus"
FILE = Path(".devcontainer/devcontainer.json")

_FOLDER = "${localWorkspaceFolder}"
#: An editor's name for one checkout's container on one engine.
_ID = "${devcontainerId}"
_HOLDER = "rolecast-mounts-{}"
#: How an editor finds the variables in a text. It leaves those that it does not know.
_VARIABLE = re.compile(r"\$\{(.*?)\}")
_REPLACED_FIRST = re.compile(r"env|localEnv|(local|container)WorkspaceFolder(Basename)?")
_REPLACED_LATER = ("containerEnv", "devcontainerId")
#: The specification has no escape. This default of a variable that nobody sets gives a dollar sign.
_DOLLAR = "${localEnv:ROLECAST_NEVER_SET:$}"
#: Under "customizations", it marks a file as rolecast's.
_MARK = {"rolecast": {"version": 2}}
#: The options that decide which image is built, and which groups its user has.
_BUILD_OPTIONS = (
    "base",
    "image",
    "extra_vars",
    "tags",
    "skip_tags",
    "vault_password_file",
    "only",
    "platform",
    "runtime",
    "cache_from",
    "device",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shell_options.add_arguments(parser)
    add = parser.add_argument
    add("--force", action="store_true", help="replace a file that rolecast did not write")
    add("--prepare", type=_identifier, metavar="ID", help="write no file, and prepare what an editor starts")


def run(args: argparse.Namespace) -> Outcome:
    project = find_project(Path.cwd())
    choice, file = shell_options.choose(args, args.target or project.spec), project.folder / FILE
    # These refuse before the build, not after it.
    refresh = [*map(literal, _refresh_command(args, project)), f"--prepare={_ID}"]
    env = {name: literal(value) for name, value in choice.run.env.items()}
    present = {} if args.force or args.prepare else _present(file)
    place = shell_options.open_engine("a devcontainer")
    wishes = shell_options.wishes(args, place, project, choice.run, HostLogin())
    ref = shell_options.build(args, project, choice)
    image = suffixed(ref, "-devcontainer")
    with locked(project):
        setup = prepare(place, project, choice.key, ref, place.runtime.require(ref), wishes)
        place.move_tag(setup.image.ref, image)
        if args.prepare:
            mounts = [mount for mount in setup.mounts if mount.target != setup.inside(project.folder)]
            print(place.hold_mounts(setup, mounts, _HOLDER.format(args.prepare)), end="", file=sys.stderr)
            return Outcome(0, {"image": image}, "")
    document = present | {"name": literal(ref), "image": image, "initializeCommand": refresh}
    document |= _container(setup) | {"containerEnv": env, "mounts": present.get("mounts", [])}
    document["customizations"] = present.get("customizations", {}) | _MARK
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    shown = os.path.relpath(file)
    return Outcome(0, {"file": shown, "devcontainer": document}, shown)


def _present(file: Path) -> dict[str, Any]:
    """Returns what rolecast wrote before, with the keys that the user has added since."""
    if not os.path.lexists(file):
        return {}
    try:
        document = dict(json.loads(file.read_bytes()))
        if dict(document["customizations"])["rolecast"] == {"version": 1}:  # it named one developer
            return {key: value for key, value in document.items() if key != "remoteUser"} | {"mounts": []}
        return document
    except (KeyError, RecursionError, TypeError, ValueError):
        message = f"{os.path.relpath(file)} is not rolecast's, or has comments that would be lost"
        raise UsageError(message, "--force replaces it.") from None


def _container(setup: ShellSetup) -> dict[str, Any]:
    folder, ports = setup.project.folder, setup.wishes.run.ports
    inside = _FOLDER if setup.inside(folder) == str(folder) else f"/host{_FOLDER}"
    forwarded = [port for port in ports if port.is_plain]
    return {
        "updateRemoteUserUID": False,
        "workspaceMount": f'type=bind,"source={_FOLDER}","target={inside}"',  # a path may hold a comma
        "workspaceFolder": inside,
        "forwardPorts": [port.inner for port in forwarded],
        "appPort": [str(port) for port in ports if port not in forwarded],
        "runArgs": [f"--volumes-from={_HOLDER.format(_ID)}", NO_LABELS, *map(literal, shared_options(setup))],
        "init": True,
    }


def literal(text: str) -> str:
    """Returns `text` in a form that an editor's substitution of variables turns back into it."""

    def escaped(variable: re.Match[str]) -> str:
        name = variable[1].partition(":")[0]
        if name in _REPLACED_LATER or (_REPLACED_FIRST.fullmatch(name) and "${" in variable[1]):
            hint = "devcontainer.json cannot hold that as plain text. Spell it another way."
            raise UsageError(f"an editor would replace {variable[0]}", hint)
        return _DOLLAR + variable[0][1:] if _REPLACED_FIRST.fullmatch(name) else variable[0]

    return _VARIABLE.sub(escaped, text)


def _refresh_command(args: argparse.Namespace, project: Project) -> list[str]:
    """Returns this command as an editor runs it: in the project's folder, wherever that is."""

    def movable(name: str, value: str) -> str:
        mark = "@" if name == "extra_vars" and value.startswith("@") else ""
        is_path = mark or name == "vault_password_file" or (name == "target" and os.path.exists(value))
        if not is_path:
            return value
        path = os.path.relpath(value.removeprefix(mark), project.folder)
        return mark + (path if path.startswith(".") else f"./{path}")

    words = ["rolecast", "devcontainer", *([movable("target", args.target)] if args.target else [])]
    for name in _BUILD_OPTIONS:
        given = getattr(args, name) or []
        values = given if isinstance(given, list) else [given]
        words += [f"--{name.replace('_', '-')}={movable(name, value)}" for value in values]
    return [*words, "--no-verify"] if args.no_verify else words


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f'"{text}" is not the id of a devcontainer')
    return text
