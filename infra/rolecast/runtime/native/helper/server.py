"""Takes rolecast's requests from standard input, until that is closed."""

import errno
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rolecast.runtime.native.helper import commands, folders, linux, supervisor
from rolecast.runtime.native.helper.request import Request, receive_files
from rolecast.runtime.native.helper.seccomp import install_filter

_BINFMT = "/proc/sys/fs/binfmt_misc"


def main() -> None:
    os.umask(0o022)
    try:
        install_filter()
    except OSError as error:
        sys.exit(str(error))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the forks
    control = socket.socket(fileno=0)
    os.write(1, b".")
    while files := receive_files(control)[1]:
        if not os.fork():
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _serve(Request(control, files))
            finally:
                os._exit(0)
        for file in files:
            os.close(file)
    with suppress(ChildProcessError):
        os.wait()  # returns when the last fork has cleaned up


def _serve(request: Request) -> None:
    handlers: dict[str, Callable[..., object]] = {
        "unpack": folders.unpack,
        "fingerprint": folders.fingerprint,
        "measure": folders.measure,
        "remove": folders.remove,
        "emulate": _emulate,
        "try_overlay": supervisor.try_overlay,
        "supervise": supervisor.supervise,
        "run": commands.run,
        "open_terminal": commands.open_terminal,
        "put": commands.put,
        "get": commands.get,
    }
    name, arguments = request.read()
    answer: dict[str, Any]
    try:
        answer = {"result": handlers[name](request, **arguments)}
    except Exception as error:
        answer = {"error": str(error), "errno": getattr(error, "errno", None), "kind": type(error).__name__}
    request.answer(answer)


def _emulate(_: Request, emulator: str, rule: str) -> None:
    """Adds a rule to a binfmt_misc of this user namespace. The host's own table stays as it is."""
    linux.make_read_only(emulator)
    try:
        linux.mount("binfmt_misc", _BINFMT, "binfmt_misc")
    except OSError as error:
        if error.errno != errno.EBUSY:  # ours is there already, for another platform
            raise
    with open(f"{_BINFMT}/register", "w") as table:
        table.write(rule)
