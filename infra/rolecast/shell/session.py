"""A project's running container, which its shells share and which ends with the last of them."""

import json
import os
import signal
import socket
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager, suppress
from pathlib import Path

from rolecast import settings
from rolecast.cache.file_lock import file_lock
from rolecast.cache.inputs import digest
from rolecast.cache.usage import in_use
from rolecast.shell.place import Command, Place, Running
from rolecast.shell.project import Project
from rolecast.shell.setup import ShellSetup
from rolecast.shell.user_image import ENTER

_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def locked(project: Project) -> AbstractContextManager[None]:
    """Keeps the project's other shells from starting until the block ends."""
    return file_lock(project.state / "lock")


@contextmanager
def joined(
    place: Place, project: Project, variant: str, prepare: Callable[[], ShellSetup]
) -> Iterator[tuple[Running, bool]]:
    """Yields the running container, and whether it ran before. If none does, it starts one of `prepare`."""
    # A home may be shared by several machines.
    name = f"{digest([place.name, variant, socket.gethostname()])[:16]}.sock"
    with locked(project):
        found = _join(project.state / name)
        if not found:
            with in_use(settings.cache_dir()):
                running, leash = place.start(prepare())
            line = _start_keeper(project.state / name, running, leash)
        else:
            line, running = found
    try:
        yield running, bool(found)
    finally:
        for file in running.files:
            os.close(file)
        with line, suppress(OSError):
            line.shutdown(socket.SHUT_WR)
            line.recv(1)


def is_running(project: Project) -> bool:
    found = next(filter(None, map(_join, project.state.glob("*.sock"))), None)
    if found:
        found[0].close()
    return bool(found)


def run_command(
    place: Place, running: Running, words: Sequence[str], env: Mapping[str, str], workdir: str
) -> int:
    """Runs a command, or the user's shell, on this process's streams. It gets this process's signals."""
    session = uuid.uuid4().hex
    # In a pipe there is no terminal, which would alter the data.
    terminal = all(map(os.isatty, (0, 1, 2)))

    def forward(number: int, _: object) -> None:
        name = signal.Signals(number).name.removeprefix("SIG")
        place.run_aside(running, [ENTER, "--signal", name, session])

    heard = [number for number in _FORWARDED if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    before = {number: signal.signal(number, forward) for number in heard}
    try:
        return place.run(
            running, Command([ENTER, *words], {**env, "ROLECAST_SESSION": session}, workdir, terminal)
        )
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _join(path: Path) -> tuple[socket.socket, Running] | None:
    line = socket.socket(socket.AF_UNIX)
    with suppress(ConnectionError, FileNotFoundError):
        with chdir(path.parent):  # a socket's path holds about 100 bytes
            line.connect(path.name)
        byte, files, _, _ = socket.recv_fds(line, 1, 8)
        if byte:
            with line.makefile("rb") as text:
                return line, Running(**json.loads(text.readline()), files=files)
    line.close()
    return None


def _start_keeper(path: Path, running: Running, leash: socket.socket) -> socket.socket:
    """Leaves the container to a process that outlives this one, and returns the first connection to it."""
    ours, theirs = socket.socketpair()
    with leash, theirs, socket.socket(socket.AF_UNIX) as listener:
        path.unlink(missing_ok=True)
        with chdir(path.parent):
            listener.bind(path.name)
        listener.listen()
        sockets = [each.fileno() for each in (listener, theirs, leash)]
        facts = json.dumps({name: value for name, value in vars(running).items() if name != "files"})
        script = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
        subprocess.Popen(
            [*script, *map(str, sockets), facts, *map(str, running.files)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[*sockets, *running.files],
            cwd="/",
            start_new_session=True,
        )
    return ours
