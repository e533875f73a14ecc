"""Follows a slow task in the sandbox, and words what packages/progress_hook.py reports from there."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from rolecast.errors import RolecastError
from rolecast.masking import hide
from rolecast.runtime import STDOUT, Process
from rolecast.runtime.paths import WORK
from rolecast.text import in_units

FOLDER = f"{WORK}/tmp"
HOOK = Path(__file__).parents[1] / "packages/progress_hook.py"
#: A task is followed once it has run for this many seconds, so that a quick step starts no extra process.
_DELAY = 1.5
_ESCAPES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)


@dataclass(frozen=True)
class Status:
    verb: str = ""
    #: In packages. A total of 0 is unknown.
    done: int = 0
    total: int = 0
    #: In bytes. A size of 0 is unknown.
    received: int = 0
    size: int = 0
    #: The command's last line of output.
    line: str = ""

    def counts(self) -> str:
        """Returns a text such as "downloading 3 of 45 packages, 1.2 MB of 80.0 MB"."""
        total = f" of {self.total}" if self.total >= max(self.done, 1) else ""
        packages = f"{self.done}{total} package{'s' * (max(self.done, self.total) > 1)}"
        size = in_units(self.received) + (f" of {in_units(self.size)}" if self.size else "")
        known = [packages] * bool(self.done or self.total) + [size] * bool(self.received or self.size)
        return f"{self.verb} {', '.join(known)}".strip()


class TaskFollower:
    """Starts the commands of steps, and one more process that reports on them if a task is slow."""

    def __init__(
        self,
        spawn: Callable[[Sequence[str], str], Process],
        python: str,
        mask: Callable[[str], str],
        show: Callable[[str], None],
    ) -> None:
        self._spawn, self._python, self._mask, self._show = spawn, python, mask, show
        #: When to start following, on the monotonic clock.
        self._due = math.inf
        self._container, self._has_sandbox, self._shows_output = "", False, True
        self._follower: tuple[Process, threading.Thread] | None = None

    def spawn(self, argv: Sequence[str], user: str) -> Process:
        process = self._spawn(argv, user)
        self._has_sandbox = True
        return process

    def step_started(self, container: str) -> None:
        """Takes the label of `RunTasks`. While that stays the same, so does the sandbox."""
        self._has_sandbox &= container == self._container
        self._container = container

    def task_started(self, is_sensitive: bool) -> None:
        """Restarts the clock. After a sensitive task no output is shown, since no mask knows its values."""
        self._due = time.monotonic() + _DELAY
        self._shows_output &= not is_sensitive

    def start_if_slow(self) -> None:
        """Starts to follow. It never starts a sandbox, which a step on the controller does not need."""
        if self._has_sandbox and not self._follower and time.monotonic() > self._due:
            self._due = math.inf
            with suppress(OSError, RolecastError):  # the task meets the same fault, and reports it
                process = self._spawn([self._python, "-ISB", "-c", HOOK.read_text(), FOLDER], "root")
                self._follower = process, threading.Thread(target=self._read, args=[process], daemon=True)
                self._follower[1].start()

    def close(self) -> None:
        """Ends the extra process. Call it after each step, before the layer is taken."""
        follower, self._follower, self._due = self._follower, None, math.inf
        if follower:
            with suppress(OSError, RolecastError), closing(follower[0]) as process:
                with suppress(OSError, RolecastError):
                    process.write(b"\n")
                    follower[1].join(1)
                process.hang_up()
                follower[1].join(1)

    def _read(self, process: Process) -> None:
        unfinished = b""
        with suppress(OSError, RolecastError):
            for stream, data in process.frames():
                *lines, unfinished = (unfinished + data * (stream == STDOUT)).split(b"\n")
                for line in lines:
                    with suppress(TypeError, ValueError):  # any task can write to the folder
                        self._show(self._worded(Status(**json.loads(line))))

    def _worded(self, status: Status) -> str:
        text = ": ".join(filter(None, [status.counts(), status.line.strip() * self._shows_output]))
        return " ".join(hide(self._mask(_ESCAPES.sub("", self._mask(text)))).split())
