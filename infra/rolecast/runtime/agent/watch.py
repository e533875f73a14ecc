"""Finds what a step changed, and sends it as a layer.

A file is in a layer if its content, owner, mode, time, attributes or hard links differ. Inode numbers and
change times only say where to look: storage drivers alter both for files that nobody touched.
"""

from __future__ import annotations

import os
import re
import stat
import tarfile
import time
from typing import TYPE_CHECKING, Any

from rolecast.runtime.agent.archive import Archive
from rolecast.runtime.agent.files import (
    NOISE,
    ancestors,
    beginning,
    deleted_bytes,
    fingerprints,
    hard_links,
    is_folder,
    link_again,
    listing,
    next_tick,
    overlay_time,
    owner_and_mode,
    xattrs,
)
from rolecast.runtime.agent.spacing import spaced
from rolecast.runtime.agent.times import YEAR_2100, Times
from rolecast.runtime.agent.wheels import split

if TYPE_CHECKING:
    from rolecast.runtime.agent.files import Listing

#: Nearly every install with apt touches these. Hashing them ahead spares a container to compare them in.
_OFTEN_TOUCHED = ("/var/cache/debconf/config.dat", "/var/cache/debconf/templates.dat")


class Watch:
    """Call `start` once, and after each step `compare`, `layer`, and `wheel` as often as that says."""

    def __init__(self, epoch: int) -> None:
        self._epoch = epoch
        #: The files at the start, and the overlay's time. See `listing`.
        self._first: Listing = {}
        self._overlaid = 0
        #: The files before the step, and their hard links.
        self._before: Listing = {}
        self._links: dict[str, list[str]] = {}
        #: What a status does not show, for the files that are compared here and not with the image below.
        self._contents: dict[str, dict[str, str]] = {}
        #: When the step began, in nanoseconds.
        self._began = 0
        #: What `compare` found.
        self._now: Listing = {}
        self._litter: list[str] = []
        self._changed: set[str] = set()
        #: The layers that are still to be sent.
        self._wheels: list[Listing] = []

    def start(self, earlier: str) -> dict[str, Any]:
        """Takes the present files as those before the first step.

        `earlier` names a list that `find -print0` made before there was a Python. Changes then count from it.
        """
        files, litter = listing()
        if earlier:
            self._before = _as_listed(earlier, files)
            self._links, self._began = hard_links(self._before), time.time_ns()
        else:
            self._first, self._overlaid, self._links = files, overlay_time(), hard_links(files)
            for path, group in self._links.items():
                if path == group[0]:
                    link_again(group)
            _tidy(litter, [*self._links], files)
            self._before = {**files, **{path: os.lstat(path) for path in self._links}}
            self._began = next_tick()
        self._remember_contents(self._before)
        return {}

    def compare(self, noted: str) -> dict[str, Any]:
        """Lists the files after a step.

        Answers with the files that look the same but may have been rewritten, which rolecast then compares
        with the image below; and with those that the step wrote and whose paths match the pattern `noted`.
        """
        self._now, self._litter = listing(self._first, self._overlaid)
        links, doubtful = hard_links(self._now, self._may_be_split), []
        linked = {*links, *self._links}.intersection(self._now)
        self._changed = {path for path in linked if self._links.get(path) != links.get(path)}
        for path, now in self._now.items():
            before = self._before.get(path)
            if before is now or (before == now and now.st_ctime_ns < self._began):
                continue
            if before is None or _facts(before) != _facts(now) or path in self._changed:
                self._changed.add(path)
            elif now.st_ctime_ns >= self._began or now.st_ino != before.st_ino:
                if (content := _cheap_content(path, now)) is None:
                    doubtful.append(path)
                elif content != self._contents[path]:
                    self._changed.add(path)
        self._links, pattern = links, re.compile(noted)
        fresh = (path for path in self._changed if self._now[path].st_mtime_ns >= self._began)
        return {"doubtful": fingerprints(doubtful), "noted": sorted(filter(pattern.fullmatch, fresh))}

    def layer(
        self,
        rewritten: list[str],
        needles: list[str],
        paths: list[str],
        prefixes: list[str],
        read: str,
        wheels_apart: bool,
    ) -> dict[str, Any]:
        """Sends the layer, unless it is empty. `rewritten` are the doubtful files that did change."""
        now, times = self._now, Times(self._epoch, self._before)
        changed = self._changed | set(rewritten)
        gone = {path for path in self._before.keys() - now.keys() if is_folder(os.path.dirname(path), now)}
        times.moment = spaced(times.moment, now, changed)
        deleted = deleted_bytes(self._before, now)
        times.mend_bytecode(now, changed)
        times.mend_precompiled_headers(now, changed)
        changed |= {link for path in changed & self._links.keys() for link in self._links[path]}
        outside = [p for p in sorted(changed | gone) if prefixes and not self._belongs(p, prefixes)]
        parents = {parent for path in changed | gone for parent in ancestors(path)}
        changed |= {path for path in parents if not prefixes or self._belongs(path, prefixes)}

        # From here on, this sandbox must look like a new one that was started from the layers.
        _tidy(self._litter, [], now)
        for path in [p for p, status in now.items() if stat.S_ISDIR(status.st_mode) and p not in changed]:
            if (before := self._before[path]).st_mtime_ns != now[path].st_mtime_ns:
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
                now[path] = before
        _set_times(changed, now, times)
        files = {path: now[path] for path in changed}
        self._remember_contents(files)
        self._before = now

        whiteouts = {path: self._whiteout(path) for path in gone}
        *self._wheels, top = split(files, gone, self._links) if wheels_apart else [files]
        seen = _send(top, whiteouts, Archive(needles, paths, self._links))
        texts = {
            path: beginning(path)
            for path in filter(re.compile(read).fullmatch, changed)
            if os.path.isfile(path)
        }
        times.wait_for_clock()
        self._began = next_tick()
        return {
            "seen": seen,
            "outside": outside[:10],
            "touched": _touched(changed, gone, now),
            "texts": texts,
            "deleted": deleted,
            "wheels": len(self._wheels),
        }

    def wheel(self, needles: list[str], paths: list[str]) -> dict[str, Any]:
        """Sends the layer of the step's next large wheel."""
        return {"seen": _send(self._wheels.pop(0), {}, Archive(needles, paths))}

    def whole(self) -> dict[str, Any]:
        """Sends every file as one layer. It needs no `start`."""
        files, times = listing()[0], Times(self._epoch, {})
        files.pop("/etc/mtab", None)  # the engine's
        times.mend_bytecode(files, set(files))
        _set_times(set(files), files, times)
        mount_points = {path: tarfile.TarInfo(path[1:]) for path in ("/dev", "/proc", "/sys")}
        for info in mount_points.values():
            info.type, info.mode, info.mtime = tarfile.DIRTYPE, 0o755, self._epoch
        _send(files, mount_points, Archive([], links=hard_links(files, lambda _: True)))
        return {}

    def _may_be_split(self, path: str) -> bool:
        """Returns False for a lower layer's file whose other names were deleted. It still counts them."""
        before = self._before.get(path)
        return path in self._links or before is None or before.st_nlink != self._now[path].st_nlink

    def _remember_contents(self, files: Listing) -> None:
        for path, status in files.items():
            if (content := _cheap_content(path, status)) is not None:
                self._contents[path] = content

    def _whiteout(self, path: str) -> tarfile.TarInfo:
        folder, name = os.path.split(path[1:])
        info = tarfile.TarInfo(os.path.join(folder, ".wh." + name))
        info.mode, info.mtime = 0, self._epoch
        return info

    def _belongs(self, path: str, prefixes: list[str]) -> bool:
        """Returns whether a path is under a prefix, or is a new folder on the way to one."""
        is_new_folder = path not in self._before and is_folder(path, self._now)
        return any(
            (path + "/").startswith(p + "/") or (is_new_folder and p.startswith(path + "/")) for p in prefixes
        )


def _facts(status: os.stat_result) -> tuple[int, ...]:
    """Returns the part of a status that a layer holds.

    A folder's time moves whenever a file comes and goes.
    """
    if stat.S_ISDIR(status.st_mode):
        return (*owner_and_mode(status), status.st_mtime_ns if status.st_mtime >= YEAR_2100 else 0)
    return (*owner_and_mode(status), status.st_size, status.st_mtime_ns, status.st_rdev)


def _cheap_content(path: str, status: os.stat_result) -> dict[str, str] | None:
    """Returns what a file's status does not show, or None if that is not worth keeping for this file.

    In a folder or an empty file, only attributes could hide.
    """
    if stat.S_ISDIR(status.st_mode) or not status.st_size:
        return xattrs(path)
    return fingerprints([path]) if path in _OFTEN_TOUCHED else None


def _as_listed(earlier: str, files: Listing) -> Listing:
    """Returns the files that are unchanged since a list was made, and stand-ins for deleted ones."""
    moment, unknown = os.stat(earlier).st_ctime_ns, os.stat_result([0] * 10)
    with open(earlier, "rb") as file:
        paths = [path for path in map(os.fsdecode, file.read().split(b"\0")) if path.strip("/")]
    gone = {path: unknown for path in paths if not (os.path.lexists(path) or NOISE.fullmatch(path))}
    return {**gone, **{path: status for path, status in files.items() if status.st_ctime_ns <= moment}}


def _tidy(litter: list[str], also_touched: list[str], files: Listing) -> None:
    """Deletes the litter, and gives the folders that this or other housekeeping touched their times back."""
    for path in litter:
        os.unlink(path)
    for folder in {os.path.dirname(path) for path in [*litter, *also_touched]} & files.keys():
        os.utime(folder, ns=(files[folder].st_atime_ns, files[folder].st_mtime_ns))


def _set_times(paths: set[str], files: Listing, times: Times) -> None:
    for path in paths:
        moment = times.of(files[path])
        os.utime(path, (moment, moment), follow_symlinks=False)
    files.update((path, os.lstat(path)) for path in paths)


def _send(files: Listing, headers: dict[str, tarfile.TarInfo], archive: Archive) -> dict[str, str]:
    """Sends the files and the bare headers in the order of their paths, and returns the needles seen."""
    for path in sorted([*files, *headers], key=lambda path: os.fsencode(path).split(b"/")):
        if path in files:
            archive.add(path, files[path])
        else:
            archive.add_header(headers[path])
    if files or headers:
        archive.finish()
    return archive.seen


def _touched(changed: set[str], gone: set[str], files: Listing) -> dict[str, bool]:
    """See `Changes.touched` in layers.py."""
    top = {path for path in changed if path.count("/") <= 3 and not stat.S_ISREG(files[path].st_mode)}
    ordinary = {path: owner_and_mode(files[path]) == (0, 0, stat.S_IFDIR | 0o755) for path in top}
    return {**ordinary, **{path: False for path in gone if path.count("/") <= 3}}
