#!/usr/bin/python
"""Describes the target's distribution, package manager, processor and C library.

Ansible's own facts would do, but a play may not gather them, and they also describe the machine.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

#: The program of each package manager, the preferred one first.
MANAGERS = {"apt-get": "apt", "dnf": "dnf", "microdnf": "dnf", "yum": "dnf"}
RPM_FAMILIES = {"rhel", "fedora", "centos"}


def os_release() -> dict[str, str]:
    file = next(filter(Path.exists, map(Path, ("/etc/os-release", "/usr/lib/os-release"))), None)
    text = file.read_text(encoding="utf-8", errors="replace") if file else ""
    return {name: value.strip().strip("\"'") for name, value in re.findall(r"(?m)^(\w+)=(.*)", text)}


def glibc_version() -> str:
    """Returns a version such as 2.28, or "" for another C library."""
    try:
        found = re.match(r"glibc (\d+\.\d+)", os.confstr("CS_GNU_LIBC_VERSION") or "")
    except (OSError, ValueError):
        return ""
    return found[1] if found else ""


def is_manylinux() -> bool:
    """Returns whether this is an image for building manylinux wheels. sudo would clear its variable."""
    return os.environ.get("AUDITWHEEL_PLAT", "").startswith("manylinux") or (
        os.path.isdir("/opt/_internal") and any(Path("/opt/python").glob("cp3*"))
    )


def main() -> None:
    module = AnsibleModule({}, supports_check_mode=True)
    release = os_release()
    ids = {release.get("ID", ""), *release.get("ID_LIKE", "").split()}
    programs = [name for name in MANAGERS if module.get_bin_path(name)]
    if ids & RPM_FAMILIES:
        programs.sort(key=lambda name: MANAGERS[name] != "dnf")
    module.exit_json(
        changed=False,
        name=release.get("PRETTY_NAME") or release.get("NAME") or "This base",
        id=release.get("ID", ""),
        codename=release.get("UBUNTU_CODENAME") or release.get("VERSION_CODENAME", ""),
        manager=MANAGERS[programs[0]] if programs else "",
        manager_program=programs[0] if programs else "",
        machine=module.run_command(["uname", "-m"], check_rc=True)[1].strip(),
        glibc=glibc_version(),
        manylinux=is_manylinux(),
    )


if __name__ == "__main__":
    main()
