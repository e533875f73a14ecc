"""Carries many connections over one pair of streams. As a program, `relay.py PORT`, it accepts them.

A frame is a connection's number, a length and that much data. An empty one ends the sender's half.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterable

CHUNK = 1 << 18
_HEADER = struct.Struct(">LL")


class Multiplexer:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write, self._lock = write, threading.Lock()
        self._lines: dict[int, socket.socket] = {}

    def add(self, number: int, line: socket.socket) -> None:
        """Starts to send what comes from a socket."""
        self._lines[number] = line
        threading.Thread(target=self._send, args=[number, line], daemon=True).start()

    def receive(self, chunks: Iterable[bytes], connect: Callable[[], socket.socket] | None = None) -> None:
        """Hands each frame to its socket. `connect` opens one for a number that is new."""
        buffer = bytearray()
        for chunk in chunks:
            buffer += chunk
            while len(buffer) >= _HEADER.size:
                number, size = _HEADER.unpack_from(buffer)
                if len(buffer) < (end := _HEADER.size + size):
                    break
                if connect and number not in self._lines:
                    self.add(number, connect())
                with contextlib.suppress(KeyError, OSError):  # its reader has gone
                    if size:
                        self._lines[number].sendall(buffer[_HEADER.size : end])
                    else:
                        self._lines.pop(number).shutdown(socket.SHUT_WR)
                del buffer[:end]

    def _send(self, number: int, line: socket.socket) -> None:
        with contextlib.suppress(Exception):  # the other end has gone
            try:
                while data := line.recv(CHUNK):
                    with self._lock:
                        self._write(_HEADER.pack(number, len(data)) + data)
            finally:
                with self._lock:
                    self._write(_HEADER.pack(number, 0))


def _write_out(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def main(port: int) -> None:
    listener, lines = socket.create_server(("127.0.0.1", port)), Multiplexer(_write_out)
    _write_out(b"\n")

    def accept() -> None:
        for number in itertools.count():
            lines.add(number, listener.accept()[0])

    threading.Thread(target=accept, daemon=True).start()
    lines.receive(iter(lambda: os.read(0, CHUNK), b""))


if __name__ == "__main__":
    main(int(sys.argv[1]))
