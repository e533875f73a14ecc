"""The cache as one command sees it: the folder on disk, and behind it any caches in registries."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from rolecast.cache.file_lock import file_lock
from rolecast.cache.inputs import digest
from rolecast.cache.keys import Key, R
from rolecast.cache.records import Record, Records
from rolecast.cache.results import RecordName, Result
from rolecast.oci.store import Blob, Store


class RemoteCache(Protocol):
    def records(self, kind: str, key: str) -> Iterator[Record[Any]]: ...

    def can_fetch(self, layer: Blob) -> bool: ...


@dataclass(frozen=True)
class BuildCache:
    folder: Path
    remote: RemoteCache | None = None
    #: Ignore what earlier commands made. The variants of this one still share their steps.
    no_cache: bool = False
    started: float = field(default_factory=time.time)

    @property
    def store(self) -> Store:
        return Store(self.folder)

    @property
    def records(self) -> Records:
        return Records(self.folder)

    @property
    def writable_folder(self) -> Path | None:
        """The folder, for those who keep files of their own in it. None if nothing may be written."""
        return self.folder

    def local_records(self, key: Key[R]) -> list[Record[R]]:
        return [each for each in self.records.find(key) if not self.no_cache or each.made >= self.started]

    def remote_records(self, key: Key[R]) -> Iterator[Record[R]]:
        if self.remote and not self.no_cache:
            yield from self.remote.records(key.kind, key.digest)

    def has_blobs(self, result: Result) -> bool:
        """Returns whether the store has all the blobs of a result, or can fetch them."""
        return all(self.store.has(b) or (self.remote and self.remote.can_fetch(b)) for b in result.blobs)

    def keep(self, key: Key[R], record: Record[R]) -> RecordName:
        """Stores a record that the build has made or is using, and returns its name."""
        known = self.records.get(name := record.name(key))
        if not known or known.made != record.made:
            self.records.add(key, record)
        return name

    def replace(self, key: Key[R], record: Record[R]) -> None:
        """Makes a record the only one of its key."""
        self.records.add(key, record, kept=1)

    def locked(self, name: str, cancelled: threading.Event) -> AbstractContextManager[None]:
        """Makes others who want the work of this name wait for its result, rather than do it too."""
        return file_lock(self.folder / "locks" / digest(name), cancelled=cancelled)


class ReadOnlyCache(BuildCache):
    """The cache of a plan. It writes nothing, and waits for nobody."""

    @property
    def writable_folder(self) -> None:
        return None

    def keep(self, key: Key[R], record: Record[R]) -> RecordName:
        return record.name(key)

    def replace(self, key: Key[R], record: Record[R]) -> None:
        pass

    def locked(self, name: str, cancelled: threading.Event) -> AbstractContextManager[None]:
        return nullcontext()
