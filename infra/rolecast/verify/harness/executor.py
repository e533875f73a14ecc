"""Runs scripts in the container under test. The image needs only /bin/sh."""

import io
import itertools
import re
import shlex
import tarfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolecast.runtime import Sandbox
from rolecast.runtime.host.runtime import HostSandbox
from rolecast.verify.harness.shells import ShellPool
from rolecast.verify.harness.watchdog import Watchdog
from rolecast.verify.sources import package_files

#: Where the checks work. It is a volume, so that nothing depends on the image's /tmp or on its tools.
#: On the machine itself it stands for a temporary folder, in scripts and in their output.
SCRATCH = "/.rolecast"
SAMPLES = f"{SCRATCH}/samples"
PROBES = f"{SCRATCH}/probes"
#: A command that keeps using the processor gets this many times its timeout.
_BUSY_FACTOR = 5
_HERE = Path(__file__).parents[1]
#: Work folders are made in batches, since each upload is a call to the engine.
_FOLDERS_AT_ONCE = 128


@dataclass(frozen=True)
class RunContext:
    """Who runs a command, and through which shell."""

    id: str = field(compare=False)
    #: Completes the sentence "It fails ...".
    description: str
    user: str = "0:0"
    #: The shell and its options. If empty, no start-up file is read.
    shell: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.user.partition(":")[0]

    @property
    def is_root(self) -> bool:
        return self.name in ("0", "root")


ROOT = RunContext("root", "as root")
UNKNOWN_UID = RunContext("stranger", "for a uid with no passwd entry", "54321:54321")
#: The only context on the machine itself: whoever runs rolecast stands in for root.
CALLER = replace(ROOT, id="user")


@dataclass(frozen=True)
class Run:
    """A script that has ended, with its status and output."""

    command: str
    status: int = 0
    stdout: str = ""
    stderr: str = ""
    timed_out: bool = False
    context: RunContext = ROOT
    #: The programs that were still running when it timed out.
    stuck: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def output(self) -> str:
        return "\n".join(text.strip("\n") for text in (self.stdout, self.stderr) if text.strip())

    @property
    def rows(self) -> list[list[str]]:
        """The fields of each row that a probe printed with `row`; see probes/row.sh."""
        return [row.partition("\x1d")[0].split("\x1f") for row in self.stdout.split("\x1e")[1:]]


class Executor:
    """Runs scripts in a container, each in a folder of its own. Several threads may use it at once."""

    def __init__(self, container: Sandbox, timeout: float) -> None:
        self.container = container
        self.timeout = timeout
        #: Whether the commands run on the machine itself.
        self.is_host = isinstance(container, HostSandbox)
        #: The variables that keep the machine's tools from writing outside the scratch folder.
        self.redirects = container.redirects if isinstance(container, HostSandbox) else {}
        self._scratch = container.folder if isinstance(container, HostSandbox) else SCRATCH
        self._shells = ShellPool(container)
        self._folders = itertools.count()
        self._lock = threading.Lock()
        self._put(
            SCRATCH,
            {
                f"{top}/{name}": data
                for top in ("samples", "probes")
                for name, data in package_files(_HERE / top).items()
            },
        )

    def close(self) -> None:
        self._shells.close()

    def folder(self, *samples: str, files: Mapping[str, str | bytes] | None = None) -> str:
        """Makes a folder that anyone may write to, holding `files` and these folders of samples/."""
        with self._lock:
            number = next(self._folders)
            if number % _FOLDERS_AT_ONCE == 0:
                self._put(SCRATCH, {}, [f"work/{number + n}" for n in range(_FOLDERS_AT_ONCE)])
        content: dict[str, str | bytes] = {}
        for name in samples:
            content |= package_files(_HERE / "samples" / name)
        if content := content | dict(files or {}):
            self._put(f"{SCRATCH}/work/{number}", content)
        return f"{SCRATCH}/work/{number}"

    def run(
        self,
        script: str,
        context: RunContext = ROOT,
        *,
        folder: str = "",
        timeout_factor: float = 1,
    ) -> Run:
        """Runs a POSIX shell script, by default in a new folder.

        `timeout_factor` multiplies the timeout.
        """
        context = CALLER if self.is_host else context
        folder = self._real(folder or self.folder())
        argv = ["/bin/sh", "-c", self._real(script)]
        if context.shell:
            # Start-up files may print, and may change the folder.
            enter = f"printf '\\034'; cd {shlex.quote(folder)} && exec {shlex.join(argv)}"
            argv = [*context.shell, f'export ROLECAST_ALIASES="$(alias)"; {enter}']
        timeout = self.timeout * timeout_factor
        limit = timeout * _BUSY_FACTOR

        def output_of(argv: list[str]) -> bytes:
            return self._shells.run(argv, user=context.user, workdir="/", timeout=limit).stdout

        with Watchdog(output_of, folder, timeout) as watchdog:
            done = self._shells.run(argv, user=context.user, workdir=folder, timeout=limit)
        stdout, stderr = self._text(done.stdout), self._text(done.stderr)
        if context.shell:
            noise, _, stdout = stdout.partition("\x1c")
            stderr = noise + stderr
        timed_out = done.timed_out or watchdog.killed
        return Run(
            script, 124 if timed_out else done.status, stdout, stderr, timed_out, context, watchdog.seen
        )

    def probe(self, name: str, *arguments: str, context: RunContext = ROOT, timeout_factor: float = 1) -> Run:
        """Runs a script of probes/. Its answer is in the result's `rows`."""
        script = f"set -- {shlex.join(arguments)}; . {PROBES}/row.sh; . {PROBES}/{name}.sh"
        return self.run(script, context, folder=self.folder(), timeout_factor=timeout_factor)

    def run_all(self, scripts: Iterable[str], context: RunContext = ROOT) -> dict[str, Run]:
        """Runs short scripts in parallel, as one command. If one hangs, the results of the others survive."""
        jobs = list(dict.fromkeys(scripts))
        if not jobs:
            return {}
        folder = self.folder()
        start = "".join(
            f"{{ (eval {shlex.quote(job)}) >{n}.out 2>{n}.err; echo $? >{n}.status; }} &\n"
            for n, job in enumerate(jobs)
        )
        gather = f"set -- {len(jobs)}; . {PROBES}/row.sh; . {PROBES}/jobs.sh"
        done = self.run(f"{start}wait; {gather}", context, folder=folder)
        if done.timed_out:
            done = self.run(gather, context, folder=folder)
        if len(done.rows) != len(jobs):
            return {job: Run(job, done.status or 1, "", done.output, done.timed_out, context) for job in jobs}
        return {
            job: Run(job, int(status or 124), stdout, stderr, not status, context)
            for job, (status, stdout, stderr, *_) in zip(jobs, done.rows, strict=True)
        }

    def read(self, path: str) -> bytes | None:
        """Returns a regular file's content, or None if there is no such file."""
        if (archive := self.container.get(self._real(path))) is None:
            return None
        with tarfile.open(fileobj=io.BytesIO(b"".join(archive))) as tar:
            entry = tar.next()
            return file.read() if entry and entry.isfile() and (file := tar.extractfile(entry)) else None

    def _real(self, script: str) -> str:
        """Returns a script or a path with the scratch folder's real name."""
        return re.sub(rf"{re.escape(SCRATCH)}(?=/(samples|probes|work)\b)", self._scratch, script)

    def _text(self, output: bytes) -> str:
        """Decodes a command's output, and names the scratch folder as scripts do."""
        return re.sub(
            rf"{re.escape(self._scratch)}(?=/(samples|probes|work)\b)",
            SCRATCH,
            output.decode(errors="replace"),
        )

    def _put(self, folder: str, files: Mapping[str, str | bytes], folders: Iterable[str] = ()) -> None:
        parents = {str(parent) for name in [*files, *folders] for parent in Path(name).parents}
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name in sorted({*parents, *folders} - {"."}):
                entry = tarfile.TarInfo(name)
                entry.type, entry.mode = tarfile.DIRTYPE, 0o777
                tar.addfile(entry)
            for name, content in files.items():
                data = content.encode() if isinstance(content, str) else content
                entry = tarfile.TarInfo(name)
                # Zip archives, such as wheels, cannot hold a time before 1980.
                entry.size, entry.mode, entry.mtime = len(data), 0o755, 946684800
                tar.addfile(entry, io.BytesIO(data))
        self.container.put(self._scratch + folder.removeprefix(SCRATCH), archive.getvalue())
