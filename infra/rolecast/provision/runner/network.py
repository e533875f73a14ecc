"""Takes the controller's network from a step that may reach only what the lock pins."""

import errno
import os
import socket
import subprocess
import sys
from typing import Any

from ansible.errors import AnsibleError

from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.trace import OFF, Trace
from rolecast.runtime.host.confine import leave_network

_UNCONFINED = "what a command on the controller takes is not in the lock, and it cannot be kept offline here"


class ControllerNetwork:
    """Starts commands in a network namespace of their own, and refuses the connections of plugins.

    rolecast's own code, which runs with the trace off, keeps the network to fetch the pinned files.
    """

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._is_closed = self._is_watched = False

    def set_closed(self, is_closed: bool) -> None:
        """The hooks come with the first closed step, since an audit hook slows the whole process."""
        if is_closed and not self._is_watched:
            around(subprocess.Popen, "__init__")(self._start)
            sys.addaudithook(self._audit)
        self._is_closed, self._is_watched = is_closed, self._is_watched or is_closed

    def opened(self, function: Function, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function that holds its own downloads to the lock."""
        was_closed, self._is_closed = self._is_closed, False
        try:
            return function(*args, **kwargs)
        finally:
            self._is_closed = was_closed

    def _start(self, original: Function, *args: Any, **options: Any) -> None:
        if not self._is_closed or self._trace.level == OFF:
            original(*args, **options)
            return
        own = options.get("preexec_fn") or (lambda: None)

        def prepare() -> None:
            with self._trace.limited(OFF):
                _go_offline()
            own()

        try:
            original(*args, **options | {"preexec_fn": prepare})
        except subprocess.SubprocessError:
            raise AnsibleError(_UNCONFINED) from None

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if self._is_closed and event in ("socket.connect", "socket.sendto", "os.system"):
            is_local = event != "os.system" and args[0].family == socket.AF_UNIX
            if not is_local and self._trace.level != OFF:
                raise OSError(errno.ENETUNREACH, "what a plugin takes is not in the lock")


def _go_offline() -> None:
    """Takes the network from this process, and raises if the machine has no means to."""
    before = os.readlink("/proc/self/ns/net")  # only Linux has it
    leave_network()
    if os.readlink("/proc/self/ns/net") == before:
        try:
            socket.socket().close()
        except OSError:
            return
        raise OSError("IP sockets are still allowed")
