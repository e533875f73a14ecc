"""The system calls that Python 3.11 has no function for."""

import ctypes
import os
import signal

NEW_MOUNTS, NEW_UTS, NEW_IPC = 0x20000, 0x4000000, 0x8000000
NEW_USER, NEW_PIDS, NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
READ_ONLY, NO_SETUID, NO_DEVICES, NO_EXEC = 1, 2, 4, 8
REMOUNT, BIND, RECURSIVE, PRIVATE = 32, 4096, 16384, 1 << 18
_DETACH = 2
_SET_DUMPABLE, _READ_BOUND, _DROP_BOUND = 4, 23, 24
#: The same on every architecture.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434

_libc = ctypes.CDLL(None, use_errno=True)


def unshare(namespaces: int) -> None:
    _checked(_libc.unshare(namespaces), "unshare")


def enter(pidfd: int, namespaces: int) -> None:
    """Moves this process into those namespaces of another."""
    _checked(_libc.setns(pidfd, namespaces), "setns")


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    words = [os.fsencode(word) for word in (source, target, kind)]
    _checked(_libc.mount(*words, ctypes.c_ulong(flags), os.fsencode(options) or None), f"mount {target}")


def unmount(target: str) -> None:
    _checked(_libc.umount2(os.fsencode(target), _DETACH), f"unmount {target}")


def make_read_only(path: str) -> None:
    """Covers a file or folder with a read-only view of itself. Devices in it can still be written to."""
    mount(path, path, flags=BIND | RECURSIVE)
    kept = os.statvfs(path).f_flag & (NO_SETUID | NO_DEVICES | NO_EXEC)  # a user namespace may not lift these
    mount("", path, flags=REMOUNT | BIND | READ_ONLY | kept)


def open_process(pid: int) -> int:
    """Returns a pidfd, which unlike a process id never comes to mean another process."""
    return _checked(_libc.syscall(_PIDFD_OPEN, pid, 0), "pidfd_open")


def kill(pidfd: int) -> None:
    """Kills a process, unless it has ended."""
    _libc.syscall(_PIDFD_SEND_SIGNAL, pidfd, int(signal.SIGKILL), None, 0)


def unlock_terminal(master: int) -> bytes:
    """Returns the path of a new terminal's other end. os.openpty may load code to look up the group tty."""
    path = ctypes.create_string_buffer(64)
    _checked(_libc.unlockpt(master), "unlockpt")
    _checked(-_libc.ptsname_r(master, path, len(path)), "ptsname")
    return path.value


def hide_from_other_processes() -> None:
    """Forbids tracing this process or opening its files through /proc, until it starts a program."""
    _checked(_prctl(_SET_DUMPABLE, 0), "prctl")


def limit_capabilities(kept: frozenset[int]) -> None:
    """Ensures that no program started from here on has any other capability."""
    for number in range(64):
        if number not in kept and _prctl(_READ_BOUND, number) > 0:
            _checked(_prctl(_DROP_BOUND, number), "prctl")


def _prctl(option: int, value: int) -> int:
    return int(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def _checked(result: int, call: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{call}: {os.strerror(number)}")
    return result
