"""Copies a checkout into a sandbox of its own, and runs commands there."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rolecast.errors import Cancelled
from rolecast.oci.store import CHUNK
from rolecast.oci.streams import as_file
from rolecast.runtime import Process, Sandbox, SandboxHost
from rolecast.runtime.host.runtime import HostSandbox
from rolecast.verify.harness.executor import UNKNOWN_UID
from rolecast.verify.options import Options
from rolecast.verify.project_run.archive import HOME, Archive
from rolecast.verify.project_run.listing import Listing
from rolecast.verify.project_run.progress import Progress

_VOLUME = "/rolecast-run"
_KEPT_OUTPUT = 1_000_000
_TIMED_OUT = 124
#: Seconds between two looks at a running command.
_POLL = 0.1
_MAKE_HISTORY = Path(__file__).with_name("history.sh")


@dataclass(frozen=True)
class FailedCommand:
    command: str
    status: int
    #: The last megabyte of its standard output and error, together.
    output: str
    #: If it did not end by itself, why it was stopped. Its status is then 124.
    stopped: str = ""


def run_on_checkout(
    runtime: SandboxHost,
    ref: str,
    project: Path,
    commands: Sequence[str],
    stop: threading.Event | None = None,
) -> FailedCommand | None:
    """Runs shell commands in order on one copy of a checkout, and returns the first that fails.

    They run in the image, offline, for a uid with no passwd entry. Setting `stop` raises Cancelled.
    """
    with copy_of(runtime, ref, Options(project=project), stop) as copy:
        return next(filter(None, map(copy.run, commands)), None)


@contextmanager
def copy_of(
    runtime: SandboxHost, ref: str, options: Options, stop: threading.Event | None = None
) -> Iterator["Copy"]:
    """Yields a copy of the options' project. It goes when the block ends, with all that still runs on it."""
    assert options.project
    listing = Listing(options.project)
    with runtime.start(
        ref, user=UNKNOWN_UID.user, volumes={_VOLUME: ""}, devices=options.devices, gpus=options.gpus
    ) as sandbox:
        yield Copy(sandbox, listing, options.timeout, stop or threading.Event())


class Copy:
    """A checkout's copy in a sandbox."""

    def __init__(self, sandbox: Sandbox, listing: Listing, timeout: float, stop: threading.Event) -> None:
        self._sandbox, self._timeout, self._stop = sandbox, timeout, stop
        if isinstance(sandbox, HostSandbox):  # It has a HOME of its own, and no other user.
            os.mkdir(folder := f"{sandbox.folder}/copy")
            archive, self._env = Archive(listing, os.getuid(), os.getgid()), {}
        else:
            archive = Archive(listing, *map(int, UNKNOWN_UID.user.split(":")))
            folder, self._env = _VOLUME, {"HOME": f"{_VOLUME}/{HOME}"}
        self._workdir = f"{folder}/{listing.root}"
        sandbox.put(folder, self._until_stopped(archive))
        #: See `checkout_digest`.
        self.digest = archive.digest
        if listing.versions:
            rows = [(top, each.tag, "past" * each.is_past_tag) for top, each in listing.versions.items()]
            self._run(_MAKE_HISTORY.read_text(), folder, *(word for row in reversed(rows) for word in row))

    def run(self, command: str) -> FailedCommand | None:
        """Runs a shell command in the project's folder, with no input."""
        return self._run(command, self._workdir)

    def _run(self, script: str, folder: str, *arguments: str) -> FailedCommand | None:
        enter = 'exec </dev/null 2>&1; cd "$0" && unset OLDPWD && exec /bin/sh -c "$@"'
        argv = ["/bin/sh", "-c", enter, folder, script, "sh", *arguments]
        progress, stopped, ended = Progress(self._sandbox, self._timeout), "", threading.Event()
        with (
            closing(self._sandbox.spawn(argv, env=self._env, workdir="/")) as process,
            ThreadPoolExecutor(1) as pool,
        ):
            try:
                output = pool.submit(_last_output, process, progress)
                output.add_done_callback(lambda _: ended.set())
                while not (ended.wait(_POLL) or self._stop.is_set() or (stopped := progress.why_to_stop())):
                    pass
                if self._stop.is_set():
                    raise Cancelled
                if ended.is_set():
                    text, status, stopped = output.result(), process.wait(), ""
                    return FailedCommand(script, status, text) if status else None
            finally:
                process.hang_up()
            return FailedCommand(script, _TIMED_OUT, output.result(), stopped)

    def _until_stopped(self, archive: Archive) -> Iterator[bytes]:
        """Yields the archive in large pieces, since each is a write to the engine."""
        stream = as_file(archive.chunks())
        while chunk := stream.read(CHUNK):
            if self._stop.is_set():
                raise Cancelled
            yield chunk


def _last_output(process: Process, progress: Progress) -> str:
    output = bytearray()
    for _, data in process.frames():
        output += data
        del output[:-_KEPT_OUTPUT]
        progress.note_output()
    return output.decode(errors="replace")
