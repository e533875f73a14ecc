"""Starts the helper in a new user namespace, and sends it requests."""

import errno
import json
import os
import select
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rolecast.errors import Cancelled, SurroundingsError, from_system
from rolecast.runtime.native import id_maps, requirements
from rolecast.runtime.native.helper.request import receive_files

#: Stands in for the packages above the helper, whose imports it must not have.
_LOADER = """import sys
sys.modules["rolecast"] = package = sys.modules["rolecast.runtime.native"] = type(sys)("native")
package.__path__ = [sys.argv[1]]
__import__("rolecast.runtime.native.helper." + sys.argv[2], fromlist=["main"]).main()"""


class HelperError(SurroundingsError):
    """A request failed. `kind` names the exception that the helper met."""

    def __init__(self, action: str, kind: str, reason: str) -> None:
        super().__init__(f"cannot {action}: {reason}")
        self.kind, self.reason = kind, reason


class Call:
    """A request that the helper is working on. `action` completes the sentence "cannot ..."."""

    def __init__(self, line: socket.socket, action: str) -> None:
        self.line, self._action = line, action
        #: The open files that came with the last answer.
        self.files: list[int] = []

    def result(self, cancelled: threading.Event | None = None) -> Any:
        """Waits for the next answer."""
        answered = select.poll()
        answered.register(self.line, select.POLLIN)
        while cancelled and not answered.poll(100):
            if cancelled.is_set():
                self.withdraw()
                raise Cancelled
        text = b""
        with suppress(ConnectionError):
            text, self.files = receive_files(self.line)
            while not text.endswith(b"\n") and (more := self.line.recv(1 << 16)):
                text += more
        if not text.endswith(b"\n"):
            raise HelperError(self._action, "", "the native runtime's helper ended unexpectedly")
        answer = json.loads(text)
        if answer.get("errno") in (errno.ENOSPC, errno.EDQUOT):
            raise from_system(OSError(answer["errno"], f"cannot {self._action}"))
        if "error" in answer:
            raise HelperError(self._action, answer["kind"], answer["error"])
        return answer["result"]

    def withdraw(self) -> None:
        """Tells the helper to stop, and waits until it has."""
        with suppress(OSError):
            self.line.shutdown(socket.SHUT_WR)
            while self.line.recv(1 << 16):
                pass

    def close(self) -> None:
        self.line.close()


class Helper:
    """The helper process, which the first request starts. Any thread may use it."""

    def __init__(self, control: socket.socket | None = None) -> None:
        """`control` leads to a helper that another process has handed over."""
        self._control = control
        self.pid: int | None = None
        self._ending: weakref.finalize[[], Helper] | None = None
        self._lock = threading.Lock()

    def ask(
        self, action: str, name: str, cancelled: threading.Event | None = None, **arguments: object
    ) -> Any:
        with closing(self.call(action, name, (), **arguments)) as call:
            return call.result(cancelled)

    def call(self, action: str, name: str, files: Sequence[int] = (), **arguments: object) -> Call:
        """Sends a request. The caller closes it, and may close `files` at once."""
        control = self.connect()
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # `result` reports a helper that has gone
            socket.send_fds(control, [b" "], [theirs.fileno(), *files])
            theirs.close()
            ours.sendall(json.dumps([name, arguments]).encode() + b"\n")
        return Call(ours, action)

    def connect(self) -> socket.socket:
        with self._lock:
            if not self._control:
                self._control, self.pid, stop = _start()
                self._ending = weakref.finalize(self, stop)
            return self._control

    def hand_over(self) -> int:
        """Returns the helper's socket. It then ends with the last copy of that, and not with this object."""
        control = self.connect()
        if self._ending:
            self._ending.detach()
        return control.detach()


def _start() -> tuple[socket.socket, int, Callable[[], None]]:
    """Returns the socket and the process id of a new helper, and a function that ends it."""
    id_maps.check()
    control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    python = [os.path.realpath(sys.executable), "-I", "-S", "-X", "utf8"]
    with theirs:
        helper = subprocess.Popen(
            [*python, "-c", _LOADER, str(Path(__file__).parent), "namespace"],
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            stderr=subprocess.PIPE,
            cwd="/",
            env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
            start_new_session=True,  # it must outlive Ctrl-C, to clean up
        )

    def stop() -> None:
        control.close()
        helper.wait()

    assert helper.stderr
    try:
        with helper.stderr:
            if control.recv(1):
                id_maps.write(helper.pid)
                control.send(b".")
            if not control.recv(1):
                raise requirements.no_helper(helper.stderr.read().decode(errors="replace").strip())
    except BaseException:
        stop()
        raise
    return control, helper.pid, stop
