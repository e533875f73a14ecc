"""Names a package, and the command that installs it, for each family of systems.

Callers name packages as Debian does. packages.txt has the names of the other families.
"""

import fnmatch
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from rolecast.packages.managers import MANAGERS

Family = Literal["debian", "rhel", "conda", "alpine"]

#: In the order of the columns of packages.txt.
_COMMANDS: dict[Family, str] = {
    "debian": MANAGERS["apt"].install_command,
    "rhel": MANAGERS["rpm"].install_command,
    "conda": MANAGERS["conda"].install_command,
    "alpine": MANAGERS["apk"].install_command,
}
_PLACES: dict[Family, str] = {
    "debian": "on Debian",
    "rhel": "on RHEL",
    "conda": "in conda",
    "alpine": "on Alpine",
}
_OS_IDS: dict[Family, set[str]] = {
    "debian": {"debian", "ubuntu"},
    "rhel": {"rhel", "fedora", "centos", "rocky", "almalinux"},
    "alpine": {"alpine"},
}
#: Paths, compiler names and package managers' output that only one family has.
_SIGNS: dict[Family, str] = {
    "debian": r"/(?:lib|include|gcc)/\w+-linux-gnu/|-linux-gnu-g(?:cc|\+\+)|/dist-packages/|/usr/lib/llvm-\d"
    r"|\((?:Ubuntu|Debian) \d|(?:Ubuntu|Debian) clang|Reading package lists|apt-get |\b(?:ubuntu|debian):\w",
    "rhel": r"-redhat-linux|/opt/rh/|\(Red Hat \d|\.(?:el|fc)\d+[._]|/usr/lib64/python|/opt/_internal/cpython"
    r"|Last metadata expiration|\b(?:dnf|yum) (?:-y )?install"
    r"|\b(?:rockylinux|almalinux|centos|fedora):\w|/ubi\d",
    "alpine": r"-alpine-linux-musl|ld-musl-|\bapk add|\balpine:\w|[\d.]-alpine|APKINDEX",
}
_CONDA_COMPILER = r"-conda(?:_cos\d)?-linux-gnu|/conda-bld/"
_CONDA_FOLDER = r"conda\d?/|forge\d?/|/(?:micro)?mamba/|/\.pixi/"


class _Row(NamedTuple):
    #: Matches Debian's name. A named group stands for each version in it.
    pattern: re.Pattern[str]
    names: dict[Family, str]
    files: list[str]


def family_of(os_release: Mapping[str, str]) -> Family:
    """Returns the family that /etc/os-release names. Any other system gets conda, which needs only glibc."""
    ids = {os_release.get("ID", ""), *os_release.get("ID_LIKE", "").split()}
    return next((family for family, known in _OS_IDS.items() if ids & known), "conda")


def families_in(log: str) -> tuple[Family, ...]:
    """Returns the families that a log may come from, the likeliest first.

    conda's compilers search no system folder, so with them only conda's packages help.
    """
    if re.search(_CONDA_COMPILER, log):
        return ("conda",)
    log = re.sub(r"Linux \d\S+", "", log)  # The kernel's release tells of the host, not of a container.
    counts = {family: len(re.findall(signs, log)) for family, signs in _SIGNS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    systems: tuple[Family, ...] = (likeliest,) if counts[likeliest] else ("debian", "rhel")
    return (*systems, "conda") if re.search(_CONDA_FOLDER, log) else systems


def install_advice(packages: str, *families: Family) -> str:
    """Returns a sentence, without its full stop, that says how to install packages.

    `packages` are Debian's names, separated by spaces. ("g++-14", "rhel") gives "Run `dnf install gcc-c++`".
    The commands for further families follow in brackets.
    """
    commands = {family: command for family in families if (command := _command(packages, family))}
    if families[0] not in commands:
        return f"Install what Debian packages as {packages}"
    first = commands.pop(families[0])
    others = "; ".join(f"{_PLACES[family]}, {command}" for family, command in commands.items())
    advice = f"Run {first} ({others})" if others else f"Run {first}"
    return f"{advice}, where N is the compiler's version" if re.search(r"[a-z-]N\b", advice) else advice


def package_names(packages: str, family: Family) -> Sequence[str]:
    """Returns a family's names for Debian's packages, or nothing if it lacks one of them."""
    return [name.partition("@")[0] for name in _translate(packages, family)]


@functools.lru_cache(maxsize=1024)
def package_of(file: str) -> str:
    """Returns the Debian package that has a header, library or program, or "" if packages.txt lacks it."""
    is_header = file.endswith((".h", ".hpp")) and not file.startswith("/")
    # A header may have no suffix, as Eigen/Dense has none, so any other path is also tried whole.
    names = {file} if is_header else {file, file.rpartition("/")[2]}
    rows = (row for row in _rows() if any(fnmatch.filter(names, glob) for glob in row.files))
    return next((row.names["debian"] for row in rows), "")


def _command(packages: str, family: Family) -> str:
    if not (names := _translate(packages, family)):
        return ""
    repositories = sorted({name.partition("@")[2] for name in names} - {""})
    command = f"`{_COMMANDS[family]} {' '.join(package_names(packages, family))}`"
    return f"{command} with {' and '.join(repositories)} enabled" if repositories else command


def _translate(packages: str, family: Family) -> list[str]:
    """Returns a family's names as packages.txt spells them. A name that is not listed stays as it is."""
    for row in _rows():
        if versions := row.pattern.fullmatch(packages):
            return [] if row.names[family] == "-" else row.names[family].format_map(versions).split()
    if " " not in packages:
        return [packages]
    each = [_translate(package, family) for package in packages.split()]
    return list(dict.fromkeys(name for names in each for name in names)) if all(each) else []


@functools.cache
def _rows() -> list[_Row]:
    rows = []
    for line in Path(__file__).with_name("packages.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            columns, _, files = line.partition(":")
            names = columns.split(" | ") if "|" in columns else [columns] * len(_COMMANDS)
            rows.append(_Row(_pattern(names[0]), dict(zip(_COMMANDS, names, strict=True)), files.split()))
    return rows


def _pattern(name: str) -> re.Pattern[str]:
    pattern = re.escape(name)
    for version in set(re.findall(r"\{(\w+)\}", name)):
        field = re.escape(f"{{{version}}}")
        pattern = pattern.replace(field, rf"(?P<{version}>[\d.]+|N)", 1).replace(field, f"(?P={version})")
    return re.compile(pattern)
