"""Runs a command to its end, and gathers its output."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

STDOUT, STDERR = 1, 2


@dataclass(frozen=True)
class Result:
    status: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace").strip()


class Running(Protocol):
    """A command that runs in a sandbox."""

    def frames(self) -> Iterator[tuple[int, bytes]]:
        """Yields pieces of output, each with STDOUT or STDERR, until it ends or `hang_up` is called."""

    def wait(self) -> int:
        """Returns the exit status. Call it once `frames` has run out."""

    def hang_up(self) -> None:
        """Ends its input and wakes a reader. Safe from any thread."""

    def close(self) -> None: ...


def collect(process: Running, timeout: float | None) -> Result:
    """Returns a command's output and status, and closes it. One that times out is left running."""
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        process.hang_up()

    timer = threading.Timer(timeout or 0, expire)
    output = {STDOUT: bytearray(), STDERR: bytearray()}
    with closing(process):
        try:
            if timeout:
                timer.start()
            for channel, data in process.frames():
                output[STDOUT if channel == STDOUT else STDERR] += data
        finally:
            timer.cancel()
        status = 124 if expired.is_set() else process.wait()
    return Result(status, bytes(output[STDOUT]), bytes(output[STDERR]), expired.is_set())
