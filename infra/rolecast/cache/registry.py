"""Records in a repository of a registry. A cache only saves time, so its failures are warnings."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from rolecast.cache import record_codec
from rolecast.cache.records import Record
from rolecast.cache.results import RecordName
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.names import Name
from rolecast.oci.store import Blob, digest_of
from rolecast.oci.tars import END
from rolecast.registry.errors import DeniedError, MalformedError, RefusedError
from rolecast.registry.manifests import CONFIG, GZIP_LAYER, TAR_LAYER, Descriptor, Manifest
from rolecast.registry.repository import Repository
from rolecast.registry.transfer import BlobTransfer

_AT_ONCE = 8


def cache_name(text: str, option: str) -> Name:
    """Parses a cache's name. Its tag, if it has one, is a scope: it keeps caches in one repository apart."""
    name = Name.of_own(text, option)
    if name.digest or len(name.tag) > record_codec.LONGEST_SCOPE:
        raise UsageError(
            f"{option} takes a repository, and a tag of at most {record_codec.LONGEST_SCOPE} characters"
        )
    return name


class RegistryCache:
    """One cache in a registry, which is not used again after a failure. Several threads may use it."""

    def __init__(
        self, repository: Repository, scope: str, transfer: BlobTransfer, warn: Callable[[str], None]
    ) -> None:
        self._repository, self._scope, self._transfer, self._warn = repository, scope, transfer, warn
        self._tags: list[str] | None = None
        self._read: dict[str, Record[Any] | None] = {}
        self._failed = False
        self._lock = threading.Lock()

    def find(self, kind: str, key: str, inputs: str = "") -> Iterator[Record[Any]]:
        """Yields a key's records, the newest first, and tells the transfer where their layers are.

        The newest is most often the one that is wanted, so the others are read only when they are asked for.
        """
        try:
            with self._lock:
                tags = [] if self._failed else record_codec.tags_for(self._scope, key, self._listed(), inputs)
            yield from self._records(kind, key, tags[:1])
            for start in range(1, len(tags), _AT_ONCE):
                yield from self._records(kind, key, tags[start : start + _AT_ONCE])
        except SurroundingsError as error:
            self._give_up("taking no steps from", error)

    def add(self, name: RecordName, record: Record[Any]) -> None:
        """Uploads a record with its layers, unless the cache has it."""
        with self._lock:
            if self._failed:
                return
            try:
                with suppress(DeniedError):  # the repository may not exist yet
                    self._listed()
                self._tags = self._tags or []
                start = record_codec.tag_of(self._scope, name, record)
                if not any(tag.startswith(start) for tag in self._tags):
                    self._tags.append(self._push(name, record))
            except SurroundingsError as error:
                self._give_up("keeping no more steps in", error)

    def _listed(self) -> list[str]:
        if self._tags is None:
            self._tags = self._repository.tags()
        return self._tags

    def _records(self, kind: str, key: str, tags: Sequence[str]) -> list[Record[Any]]:
        with self._lock, ThreadPoolExecutor(_AT_ONCE) as pool:
            unread = [tag for tag in tags if tag not in self._read and not self._failed]
            self._read.update(zip(unread, pool.map(partial(self._record, kind, key), unread), strict=True))
            return [record for tag in tags if (record := self._read.get(tag))]

    def _record(self, kind: str, key: str, tag: str) -> Record[Any] | None:
        repository = self._repository
        try:
            data = repository.read(record_codec.configuration_in(tag))
            record = record_codec.decoded(data, key, kind, f"{repository}:{tag}")
        except MalformedError as error:
            self._warn(f"ignoring a record: {error.message}")
            return None
        compressed = record_codec.compressed_layers(data)
        for layer in record.result.blobs:
            if layer.digest in compressed:
                self._transfer.add_source(layer, (compressed[layer.digest], repository))
        return record

    def _push(self, name: RecordName, record: Record[Any]) -> str:
        """Returns the new tag. Its manifest lists the layers, so that the registry keeps them with it."""
        repository = self._repository

        def placed(layer: Blob) -> Blob:
            obtain = partial(self._transfer.fetch, layer)
            return self._transfer.place(layer, repository, obtain, trust_record=True)

        layers = {layer.digest: placed(layer) for layer in dict.fromkeys(record.result.blobs)}
        kind = GZIP_LAYER if layers else TAR_LAYER
        layers = layers or {digest_of(END): repository.write(END)}  # not every registry takes an empty list
        config = Descriptor.of(CONFIG, repository.write(record_codec.encoded(name, record, layers)))
        manifest = Manifest(config=config, layers=[Descriptor.of(kind, b) for b in layers.values()])
        tag = record_codec.tag_of(self._scope, name, record, config.digest)
        try:
            repository.put_manifest(tag, manifest)
        except RefusedError:
            if not repository.manifest(tag):  # another runner may just have written it, and it is immutable
                raise
        return tag

    def _give_up(self, doing: str, error: SurroundingsError) -> None:
        if not self._failed:
            self._failed = True
            self._warn(f"{doing} {self._repository}: {error.message}; {error.hint}".removesuffix("; "))
