"""Saves and restores what a step leaves for later steps in places that no layer holds."""

from __future__ import annotations

import glob
import json
import os
import stat
import tarfile
from typing import Any

from rolecast.runtime.agent.archive import Archive
from rolecast.runtime.agent.files import hard_links

#: The engine writes these. Only a step's edits to them are saved, since the rest describes the host.
ENGINE_FILES = ("/etc/hosts", "/etc/hostname", "/etc/resolv.conf")
_SHARED_MEMORY, _APT_ARCHIVES, _APT_LISTS = "/dev/shm", "/var/cache/apt/archives", "/var/lib/apt/lists"


class Carried:
    """Edits to the engine's files, files in /dev/shm, and Debian packages that were only downloaded."""

    def __init__(self) -> None:
        self._original = {path: _lines(path) for path in ENGINE_FILES if os.path.isfile(path)}
        self._of_base = set(glob.glob(f"{_APT_ARCHIVES}/*.deb"))

    def save(self, needles: list[str]) -> dict[str, Any]:
        """Sends all of it as an archive with no times, unless there is nothing."""
        edits = {path: edit for path in self._original if (edit := self._edit(path))}
        files = {path: os.stat(path) for path in set(glob.glob(f"{_APT_ARCHIVES}/*.deb")) - self._of_base}
        for folder, folders, names in os.walk(_SHARED_MEMORY):
            files.update((path, os.lstat(path)) for path in (f"{folder}/{n}" for n in [*folders, *names]))
        archive = Archive(needles, links=hard_links(files))
        for path, edit in edits.items():
            archive.add_text(path, json.dumps(edit))
        for path in sorted(files):
            if not stat.S_ISSOCK(files[path].st_mode):
                archive.add(path, files[path], mtime=0)
        if edits or files:
            archive.finish()
        return {"seen": archive.seen, "edited": list(edits)}

    def restore(self, archive: str) -> dict[str, Any]:
        """Takes the path of an archive that `save` sent."""
        with tarfile.open(archive) as tar:
            tar.extraction_filter = lambda member, _: member
            for member in tar:
                path = "/" + member.name
                if path not in ENGINE_FILES:
                    tar.extract(member, "/", numeric_owner=True)
                elif path in self._original and (content := tar.extractfile(member)):
                    edit = json.load(content)
                    kept = self._original[path] if edit["keeps"] else []
                    with open(path, "w", errors="surrogateescape") as file:
                        lines = [*edit["before"], *(n for n in kept if n not in edit["gone"]), *edit["after"]]
                        file.writelines(f"{line}\n" for line in lines)
        os.unlink(archive)
        return {}

    def _edit(self, path: str) -> dict[str, Any] | None:
        """Returns the lines that were put before and after the engine's own, and those that were removed."""
        original, lines = self._original[path], _lines(path)
        if lines == original:
            return None
        first = next((n for n, line in enumerate(lines) if line in original), len(lines))
        keeps = first < len(lines)
        return {
            "keeps": keeps,
            "before": lines[:first],
            "gone": [line for line in original if keeps and line not in lines],
            "after": [line for line in lines[first:] if line not in original],
        }


class AptLists:
    """apt's lists. They are saved apart from the rest, since they are large and can be fetched again."""

    def __init__(self) -> None:
        self._known = self._present()

    def save(self, needles: list[str]) -> dict[str, Any]:
        """Sends them as an archive if they have changed."""
        before, self._known = self._known, self._present()
        archive = Archive(needles)
        if before != self._known:
            for path in sorted(self._known):
                archive.add(path, os.lstat(path))
            archive.finish()
        return {"seen": archive.seen, "empty": not self._known}

    @staticmethod
    def _present() -> dict[str, tuple[int, int]]:
        entries = os.scandir(_APT_LISTS) if os.path.isdir(_APT_LISTS) else ()
        files = {e.path: e.stat() for e in entries if e.is_file() and e.name != "lock"}
        return {path: (status.st_size, status.st_mtime_ns) for path, status in files.items()}


def _lines(path: str) -> list[str]:
    with open(path, errors="surrogateescape") as file:
        return file.read().splitlines()
