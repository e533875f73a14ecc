"""Runs a developer's command in a sandbox that `NativeSandbox.hand_over` has let go.

The sandbox gets a terminal of its own, to which this process copies. With the host's, it could type there.
"""

import os
import select
import signal
import socket
import termios
import tty
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from rolecast.errors import SurroundingsError
from rolecast.runtime.native.helper_client import Call, Helper

#: What a sandbox has of its own in /dev.
_OWN = {"console", "core", "fd", "full", "mqueue", "null", "ptmx", "pts", "random", "shm", "tty", "urandom"}
_OWN |= {"stdin", "stdout", "stderr", "zero"}


def host_devices() -> list[Path]:
    """Returns the host's devices, and the folders of them, that a sandbox lacks."""
    paths = [path for path in Path("/dev").iterdir() if path.name not in _OWN and not path.is_symlink()]
    return [path for path in paths if path.is_dir() or path.is_char_device() or path.is_block_device()]


def execute(files: Sequence[int], request: Mapping[str, Any], terminal: bool) -> int:
    """Runs a command on this process's streams, and returns its status."""
    if not terminal:
        with closing(_call(files, "run", [0, 1, 2], request)) as call:
            return int(call.result())
    with closing(_call(files, "open_terminal", [], {})) as opening:
        opening.result()
    master, slave = opening.files
    with ExitStack() as stack:
        stack.callback(os.close, master)
        termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(0))
        stack.enter_context(_following_size(master))
        call = stack.enter_context(closing(_call(files, "run", [slave] * 3, {**request, "terminal": True})))
        stack.callback(os.close, slave)
        stack.enter_context(_raw())
        with suppress(OSError):  # the host's terminal has gone, and closing ours hangs the command up
            _copy(master, call.line)
            return int(call.result())
    return 128 + signal.SIGHUP


def execute_aside(files: Sequence[int], request: Mapping[str, Any]) -> None:
    with (
        suppress(SurroundingsError),
        open(os.devnull, "r+b") as nothing,
        closing(_call(files, "run", [nothing.fileno()] * 3, request)) as call,
    ):
        call.result()


def _call(files: Sequence[int], name: str, streams: Sequence[int], arguments: Mapping[str, Any]) -> Call:
    control, pidfd = files
    with socket.socket(fileno=os.dup(control)) as line:
        return Helper(line).call("run a shell", name, [pidfd, *streams], **arguments)


def _copy(master: int, ended: socket.socket) -> None:
    """Copies both ways until the command has ended and its output is out. Typing never blocks the output."""
    os.set_blocking(master, False)
    typed, is_over = b"", False
    while True:
        sources = [master] if is_over else [master, ended.fileno(), *([] if typed else [0])]
        readable, writable, _ = select.select(sources, [master] if typed else [], [], 0 if is_over else None)
        if master in readable:
            shown = os.read(master, 1 << 16)
            while shown:
                shown = shown[os.write(1, shown) :]
        elif is_over:
            return
        if writable:
            with suppress(BlockingIOError):
                typed = typed[os.write(master, typed) :]
        if 0 in readable and not (typed := os.read(0, 1 << 12)):
            raise BrokenPipeError
        is_over = is_over or ended.fileno() in readable


@contextmanager
def _raw() -> Iterator[None]:
    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, before)


@contextmanager
def _following_size(master: int) -> Iterator[None]:
    def resize(*_: object) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(master, termios.tcgetwinsize(0))

    before = signal.signal(signal.SIGWINCH, resize)
    resize()
    try:
        yield
    finally:
        signal.signal(signal.SIGWINCH, before)
