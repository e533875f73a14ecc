"""A command that runs in a container, with its standard streams."""

import socket
import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.failures import engine_call

if TYPE_CHECKING:
    import docker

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
