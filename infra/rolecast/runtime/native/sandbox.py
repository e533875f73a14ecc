"""A running native sandbox."""

import os
import socket
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from typing import Self

from rolecast.errors import SurroundingsError
from rolecast.oci.image import ImageInfo
from rolecast.provides import DEFAULT_PATH
from rolecast.runtime.native.bubblewrap import HOSTNAME
from rolecast.runtime.native.helper_client import Call, Helper
from rolecast.runtime.native.process import NativeProcess
from rolecast.runtime.result import Result, collect


class NativeSandbox:
    """Implements `Sandbox`. It lives until `supervision`, which has answered once, is closed."""

    def __init__(self, helper: Helper, supervision: Call, image: ImageInfo, user: str, offline: bool) -> None:
        self._helper, self._supervision, self._user, self._offline = helper, supervision, user, offline
        self._workdir = image.config.get("WorkingDir") or "/"
        own = dict(entry.partition("=")[::2] for entry in image.config.get("Env") or ())
        self._env = {"PATH": DEFAULT_PATH, "HOSTNAME": HOSTNAME, **own}
        self._pidfd: int | None = supervision.files[0]
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
    ) -> NativeProcess:
        return self._start(argv, user, env, workdir, with_input=True)

    def run(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
        timeout: float | None = None,
    ) -> Result:
        return collect(self._start(argv, user, env, workdir, with_input=False), timeout)

    def put(self, folder: str, tar: bytes | Iterable[bytes]) -> None:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                call = self._call(
                    f"copy files to {folder} in a sandbox", "put", [theirs.fileno()], folder=folder
                )
            with closing(call):
                with suppress(ConnectionError):  # the answer says why the helper stopped reading
                    for chunk in [tar] if isinstance(tar, bytes) else tar:
                        ours.sendall(chunk)
                ours.close()
                call.result()

    def get(self, path: str) -> Iterator[bytes] | None:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                call = self._call(f"copy {path} from a sandbox", "get", [theirs.fileno()], path=path)
            with closing(call):
                chunks = list(iter(lambda: ours.recv(1 << 18), b""))
                return iter(chunks) if call.result() else None

    def close(self) -> None:
        with self._lock:
            pidfd, self._pidfd = self._pidfd, None
        if pidfd is not None:
            os.close(pidfd)
            with closing(self._supervision):
                with suppress(OSError):  # `result` reports a helper that has gone
                    self._supervision.line.shutdown(socket.SHUT_WR)
                self._supervision.result()

    def hand_over(self) -> tuple[socket.socket, list[int], dict[str, object]]:
        """Lets go of the sandbox, which then ends with the input of the returned socket.

        The files and the start of a request are what terminal.py needs to run commands in it.
        """
        pidfd, self._pidfd = self._pidfd, None
        assert pidfd is not None
        request = {"user": self._user, "env": self._env, "offline": self._offline, "is_developer": True}
        return self._supervision.line, [self._helper.hand_over(), pidfd], request

    def _start(
        self,
        argv: Sequence[str],
        user: str,
        env: Mapping[str, str] | None,
        workdir: str | None,
        with_input: bool,
    ) -> NativeProcess:
        command = {
            "argv": list(argv),
            "user": user or self._user,
            "env": self._env | dict(env or {}),
            "workdir": workdir or self._workdir,
            "offline": self._offline,
        }
        action = f"run {argv[0]} in a sandbox"
        return NativeProcess(lambda streams: self._call(action, "run", streams, **command), with_input)

    def _call(self, action: str, name: str, files: Sequence[int], **arguments: object) -> Call:
        with self._lock:
            if self._pidfd is None:
                raise SurroundingsError(f"cannot {action}: the sandbox has been removed")
            return self._helper.call(action, name, [self._pidfd, *files], **arguments)
