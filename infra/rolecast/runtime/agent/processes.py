"""Ends the processes that a step left running."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from typing import Any


def end_orphans() -> dict[str, Any]:
    """Asks them to end, and kills those that are still there after three seconds."""
    for attempt in range(200):
        pids = _orphans()
        if not pids:
            break
        for pid in pids if attempt == 0 or attempt >= 100 else ():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL if attempt else signal.SIGTERM)
        time.sleep(0.03)
    return {}


def _orphans() -> list[int]:
    """Returns daemons and background jobs, whose parent is 1. The commands that we start have parent 0."""
    parents, commands = {}, {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            state, parent = file.read().rpartition(b")")[2].split()[:2]
            with open(f"/proc/{pid}/cmdline", "rb") as command:
                commands[pid] = command.read()
            if state != b"Z":
                parents[pid] = int(parent)
    return [pid for pid, parent in parents.items() if parent == 1 and commands[pid] != commands[1]]
