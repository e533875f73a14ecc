"""The process that starts a host sandbox's commands.

When its standard input closes, however rolecast ended, it kills its descendants and removes the folder.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from shutil import rmtree

from rolecast.runtime.host import confine

_SET_CHILD_SUBREAPER = 36
#: Only `_kill_descendants` reaps them, so no id that it finds can pass to a stranger's process.
_children: list["subprocess.Popen[bytes]"] = []


def main(folder: str, read_only: str = "") -> None:
    control = socket.socket(fileno=0)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: control.shutdown(socket.SHUT_RDWR))
    try:
        confine.prctl(_SET_CHILD_SUBREAPER, 1)  # a daemon that a command starts becomes our child
        confine.leave_network()
        # Landlock binds one thread, so this one can still remove the folder.
        server = threading.Thread(target=_serve, args=[control, [folder, "/dev", "/proc"] * bool(read_only)])
        server.start()
        server.join()
    finally:
        _kill_descendants()
        _remove(folder)
    os._exit(0)


def _serve(control: socket.socket, writable: list[str]) -> None:
    """Starts a command for each message, which carries a socket for the request and the three streams."""
    if writable:
        confine.write_only_to(writable)
    while files := socket.recv_fds(control, 1, 4)[1]:
        line, (stdin, stdout, stderr) = socket.socket(fileno=files[0]), files[1:]
        try:
            with line.makefile("rb") as reader:
                request = json.loads(reader.readline())
            _children.append(
                subprocess.Popen(**request, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
            )
            threading.Thread(target=_report_status, args=[line, _children[-1].pid], daemon=True).start()
        except (OSError, ValueError) as error:
            _answer(line, {"error": str(error), "kind": type(error).__name__})
        for stream in files[1:]:
            os.close(stream)


def _report_status(line: socket.socket, pid: int) -> None:
    with suppress(ChildProcessError):
        if ended := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT):
            _answer(line, {"result": ended.si_status + (0 if ended.si_code == os.CLD_EXITED else 128)})


def _answer(line: socket.socket, answer: dict[str, object]) -> None:
    with line, suppress(OSError):
        line.sendall(json.dumps(answer).encode() + b"\n")


def _kill_descendants() -> None:
    """Kills and reaps our children until none is left. Each one's own children then become ours."""
    while children := [int(pid) for pid in os.listdir("/proc") if _parent_of(pid) == os.getpid()]:
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)


def _parent_of(pid: str) -> int:
    try:
        return pid.isdigit() and int(Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def _remove(folder: str) -> None:
    """Removes a tree, in which Go and Bazel leave folders that are not writable."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                path.chmod(0o700)
    rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
