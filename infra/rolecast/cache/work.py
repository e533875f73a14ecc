"""The one routine for cached work: find a record, or else take the key's lock, do the work and keep it."""

import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Generic

from rolecast.cache.build_cache import BuildCache
from rolecast.cache.keys import Key, R
from rolecast.cache.records import Record
from rolecast.cache.results import RecordName


class CachedWork(Generic[R]):
    """The work that one key names. Call `get`, or for work that outlasts a call, `find` and then `keep`."""

    def __init__(
        self, cache: BuildCache, key: Key[R], cancelled: threading.Event, used: list[RecordName]
    ) -> None:
        """`used` gathers the names of the records that another cache would need for the same build."""
        self._cache, self._key, self._cancelled, self._used = cache, key, cancelled, used
        self._lock = ExitStack()
        #: The records that `find` has looked at.
        self.candidates: list[Record[R]] = []

    def get(
        self, make: Callable[[], R], fits: Callable[[Record[R]], bool] = lambda _: True
    ) -> Record[R] | None:
        """Returns a record that fits, or a new one of what `make` returns. A plan gets None for that."""
        try:
            record = self.find(fits, claim=True)
            if not record and self._cache.writable_folder:
                record = Record({}, make(), status="built")
            if record:
                self.keep(record)
            return record
        finally:
            self.release()

    def find(
        self, fits: Callable[[Record[R]], bool] = lambda _: True, claim: bool = False
    ) -> Record[R] | None:
        """Returns the first record that fits and whose layers can be had. Registries are asked last.

        With `claim` it takes the key's lock before it gives up, since another build may be doing the work.
        """
        sources = [self._cache.local_records, self._cache.remote_records, *[self._claimed] * claim]
        for record in (record for source in sources for record in source(self._key)):
            self.candidates.append(record)
            if fits(record) and self._cache.has_blobs(record.result):
                return record
        return None

    def keep(self, record: Record[R], share: bool = True) -> RecordName:
        """Stores a record that is new or came from a registry, and lets waiting builds go on."""
        name = self._cache.keep(self._key, record)
        self._used += [name] * share
        self.release()
        return name

    def release(self) -> None:
        self._lock.close()

    def _claimed(self, key: Key[R]) -> Iterable[Record[R]]:
        self._lock.enter_context(self._cache.locked(key.digest, self._cancelled))
        return self._cache.local_records(key)
