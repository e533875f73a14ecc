"""Code that is appended to `ansible_mitogen.target` and runs in the container. It must suit Python 3.8."""

import importlib
import os
import resource
import signal
import site
import socket
import sys
import time

#: A file's time of change can lag the clock by one tick of the kernel.
_STARTED = time.time() - 0.01
_START = os.getcwd()
#: Python, the C library or Ansible's module_utils read these once. A process gets its ids when it starts.
_READ_ONCE = ["/etc/os-release", "/usr/lib/os-release", "/etc/lsb-release", "/etc/localtime"]
_READ_ONCE += ["/etc/passwd", "/etc/group", "/etc/nsswitch.conf"]
#: How much of a command's output is kept, at its start and at its end, if no task can read it.
_KEPT = 1 << 17
_is_output_read = True


def _process_state() -> object:
    """Returns what a module, or a command that it runs, can change in this process for later ones."""
    os.umask(umask := os.umask(0o022))
    status = umask, os.geteuid(), os.getegid(), os.getgroups()
    limits = [resource.getrlimit(n) for name, n in vars(resource).items() if name.startswith("RLIMIT_")]
    handlers = [signal.getsignal(number) for number in range(1, 32)]
    return status, limits, handlers, os.nice(0), socket.getdefaulttimeout(), os.stat("/").st_ino


_first_state: "list[object]" = []


def set_output_read(is_read: bool) -> None:
    global _is_output_read
    _is_output_read = is_read


def get_user_shell() -> str:
    """Replaces Mitogen's function, which gives the account's own shell. That may be nologin."""
    return "/bin/sh"


def return_to_start() -> None:
    """Goes back to the folder in which a plain run starts each task. Mitogen would go to a temporary one."""
    try:
        os.chdir(_START)
    except OSError:
        os.chdir("/")


def kept_output(output: bytearray) -> bytes:
    """Returns a command's output. If no task reads it, a long one loses whole lines from its middle."""
    if _is_output_read or len(output) <= 2 * _KEPT:
        return bytes(output)
    start, end = output[:_KEPT].rpartition(b"\n")[0], output[-_KEPT:].partition(b"\n")[2]
    return b"%b\n[%d bytes left out]\n%b" % (bytes(start), len(output) - len(start) - len(end), bytes(end))


def is_stale_interpreter() -> bool:
    """Says whether a task has changed this process, or a library or an account since it started."""
    _first_state[:] = _first_state or [_process_state()]
    if _first_state != [_process_state()]:
        return True
    importlib.invalidate_caches()
    standard = os.path.dirname(os.__file__)
    # `__main__` is the last task's module. Its file, which does not exist, lies among the temporary ones.
    modules = [module for name, module in list(sys.modules.items()) if name != "__main__"]
    files = [vars(module).get("__file__") for module in modules if hasattr(module, "__dict__")]
    loaded = [f for f in files if isinstance(f, str) and ("-packages/" in f or not f.startswith(standard))]
    folders = [*sys.path, *site.getsitepackages(), site.getusersitepackages(), *map(os.path.dirname, loaded)]
    for path in {sys.executable, *_READ_ONCE, *folders, *loaded}:
        try:
            if path.startswith("/") and max(os.stat(path).st_ctime, os.lstat(path).st_ctime) > _STARTED:
                return True
        except OSError:
            continue  # if it was removed, the folder above it has changed
    return False
