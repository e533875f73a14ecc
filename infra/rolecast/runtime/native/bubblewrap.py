"""bubblewrap's command line, for a sandbox that looks to a step like a Docker container."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rolecast.errors import UsageError
from rolecast.runtime.native.requirements import find_bubblewrap, mounts

HOSTNAME = "rolecast"
_LOOPBACK = "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n"
#: What Docker hides, and what it makes read-only.
_HIDDEN = (
    *(f"/proc/{name}" for name in ("acpi", "asound", "interrupts", "kcore", "keys", "latency_stats")),
    *(f"/proc/{name}" for name in ("sched_debug", "scsi", "timer_list", "timer_stats")),
    "/sys/firmware",
    "/sys/devices/virtual/powercap",
)
_READ_ONLY = ("/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger")


class Bind(NamedTuple):
    #: The path outside the sandbox.
    source: str
    read_only: bool = False
    is_device: bool = False


def network_files(offline: bool) -> dict[str, str]:
    """Returns the texts of the files in /etc that describe the network, by their names."""
    files = {"hostname": f"{HOSTNAME}\n", "hosts": _LOOPBACK, "resolv.conf": ""}
    for name in () if offline else ("hosts", "resolv.conf"):
        with suppress(FileNotFoundError):
            files[name] = Path("/etc", name).read_text(errors="surrogateescape")
    return files


def command(
    offline: bool, tmpfs: Mapping[str, str], binds: Mapping[str, Bind], devices: Sequence[str]
) -> list[str]:
    """Returns the words up to the program. `binds` has their paths in the sandbox as its keys."""
    words = [find_bubblewrap(), "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", HOSTNAME]
    words += ["--unshare-net"] if offline else []
    words += ["--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--chdir", "/"]
    words += ["--bind", "root", "/", "--proc", "/proc", "--ro-bind", "/sys", "/sys"]
    words += ["--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"]
    for path in _READ_ONLY:
        words += ["--ro-bind-try", path, path]
    for path in _hidden():
        if os.path.isdir(path):
            words += ["--tmpfs", path, "--remount-ro", path]
        elif os.path.exists(path):
            words += ["--dev-bind", "/dev/null", path]
    for path in sorted([*binds, *tmpfs]):
        words += ["--perms", "0755", "--dir", os.path.dirname(path)]
        if bind := binds.get(path):
            option = "--dev-bind-try" if bind.is_device else "--ro-bind" if bind.read_only else "--bind"
            words += [option, bind.source, path]
        else:
            mode = re.search(r"\bmode=(\d+)", tmpfs[path])
            words += ["--perms", mode[1] if mode else "1777", "--tmpfs", path]
    for device in devices:
        outside, _, rest = device.partition(":")
        if not outside.startswith("/dev/") or not os.path.exists(outside):
            raise UsageError(f'there is no device "{outside}"', "give its path, such as /dev/dri.")
        words += ["--dev-bind", outside, rest.partition(":")[0] if rest.startswith("/") else outside]
    return words


def _hidden() -> list[str]:
    """Adds to Docker's list all that the host has mounted within /sys, such as its control groups."""
    paths = {*map(Path, _HIDDEN), *(point for point in mounts() if Path("/sys") in point.parents)}
    return sorted(str(path) for path in paths if paths.isdisjoint(path.parents))
