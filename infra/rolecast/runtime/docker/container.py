"""A working container, which lives as long as the command that started it, and the processes in it."""

import socket
import struct
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.failures import engine_call, ignoring_status
from rolecast.runtime.result import Result, collect

if TYPE_CHECKING:
    import docker

#: Its value names the process that made the container.
SCRATCH_LABEL = "rolecast.scratch"

#: The first process waits for its input to end, which happens however rolecast ends, and the engine then
#: removes the container. While the outer shell waits for the inner one, it also reaps orphans.
IDLE = ["/bin/sh", "-c", "(read -r line); exit 0"]
_FRAME = struct.Struct(">BxxxL")


class Stream:
    """A hijacked connection to the engine. One thread may write while another reads."""

    def __init__(self, hijacked: Any) -> None:
        self._response = hijacked._response
        self._socket = getattr(hijacked, "_sock", hijacked)
        self._socket.settimeout(None)
        # Early output may already sit in the buffer that the HTTP headers were read through.
        self._reader = self._response.raw._fp.fp

    def write(self, data: bytes) -> None:
        with engine_call("pass input to a container"):
            self._socket.sendall(data)

    def frames(self) -> Iterator[tuple[int, bytes]]:
        """Yields pieces of output, each with STDOUT or STDERR, until it ends or `hang_up` is called."""
        with engine_call("read a container's output"):
            while len(header := self._reader.read(_FRAME.size)) == _FRAME.size:
                channel, size = _FRAME.unpack(header)
                yield channel, self._reader.read(size)

    def hang_up(self) -> None:
        """Ends the command's input and wakes a reader. Safe from any thread."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._response.close()


class Process(Stream):
    def __init__(self, api: "docker.APIClient", exec_id: str) -> None:
        self._api = api
        self._id = exec_id
        super().__init__(api.exec_start(exec_id, socket=True))

    def wait(self) -> int:
        """Returns the exit status. Call it once `frames` has run out."""
        with engine_call("report how a command ended"):
            for _ in range(1000):
                state = self._api.exec_inspect(self._id)
                if not state["Running"] and state["ExitCode"] is not None:
                    return int(state["ExitCode"])
                time.sleep(0.01)
        raise SurroundingsError("the engine closed a command's output while the command still ran")


class Container:
    """Made by `Engine.start`; removed by `close`. Its methods may be called from several threads."""

    def __init__(self, api: "docker.APIClient", container_id: str) -> None:
        self._api = api
        self.id = container_id
        self._parent_pipe: Stream | None = None
        try:
            self._parent_pipe = Stream(
                api.attach_socket(container_id, {"stdin": 1, "stdout": 1, "stream": 1})
            )
            api.start(container_id)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Container":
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
    ) -> Process:
        """Starts a command with no shell in between. The caller closes it."""
        with engine_call(f"run {argv[0]} in a container"):
            created = self._api.exec_create(
                self.id, list(argv), stdin=True, user=user, environment=dict(env or {}), workdir=workdir
            )
            return Process(self._api, created["Id"])

    def run(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
        timeout: float | None = None,
    ) -> Result:
        """Runs a command with no input. One that times out is left to end with the container."""
        with engine_call(f"run {argv[0]} in a container"):
            created = self._api.exec_create(
                self.id, list(argv), user=user, environment=dict(env or {}), workdir=workdir
            )
            process = Process(self._api, created["Id"])
        return collect(process, timeout)

    def put(self, folder: str, tar: bytes | Iterable[bytes]) -> None:
        """Unpacks a tar archive in an existing folder, which may be a volume but not a tmpfs."""
        with engine_call(f"copy files to {folder} in a container"):
            self._api.put_archive(self.id, folder, tar)

    def get(self, path: str) -> Iterator[bytes] | None:
        """Returns a file or folder as a tar archive, or None if there is none."""
        with ignoring_status(404), engine_call(f"copy {path} from a container"):
            return (bytes(chunk) for chunk in self._api.get_archive(self.id, path)[0])
        return None

    def close(self) -> None:
        """Removes the container, and returns once it is gone."""
        try:
            with ignoring_status(404):
                self._remove()
        finally:
            if self._parent_pipe:
                self._parent_pipe.close()

    def _remove(self) -> None:
        for _ in range(2400):
            with ignoring_status(409), engine_call("remove a container"):  # 409: it is being removed already
                self._api.remove_container(self.id, v=True, force=True)
                return
            time.sleep(0.05)
        raise SurroundingsError(f"the engine does not finish removing container {self.id[:12]}")
