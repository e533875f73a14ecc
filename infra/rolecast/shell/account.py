"""The calling user, and their account in an image."""

import os
import pwd
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

#: The account that Ubuntu's images have since 23.04, with the uid that most developers have.
_STOCK = ("ubuntu", "1000")


@dataclass(frozen=True)
class Caller:
    name: str
    uid: int
    gid: int
    #: Further groups.
    groups: tuple[int, ...] = ()


@dataclass(frozen=True)
class Account:
    name: str
    home: str
    shell: str
    #: The texts of /etc/passwd and /etc/group that hold it.
    passwd: str
    group: str


def calling_user(rootless: bool, devices: Sequence[str]) -> Caller:
    """Returns who to be in the container. On a rootless engine that is root, whose files are the caller's."""
    if rootless or os.getuid() == 0:
        return Caller("root", 0, 0 if rootless else os.getgid())
    try:
        login = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        login = os.environ.get("USER", "")
    # A directory service may give names such as CORP\ann or ann@corp.example.
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", login)[:32].strip(".-")
    name = name if re.match(r"(?!root$)[A-Za-z_]", name) else f"user{os.getuid()}"
    return Caller(name, os.getuid(), os.getgid(), _groups(devices))


def account_for(caller: Caller, default_user: str, passwd: str, group: str, shell: str) -> Account:
    """Returns the caller's account. It replaces the image's own user, and keeps that home and sudo."""
    users, groups = _rows(passwd, 7), _rows(group, 4)
    people = [row for row in users if (row[2] == "0" if caller.uid == 0 else row[5].startswith("/home/"))]
    wanted = [default_user.partition(":")[0], str(caller.uid), caller.name]
    stock = next((row for row in people if (row[0], row[2]) == _STOCK and wanted[0] not in _STOCK), None)
    if stock:  # it gives way to an account that the spec made, or to one of the caller's own name
        people.remove(stock)
        if stock[2] == wanted[1]:
            wanted += [row[0] for row in people]
            groups = [row for row in groups if (row[0], row[2]) != _STOCK]
    taken = next((row for word in wanted for row in people if word in (row[0], row[2])), None)
    name, home = (taken[0], taken[5]) if taken else (caller.name, f"/home/{caller.name}")
    if taken and os.path.basename(taken[6]) not in ("", "sh", "nologin", "false"):
        shell = taken[6]
    # "*" where "x" would send sudo and su to look for a line in /etc/shadow.
    own = [name, taken[1] if taken else "*", str(caller.uid), str(caller.gid), "", home, shell]
    users = [row for row in users if row[0] != name and row[2] != own[2]]
    if all(row[2] != own[3] for row in groups):
        is_free = all(row[0] != name for row in groups)
        groups.append([name if is_free else f"group{caller.gid}", "x", own[3], ""])
    for gid in map(str, caller.groups):
        if not (row := next((row for row in groups if row[2] == gid), None)):
            groups.append(row := [f"group{gid}", "x", gid, ""])
        row[3] = ",".join(dict.fromkeys([*filter(None, row[3].split(",")), name]))
    return Account(name, home, shell, _text([*users, own]), _text(groups))


def _groups(devices: Sequence[str]) -> tuple[int, ...]:
    """Returns the caller's own groups, and those that may open the devices, such as `render`."""
    paths = [Path(device.partition(":")[0]) for device in devices]
    nodes = [
        node for path in paths for node in (path, *path.glob("*")) if node.exists() and not node.is_dir()
    ]
    return tuple(sorted({*os.getgroups(), *(node.stat().st_gid for node in nodes)} - {0, os.getgid()}))


def _rows(text: str, width: int) -> list[list[str]]:
    return [row for line in text.splitlines() if len(row := line.split(":")) == width]


def _text(rows: Sequence[Sequence[str]]) -> str:
    return "".join(":".join(row) + "\n" for row in rows)
