"""Takes the network and write access from this thread and all that it starts, with no privilege."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
from collections.abc import Iterable
from pathlib import Path

from rolecast.runtime.native.helper import linux

_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER = 38, 22, 2
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
#: The number of the system call `socket`.
_SOCKET = {"x86_64": 41, "aarch64": 198, "riscv64": 198, "ppc64le": 326, "s390x": 359}
_LANDLOCK_CREATE, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT = 444, 445, 446
#: Landlock's rights to write, make, remove and move files, and its right to truncate them.
_WRITE, _TRUNCATE = 0x3FF2, 0x4000

_libc = ctypes.CDLL(None)


def prctl(option: int, *values: int) -> None:
    _libc.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0, 0)[:4]))


def leave_network() -> None:
    """Enters a network namespace with only loopback, or else forbids IP sockets. No thread may run yet."""
    # AppArmor may allow a namespace and then refuse to set it up, with no way back, so a fork tries first.
    if not (trial := os.fork()):
        try:
            _enter_namespace()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(trial, 0)[1] == 0:
        _enter_namespace()
    else:
        forbid_ip_sockets()


def _enter_namespace() -> None:
    uid, gid = os.geteuid(), os.getegid()
    linux.unshare(linux.NEW_NETWORK | (linux.NEW_USER if uid else 0))
    if uid:
        for name, text in ("setgroups", "deny"), ("uid_map", f"{uid} {uid} 1"), ("gid_map", f"{gid} {gid} 1"):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def forbid_ip_sockets() -> None:
    """Installs a seccomp filter under which the machine seems to have neither IPv4 nor IPv6."""
    if not (call := _SOCKET.get(os.uname().machine)):
        return
    load, jump_if_equal, answer = 0x20, 0x15, 0x06
    low_half = 0 if struct.pack("H", 1)[0] else 4
    program = [
        (load, 0, 0, 0),  # the call's number
        (jump_if_equal, 0, 3, call),
        (load, 0, 0, 16 + low_half),  # its first argument
        (jump_if_equal, 2, 0, socket.AF_INET),
        (jump_if_equal, 1, 0, socket.AF_INET6),
        (answer, 0, 0, 0x7FFF0000),  # allow
        (answer, 0, 0, 0x50000 | errno.EAFNOSUPPORT),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    prctl(_NO_NEW_PRIVILEGES, 1)
    prctl(_SET_SECCOMP, _FILTER, ctypes.addressof(header))


def landlock_version() -> int:
    """Returns the version of Landlock's interface, which is below 1 if the kernel has none."""
    return int(_libc.syscall(_LANDLOCK_CREATE, None, ctypes.c_size_t(0), 1))


def write_only_to(folders: Iterable[str]) -> None:
    """Forbids writing anywhere else, if the kernel has Landlock. Its first version would forbid renaming."""
    if (version := landlock_version()) < 2:
        return
    rights = _WRITE | (_TRUNCATE if version > 2 else 0)
    rules = _libc.syscall(_LANDLOCK_CREATE, struct.pack("Q", rights), ctypes.c_size_t(8), 0)
    for folder in folders:
        opened = os.open(folder, os.O_PATH)
        _libc.syscall(_LANDLOCK_ADD_RULE, rules, 1, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    prctl(_NO_NEW_PRIVILEGES, 1)
    _libc.syscall(_LANDLOCK_RESTRICT, rules, 0)
    os.close(rules)
