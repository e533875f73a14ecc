"""Compiles newly installed packages as pip does, and keeps the bytecode for later builds."""

from __future__ import annotations

import contextlib
import csv
import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import cache_from_source
from pathlib import Path

#: One process compiles this many files. Bytecode depends on what its process compiled before, so the
#: batches must not depend on the number of processors or on what is in the store.
_BATCH = 100
_COMPILE = """import py_compile, sys
for path in sys.argv[1:]:
    py_compile.compile(path, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)"""
#: What only uv leaves in a dist-info folder. The first holds a time.
_NOTES = ("uv_cache.json", "uv_build.json")


def compile_packages(infos: Iterable[Path], store: Path | None) -> None:
    """Compiles the packages that have these dist-info folders, and lists the bytecode in their RECORD."""
    records = {info: _read_record(info) for info in infos}
    sources = {
        info: sorted(os.path.normpath(info.parent / row[0]) for row in rows if row[0].endswith(".py"))
        for info, rows in records.items()
    }
    batches = [paths[at : at + _BATCH] for paths in sources.values() for at in range(0, len(paths), _BATCH)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda batch: _compile(batch, store), batches))
    for info, rows in records.items():
        compiled = {os.path.relpath(path, info.parent) for path in _bytecode_of(sources[info])}
        notes = {f"{info.name}/{name}" for name in _NOTES}
        for path in notes:
            (info.parent / path).unlink(missing_ok=True)
        rows = [row for row in rows if row[0] not in notes and row[0] not in compiled]
        with open(info / "RECORD", "w", newline="", encoding="utf-8") as record:
            csv.writer(record).writerows(sorted([*rows, *([path, "", ""] for path in compiled)]))


def _read_record(info: Path) -> list[list[str]]:
    with open(info / "RECORD", newline="", encoding="utf-8") as record:
        return [row for row in csv.reader(record) if row]


def _bytecode_of(sources: Sequence[str]) -> list[str]:
    """Returns the bytecode files that exist. A source with a syntax error has none."""
    return [path for path in map(cache_from_source, sources) if os.path.exists(path)]


def _compile(sources: Sequence[str], store: Path | None) -> None:
    hashed = hashlib.sha256(repr([sys.version, sys.flags.optimize, sources]).encode())
    for path in sources:
        hashed.update(hashlib.sha256(Path(path).read_bytes()).digest())
    kept = store and store / f"bytecode-{hashed.hexdigest()}.zip"
    if kept:
        with contextlib.suppress(Exception), zipfile.ZipFile(kept) as archive:  # it is missing, or damaged
            archive.extractall("/", _listed(archive, sources))
            os.utime(kept)
            return
    subprocess.run([sys.executable, "-S", "-W", "ignore", "-c", _COMPILE, *sources], check=True)
    if kept:
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            with zipfile.ZipFile(f"{scratch}/new", "w") as archive:
                for path in _bytecode_of(sources):
                    archive.write(path)
                archive.comment = str(len(archive.filelist)).encode()
            os.replace(f"{scratch}/new", kept)


def _listed(archive: zipfile.ZipFile, sources: Sequence[str]) -> list[str]:
    """Returns an archive's names. Raises unless they are all there, and belong to these sources."""
    names = {cache_from_source(path)[1:] for path in sources}.intersection(archive.namelist())
    if len(names) != int(archive.comment):
        raise zipfile.BadZipFile
    return sorted(names)
