"""Faults of the whole image that make unrelated commands fail in misleading ways."""

import re
import shlex
import stat
from pathlib import PurePosixPath

import pytest

from rolecast.verify.harness.executor import SCRATCH, UNKNOWN_UID, Run
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest

_TOOLCHAIN_FOLDERS = (
    *("/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local", "/opt"),
    *("/usr/share/cmake*", "/usr/share/python*", "/etc/alternatives", "/etc/ld.so.*", "/etc/profile*"),
    *("/etc/rolecast", "/etc/bazel.bazelrc", "/etc/gitconfig", "/etc/pip.conf", "/etc/ssl/certs"),
)
#: Paths that are private on purpose.
_PRIVATE = re.compile(
    r"/(ssl/private|cups|dbus[^/]*|polkit[^/]*|sudo[^/]*|credstore[^/]*|netplan)(/|$)|lock$"
)


def obstacle_for(image: ImageUnderTest, run: Run) -> Fault | None:
    """Returns the fault in permissions that made a command fail for a user other than root, if any."""
    if run.context.is_root:
        return None
    faults = [*closed_paths(image), *filter(None, [closed_tmp(image)])]
    if named := [fault for fault in faults if fault.subject in run.command + run.output]:
        return named[0]
    # A compiler passes over a folder that it may not read, and then only misses a file.
    return faults[0] if faults and image.run(run.command, timeout_factor=3).ok else None


def skip_if_confined(image: ImageUnderTest, run: Run) -> None:
    """Skips the running check if a command failed only because it may not write to the machine's files."""
    lines = [
        line for line in run.output.splitlines() if image.is_host and "permission denied" in line.lower()
    ]
    for path in re.findall(r"(?<![\w./])/[\w./+-]+", "\n".join(lines)):
        nearest = f'path={path}; until [ -e "$path" ]; do path=${{path%/*}}; path=${{path:-/}}; done'
        is_data = '{ [ -d "$path" ] || [ ! -x "$path" ]; } && [ -w "$path" ]'
        # A program that lacks the execute permission is refused in the same words, with the status 126.
        if not path.startswith(SCRATCH) and run.status != 126 and image.run(f"{nearest}; {is_data}").ok:
            pytest.skip(f"It would write to {path}, and --host writes only to a temporary folder.")


def closed_paths(image: ImageUnderTest) -> list[Fault]:
    """Returns a fault for the outermost files and folders of the toolchain that only their owner can use."""

    def search() -> list[Fault]:
        paths = [path for tool in image.tools.values() for path in (tool.path, tool.real)]
        for name in ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH"):
            paths += image.search_path(name)
        ways = {str(step) for path in map(PurePosixPath, paths) for step in (path, *path.parents)}
        run = image.probe("closed", " ".join(_TOOLCHAIN_FOLDERS), *sorted(ways), timeout_factor=2)
        modes = {path: int(mode or "0", 8) for path, mode in run.rows if not _PRIVATE.search(path)}
        outermost = [path for path in sorted(modes) if not any(path.startswith(f"{o}/") for o in modes)]
        return [_closed(path, modes[path]) for path in outermost[:5]]

    return image.once("closed paths", search)


def _closed(path: str, mode: int) -> Fault:
    fix = f"Run `chmod -R a+rX {path}`, and install with umask 022."
    if path == "/root" or path.startswith("/home/"):
        fix = f"Install the tools outside {path}, for instance under /opt."
    return Fault(
        f"The permissions of {path} (mode {stat.S_IMODE(mode):o}) keep out every user but its owner, "
        "so what is there works for root only.",
        fix,
        Run(f"stat -c %a {path}", stdout=f"{mode:o}"),
        subject=path,
    )


def closed_tmp(image: ImageUnderTest) -> Fault | None:
    """Returns a fault if /tmp or $TMPDIR is not writable for every user."""

    def attempt(folder: str, name: str) -> Fault | None:
        path = shlex.quote(folder)
        if (run := image.run(f"test -d {path} && test -w {path} && test -x {path}", UNKNOWN_UID)).ok:
            return None
        closed = "is not writable" if image.is_host else "is writable for root only"
        state = closed if image.host.file(folder).is_directory else "does not exist"
        cause = f"The folder for temporary files, {name}, {state}."
        return Fault(
            cause, f"Run `mkdir -p {folder} && chmod 1777 {folder}`.", run, subject=name.partition("=")[0]
        )

    def both() -> Fault | None:
        own = image.env.get("TMPDIR")
        shared = None if image.is_host and own else attempt("/tmp", "/tmp")
        return shared or (attempt(own, f"TMPDIR={own}") if own else None)

    return image.once("closed tmp", both)
