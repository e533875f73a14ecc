"""Reports how far a task has come. It runs in the sandbox, with Python 3.8's standard library only.

While a command or a download runs, its process keeps one line of JSON in FOLDER/progress-PID. The keys are
the fields of `provision.task_progress.Status`. `install` makes modules write it, and `follow` prints it.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import select
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any

#: A longer line is not reported. Cutting it could leave a part of a secret, which no mask would find.
_LONGEST = 2000
_EVENTS = (
    rb"\n(?:(?P<upgraded>\d+) upgraded, (?P<new>\d+) newly installed"
    rb"|(?P<dpkg>Unpacking|Setting up) (?P<package>[^\s:(]+)\S* \("
    rb"|(?P<collecting>Collecting) "
    rb"| +(?:Downloading|Using cached) \S+ \((?P<size>\d+(?:\.\d+)?) (?P<unit>[kMG])B\)"
    rb"|Installing collected packages: (?P<names>.*)|Successfully installed )"
)


@contextlib.contextmanager
def reporting(folder: str) -> Iterator[Callable[..., None]]:
    """Yields a function that makes its keyword arguments this process's status. It never raises."""
    path = f"{folder}/progress-{os.getpid()}"
    files: list[int] = []

    def report(**status: object) -> None:
        with contextlib.suppress(OSError):
            files[:] = files or [os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)]
            fcntl.flock(files[0], fcntl.LOCK_EX)
            os.pwrite(files[0], json.dumps(status).encode() + b"\n", 0)
            fcntl.flock(files[0], fcntl.LOCK_UN)

    try:
        yield report
    finally:
        for file in files:
            os.close(file)
            with contextlib.suppress(OSError):
                os.unlink(path)


class PackageCounter:
    """Counts packages and bytes in the output of apt and pip. `status` is empty while neither is at work."""

    def __init__(self) -> None:
        self.status: dict[str, Any] = {}
        self._total = self._bytes = self._downloading = 0
        self._counts: dict[str, int] = {}

    def read(self, lines: bytes) -> None:
        for event in re.finditer(_EVENTS, b"\n" + lines):  # a literal is found faster than ^
            if event["new"]:
                self._total, self._counts = int(event["upgraded"]) + int(event["new"]), {}
            elif event["dpkg"]:
                name = event["package"].decode(errors="replace")
                self._count(event["dpkg"].decode().lower(), total=self._total, line=name)
                if self._counts.get("setting up", 0) >= self._total:
                    self.status = {}
            elif event["collecting"]:  # so the last download has ended
                self._bytes, self._downloading = self._bytes + self._downloading, 0
                self._count("collecting", received=self._bytes)
            elif event["size"]:
                self._bytes += self._downloading
                self._downloading = int(float(event["size"]) * 1000 ** b" kMG".index(event["unit"]))
                self.status["received"] = self._bytes
            elif event["names"]:
                self.status = {"verb": "installing", "done": event["names"].count(b",") + 1}
            else:
                self.status, self._counts, self._bytes, self._downloading = {}, {}, 0, 0

    def _count(self, verb: str, **more: object) -> None:
        self._counts[verb] = self._counts.get(verb, 0) + 1
        self.status = {"verb": verb, "done": self._counts[verb], **more}


class _Tap:
    """Wraps a command's pipe, and passes the whole lines that are read from it to `on_lines`."""

    def __init__(self, pipe: IO[bytes], on_lines: Callable[[bytes], None]) -> None:
        self._pipe, self._on_lines, self._unfinished = pipe, on_lines, b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pipe, name)

    def read(self, *size: int) -> bytes:
        if chunk := self._pipe.read(*size):
            lines, _, rest = (self._unfinished + chunk.replace(b"\r", b"\n")).rpartition(b"\n")
            self._unfinished = rest if len(rest) <= _LONGEST else b"?" * (_LONGEST + 1)
            self._on_lines(lines)
        return chunk


def install(module_class: Any, folder: str) -> None:
    """Wraps `run_command` of Ansible's class AnsibleModule."""
    original = module_class.run_command

    def run_command(module: Any, *args: Any, **options: Any) -> Any:
        if module.no_log or options.get("before_communicate_callback"):
            return original(module, *args, **options)
        counter = PackageCounter()

        def on_lines(lines: bytes) -> None:
            counter.read(lines)
            if last := lines.rstrip().rpartition(b"\n")[2]:
                status = {"line": last.decode(errors="replace") * (len(last) <= _LONGEST), **counter.status}
                report(**{**status, "line": ""} if module.no_log_values else status)

        def tap(process: Any) -> None:
            process.stdout, process.stderr = _Tap(process.stdout, on_lines), _Tap(process.stderr, on_lines)

        with reporting(folder) as report:
            return original(module, *args, **{**options, "before_communicate_callback": tap})

    module_class.run_command = run_command


def newest_status(folder: str) -> bytes:
    """Returns the status that a running process wrote last, or an empty one."""
    found = [(0.0, b"{}\n")]
    for name in os.listdir(folder):
        if name.startswith("progress-") and os.path.exists(f"/proc/{name[len('progress-') :]}"):
            with contextlib.suppress(OSError), open(f"{folder}/{name}", "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                if (line := file.readline()).endswith(b"\n"):
                    found.append((os.fstat(file.fileno()).st_mtime, line))
    return max(found)[1]


def follow(folder: str) -> None:
    """Prints the newest status whenever it changes, until there is input."""
    printed = b""
    while True:
        if (status := newest_status(folder)) != printed:
            os.write(1, printed := status)
        if select.select([0], [], [], 0.25)[0]:
            return


if __name__ == "__main__":
    follow(sys.argv[1])
