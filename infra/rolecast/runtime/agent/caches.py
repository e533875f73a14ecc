"""Links a spec's caches into the sandbox while a step runs, and takes the links away before its layer.

A mount would leave its mount point behind, could not be deleted by a role that cleans up, and would make a
home before `useradd` does.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Iterator
from typing import Any

from rolecast.runtime.agent.files import CHUNK, ancestors, delete, next_tick, owner_and_mode

_HOMES = "/home"


class Caches:
    """Call `open` once, and `link`, `unlink` and `settle` for each step."""

    def __init__(self) -> None:
        self._volume = ""
        self._paths: list[str] = []
        #: The paths that have their links, and the folders that were made for those.
        self._linked: set[str] = set()
        self._made: dict[str, tuple[int, ...]] = {}
        #: What the volume says of itself, for later builds.
        self._note: dict[str, Any] = {}

    def open(self, volume: str, paths: list[str], pins: list[str], fresh_since: float) -> dict[str, Any]:
        """Hides what the image has at these paths. It must come before the files are first listed.

        The volume is emptied if it is older than `fresh_since`, or was filled from files other than `pins`.
        """
        self._volume, self._paths = volume, paths
        try:
            with open(f"{volume}/.note") as file:
                self._note = json.load(file)
            is_usable = self._note["since"] >= fresh_since and set(self._note["pins"]) <= set(pins)
        except (OSError, KeyError, TypeError, ValueError):
            is_usable = False
        if not is_usable:
            self._note = {"since": fresh_since, "unsettled": 0}
            for folder in self._folders():
                self._empty(folder)
        self.settle(may_keep=False, needles=[])  # in case the last build was killed
        self._write_note(pins=pins)
        return self.unlink()

    def link(self, guarded: bool) -> dict[str, Any]:
        """Makes the missing links. What is written to `guarded` caches stays only if `settle` says so."""
        if guarded and not self._note["unsettled"]:
            self._write_note(unsettled=next_tick())
        for path in [path for path in self._paths if path not in self._linked]:
            place = _place(path)
            missing = [folder for folder in ancestors(place) if not os.path.lexists(folder)]
            if any(os.path.dirname(folder) == _HOMES for folder in missing) or os.path.lexists(place):
                continue  # its user is yet to be made, or the step has made a folder there meanwhile
            above = os.stat(os.path.dirname(missing[-1] if missing else place))
            if not stat.S_ISDIR(above.st_mode):
                raise ValueError(f"the cache {path} lies below a file")
            for folder in reversed(missing):
                _make(folder, above, 0o755)
                self._made[folder] = owner_and_mode(os.lstat(folder))
            # The name is the same on every machine, since a compiler may write it into its output.
            name = hashlib.sha256(os.fsencode(f"{above.st_uid} {path}")).hexdigest()[:16]
            _make(f"{self._volume}/{name}", above, 0o777)
            os.symlink(f"{self._volume}/{name}", place)
            os.lchown(place, above.st_uid, above.st_gid)
            self._linked.add(path)
        return {}

    def unlink(self) -> dict[str, Any]:
        """Removes whatever is at the paths, and those folders above them of which the step made no use."""
        for path in self._paths:
            delete(_place(path))
        for folder in sorted(self._made, reverse=True):
            with contextlib.suppress(OSError):
                if owner_and_mode(os.lstat(folder)) == self._made[folder]:
                    os.rmdir(folder)
        self._linked, self._made = set(), {}
        return {}

    def settle(self, may_keep: bool, needles: list[str]) -> dict[str, Any]:
        """Empties each guarded cache that the step changed, unless it may be kept and holds no needle."""
        emptied, wanted = False, [bytes.fromhex(needle) for needle in needles]
        if since := self._note["unsettled"]:
            for folder in self._folders():
                changed = (path for path, status in _walk(folder) if status.st_ctime_ns >= since)
                # A folder's own change time moves when it is linked, and a deletion leaves no secret.
                if any(path != folder and (not may_keep or _holds(path, wanted)) for path in changed):
                    self._empty(folder)
                    emptied = True
            self._write_note(unsettled=0)
        return {"emptied": emptied}

    def bound(self, limit: int) -> dict[str, Any]:
        """Empties each cache that holds more bytes than the limit. Half of one might be worse than none."""
        large = [f for f in self._folders() if sum(s.st_blocks * 512 for _, s in _walk(f)) > limit]
        for folder in large:
            self._empty(folder)
        return {"emptied": bool(large)}

    def _folders(self) -> list[str]:
        return [entry.path for entry in os.scandir(self._volume) if entry.is_dir(follow_symlinks=False)]

    def _empty(self, folder: str) -> None:
        """Moves a folder aside first, so that half of it never passes for the whole."""
        os.rename(folder, aside := f"{self._volume}/.{os.urandom(8).hex()}")
        delete(aside)

    def _write_note(self, **changes: object) -> None:
        self._note.update(changes)
        with open(f"{self._volume}/.note", "w") as file:  # a note that is cut short empties the volume
            json.dump(self._note, file)


def _place(path: str) -> str:
    """Returns the path with the links among its folders followed."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _make(folder: str, owner: os.stat_result, mode: int) -> None:
    os.makedirs(folder, exist_ok=True)
    os.chown(folder, owner.st_uid, owner.st_gid)
    os.chmod(folder, mode)


def _walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    paths = [top]
    while paths:
        with contextlib.suppress(FileNotFoundError):
            yield (path := paths.pop()), (status := os.lstat(path))
            if stat.S_ISDIR(status.st_mode):
                paths += [entry.path for entry in os.scandir(path)]


def _holds(path: str, needles: list[bytes]) -> bool:
    """Returns whether a file's name, target or content has one of the needles."""
    data = os.fsencode(path + (os.readlink(path) if os.path.islink(path) else ""))
    if needles and stat.S_ISREG(os.lstat(path).st_mode):
        with open(path, "rb") as file:
            while not any(needle in data for needle in needles) and (chunk := file.read(CHUNK)):
                data = data[-max(map(len, needles)) :] + chunk
    return any(needle in data for needle in needles)
