"""Records on disk: for a key, the inputs that work once read and what came of it."""

import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from rolecast.cache.inputs import digest

#: The version of a record's layout and meaning. It is the name of the folder that holds them.
FORMAT = "v1"
#: Enough for the variants of a large matrix, and for going back and forth between branches.
KEPT_PER_KEY = 64


@dataclass(frozen=True)
class Record:
    #: Each input's name and fingerprint.
    inputs: Mapping[str, str]
    result: Mapping[str, Any]
    made: float = field(default_factory=time.time)
    #: Of a step that is taken from it.
    status: ClassVar[Literal["cached", "pulled"]] = "cached"


class PulledRecord(Record):
    """From a registry."""

    status = "pulled"


class RecordName(NamedTuple):
    """Names a record in any cache: the first word of its key, and the hashes of its key and inputs."""

    kind: str
    key: str
    inputs: str

    @classmethod
    def of(cls, key: Sequence[object], record: Record) -> "RecordName":
        return cls(str(key[0]), digest(key), _inputs_digest(record))


class Records:
    def __init__(self, cache: Path) -> None:
        self._folder = cache / "records" / FORMAT
        self._locks = cache / "locks"

    def find(self, key: object) -> list[Record]:
        """The newest first. A damaged record counts as none."""
        found = filter(None, map(_read, (self._folder / digest(key)).glob("*.json")))
        return sorted(found, key=lambda record: -record.made)

    def get(self, name: RecordName) -> Record | None:
        return _read(self._folder / name.key / f"{name.inputs}.json")

    def add(self, key: object, record: Record, kept: int = KEPT_PER_KEY) -> None:
        """Replaces a record with the same inputs, and drops all but the `kept` newest."""
        folder = self._folder / digest(key)
        target = folder / f"{_inputs_digest(record)}.json"
        write_checked(target, vars(record))
        with suppress(FileNotFoundError):  # another build may be at it too
            others = sorted(set(folder.glob("*.json")) - {target}, key=os.path.getmtime, reverse=True)
            for path in others[kept - 1 :]:
                path.unlink()

    @contextmanager
    def locked(self, key: object, interrupted: threading.Event) -> Iterator[None]:
        """Makes others who want this key wait for the record, rather than do the same work."""
        import filelock

        self._locks.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._locks / digest(key), thread_local=False)
        while not lock.is_locked:
            if interrupted.is_set():
                raise KeyboardInterrupt
            with suppress(filelock.Timeout):
                lock.acquire(timeout=0.2)
        try:
            yield
        finally:
            lock.release()


def _inputs_digest(record: Record) -> str:
    """Under two locks, the same inputs take other files from the network, and both results are kept."""
    return digest([sorted(record.inputs.items()), record.result.get("taken")])


def _read(path: Path) -> Record | None:
    with suppress(TypeError):
        return Record(**read_checked(path))
    return None


def write_checked(path: Path, content: object) -> None:
    """As JSON with a checksum, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix="partial-")
    try:
        with open(handle, "w") as file:
            file.write(json.dumps({"checksum": digest(content), "record": content}))
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def read_checked(path: Path) -> Any:
    """None if the file is missing or damaged."""
    with suppress(OSError, KeyError, TypeError, ValueError):
        document = json.loads(path.read_bytes())
        if document["checksum"] == digest(document["record"]):
            return document["record"]
    return None
