"""Runs a command in a sandbox, and copies files in and out. A request's first file is its pidfd."""

import fcntl
import os
import signal
import sys
import tarfile
import termios
import warnings  # noqa: F401  os.execvpe imports it, which it could not do inside a sandbox
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from rolecast.runtime.native.helper import linux
from rolecast.runtime.native.helper.accounts import find_account
from rolecast.runtime.native.helper.extract import extract
from rolecast.runtime.native.helper.request import Request

#: Docker's default: CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID, SETPCAP, NET_BIND_SERVICE,
#: NET_RAW, SYS_CHROOT, MKNOD, AUDIT_WRITE and SETFCAP. Here they count only within the user namespace.
_CAPABILITIES = frozenset({0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31})
_BUFFER = 1 << 16


class _Command(NamedTuple):
    argv: list[str]
    user: str
    env: dict[str, str]
    workdir: str
    #: A developer's streams may be their own files, and their groups open devices and shared folders.
    is_developer: bool = False
    #: Whether the streams are a terminal that is to control it.
    terminal: bool = False
    #: Besides Docker's default.
    capabilities: Sequence[int] = ()


def run(request: Request, offline: bool, **command: Any) -> int:
    """Returns the exit status of a `_Command`. The request's other files are its standard streams."""
    network = linux.NEW_NETWORK if offline else 0
    _enter(request, linux.NEW_PIDS | linux.NEW_IPC | linux.NEW_UTS | network)
    if not (pid := os.fork()):
        _become(request, _Command(**command))
    for file in request.files:
        os.close(file)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return status if status >= 0 else 128 - status


def open_terminal(request: Request) -> None:
    """Answers with both ends of a new terminal of the sandbox."""
    _enter(request)
    master = os.open("/dev/ptmx", os.O_RDWR | os.O_NOCTTY)
    slave = os.open(linux.unlock_terminal(master), os.O_RDWR | os.O_NOCTTY)
    request.answer({"result": None}, [master, slave])
    request.wait_until_withdrawn()


def put(request: Request, folder: str) -> None:
    """Unpacks the archive that comes through the request's second file."""
    _enter(request)
    os.chdir(folder)
    with open(request.files[1], "rb") as source:
        with tarfile.open(fileobj=source, mode="r|", bufsize=_BUFFER, encoding="utf-8") as tar:
            extract(tar, folder, request.is_withdrawn)
        while source.read(_BUFFER):
            pass


def get(request: Request, path: str) -> bool:
    """Writes a file or folder as an archive to the request's second file. Returns False if there is none."""
    _enter(request)
    vars(tarfile).update(pwd=None, grp=None)  # to look up a name, the C library would load the image's code
    with open(request.files[1], "wb") as target:
        if not os.path.lexists(path):
            return False
        with tarfile.open(fileobj=target, mode="w|", encoding="utf-8") as tar:
            tar.add(path, os.path.basename(path.rstrip("/")))
    return True


def _enter(request: Request, further_namespaces: int = 0) -> None:
    sys.meta_path.clear()
    linux.hide_from_other_processes()
    linux.enter(request.files[0], linux.NEW_MOUNTS | further_namespaces)


def _become(request: Request, command: _Command) -> NoReturn:
    """Replaces this process with the command, or ends as a shell would: 127 if it is missing, else 126."""
    status, (argv, user, env, workdir) = 126, command[:4]
    try:
        os.setsid()
        for number, file in enumerate(request.files[1:]):
            os.dup2(file, number)
        if command.terminal:
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)  # Python ignores some, and so may whoever started rolecast
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        account = find_account(user, _text("/etc/passwd"), _text("/etc/group"))
        if not command.is_developer:
            for number in range(3):  # so that the user can open /dev/stdout
                os.fchown(number, account.uid, -1)
            os.setgroups(account.groups)
        os.chdir(workdir)
        linux.limit_capabilities(_CAPABILITIES.union(command.capabilities))
        os.setgid(account.gid)
        os.setuid(account.uid)
        try:
            os.execvpe(argv[0], argv, env | {"HOME": env.get("HOME") or account.home})
        except FileNotFoundError:
            status = 127
            raise
    except Exception as error:
        os.write(2, f"cannot run {argv[0]} as {user}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(status)


def _text(path: str) -> str:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read().decode(errors="replace")
    return ""
