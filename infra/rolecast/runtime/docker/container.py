"""A working container, which lives as long as the command that started it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.failures import engine_call, ignoring_status
from rolecast.runtime.docker.process import Process, Stream
from rolecast.runtime.result import Result, collect

if TYPE_CHECKING:
    import docker

#: Its value names the process that made the container.
SCRATCH_LABEL = "rolecast.scratch"

#: The first process waits for its input to end, which happens however rolecast ends, and the engine then
#: removes the container. While the outer shell waits for the inner one, it also reaps orphans.
IDLE = ["/bin/sh", "-c", "(read -r line); exit 0"]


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
