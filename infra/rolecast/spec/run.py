"""A spec's `run:`, filled in and checked."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecast.errors import UsageError, suggest
from rolecast.spec.target import Target
from rolecast.spec.templates import Templates

_PORT = re.compile(
    r"(?:(?P<address>[\d.]+|\[[\da-f:]+\]):(?=\d+:))?(?:(?P<outer>\d+):)?(?P<inner>\d+)(?P<kind>/tcp|/udp)?",
    re.ASCII,
)
_MOUNT = re.compile(r"(?P<source>[^:]+):(?P<target>/[^:]+)(?::(?P<mode>ro|rw))?")
_VOLUME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_.-]+")
#: A path with an optional place and permissions, or the name of a CDI device.
DEVICE = re.compile(r"/[^:]+(?::/[^:]+)?(?::[rwm]+)?|[\w.-]+/[\w.-]+=\S+")
#: Linux's, in the order of their numbers.
CAPABILITIES = (
    "CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "SETPCAP",
    "LINUX_IMMUTABLE", "NET_BIND_SERVICE", "NET_BROADCAST", "NET_ADMIN", "NET_RAW", "IPC_LOCK", "IPC_OWNER",
    "SYS_MODULE", "SYS_RAWIO", "SYS_CHROOT", "SYS_PTRACE", "SYS_PACCT", "SYS_ADMIN", "SYS_BOOT", "SYS_NICE",
    "SYS_RESOURCE", "SYS_TIME", "SYS_TTY_CONFIG", "MKNOD", "LEASE", "AUDIT_WRITE", "AUDIT_CONTROL", "SETFCAP",
    "MAC_OVERRIDE", "MAC_ADMIN", "SYSLOG", "WAKE_ALARM", "BLOCK_SUSPEND", "AUDIT_READ", "PERFMON", "BPF",
    "CHECKPOINT_RESTORE",
)  # fmt: skip
#: The options of `docker run` that would cut a container off from its shells.
_RESERVED = re.compile(r"-[it]*[dt][dit]*|--(detach|tty|name|restart|entrypoint)(=.*)?", re.DOTALL)


@dataclass(frozen=True)
class Port:
    inner: int
    outer: int
    address: str = "127.0.0.1"
    #: "", "/tcp" or "/udp".
    kind: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether a number alone says it all."""
        return self == Port(self.inner, self.inner)

    def __str__(self) -> str:
        return f"{self.address}:{self.outer}:{self.inner}{self.kind}"


@dataclass(frozen=True)
class Mount:
    #: A file or folder of the host, or the name of a volume.
    source: Path | str
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class RunSettings:
    ports: Sequence[Port] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()
    devices: Sequence[str] = ()
    shm_size: str | None = None
    privileged: bool = False
    #: Names of `CAPABILITIES`, or ALL.
    cap_add: Sequence[str] = ()
    args: Sequence[str] = ()


def run_settings(target: Target, templates: Templates) -> RunSettings:
    run = target.spec.run

    def filled(text: str, *place: str | int) -> tuple[str, str]:
        where = target.document.where(["run", *place])
        return templates.render(text, where), where

    return RunSettings(
        ports=[_port(*filled(text, "ports", n)) for n, text in enumerate(run.ports)],
        env=dict(_variable(name, *filled(text, "env", name)) for name, text in run.env.items()),
        mounts=[_mount(*filled(text, "mounts", n), target.project) for n, text in enumerate(run.mounts)],
        devices=[_device(*filled(text, "devices", n)) for n, text in enumerate(run.devices)],
        shm_size=run.shm_size and _size(*filled(run.shm_size, "shm_size")),
        privileged=run.privileged is not None and _truth(*filled(run.privileged, "privileged")),
        cap_add=[_capability(*filled(text, "cap_add", n)) for n, text in enumerate(run.cap_add)],
        args=_options([filled(text, "args", n) for n, text in enumerate(run.args)]),
    )


def _port(text: str, where: str) -> Port:
    if match := _PORT.fullmatch(text):
        inner, outer = int(match["inner"]), int(match["outer"] or match["inner"])
        if 0 < inner < 65536 and 0 < outer < 65536:
            return Port(inner, outer, match["address"] or Port.address, match["kind"] or "")
    raise UsageError(f'{where}: "{text}" is not a port', "write 8888, 9000:8888 or 0.0.0.0:9000:8888.")


def _variable(name: str, value: str, where: str) -> tuple[str, str]:
    if not re.fullmatch(r"[^=\s\0]+", name) or "\0" in value:
        raise UsageError(f'{where}: "{name}" cannot be a variable of the environment')
    return name, value


def _mount(text: str, where: str, project: Path) -> Mount:
    if not (match := _MOUNT.fullmatch(text)):
        hint = "write SOURCE:TARGET or SOURCE:TARGET:ro, where TARGET begins with /."
        raise UsageError(f'{where}: "{text}" is not a mount', hint)
    source: Path | str = match["source"]
    if not _VOLUME.fullmatch(match["source"]):
        source = Path(os.path.abspath(project / os.path.expanduser(source)))
        if not source.exists():
            raise UsageError(f"{where}: there is no {source}", "make it, or take the mount out.")
    return Mount(source, os.path.normpath(match["target"]), match["mode"] == "ro")


def _device(text: str, where: str) -> str:
    if not DEVICE.fullmatch(text):
        raise UsageError(f'{where}: "{text}" is not a device', "write its path, such as /dev/dri.")
    return text


def _size(text: str, where: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)? ?([kmgt]i?)?b?", text, re.ASCII | re.IGNORECASE):
        raise UsageError(f'{where}: "{text}" is not a size', "write a number and a unit, such as 16g.")
    return text


def _truth(text: str, where: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise UsageError(f'{where}: "{text}" is neither true nor false')
    return text.lower() == "true"


def _capability(text: str, where: str) -> str:
    if (name := text.upper().removeprefix("CAP_")) not in (*CAPABILITIES, "ALL"):
        hint = suggest(name, CAPABILITIES) or "write a name such as SYS_PTRACE."
        raise UsageError(f'{where}: "{text}" is not a capability', hint)
    return name


def _options(words: Sequence[tuple[str, str]]) -> list[str]:
    """Checks words for `docker run`. One that is no option, nor an option's value, would be the image."""
    takes_value = False
    for text, where in words:
        if _RESERVED.fullmatch(text):
            raise UsageError(f'{where}: rolecast itself decides on "{text}"', "take it out.")
        is_option = bool(re.fullmatch(r"--?[a-zA-Z][\w-]*(=[^\0]*)?", text))
        if not is_option and (not takes_value or text.startswith("--") or "\0" in text):
            raise UsageError(f'{where}: "{text}" is not an option', "write each as one word: --ipc=host.")
        takes_value = is_option and "=" not in text
    return [text for text, _ in words]
