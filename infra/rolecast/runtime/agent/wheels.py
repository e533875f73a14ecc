"""Gives each large wheel of a step a layer of its own, which other packages' changes leave as it is."""

from __future__ import annotations

import csv
import os
import re
import stat
from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

from rolecast.runtime.agent.files import ancestors, beginning, source_of

if TYPE_CHECKING:
    from rolecast.runtime.agent.files import Listing

#: In bytes, as the RECORD lists them.
LARGE = 4_000_000
#: An engine holds about 125 layers. PyTorch for CUDA has some twenty large wheels.
MOST = 24
#: conda's packages are no wheels, and every new virtual environment has a pip.
_INSTALLERS, _NEVER = ("pip", "uv", "poetry", "pdm"), re.compile(r".*/pip-[^/]+/RECORD")


def split(files: Listing, gone: Iterable[str], linked: Container[str]) -> list[Listing]:
    """Returns a step's files as layers: one for each large wheel, the largest first, and then the rest.

    The dist-info folders stay with the rest, since they say whether a package was asked for.
    """
    listed = {path: dict(_listed(path)) for path in files if _is_of_wheel(path, files)}
    sizes = {record: size for record, own in listed.items() if (size := sum(own.values())) >= LARGE}
    largest = sorted(sizes, key=lambda record: (-sizes[record], record))[:MOST]
    owners = {path: record for record in reversed(largest) for path in listed[record]}
    groups: dict[str, list[str]] = {record: [] for record in largest}
    for path in files if owners else ():
        owner = owners.get(path) or owners.get(source_of(path))
        if owner and _is_regular(path, files) and path not in linked:
            groups[owner].append(path)
    if not (wheels := [_with_folders(group, files) for group in groups.values() if group]):
        return [files]
    return [*wheels, _with_folders([*set(files).difference(*wheels), *gone], files)]


def _with_folders(paths: list[str], files: Listing) -> Listing:
    """Returns the files with the folders above them. An engine resets those that are left out."""
    parents = {os.path.dirname(path) for path in paths}
    wanted = {*paths, *parents, *(folder for path in parents for folder in ancestors(path))}
    return {path: files[path] for path in wanted if path in files}


def _is_regular(path: str, files: Listing) -> bool:
    return path in files and stat.S_ISREG(files[path].st_mode)


def _is_of_wheel(path: str, files: Listing) -> bool:
    if not path.endswith(".dist-info/RECORD") or _NEVER.match(path) or not _is_regular(path, files):
        return False
    installer = f"{os.path.dirname(path)}/INSTALLER"
    return _is_regular(installer, files) and beginning(installer).lower().startswith(_INSTALLERS)


def _listed(record: str) -> Iterator[tuple[str, int]]:
    """Yields the path and size of each file that a RECORD lists outside its own folder."""
    folder = os.path.dirname(record)
    with open(record, errors="surrogateescape") as file:
        for line in file:
            row = next(csv.reader([line[:8192].replace("\0", "")]), [])
            if len(row) == 3:
                path = os.path.normpath(f"{folder}/../{row[0]}")
                if not path.startswith(f"{folder}/"):
                    yield path, int(row[2]) if row[2].isdecimal() and len(row[2]) < 20 else 0
