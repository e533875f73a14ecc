"""Folders that go when their command ends, or else when a later one finds that it was killed."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "rolecast-run-"


def _temporary() -> Path:
    """A socket's path holds about 100 bytes, of which our names and Mitogen's take 50."""
    folder = Path(tempfile.gettempdir()).resolve()
    return folder if len(bytes(folder)) <= 52 else Path("/tmp")


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """It is locked while it is in use. The kernel releases the lock however the process ends."""
    while True:
        path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent or _temporary())).resolve()
        with suppress(FileNotFoundError):
            handle = os.open(path, os.O_RDONLY)
            with suppress(OSError):  # on a file system that cannot lock a folder, nobody can take it either
                fcntl.flock(handle, fcntl.LOCK_SH)
            if path.exists():  # or it was taken for abandoned just before it was locked
                break
            os.close(handle)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)
        os.close(handle)


def scratch_folders(parent: Path | None = None) -> list[Path]:
    return list((parent or _temporary()).glob(f"{_PREFIX}????????"))


def clear_abandoned(parent: Path | None = None) -> bool:
    """Says whether there were any."""
    found = False
    for path in scratch_folders(parent):
        with suppress(OSError):
            handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(handle).st_uid == os.getuid():
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path, ignore_errors=True)
                    found = True
            finally:
                os.close(handle)
    return found
