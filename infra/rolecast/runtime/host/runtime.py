"""Presents this machine as an image, and a temporary folder on it as a sandbox."""

import io
import json
import os
import re
import socket
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.image import ImageInfo
from rolecast.oci.streams import as_file
from rolecast.runtime.host.caches import redirect_caches
from rolecast.runtime.interface import Process, Result
from rolecast.runtime.native.emulation import own_platform
from rolecast.runtime.native.helper_client import Call
from rolecast.runtime.native.process import NativeProcess
from rolecast.runtime.result import collect

#: The name of the runtime, and of its image.
HOST = "host"


class HostRuntime:
    """A `SandboxHost` that needs no engine and no root. `env` is the environment to be checked."""

    name = HOST

    def __init__(self, env: Mapping[str, str]) -> None:
        if sys.platform != "linux":
            raise UsageError("only a Linux machine can be checked", "give an image instead.")
        self.platform = own_platform()
        self._env = dict(env)

    @property
    def info(self) -> Mapping[str, Any]:
        return {
            "ServerVersion": "none (the machine itself)",
            "KernelVersion": os.uname().release,
            "NCPU": len(os.sched_getaffinity(0)),
        }

    def require(self, ref: str) -> ImageInfo:
        return ImageInfo(HOST, (), {"Env": [*map("=".join, self._env.items())]}, self.platform, 0)

    def start(self, image: str, *, volumes: Mapping[str, str] | None = None, **_: object) -> "HostSandbox":
        """Starts a sandbox with no network. With `volumes`, it can write only to its own folder.

        The machine's devices are always there, and no other user can be had.
        """
        return HostSandbox(self._env, read_only=bool(volumes))


class HostSandbox:
    """A temporary folder, and a supervisor that starts commands and cleans up after them."""

    def __init__(self, env: Mapping[str, str], *, read_only: bool) -> None:
        self.folder = tempfile.mkdtemp(prefix="rolecast-", dir=_temporary_folder(env))
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-PB", "-m", "rolecast.runtime.host.supervisor", self.folder]
        with theirs:
            self._supervisor = subprocess.Popen(
                command + ["read-only"] * read_only, stdin=theirs.fileno(), start_new_session=True
            )
        #: The variables that are set on top of the caller's, so that tools keep their files in `folder`.
        self.redirects = redirect_caches(env, self.folder) if read_only else {}
        self._env = {**env, **self.redirects}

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
        with_input: bool = True,
    ) -> Process:
        """Starts a command as the caller, whoever `user` is."""
        request = {"args": list(argv), "env": {**self._env, **(env or {})}, "cwd": workdir or self.folder}

        def start(streams: Sequence[int]) -> Call:
            line, theirs = socket.socketpair()
            try:
                with theirs:
                    socket.send_fds(self._control, [b"."], [theirs.fileno(), *streams])
                line.sendall(json.dumps(request).encode() + b"\n")
            except OSError as error:
                line.close()
                raise SurroundingsError(f"cannot run {argv[0]} on this machine: {error.strerror}") from error
            return Call(line, f"run {argv[0]}")

        return NativeProcess(start, with_input)

    def run(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
        timeout: float | None = None,
    ) -> Result:
        return collect(self.spawn(argv, env=env, workdir=workdir, with_input=False), timeout)

    def put(self, folder: str, tar: bytes | Iterable[bytes]) -> None:
        assert f"{folder}/".startswith(f"{self.folder}/")
        with tarfile.open(fileobj=as_file([tar] if isinstance(tar, bytes) else tar), mode="r|") as archive:
            archive.extraction_filter = lambda member, _: member  # rolecast's own archives
            archive.extractall(folder)

    def get(self, path: str) -> Iterator[bytes] | None:
        buffer = io.BytesIO()
        try:
            with tarfile.open(fileobj=buffer, mode="w") as archive:
                archive.add(path, os.path.basename(path))
        except OSError:
            return None
        return iter([buffer.getvalue()])

    def close(self) -> None:
        self._control.close()
        self._supervisor.wait()


def _temporary_folder(env: Mapping[str, str]) -> str:
    """Returns the first temporary folder in which programs can be built and run.

    Its path must need no quotes, since make and many build scripts give it none.
    """
    for folder in map(os.path.realpath, filter(None, (env.get("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"))):
        writable = os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)
        if writable and re.fullmatch(r"[\w./-]+", folder) and not os.statvfs(folder).f_flag & os.ST_NOEXEC:
            return folder
    raise SurroundingsError(
        "there is no temporary folder in which programs can be built and run",
        "set TMPDIR to a writable folder that is not mounted noexec, and has no space in its path.",
    )
