"""Packs the staged folder into tar archives, with no owner, time or order of the controller's."""

import io
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

from .request import Request

#: Bounds the temporary space on both sides, and the memory of a connection that holds a whole file.
PART_SIZE = 128 << 20
MTIME = 946684800


def parts(folder: Path, request: Request) -> Iterator[list[str]]:
    """Yields the wanted paths in order, in groups of about PART_SIZE."""
    paths: list[str] = []
    size = 0
    for path in filter(request.wants_path, sorted(_walk(folder))):
        length = (folder / path).lstat().st_size
        if paths and size + length > PART_SIZE:
            yield paths
            paths, size = [], 0
        paths.append(path)
        size += length
    yield paths


def write(archive: Path, folder: Path, paths: list[str]) -> None:
    with tarfile.TarFile(archive, "w", copybufsize=1 << 20) as tar:
        for path in paths:
            if path.endswith(".pyc") and (entry := tar.gettarinfo(folder / path, path)):
                tar.addfile(
                    _normalised(entry), io.BytesIO(_redated(folder / path)) if entry.isfile() else None
                )
            else:
                tar.add(folder / path, path, recursive=False, filter=_normalised)


def _redated(bytecode: Path) -> bytes:
    """Returns a .pyc file that is valid for a source dated MTIME (PEP 552). Only root could renew it."""
    data = bytecode.read_bytes()
    has_date = len(data) >= 16 and data[4:8] == bytes(4)
    return data[:8] + MTIME.to_bytes(4, "little") + data[12:] if has_date else data


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        yield from (os.path.relpath(os.path.join(parent, name), folder) for name in (*folders, *files))


def _normalised(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    entry.mtime = MTIME
    return entry
