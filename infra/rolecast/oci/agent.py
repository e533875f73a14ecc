"""Runs inside a working container, and writes what changed in it as a layer.

It uses the standard library of Python 3.8 and nothing else, and imports it all at once: a step may replace
the Python that it runs on. Each request is a line of JSON. Each answer is the pieces of a tar archive, an
empty piece, and a piece of JSON; a piece is its length in four bytes and then its data.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import signal
import socket
import stat
import struct
import sys
import tarfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

APT_LISTS = "/var/lib/apt/lists"
NOISE = re.compile(
    r"/var/(lib/apt/lists/.*|cache/apt/(archives/.*|\w+\.bin)|log/(apt/.*|dpkg\.log|alternatives\.log)"
    r"|(lib/dpkg|cache/debconf)/[^/]*-old|cache/ldconfig/aux-cache)|/\.dockerenv|/run/\.containerenv"
)
#: These describe the engine's storage and the host's security policy, not the file.
FOREIGN_XATTRS = (
    "security.selinux",
    "trusted.overlay.",
    "user.overlay.",
    "user.fuseoverlayfs.",
    "system.nfs4",
)
YEAR_2100 = 4102444800
CHUNK = 1 << 18
F_SETPIPE_SZ = 1031
THREADS = 16


def send(piece: bytes | bytearray) -> None:
    sys.stdout.buffer.write(struct.pack(">L", len(piece)))
    sys.stdout.buffer.write(piece)


def answer(content: dict[str, Any]) -> None:
    send(b"")
    send(json.dumps(content).encode())
    sys.stdout.flush()


def connect(address: str, password: str) -> None:
    """From the next answer on, standard output is rolecast's socket, if that can be reached from here."""
    with socket.socket(socket.AF_UNIX) as line:
        connected = line.connect_ex(address) == 0
        if connected:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * CHUNK)
            line.sendall(password.encode())
        answer({"connected": connected})
        if connected:
            os.dup2(line.fileno(), 1)


def side_by_side(work: Callable[[str], None], paths: list[str]) -> None:
    def share(first: int) -> None:
        for path in paths[first::THREADS]:
            with contextlib.suppress(OSError):
                work(path)

    threads = [threading.Thread(target=share, args=[n]) for n in range(min(THREADS, len(paths)))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def listing() -> dict[str, os.stat_result]:
    """Every file that belongs in an image."""
    with open("/proc/self/mountinfo", "rb") as table:
        points = (re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), line.split()[4]) for line in table)
        mounted = {os.fsdecode(point) for point in points}
    found, folders = {}, ["/"]
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.path not in mounted and not NOISE.fullmatch(entry.path):
                status = entry.stat(follow_symlinks=False)
                if not stat.S_ISSOCK(status.st_mode):
                    found[entry.path] = status
                if stat.S_ISDIR(status.st_mode):
                    folders.append(entry.path)
    return found


def xattrs(path: str) -> dict[str, str]:
    try:
        names = [n for n in os.listxattr(path, follow_symlinks=False) if not n.startswith(FOREIGN_XATTRS)]
        return {n: os.fsdecode(os.getxattr(path, n, follow_symlinks=False)) for n in sorted(names)}
    except OSError:
        return {}


def signature(status: os.stat_result) -> tuple[int, ...]:
    return (*owner_and_mode(status), status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)


def owner_and_mode(status: os.stat_result) -> tuple[int, ...]:
    return status.st_uid, status.st_gid, status.st_mode


def ancestors(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def leftovers() -> list[int]:
    """Processes that lost their parent: daemons and background jobs. Those of an exec have parent 0."""
    parents, commands = {}, {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            state, parent = file.read().rpartition(b")")[2].split()[:2]
            with open(f"/proc/{pid}/cmdline", "rb") as command:
                commands[pid] = command.read()
            if state != b"Z":
                parents[pid] = int(parent)
    return [pid for pid, parent in parents.items() if parent == 1 and commands[pid] != commands[1]]


def end_leftovers() -> None:
    for attempt in range(200):
        pids = leftovers()
        if not pids:
            return
        for pid in pids if attempt == 0 or attempt >= 100 else ():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL if attempt else signal.SIGTERM)
        time.sleep(0.03)


class Archive:
    """Sends a tar archive, and notes the first file in which it sees each of the needles."""

    def __init__(self, needles: Iterable[str] = ()) -> None:
        self.needles = [bytes.fromhex(needle) for needle in needles]
        self.seen: dict[str, str] = {}
        self.inodes: dict[tuple[int, int], str] = {}
        self.unsent = bytearray()

    def add(self, path: str, status: os.stat_result) -> None:
        if os.path.basename(path).startswith(".wh."):
            raise ValueError(f"{path}: an image cannot hold a name that begins with .wh.")
        info = tarfile.TarInfo(path[1:])
        info.mode, info.uid, info.gid = stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid
        info.mtime = max(0, int(status.st_mtime))
        info.pax_headers = {f"SCHILY.xattr.{name}": value for name, value in xattrs(path).items()}
        kind = stat.S_IFMT(status.st_mode)
        if kind == stat.S_IFREG:
            first = self.inodes.setdefault((status.st_dev, status.st_ino), path)
            if first == path:
                info.size = status.st_size
            else:
                info.type, info.linkname = tarfile.LNKTYPE, first[1:]
        elif kind == stat.S_IFLNK:
            info.type, info.linkname = tarfile.SYMTYPE, os.readlink(path)
        elif kind == stat.S_IFDIR:
            info.type = tarfile.DIRTYPE
        else:
            types = {stat.S_IFIFO: tarfile.FIFOTYPE, stat.S_IFCHR: tarfile.CHRTYPE}
            info.type = types.get(kind, tarfile.BLKTYPE)
            info.devmajor, info.devminor = os.major(status.st_rdev), os.minor(status.st_rdev)
        self.header(info)
        if info.size:
            self.content(path, info.size)

    def header(self, info: tarfile.TarInfo) -> None:
        block = info.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape")
        self.search("/" + info.name, block)
        self.write(block)

    def content(self, path: str, size: int) -> None:
        overlap, tail, left = max(map(len, self.needles), default=1), b"", size
        with open(path, "rb", buffering=0) as file:
            while left:
                chunk = file.read(min(CHUNK, left))
                if not chunk:
                    raise ValueError(f"{path} shrank while it was being read")
                left -= len(chunk)
                self.search(path, tail + chunk)
                tail = chunk[-overlap:]
                self.write(chunk if left else chunk + bytes(-size % tarfile.BLOCKSIZE))

    def write(self, data: bytes) -> None:
        """Small pieces are sent together."""
        if len(self.unsent) + len(data) < CHUNK:
            self.unsent += data
            return
        if self.unsent:
            send(self.unsent)
            self.unsent.clear()
        send(data)

    def search(self, path: str, data: bytes) -> None:
        for needle in self.needles:
            if needle in data:
                self.seen.setdefault(needle.hex(), path)

    def finish(self) -> None:
        send(self.unsent + bytes(2 * tarfile.BLOCKSIZE))


class Watch:
    def __init__(self, epoch: int) -> None:
        self.epoch = epoch
        self.files = listing()
        self.folder_xattrs: dict[str, dict[str, str]] = {}
        self.lists = self.apt_lists()
        self.written: set[str] = set()

    def start(self, earlier: str) -> dict[str, Any]:
        """Winds the listing back to an earlier one of names alone, made before there was a Python."""
        if earlier:
            moment, unknown = os.stat(earlier).st_ctime_ns, os.stat_result([0] * 10)
            with open(earlier, "rb") as file:
                paths = [path for path in map(os.fsdecode, file.read().split(b"\0")) if path.strip("/")]
            gone = {path: unknown for path in paths if not (os.path.lexists(path) or NOISE.fullmatch(path))}
            self.files = {**gone, **{p: s for p, s in self.files.items() if s.st_ctime_ns <= moment}}
        return {}

    def clamped(self, status: os.stat_result) -> int:
        """Bazel takes files with a time that is not far ahead for damaged ones."""
        return int(status.st_mtime if status.st_mtime >= YEAR_2100 else min(status.st_mtime, self.epoch))

    def differs(self, path: str, now: os.stat_result) -> bool:
        before = self.files.get(path)
        if before is not None and signature(before) == signature(now):
            return False
        if not stat.S_ISDIR(now.st_mode):
            return True
        # A folder in which something came and went has new times, and is the same folder.
        known, self.folder_xattrs[path] = self.folder_xattrs.get(path, {}), xattrs(path)
        return (
            before is None
            or owner_and_mode(before) != owner_and_mode(now)
            or known != self.folder_xattrs[path]
            or now.st_mtime >= YEAR_2100
        )

    def mend_bytecode(self, now: dict[str, os.stat_result], changed: set[str]) -> None:
        """Bytecode names its source's time. Clamping must neither make it stale nor revive stale code."""
        for path in [path for path in now if path.endswith(".pyc") and stat.S_ISREG(now[path].st_mode)]:
            source = re.sub(r"/__pycache__/([^/]+?)\.[^./]+(\.opt-\d)?\.pyc$", r"/\1.py", path)
            if source not in changed or source == path or not os.path.isfile(source):
                continue
            with open(path, "rb") as file:
                header = file.read(12)
            if len(header) < 12 or header[4:8] != bytes(4):  # too short, or checked by hash
                continue
            named, actual = struct.unpack("<L", header[8:])[0], os.stat(source)
            wanted = self.clamped(actual) if named == int(actual.st_mtime) & 0xFFFFFFFF else 0
            if wanted != named:
                with open(path, "r+b") as writable:
                    writable.seek(8)
                    writable.write(struct.pack("<L", wanted & 0xFFFFFFFF))
                changed.add(path)

    def layer(self, needles: list[str], prefixes: list[str], whole: bool) -> dict[str, Any]:
        end_leftovers()
        now = self.files if whole else listing()
        if whole:
            now.pop("/etc/mtab", None)  # the engine's
        changed = {path for path, status in now.items() if whole or self.differs(path, status)}
        gone = {path for path in self.files.keys() - now.keys() if self.is_folder(os.path.dirname(path), now)}
        self.mend_bytecode(now, changed)
        outside = [p for p in sorted(changed | gone) if prefixes and not self.belongs(p, prefixes, now)]
        parents = {parent for path in changed | gone for parent in ancestors(path)}
        changed |= {path for path in parents if not prefixes or self.belongs(path, prefixes, now)}
        for path in changed:  # in place, so that this container and a new one of the image look the same
            moment = self.clamped(now[path])
            os.utime(path, (moment, moment), follow_symlinks=False)
        now.update((path, os.lstat(path)) for path in changed)
        self.files = now
        self.written |= changed
        archive = Archive(needles)
        stubs = {"/dev", "/proc", "/sys"} if whole else set()
        for path in sorted(changed | gone | stubs, key=lambda path: os.fsencode(path).split(b"/")):
            if path in changed:
                archive.add(path, now[path])
            else:
                archive.header(self.marker(path, path in stubs))
        if changed or gone:
            archive.finish()
        return {"seen": archive.seen, "outside": outside[:10], "touched": self.touched(changed, gone)}

    def marker(self, path: str, is_stub: bool) -> tarfile.TarInfo:
        folder, name = os.path.split(path[1:])
        info = tarfile.TarInfo(path[1:] if is_stub else os.path.join(folder, ".wh." + name))
        info.type, info.mode = (tarfile.DIRTYPE, 0o755) if is_stub else (tarfile.REGTYPE, 0)
        info.mtime = self.epoch
        return info

    @staticmethod
    def is_folder(path: str, files: dict[str, os.stat_result]) -> bool:
        return path == "/" or (path in files and stat.S_ISDIR(files[path].st_mode))

    def belongs(self, path: str, prefixes: list[str], now: dict[str, os.stat_result]) -> bool:
        """Under a prefix, or a new folder on the way to one."""
        on_the_way = path not in self.files and self.is_folder(path, now)
        return any(
            (path + "/").startswith(p + "/") or (on_the_way and p.startswith(path + "/")) for p in prefixes
        )

    def touched(self, changed: set[str], gone: set[str]) -> dict[str, bool]:
        """See `Changes.touched` in layers.py."""
        top = {
            path for path in changed if path.count("/") <= 3 and not stat.S_ISREG(self.files[path].st_mode)
        }
        ordinary = {path: owner_and_mode(self.files[path]) == (0, 0, stat.S_IFDIR | 0o755) for path in top}
        return {**ordinary, **{path: False for path in gone if path.count("/") <= 3}}

    def discard(self) -> dict[str, Any]:
        """The engine would delete one file after the other, and wait for the disk at each."""
        rounds: dict[int, list[str]] = {}
        for path in sorted(self.written & self.files.keys()):
            rounds.setdefault(path.count("/") if self.is_folder(path, self.files) else 0, []).append(path)
        side_by_side(os.unlink, rounds.pop(0, []))
        for depth in sorted(rounds, reverse=True):
            side_by_side(os.rmdir, rounds[depth])
        return {}

    def apt_lists(self) -> dict[str, tuple[int, int]]:
        entries = os.scandir(APT_LISTS) if os.path.isdir(APT_LISTS) else ()
        files = {e.path: e.stat() for e in entries if e.is_file() and e.name != "lock"}
        return {path: (status.st_size, status.st_mtime_ns) for path, status in files.items()}

    def save_lists(self) -> dict[str, Any]:
        before, self.lists = self.lists, self.apt_lists()
        if before != self.lists:
            archive = Archive()
            for path in sorted(self.lists):
                archive.add(path, os.lstat(path))
            archive.finish()
        return {"empty": not self.lists}


def main() -> None:
    with contextlib.suppress(OSError):  # with room in the pipe, reading goes on while rolecast hashes
        fcntl.fcntl(1, F_SETPIPE_SZ, 4 * CHUNK)
    sys.stdout = open(1, "w", buffering=CHUNK // 4, closefd=False)  # noqa: SIM115
    watch = Watch(int(sys.argv[1]))
    for line in sys.stdin:
        name, arguments = json.loads(line)
        if name == "connect":
            connect(**arguments)
            continue
        try:
            answer(getattr(watch, name)(**arguments))
        except (OSError, ValueError) as error:
            answer({"error": str(error), "errno": getattr(error, "errno", None)})


if __name__ == "__main__":
    main()
