"""Keeps the wheels that uv has downloaded and unpacked, and lends them to a later step's empty uv cache.

A step's cache must hold just what the step took, since that goes into the lock. In it, a wheel is a small
pointer file and the folder of files that it names. An entry of the store is written once.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

#: Seconds after which what no build has used is removed.
_KEPT_FOR = 30 * 24 * 3600
_HASH = re.compile(rb"Sha256\W{1,3}([0-9a-f]{64})")
#: A pointer holds its address and some of its request's headers.
_LOGIN = re.compile(rb"(?i)authorization|https?://[^/]*@|\.whl\?")


def distributions(versions: Mapping[str, str]) -> dict[str, Path]:
    """Returns the dist-info folders of these packages."""
    infos = {_name(path): path for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info")}
    return {name: infos[name] for name in versions}


class WheelStore:
    def __init__(self, store: Path, cache: Path) -> None:
        self._store, self._cache = store, cache
        self._suffix = f"{sys.implementation.cache_tag}-{os.uname().machine}"
        self.has_wheels = any(store.glob(f"*-{self._suffix}"))
        #: The pointers that were in the cache, or were lent.
        self._known = set(self._pointers("*"))
        #: For each package, the pointer that was lent.
        self._lent: dict[str, Path] = {}

    def lend(self, versions: Mapping[str, str]) -> None:
        """Puts those of these packages in the cache that are undamaged, and that an index has just listed."""
        for name, version in versions.items():
            pages = b"".join(page.read_bytes() for page in self._cache.glob(f"simple-*/**/{name}.rkyv"))
            entry = self._entry(name, version)
            with contextlib.suppress(OSError, KeyError, TypeError, ValueError):
                os.utime(entry)
                facts = json.loads((entry / "facts.json").read_bytes())
                if bytes.fromhex(facts["sha256"]) in pages and facts["status"] == _status(entry / "wheel"):
                    self._place(name, entry / "wheel", self._cache / facts["pointer"], facts["archive"])

    def take_back(self, infos: Mapping[str, Path]) -> None:
        """Keeps the new downloads, and takes out of the cache what was lent in vain."""
        for name, info in infos.items():
            fresh = set(self._pointers(name)) - self._known
            is_built = (info / "uv_build.json").exists()
            if name in self._lent and (fresh or is_built):
                self._lent[name].unlink()
            for pointer in fresh:
                with contextlib.suppress(OSError):  # the disk is full, or another build was quicker
                    self._keep(name, pointer)
        for entry in self._store.iterdir():
            with contextlib.suppress(OSError):
                if entry.stat().st_mtime < time.time() - _KEPT_FOR:
                    self._remove(entry)

    def _entry(self, name: str, version: str) -> Path:
        return self._store / f"{name}-{version}-{self._suffix}"

    def _pointers(self, name: str) -> Iterator[Path]:
        found = self._cache.glob(f"wheels-*/**/{name}/*.*")
        return (path for path in found if path.suffix in (".http", ".rev"))

    def _place(self, name: str, wheel: Path, pointer: Path, archive: str) -> None:
        if pointer in self._known:
            return
        shutil.copytree(wheel / "files", self._cache / archive, copy_function=os.symlink)
        pointer.parent.mkdir(parents=True, exist_ok=True)
        self._known.add(pointer)
        self._lent[name] = Path(shutil.copyfile(wheel / "pointer", pointer))

    def _keep(self, name: str, pointer: Path) -> None:
        text, archive = pointer.read_bytes(), pointer.with_suffix("").resolve()
        if pointer.suffix != ".http" or "url" in pointer.parts[-4:-3] or _LOGIN.search(text):
            return
        if not (sha256 := _HASH.search(text)):
            return
        with tempfile.TemporaryDirectory(dir=self._store) as scratch:
            new, entry = Path(scratch, "new"), self._entry(name, pointer.name.partition("-")[0])
            shutil.copytree(archive, new / "wheel/files", copy_function=shutil.copy)
            (new / "wheel/pointer").write_bytes(text)
            facts = {"sha256": sha256[1].decode(), "status": _status(new / "wheel")}
            facts["pointer"] = str(pointer.relative_to(self._cache))
            facts["archive"] = str(archive.relative_to(self._cache.resolve()))
            (new / "facts.json").write_text(json.dumps(facts))
            if entry.exists():  # it is damaged, or is another file of this version
                self._remove(entry)
            new.rename(entry)

    def _remove(self, entry: Path) -> None:
        with tempfile.TemporaryDirectory(dir=self._store) as scratch:
            entry.rename(Path(scratch, "old"))


def _name(info: Path) -> str:
    return re.sub(r"[_.]+", "-", info.name.partition("-")[0]).lower()


def _status(top: Path) -> str:
    """Returns a hash that changes with any file in a folder. It reads no content: change times tell."""
    hashed = hashlib.sha256()
    for folder, folders, names in os.walk(top):
        folders.sort()
        for name in sorted(names):
            status = os.lstat(f"{folder}/{name}")
            hashed.update(ascii((folder[len(str(top)) :], name, status.st_size, status.st_ctime_ns)).encode())
    return hashed.hexdigest()
