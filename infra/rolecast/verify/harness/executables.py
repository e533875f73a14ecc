"""Finds out why a program or library cannot be loaded."""

import re
import shlex
from collections.abc import Iterable

from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest

#: By the `e_machine` of an ELF header.
_PROCESSORS = {
    3: "x86 (386)",
    20: "PowerPC",
    21: "ppc64",
    22: "s390x",
    40: "32-bit ARM",
    62: "x86-64 (amd64)",
    183: "aarch64 (arm64)",
    243: "riscv64",
    258: "loongarch64",
}
#: What each platform runs natively, its own first.
_NATIVE = {"amd64": (62, 3), "arm64": (183, 40), "386": (3,), "arm": (40,), "ppc64le": (21,), "s390x": (22,)}
#: Libraries that the container runtime brings from the host.
DRIVERS = re.compile(r"libcuda\.so|libnvidia-|libnvcuvid|libze_")
#: Folders that are not searched whole: they are large, and the package manager maintains them.
SYSTEM_FOLDERS = ("/usr/bin", "/usr/sbin", "/bin", "/sbin", "/usr/games")


def unloadable_files(image: ImageUnderTest, paths: Iterable[str]) -> list[Fault]:
    """Returns a fault for each of these programs and libraries that cannot be loaded."""
    rows = image.probe("files", *paths, timeout_factor=2).rows
    return [fault for path, state, detail in rows if (fault := _fault(image, path, state, detail))]


def _fault(image: ImageUnderTest, path: str, state: str, detail: str) -> Fault | None:
    look = Run(f"ls -l {shlex.quote(path)}")
    match state:
        case "dangling":
            cause = (
                f"{path} is a dangling symlink: its target, {detail or 'whatever it was'}, does not exist."
            )
            return Fault(cause, "Install what it points to, or remove the link.", look, subject=path)
        case "empty":
            return Fault(f"{path} is an empty file.", "Install it again.", look, subject=path)
        case "unexecutable":
            cause = f"{path} is on PATH but is not executable: it lacks the execute permission."
            return Fault(cause, f"Run `chmod a+x {path}`.", look, subject=path)
        case "interpreter" if detail.endswith("\r"):
            cause = (
                f"{path} has Windows line endings (CRLF), so the interpreter on its shebang line is not "
                "found."
            )
            return Fault(cause, f"Run `sed -i 's/\\r$//' {path}`.", Run(f"head -1 {path}"), subject=path)
        case "interpreter":
            cause = f"The shebang line of {path} names the interpreter {detail}, which does not exist."
            fix = f"Install {detail}, or install the script again; a virtual environment cannot be moved."
            return Fault(cause, fix, Run(f"head -1 {path}", stdout=f"#!{detail}"), subject=path)
        case "header":
            return _foreign(image, path, bytes.fromhex(detail))
    return None


def _foreign(image: ImageUnderTest, path: str, header: bytes) -> Fault | None:
    native = _NATIVE.get(image.info.platform.partition("/")[2])
    machine = int.from_bytes(header[18:20], "big" if header[5:6] == b"\x02" else "little")
    if not header.startswith(b"\x7fELF") or not native or machine in native or machine not in _PROCESSORS:
        return None
    return Fault(
        f"{path} is built for another architecture: {_PROCESSORS[machine]}, "
        f"in an image for {image.info.platform}.",
        f"Install the build for {_PROCESSORS[native[0]]}; "
        "look for a download address with a fixed architecture.",
        Run(f"od -An -tx1 -N20 {shlex.quote(path)}", stdout=header.hex(" ")),
        subject=path,
    )
