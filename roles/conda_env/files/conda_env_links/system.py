"""What the system has, which is all but the links that this program made."""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

_MULTIARCH = f"{platform.machine()}-linux-gnu"
_LIBRARIES = (f"lib/{_MULTIARCH}", "lib64", "lib")
#: For a folder of a prefix, those of /usr and /usr/local that a build searches for the same kind of file.
_ALIKE = {
    "include/": ("include", f"include/{_MULTIARCH}"),
    "lib/pkgconfig/": tuple(f"{folder}/pkgconfig" for folder in (*_LIBRARIES, "share")),
    "share/pkgconfig/": tuple(f"{folder}/pkgconfig" for folder in (*_LIBRARIES, "share")),
    "lib/": _LIBRARIES,
    "bin/": ("bin", "sbin"),
    "": ("",),
}


class System:
    def __init__(self, root: Path, own: Collection[str]) -> None:
        self._own = own
        records = [file for file in sorted(root.glob("etc/rolecast/*.json")) if file.stem != "conda_env"]
        #: What the other roles provide.
        self.provided: list[dict[str, Any]] = [json.loads(file.read_bytes()) for file in records]
        self._folders = {
            kind: [f"{root / top / folder}" for top in ("usr/local", "usr") for folder in folders]
            for kind, folders in _ALIKE.items()
        }
        self._folders["bin/"] += [f"{root}/bin", f"{root}/sbin", *self._of_roles("path")]
        self._folders["lib/"] += [*(f"{root / name}" for name in _LIBRARIES), *self._of_roles("library_path")]

    def _of_roles(self, key: str) -> list[str]:
        return [folder for record in self.provided for folder in record.get(key, ())]

    def find(self, file: str) -> str:
        """Returns the path of the system's file that a file of the prefix would compete with, or nothing."""
        kind = next(kind for kind in _ALIKE if file.startswith(kind))
        paths = (f"{folder}/{file[len(kind) :]}" for folder in self._folders[kind])
        return next((path for path in paths if os.path.lexists(path) and path not in self._own), "")

    def find_any(self, files: Iterable[str]) -> str:
        return next(filter(None, map(self.find, files)), "")
