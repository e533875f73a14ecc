"""Runs in the container after a step that used pip or uv, as `hook.py WORK after`.

uv writes no report. Its cache, which is new for each step, has a small file for each package that it took.
Python 3.8's standard library only.
"""

from __future__ import annotations

import contextlib
import glob
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

#: Those files, for packages from an index and for those that were asked for by their address or path.
#: One that ends in .http stands for a download, and one in .rev for a local file.
_OF_INDEX = ("wheels-v*/pypi/*/*", "wheels-v*/index/*/*/*", "sdists-v*/pypi/*/*/*", "sdists-v*/index/*/*/*/*")
_DIRECT = ("wheels-v*/url/*/*/*", "sdists-v*/url/*/*", "sdists-v*/path/*/*", "sdists-v*/editable/*/*")
_HASH = re.compile(rb"Sha256\W{1,3}([0-9a-f]{64})")
_ADDRESS = re.compile(
    rb"https?://[!-~]+?\.(?:whl|tar\.[gx]z|tar\.bz2|tgz|zip)(?![\w./-]*\.(?:whl|tar\.[gx]z|tar\.bz2|tgz|zip))"
)


def taken_by_uv(cache: str, pins: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yields an entry for the lock for each package in uv's cache. A file of the image has only a name."""
    for pattern in _OF_INDEX + _DIRECT:
        for pointer in glob.glob(f"{cache}/{pattern}"):
            if pointer.endswith((".http", ".rev")):
                yield from _entries(pointer, pattern in _DIRECT, pins)


def _entries(pointer: str, is_direct: bool, pins: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not (package := _package(pointer, is_direct)):
        return []
    name, version = package
    if pointer.endswith(".rev"):
        pinned = [] if is_direct else [pin for pin in pins if (pin["name"], pin["version"]) == package]
        return pinned or [{"name": name}]
    with open(pointer, "rb") as file:
        data = file.read()
    if not ((sha256 := _HASH.search(data)) and (found := _ADDRESS.search(data))):
        return []
    url = found[0].decode()
    entry = {"kind": "pip", "name": name, "version": version, "sha256": sha256[1].decode()}
    return [{**entry, "file": unquote(url.rpartition("/")[2]), "url": url, "group": "direct" * is_direct}]


def _package(pointer: str, is_direct: bool) -> tuple[str, str] | None:
    """Returns the name and version. Of a source that is in no index, only the built wheel tells them."""
    *_, above, folder, stem = os.path.splitext(pointer)[0].split("/")
    if stem != "revision":
        return folder, stem.partition("-")[0]
    if not is_direct:
        return above, folder
    for wheel in glob.glob(f"{os.path.dirname(pointer)}/*/*.whl"):
        name, version = os.path.basename(wheel).split("-")[:2]
        return _plain(name), version
    return None


def _plain(name: str) -> str:
    return re.sub(r"[_.]+", "-", name).lower()


def forget_local_files(names: set[str]) -> None:
    """Removes the notes, with a time in them, that uv adds to a package which it took from a folder."""
    search = ["find", "/", "-xdev", "-name", "uv_cache.json", "-print0"]
    for path in os.fsdecode(subprocess.run(search, capture_output=True).stdout).split("\0")[:-1]:
        folder = os.path.dirname(path)
        if _plain(os.path.basename(folder).partition("-")[0]) in names:
            os.unlink(path)
            with open(f"{folder}/RECORD", "r+b") as record:
                lines = [line for line in record if b".dist-info/uv_cache.json," not in line]
                record.truncate(record.seek(0))
                record.writelines(lines)


def drop_logins(cache: str) -> None:
    """Removes each response from pip's shared cache that was stored with its request's login."""
    for folder, _, names in os.walk(cache):
        for path in (f"{folder}/{name}" for name in names if not name.endswith((".body", ".lock"))):
            with contextlib.suppress(OSError), open(path, "rb") as file:
                file.seek(max(0, os.path.getsize(path) - 8192))
                if re.search(rb"(?i)authorization.{1,3}(basic|bearer) ", file.read(), re.DOTALL):
                    os.unlink(path)
                    os.unlink(f"{path}.body")


def after(work: str) -> None:
    pins = []
    with contextlib.suppress(FileNotFoundError), open(f"{work}/locked/pip.json") as file:
        pins = json.load(file)
    entries: list[dict[str, Any]] = []
    for cache in glob.glob(f"{work}/tmp/uv-*"):
        entries += taken_by_uv(cache, pins)
        shutil.rmtree(cache)
    if local := {entry["name"] for entry in entries if not entry.get("url")}:
        forget_local_files(local)
    with open(f"{work}/uv-log", "w") as file:
        json.dump(entries, file)
    drop_logins(f"{work}/downloads/pip")


if __name__ == "__main__":
    after(sys.argv[1])
