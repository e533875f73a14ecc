"""Keeps packages inside their prefix, and their files apart.

rattler follows whatever path a package lists, on the controller's disk.
"""

import json
import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import rattler
from rattler.install import InstallerReporter

from . import cache
from .request import Request

#: rattler writes in these too.
_OWN_FOLDERS = ("conda-meta", "__clobbers__")
_MOST_LINKS = 40


class Guard(InstallerReporter):
    """Checks each package's paths after rattler has unpacked it, and before it links the files."""

    def __init__(self, unpacked: dict[str, Path], request: Request, refuse: Callable[[str], None]) -> None:
        """`refuse` must end the process, since rattler ignores an exception."""
        self._unpacked, self._request, self._refuse = unpacked, request, refuse
        self._folders = set(map(PurePosixPath, _OWN_FOLDERS))
        self._links: dict[PurePosixPath, str] = {}
        self._spellings: dict[str, set[PurePosixPath]] = defaultdict(set)
        self._lock = threading.Lock()

    def on_link_start(self, operation: int, package_name: str) -> int:
        with self._lock:
            try:
                self._add(self._unpacked[package_name])
            except Exception as error:
                self._refuse(f"refused the conda package {package_name}: {error}")
        return 0

    def _add(self, package: Path) -> None:
        listed = rattler.PathsJson.from_package_directory_with_deprecated_fallback(package).paths
        paths = [PurePosixPath(entry.relative_path) for entry in listed]
        for path in [*paths, *_entry_points(package)]:
            if path.is_absolute() or ".." in path.parts or path.match("conda-meta/*.json"):
                raise ValueError(f"{path} leads out of the prefix")
            self._folders.update(path.parents)
        self._links |= {path: os.readlink(package / path) for path in paths if (package / path).is_symlink()}
        for link in self._links:
            nested = not self._links.keys().isdisjoint(link.parents)
            if nested or (link in self._folders and not self._stays_inside(link)):
                raise ValueError(f"{link} leads out of the prefix")
        if cache.ignores_case():
            self._keep_apart(paths)

    def _keep_apart(self, paths: list[PurePosixPath]) -> None:
        """Raises a ValueError if a wanted path, or a link and a folder, would be one with another path."""
        for path in sorted({each for file in paths for each in (file, *file.parents[:-1])}):
            alike = self._spellings[unicodedata.normalize("NFD", str(path)).casefold()]
            alike.add(path)
            if len(alike) > 1 and (
                any(self._request.wants_path(str(each)) for each in alike)
                or (alike & self._folders and alike & self._links.keys())
            ):
                raise ValueError(
                    f"{' and '.join(sorted(map(str, alike)))} differ only in case, and the disk of "
                    f"{cache.folder()} cannot hold both. Set ROLECAST_CACHE_DIR to a folder on a "
                    "case-sensitive disk. On a Mac, Disk Utility adds one as an APFS (Case-sensitive) volume."
                )

    def _stays_inside(self, path: PurePosixPath) -> bool:
        reached, ahead, followed = PurePosixPath(), list(path.parts), 0
        while ahead:
            part = ahead.pop(0)
            if part == "/" or (part == ".." and not reached.parts) or followed > _MOST_LINKS:
                return False
            if target := self._links.get(reached / part):
                ahead[:0], followed = PurePosixPath(target).parts, followed + 1
            else:
                reached = reached.parent if part == ".." else reached / part
        return True


def _entry_points(package: Path) -> list[PurePosixPath]:
    file = package / "info" / "link.json"
    lines = json.loads(file.read_bytes()).get("noarch", {}).get("entry_points", ()) if file.exists() else ()
    return [PurePosixPath("bin", line.partition("=")[0].strip()) for line in lines]
