"""`rolecast devcontainer`: gives an editor the container that `rolecast shell` would start."""

import argparse
import json
import os
import re
from pathlib import Path
from typing import Any

from rolecast.cli import shell_options
from rolecast.cli.outcome import Outcome
from rolecast.errors import UsageError
from rolecast.shell.setup import ShellSetup

EXAMPLE = "rolecast devcontainer xla --only accelerator=cuda --gpus"
FILE = Path(".devcontainer/devcontainer.json")

_FOLDER = "${localWorkspaceFolder}"
#: How an editor finds the variables in a text. It leaves those that it does not know.
_VARIABLE = re.compile(r"\$\{(.*?)\}")
_REPLACED_FIRST = re.compile(r"env|localEnv|(local|container)WorkspaceFolder(Basename)?")
_REPLACED_LATER = ("containerEnv", "devcontainerId")
#: The specification has no escape. This default of a variable that nobody sets gives a dollar sign.
_DOLLAR = "${localEnv:ROLECAST_NEVER_SET:$}"
#: Under "customizations", it marks a file as rolecast's.
_MARK = {"rolecast": {"version": 1}}
#: The options that decide which image is built.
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
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shell_options.add_arguments(parser)
    parser.add_argument("--force", action="store_true", help="replace a file that rolecast did not write")


def run(args: argparse.Namespace) -> Outcome:
    settings = shell_options.read_settings(args)
    for text in [*settings.env.values(), *_refresh_command(args)]:  # refuse before the build, not after it
        literal(text)
    present = {} if args.force else _present()
    document = present | _document(shell_options.open_session(args, settings), _refresh_command(args))
    document["customizations"] = present.get("customizations", {}) | _MARK
    FILE.parent.mkdir(exist_ok=True)
    FILE.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return Outcome(0, {"file": str(FILE), "devcontainer": document}, str(FILE))


def _present() -> dict[str, Any]:
    """Returns what rolecast wrote before, with the keys that the user has added since."""
    if not os.path.lexists(FILE):
        return {}
    try:
        document = dict(json.loads(FILE.read_bytes()))
        if "rolecast" in dict(document["customizations"]):
            return document
    except (KeyError, RecursionError, TypeError, ValueError):
        pass
    raise UsageError(f"{FILE} is not rolecast's, or has comments that would be lost", "--force replaces it.")


def _document(session: ShellSetup, refresh: list[str]) -> dict[str, Any]:
    def movable(mount: str) -> str:
        """Returns the mount with the editor's variable in place of the project's folder."""
        folder = re.escape(literal(str(session.folder)))
        return re.sub(rf'(?<==){folder}(?=[/,"]|$)', _FOLDER, literal(mount))

    ports = session.settings.ports
    forwarded = [port for port in ports if port.is_plain]
    return {
        "name": literal(session.folder.name),
        "image": session.image.ref,
        "initializeCommand": [*map(literal, refresh)],
        "remoteUser": session.image.user,
        "updateRemoteUserUID": False,
        "workspaceMount": movable(session.workspace),
        "workspaceFolder": _FOLDER if session.workdir == str(session.folder) else literal(session.workdir),
        "mounts": [*map(movable, session.mounts)],
        "containerEnv": {name: literal(value) for name, value in session.settings.env.items()},
        "forwardPorts": [port.inner for port in forwarded],
        "appPort": [str(port) for port in ports if port not in forwarded],
        "runArgs": [*map(literal, session.options)],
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


def _refresh_command(args: argparse.Namespace) -> list[str]:
    """Returns the command that brings the image up to date, and starts no shell."""
    words = ["rolecast", "shell", *filter(None, [args.target]), "--print"]
    for name in _BUILD_OPTIONS:
        given = getattr(args, name) or []
        values = given if isinstance(given, list) else [given]
        words += [f"--{name.replace('_', '-')}={value}" for value in values]
    return [*words, "--no-verify"] if args.no_verify else words
