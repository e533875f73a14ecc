"""Tells a command that hangs from one that is only slow."""

import time
from collections import defaultdict
from collections.abc import Iterator

from rolecast.runtime import Sandbox
from rolecast.runtime.host.runtime import HostSandbox

#: Prints its parent's id, and then each other process's id, its parent's, and the clock ticks that it and
#: the children that it waited for have used.
_LIST = """
echo $PPID
for process in /proc/[0-9]*; do
    read -r stat <"$process/stat" && set -- ${stat##*) } && [ "$1" != Z ] && [ "$process" != /proc/$$ ] &&
        echo "${process##*/} $2 $((${12} + ${13} + ${14} + ${15}))"
done 2>/dev/null
"""
#: Of the 100 in a second of one processor. A loop that sleeps and polls uses fewer.
_TICKS_PER_SECOND = 0.5
#: A command that is never idle is stopped after this many times the timeout: two hours by default.
_BUSY_FACTOR = 120


class Progress:
    """Follows a command's output, and the processor time of all that runs in its sandbox."""

    def __init__(self, sandbox: Sandbox, timeout: float) -> None:
        self._sandbox, self._timeout = sandbox, timeout
        self._started = self._active = self._measured = time.monotonic()
        self._ticks = 0

    def note_output(self) -> None:
        self._active = time.monotonic()

    def why_to_stop(self) -> str:
        """Returns the end of a sentence about the command, or "" if it may go on."""
        now = time.monotonic()
        if now - self._started > self._timeout * _BUSY_FACTOR:
            return f"was still running after {self._timeout * _BUSY_FACTOR:g} s"
        if now - max(self._active, self._measured) < self._timeout / 4:
            return ""
        ticks = sum(self._ticks_of_processes())
        # The sum falls when an orphan ends.
        if abs(ticks - self._ticks) > max(1, (now - self._measured) * _TICKS_PER_SECOND):
            self._active = time.monotonic()
        self._ticks, self._measured = ticks, time.monotonic()
        is_hung = now - self._active >= self._timeout
        return f"printed nothing and used no processor time for {self._timeout:g} s" if is_hung else ""

    def _ticks_of_processes(self) -> Iterator[int]:
        """On the machine itself, the sandbox's processes are those that descend from its supervisor."""
        first, *lines = self._sandbox.run(["/bin/sh", "-c", _LIST], workdir="/").stdout.splitlines() or [b"0"]
        children: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for pid, parent, ticks in (map(int, line.split()) for line in lines):
            children[parent].append((pid, ticks))
        parents = [int(first)] if isinstance(self._sandbox, HostSandbox) else list(children)
        while parents:
            for pid, ticks in children.pop(parents.pop(), ()):
                parents.append(pid)
                yield ticks
