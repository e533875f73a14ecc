"""Starts the agent in a container, and carries requests to it and its answers back."""

import errno
import json
import secrets
import socket
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from rolecast.errors import StepError, SurroundingsError, from_system
from rolecast.runtime import agent
from rolecast.runtime.interface import STDOUT, Sandbox

#: In the order in which they import each other.
_MODULES = (
    "files",
    "archive",
    "times",
    "spacing",
    "wheels",
    "processes",
    "carried",
    "caches",
    "trust",
    "watch",
    "main",
)
_LOADER = """import json, sys
for name, source in json.loads(sys.stdin.readline()):
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, name, "exec"), vars(module))
module.serve(int(sys.argv[1]))"""


class AgentClient:
    def __init__(self, container: Sandbox, python: str, epoch: int) -> None:
        argv = [python, "-I", "-S", "-B", "-X", "utf8", "-c", _LOADER, str(epoch)]
        self._agent = container.spawn(argv, user="0:0", workdir="/")
        folder = Path(agent.__file__).parent
        sources = [(f"{agent.__name__}.{name}", (folder / f"{name}.py").read_text()) for name in _MODULES]
        self._agent.write(json.dumps(sources).encode() + b"\n")
        self._frames = self._agent.frames()
        self._buffer = bytearray()
        self._complaints = b""
        #: Where the answers come from, if not through the engine.
        self.shortcut: BinaryIO | None = None
        #: False for good once an answer has been left half read.
        self.is_idle = True
        self._take_shortcut()

    def close(self) -> None:
        self._agent.close()
        if self.shortcut:
            self.shortcut.close()

    def ask(self, name: str, **arguments: object) -> dict[str, Any]:
        """Returns the answer to a request that brings no archive."""
        answer: dict[str, Any] = {}
        for _ in self.request(name, answer, **arguments):
            pass
        return answer

    def request(self, name: str, answer: dict[str, Any], **arguments: object) -> Iterator[bytes]:
        """Yields the archive, and then fills in `answer`."""
        self.is_idle = False
        self._agent.write(json.dumps([name, arguments]).encode() + b"\n")
        while piece := self._piece():
            yield piece
        answer |= json.loads(self._piece())
        self.is_idle = True
        if "error" in answer:
            message = f"cannot write the layer: {answer['error']}"
            if answer["errno"] == errno.ENOSPC:
                raise from_system(OSError(errno.ENOSPC, message))
            raise StepError(message)

    def _take_shortcut(self) -> None:
        """Has the agent answer through an abstract socket, which spares three copies of each byte.

        That works for a container on this machine's network. Anyone else here can reach the socket too,
        but only the agent is told the password.
        """
        address, password = f"\0rolecast-{secrets.token_hex(8)}", secrets.token_hex(16)
        with ExitStack() as stack:
            try:
                listener = stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
            except OSError:  # only Linux has them
                return
            if not self.ask("connect", address=address, password=password)["connected"]:
                return
            listener.setblocking(False)  # the agent has called and spoken already
            while not self.shortcut:
                with listener.accept()[0] as caller, suppress(BlockingIOError):
                    if secrets.compare_digest(caller.recv(32, socket.MSG_DONTWAIT), password.encode()):
                        self.shortcut = caller.makefile("rb")

    def _piece(self) -> bytes:
        return self._read(struct.unpack(">L", self._read(4))[0])

    def _read(self, size: int) -> bytes:
        if self.shortcut and len(data := self.shortcut.read(size)) == size:
            return data
        while len(self._buffer) < size:
            channel, data = next(self._frames, (None, b""))
            if channel is None:
                said = self._complaints.decode(errors="replace").strip()
                ending = f"the working container ended unexpectedly, with status {self._agent.wait()}"
                raise SurroundingsError(ending + (said and f": {said}"))
            if channel == STDOUT:
                self._buffer += data
            else:
                self._complaints = (self._complaints + data)[-2000:]
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data
