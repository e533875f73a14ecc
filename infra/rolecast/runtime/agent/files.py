"""Lists and describes the files that belong in an image."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    Listing = dict[str, os.stat_result]

#: Logs and backups that no layer holds. They are deleted between steps, so that no step depends on them.
_LOGS = (
    r"/var/(log/(apt/.*|dpkg\.log|alternatives\.log)|(lib/dpkg|cache/debconf)/[^/]*-old)"
    r"|/var/(log/(dnf(\.\w+)?|hawkey)\.log|lib/rpm/__db\.\d+)"
)
#: Caches and the engine's own files, which no layer holds either.
_CACHES = (
    r"/var/(lib/apt/lists/.*|cache/apt/(archives/.*|\w+\.bin)|cache/ldconfig/aux-cache)"
    r"|/var/cache/dnf/.*|/\.dockerenv|/run/\.containerenv"
)
NOISE, LOGS = re.compile(f"{_LOGS}|{_CACHES}"), re.compile(_LOGS)
#: These describe the engine's storage and the host's security policy, not the file.
_FOREIGN_XATTRS = (
    "security.selinux",
    "trusted.overlay.",
    "user.overlay.",
    "user.fuseoverlayfs.",
    "system.nfs4",
)
CHUNK = 1 << 18
#: Linux's clock for file times, which Python has no name for.
_CLOCK_REALTIME_COARSE = 5
#: The end of a text that a path would go on from. An option, or one byte of binary data, is none.
_IN_A_PATH = re.compile(rb"(?:/[\w.+-]+|(?<![\w-])[\w.][\w.+-]+|^[\w.+-]{12}|[.~})])\Z")
_BYTECODE = re.compile(r"/__pycache__/([^/]+?)\.[^./]+(\.opt-\d)?\.pyc$")


def listing(first: Listing | None = None, overlaid: int = 0) -> tuple[Listing, list[str]]:
    """Returns every file that belongs in an image, and the logs and sockets that were left out.

    An overlay copies a folder up, which renews its change time, before it writes anything in or below it.
    So a folder that is older than `overlaid`, and as it was in the `first` listing, is taken from there.
    """
    mounted, first = _mounts(), first or {}
    found, litter, folders, untouched = {}, [], ["/"], set()
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.path in mounted:
                continue
            if NOISE.fullmatch(entry.path):
                if LOGS.fullmatch(entry.path) and not entry.is_dir(follow_symlinks=False):
                    litter.append(entry.path)
                continue
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISSOCK(status.st_mode):
                litter.append(entry.path)
                continue
            found[entry.path] = status
            if stat.S_ISDIR(status.st_mode):
                was = first.get(entry.path) if status.st_ctime_ns < overlaid else None
                if was and (was.st_ino, was.st_ctime_ns) == (status.st_ino, status.st_ctime_ns):
                    untouched.add(entry.path)
                else:
                    folders.append(entry.path)
    for path, status in first.items():  # a folder comes before its files
        if path.rpartition("/")[0] in untouched:
            found[path] = status
            untouched.add(path)
    return found, litter


def overlay_time() -> int:
    """Returns a time before which no folder was copied up, or 0 if the root is not the kernel's overlay.

    Docker and the native runtime make /.dockerenv before anything else is written.
    """
    is_known = _mounts().get("/") == "overlay" and os.path.lexists("/.dockerenv")
    return os.lstat("/.dockerenv").st_ctime_ns if is_known else 0


def _mounts() -> dict[str, str]:
    """Returns the type of file system at each mount point."""
    with open("/proc/self/mountinfo", "rb") as table:
        rows = [(line.split()[4], line.partition(b" - ")[2].split()[0]) for line in table]
    return {
        os.fsdecode(re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), point)): os.fsdecode(kind)
        for point, kind in rows
    }


def beginning(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read(CHUNK)


def xattrs(path: str) -> dict[str, str]:
    """Returns a file's extended attributes. Some file systems have none."""
    with contextlib.suppress(OSError):
        names = [n for n in os.listxattr(path, follow_symlinks=False) if not n.startswith(_FOREIGN_XATTRS)]
        return {n: os.fsdecode(os.getxattr(path, n, follow_symlinks=False)) for n in sorted(names)}
    return {}


def fingerprints(paths: list[str]) -> dict[str, str]:
    """Returns for each path a hash of what its status does not show: content, link target and attributes."""
    found = {}
    for path in paths:
        hashed = hashlib.sha256(
            json.dumps([xattrs(path), os.path.islink(path) and os.readlink(path)]).encode()
        )
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb") as file:
                while chunk := file.read(CHUNK):
                    hashed.update(chunk)
        found[path] = hashed.hexdigest()
    return found


def hard_links(files: Listing, may_be_split: Callable[[str], bool] = lambda _: False) -> dict[str, list[str]]:
    """Returns, for each file that has several names, all of them in order.

    An overlay can show two inode numbers for one file, once a name of it has been touched or has dropped out
    of the kernel's cache. Names that lack links, and for which `may_be_split` holds, are matched by content.
    """
    by_inode: dict[tuple[int, ...], list[str]] = {}
    uses = Counter(status.st_ino for status in files.values())
    for path, status in files.items():
        if (status.st_nlink > 1 or uses[status.st_ino] > 1) and stat.S_ISREG(status.st_mode):
            by_inode.setdefault((*_shared_by_links(status), status.st_dev, status.st_ino), []).append(path)
    groups: list[list[str]] = []
    partial: dict[tuple[object, ...], list[str]] = {}
    for paths in sorted(
        sorted(each) for each in by_inode.values() if files[each[0]].st_nlink > 1 or each[1:]
    ):
        status = files[paths[0]]
        if len(paths) < status.st_nlink and any(map(may_be_split, paths)):
            key = (*_shared_by_links(status), status.st_nlink, fingerprints(paths[:1])[paths[0]])
            if key in partial and len(partial[key]) + len(paths) <= status.st_nlink:
                partial[key] += paths
                continue
            partial[key] = paths
        groups.append(paths)
    return {path: sorted(group) for group in groups if len(group) > 1 for path in group}


def _shared_by_links(status: os.stat_result) -> tuple[int, ...]:
    return (*owner_and_mode(status), status.st_size, status.st_mtime_ns)


def deleted_bytes(before: Listing, now: Listing) -> int:
    """Returns the bytes in the regular files that have lost all their names."""
    lost = [before[path] for path in before.keys() - now.keys() if stat.S_ISREG(before[path].st_mode)]
    names = Counter((status.st_ino, status.st_size, status.st_nlink) for status in lost)
    return sum(size * (count // max(1, links)) for (_, size, links), count in names.items())


def names_path(data: bytes, path: bytes) -> bool:
    """Returns whether the data has an absolute path, and not just within another as /usr/src has /src."""
    at = data.find(path)
    while at >= 0:
        is_start = not _IN_A_PATH.search(data[max(0, at - 12) : at])
        if is_start and not re.match(rb"[\w-]", data[at + len(path) : at + len(path) + 1]):
            return True
        at = data.find(path, at + 1)
    return False


def link_again(group: list[str]) -> None:
    """Makes a lower layer's hard links anew. An overlay would break them at the first write to one."""
    for path in group[1:]:
        os.unlink(path)
    for path in group[1:]:
        os.link(group[0], path)


def delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def next_tick() -> int:
    """Waits until a file that changes gets a later time than any has now, and returns that time."""
    now = time.time_ns()
    while (tick := time.clock_gettime_ns(_CLOCK_REALTIME_COARSE)) <= now:
        time.sleep(0.001)
    return tick


def owner_and_mode(status: os.stat_result) -> tuple[int, ...]:
    return status.st_uid, status.st_gid, status.st_mode


def is_folder(path: str, files: Listing) -> bool:
    return path == "/" or (path in files and stat.S_ISDIR(files[path].st_mode))


def source_of(path: str) -> str:
    """Returns the path of a bytecode file's source, and any other path as it is."""
    return _BYTECODE.sub(r"/\1.py", path)


def ancestors(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
