"""Work on folders whose files belong to subordinate ids, and which rolecast itself cannot read or remove."""

import hashlib
import os
import shutil
import stat
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rolecast.runtime.native.helper.extract import extract
from rolecast.runtime.native.helper.request import Request


@contextmanager
def as_root_folder(folder: str) -> Iterator[None]:
    """Makes `folder` the root for the block, so that no path or link in it leads outside."""
    root, before = os.open("/", os.O_PATH), os.open(".", os.O_PATH)
    os.chroot(folder)
    os.chdir("/")
    try:
        yield
    finally:
        os.fchdir(root)
        os.chroot(".")
        os.fchdir(before)
        os.close(root)
        os.close(before)


def unpack(request: Request, archive: str, folder: str) -> str:
    """Unpacks a layer into a new folder, and returns the folder's fingerprint."""
    os.mkdir(folder)
    with open(archive, "rb") as file:
        if file.peek(1):
            with tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as tar, as_root_folder(folder):
                extract(tar, "/", request.is_withdrawn, file.fileno())
    return fingerprint(request, folder)


def fingerprint(_: Request, folder: str) -> str:
    """Returns a hash that changes with any file in the folder. It reads no content: change times tell."""
    hashed = hashlib.sha256()
    for path, status in _walk(folder):
        facts = (path[len(folder) :], status.st_size, status.st_ctime_ns, status.st_uid, status.st_gid)
        hashed.update(ascii(facts).encode())
    return hashed.hexdigest()


def measure(_: Request, folders: list[str]) -> list[int]:
    """Returns the bytes that each folder's files hold."""
    return [sum(s.st_size for _, s in _walk(folder) if stat.S_ISREG(s.st_mode)) for folder in folders]


def remove(_: Request, folder: str) -> None:
    while os.path.lexists(folder):
        with suppress(FileNotFoundError):  # another command is removing it too
            shutil.rmtree(folder)


def _walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    folders = [top]
    while folders:
        with suppress(FileNotFoundError):
            for entry in sorted(os.scandir(folders.pop()), key=lambda entry: entry.name):
                yield entry.path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
