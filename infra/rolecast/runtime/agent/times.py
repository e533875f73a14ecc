"""Gives a step's files reproducible times that are later than those of the layers below."""

from __future__ import annotations

import os
import re
import stat
import struct
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rolecast.runtime.agent.files import source_of

if TYPE_CHECKING:
    from rolecast.runtime.agent.files import Listing

#: Times from here on are kept: Bazel takes its own files for damaged unless their time lies far ahead.
YEAR_2100 = 4102444800
_DAY = 24 * 3600
#: clang lists a precompiled header's sources within this many bytes of its start.
_INPUT_TABLE = 4 << 20


def next_moment(epoch: int, below: Iterable[int]) -> int:
    """Returns the time of a new layer's files: one second after the newest regular file below it.

    Files dated in the future must not pull a layer ahead of the clock, or later edits would look older.
    """
    horizon = min(time.time() + _DAY, YEAR_2100)
    return max([epoch, *(known + 1 for known in below if known < horizon)])


class Times:
    """The times of one layer. `below` holds the files as they were before the step."""

    def __init__(self, epoch: int, below: Listing) -> None:
        self._epoch = epoch
        self._known = {int(status.st_mtime) for status in below.values() if stat.S_ISREG(status.st_mode)}
        self.moment = next_moment(epoch, self._known)

    def of(self, status: os.stat_result) -> int:
        """Returns a changed file's time.

        One that an earlier layer gave is kept, as after `cp -p` or `chmod`.
        """
        own = int(status.st_mtime)
        if own >= YEAR_2100:
            return own
        is_kept = not stat.S_ISDIR(status.st_mode) and (own <= self._epoch or own in self._known)
        return own if is_kept else self.moment

    def mend_bytecode(self, now: Listing, changed: set[str]) -> None:
        """Rewrites the source's time in Python's bytecode, so that it stays valid, or stale, as it was."""
        caches = {f"{path.rpartition('/')[0]}/__pycache__" for path in changed if path.endswith(".py")}
        for path in [p for p in now if caches and p.endswith(".pyc") and p.rpartition("/")[0] in caches]:
            source = source_of(path)
            is_regular = stat.S_ISREG(now[path].st_mode)
            if source not in changed or source == path or not (is_regular and os.path.isfile(source)):
                continue
            with open(path, "rb") as file:
                header = file.read(12)
            if len(header) < 12 or header[4:8] != bytes(4):  # too short, or checked by hash
                continue
            named, actual = struct.unpack("<L", header[8:])[0], os.stat(source)
            wanted = self.of(actual) if named == int(actual.st_mtime) & 0xFFFFFFFF else 0
            if wanted != named:
                with open(path, "r+b") as writable:
                    writable.seek(8)
                    writable.write(struct.pack("<L", wanted & 0xFFFFFFFF))
                changed.add(path)

    def mend_precompiled_headers(self, now: Listing, changed: set[str]) -> None:
        """Rewrites the sources' times in clang's precompiled headers and modules, which it would refuse."""
        headers = [
            p for p in changed if p.endswith((".pch", ".gch", ".pcm")) and stat.S_ISREG(now[p].st_mode)
        ]
        moved: dict[int, list[bytes]] = {}
        for path in changed if headers else ():
            if stat.S_ISREG(now[path].st_mode) and self.of(now[path]) != int(now[path].st_mtime):
                moved.setdefault(int(now[path].st_mtime), []).append(os.fsencode(os.path.basename(path)))
        for path in headers:
            with open(path, "r+b") as file:
                if (start := file.read(_INPUT_TABLE)).startswith(b"CPCH"):
                    file.seek(0)
                    file.write(_with_time(start, moved, self.moment))

    def wait_for_clock(self) -> None:
        """Waits until the layer's time has passed, which it may not have on a base that is seconds old."""
        if 0 < (ahead := self.moment - time.time()) < 5:
            time.sleep(ahead)


def _with_time(data: bytes, moved: dict[int, list[bytes]], moment: int) -> bytes:
    """Replaces each source's time in a bitstream: 32 bits, at any bit, shortly before the source's name."""
    bits = result = int.from_bytes(data, "little")
    for shift in range(8):
        shifted = (bits >> shift).to_bytes(len(data), "little")
        for old, names in moved.items():
            for found in re.finditer(re.escape(struct.pack("<L", old)), shifted):
                if any(name in data[found.end() : found.end() + 1024] for name in names):
                    result ^= (old ^ moment) << (8 * found.start() + shift)
    return result.to_bytes(len(data), "little")
