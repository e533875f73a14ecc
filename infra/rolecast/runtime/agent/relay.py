"""Carries many connections over one pair of streams. As a program, `relay.py PORT`, it accepts them
from the package managers, and from no other process.

A frame is a connection's number, a length and that much data. An empty one ends the sender's half.
"""

from __future__ import annotations

import contextlib
import glob
import itertools
import os
import re
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterable

CHUNK = 1 << 18
_HEADER = struct.Struct(">LL")
#: A process's name and command line: of apt, `pip install` or uv, or of dnf or Ansible while our hooks fetch.
_FETCHERS = re.compile(
    rb"rolecast-fetch\n|uvx?\n|.*/usr/lib/apt/methods/"
    rb"|.*(?:[\n\0/]|-m)pip[^\0]*\0(?:.*\0)?install\0|.*[\0/]get-pip\.py\0",
    re.DOTALL,
)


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


def _is_from_fetcher(port: int) -> bool:
    """Returns whether the connection from this port of loopback belongs to a package manager."""
    rows = [
        row.split() for table in glob.glob("/proc/net/tcp*") for row in _read(table).decode().splitlines()
    ]
    owners = {f"socket:[{row[9]}]": row[7] for row in rows if row[1].endswith(f":{port:04X}")}
    for process in glob.glob("/proc/[0-9]*"):
        if _FETCHERS.match(_read(f"{process}/comm") + _read(f"{process}/cmdline")):
            uid = b"".join(re.findall(rb"Uid:\s+\d+\s+(\d+)", _read(f"{process}/status"))).decode()
            for file in glob.glob(f"{process}/fd/*"):
                with contextlib.suppress(OSError):
                    if os.readlink(file) in owners:
                        return True
            if uid != "0" and uid in owners.values():  # a container's root cannot see other users' files
                return True
    return False


def _read(path: str) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read()
    return b""  # the process has ended


def _write_out(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def main(port: int) -> None:
    listener, lines = socket.create_server(("127.0.0.1", port)), Multiplexer(_write_out)
    _write_out(b"\n")

    def accept() -> None:
        for number in itertools.count():
            line, (_, client_port) = listener.accept()
            if _is_from_fetcher(client_port):
                lines.add(number, line)
                continue
            with line, contextlib.suppress(OSError):
                line.settimeout(1)
                line.recv(CHUNK)  # or closing would discard the answer
                line.sendall(b"HTTP/1.0 403 This download is not in the lock\r\n\r\n")

    threading.Thread(target=accept, daemon=True).start()
    lines.receive(iter(lambda: os.read(0, CHUNK), b""))


if __name__ == "__main__":
    main(int(sys.argv[1]))
