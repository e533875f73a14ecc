"""Inflates Debian packages ahead of dpkg, on other cores, and keeps the results for later builds.

It runs in the container as `payloads.py WORK arriving|install`, and reads a line of JSON for each
package: its SHA-256 and its path. A payload is kept as WORK/downloads/apt-inflated/SHA256/CRC32, and is
checked against that CRC at every use. Whatever fails here, dpkg inflates the package itself. Python 3.8's
standard library only.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

#: The most bytes of payloads that stay after an install.
LIMIT = 4 << 30
#: Nothing is inflated on a disk with less room than this, which dpkg may need.
RESERVE = 4 << 30


def checksum(path: str) -> str:
    value = 0
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"


def inflate(store: str, digest: str, deb: str, check: bool) -> str:
    """Returns the path of a package's payload, after inflating it if there is no sound copy."""
    folder = f"{store}/{digest}"
    os.makedirs(folder, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        os.utime(folder)
        for name in os.listdir(folder):
            if name != "partial" and (not check or checksum(f"{folder}/{name}") == name):
                return f"{folder}/{name}"
            os.unlink(f"{folder}/{name}")
        if shutil.disk_usage(folder).free < RESERVE:
            raise OSError("the disk is nearly full")
        with open(f"{folder}/partial", "wb") as file:
            subprocess.run(["dpkg-deb", "--fsys-tarfile", deb], stdout=file, check=True)
        os.replace(file.name, path := f"{folder}/{checksum(file.name)}")
        return path
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(f"{folder}/partial")
        os.close(handle)


def trim(store: str, limit: int) -> None:
    """Removes the payloads that were used longest ago, until the rest fit in `limit` bytes."""
    folders = []
    for entry in os.scandir(store):
        with contextlib.suppress(OSError):  # another build may be trimming too
            size = sum(file.stat().st_size for file in os.scandir(entry.path))
            folders.append((entry.stat().st_mtime, size, entry.path))
    for _, size, path in sorted(folders, reverse=True):
        limit -= size
        if limit < 0:
            shutil.rmtree(path, ignore_errors=True)


def prepare(store: str, ready: str | None, line: str) -> None:
    """Inflates one package. With `ready`, it also leaves a link there for data/dpkg-deb.sh to follow."""
    digest, deb = json.loads(line)
    try:
        payload = inflate(store, digest, deb, check=ready is not None)
    except (OSError, subprocess.CalledProcessError):
        payload = "/nonexistent"
    if ready:
        os.symlink(payload, f"{ready}/{os.path.basename(deb)}.tar")


def main(work: str, occasion: str) -> None:
    store, ready = f"{work}/downloads/apt-inflated", f"{work}/apt/ready" if occasion == "install" else None
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as pool:
        jobs = [pool.submit(prepare, store, ready, line) for line in sys.stdin]
        if occasion == "arriving":  # the install is about to begin, and wants the rest in its own order
            for job in jobs:
                job.cancel()
    if jobs:
        trim(store, LIMIT)


if __name__ == "__main__":
    main(*sys.argv[1:])
