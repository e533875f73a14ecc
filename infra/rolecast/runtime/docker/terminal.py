"""Hands this process, with its terminal, to a container. Docker's own client does that best."""

import csv
import io
import os
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from rolecast.errors import SurroundingsError


def find_client() -> str:
    if client := shutil.which("docker"):
        return client
    raise SurroundingsError(
        "`rolecast shell` needs an engine and the docker command, which is not on PATH",
        "install Docker's client; it serves for Podman too.",
    )


def mount_option(source: os.PathLike[str] | str, target: str, read_only: bool = False) -> str:
    """Returns the value of --mount, for a path or a volume's name. The client reads it as CSV."""
    fields = [
        f"type={'volume' if isinstance(source, str) else 'bind'}",
        f"source={source}",
        f"target={target}",
    ]
    line = io.StringIO()
    csv.writer(line).writerow([*fields, "readonly"] if read_only else fields)
    return line.getvalue().removesuffix("\r\n")


def run_command(image: str, options: Sequence[str], command: Sequence[str]) -> list[str]:
    """Returns the `docker run` command. It gets no terminal in a pipe, whose data that would alter."""
    terminal = ["--tty"] if all(map(os.isatty, (0, 1, 2))) else []
    # Under an init, signals have their usual effect. Like a terminal, it signals the command's children too.
    init = ["--init", "--env=TINI_KILL_PROCESS_GROUP=1"]
    return [
        find_client(),
        "run",
        "--rm",
        "--pull=never",
        "--interactive",
        *terminal,
        *init,
        *options,
        image,
        *command,
    ]


def become(command: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    """Replaces this process with the command, so that signals and the exit status need no passing on."""
    sys.stdout.flush()
    sys.stderr.flush()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(command[0], list(command), {**os.environ, **env})
