"""Connects this process's streams and terminal to a container. Docker's own client does that best."""

import csv
import io
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from rolecast.errors import SurroundingsError

_READY = b"rolecast-ready\n"
#: The client would hold back each Ctrl-P, which begins its own keys for detaching.
_UNUSED_KEYS = "--detach-keys=ctrl-@,ctrl-_,ctrl-@"
#: The client reads these, so it must not be given other values of them.
_OF_CLIENT = re.compile(r"DOCKER_.*|HOME|PATH|SSH_.*|SSL_CERT_.*|XDG_.*|LD_.*|DYLD_.*|GO.*|TERM|TMPDIR")


def find_client() -> str:
    if client := shutil.which("docker"):
        return client
    raise SurroundingsError(
        "`rolecast shell` needs the docker command to enter an engine's container, and it is not on PATH",
        "install Docker's client, which serves for Podman too, or give --runtime native.",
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


def call(*words: str, check: bool = True) -> str:
    """Runs the client with no input, and returns its standard error."""
    done = subprocess.run(
        [find_client(), *words], stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True
    )
    if check and done.returncode:
        raise _refusal(done.stderr)
    return done.stderr.decode(errors="replace")


def start_idle(image: str, options: Sequence[str]) -> socket.socket:
    """Starts a container that ends with the socket's input. The socket is closed once it is removed."""
    idle = f"echo {_READY.decode()}(read -r line); exit 0"  # the outer shell reaps orphans while it waits
    words = ["run", "--rm", "--pull=never", "--interactive", *options, "--entrypoint=/bin/sh", image]
    ours, theirs = socket.socketpair()
    with theirs:
        end = theirs.fileno()
        command = [find_client(), *words, "-c", idle]
        subprocess.Popen(command, stdin=end, stdout=end, stderr=end, start_new_session=True)
    said = b""
    while _READY not in said:
        more = b""
        with suppress(ConnectionError):
            more = ours.recv(1 << 16)
        if not more:
            raise _refusal(said)
        said += more
    return ours


def execute(
    container: str, words: Sequence[str], env: Mapping[str, str], workdir: str, terminal: bool
) -> int:
    """Runs a command on this process's streams. Values, which may be passwords, stay off the command line."""
    private = {name: value for name, value in env.items() if not _OF_CLIENT.fullmatch(name)}
    variables = [f"--env={name}" if name in private else f"--env={name}={env[name]}" for name in env]
    options = ["--interactive", *(["--tty", _UNUSED_KEYS] if terminal else []), f"--workdir={workdir}"]
    status = subprocess.call(
        [find_client(), "exec", *options, *variables, container, *words],
        env={**os.environ, "DOCKER_CLI_HINTS": "false", **private},
        start_new_session=not terminal,  # Ctrl-C would end the client, and not the command
    )
    return status if status >= 0 else 128 - status


def _refusal(said: bytes) -> SurroundingsError:
    reason = said.decode(errors="replace").strip().removeprefix("docker: ")
    return SurroundingsError(f"the engine could not start the shell: {reason or 'it ended at once'}")
