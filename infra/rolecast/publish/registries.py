"""The registries of one command: the caches in them, and the bases and layers that they hold."""

import tarfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rolecast import credentials
from rolecast.cache.records import Record, Records
from rolecast.cache.registry import RegistryCache, cache_name
from rolecast.cache.results import RecordName
from rolecast.errors import Cancelled, SurroundingsError, UsageError
from rolecast.oci.image import OF_BASE, Image, Layer
from rolecast.oci.names import Name
from rolecast.oci.store import Blob, DamagedBlobError, Store
from rolecast.registry.manifests import Descriptor, layer_descriptor
from rolecast.registry.published import Published
from rolecast.registry.repository import Repository
from rolecast.registry.transfer import BlobTransfer
from rolecast.runtime import Runtime

_AT_ONCE = 4


class Registries:
    """Contacts a registry only when something is needed from it."""

    def __init__(
        self,
        runtime: Runtime,
        cache: Path,
        cache_from: Sequence[str],
        cache_to: Sequence[str],
        say: Callable[[str], None],
        warn: Callable[[str], None],
        cancelled: threading.Event,
        compression: str = "gzip",
    ) -> None:
        """`compression` is that of the images that are pushed. A cache's layers are always gzipped."""
        self.compression = compression
        self._runtime, self._store, self._records = runtime, Store(cache), Records(cache)
        self._say, self.warn = say, warn
        self._transfer = BlobTransfer(cache, say, warn, cancelled)
        self._repositories: dict[str, Repository] = {}
        self._sources = self._caches(cache_from, "cache_from or --cache-from")
        self._targets = self._caches(cache_to, "--cache-to")
        #: Bases to be pulled if their layers are needed, by digest, each with the tag that it then gets.
        self._bases: dict[str, str] = {}
        self._base_lock = threading.RLock()

    def repository(self, name: Name) -> Repository:
        return self._repositories.setdefault(
            name.repository, Repository(name.host, name.path, self._runtime.info)
        )

    def published(self, name: Name, platform: str) -> Published | None:
        if found := Published.read(self.repository(name), name.reference, platform):
            self._transfer.note(found)
        return found

    def base(self, ref: str, platform: str, epoch: int) -> Image | None:
        """Returns a base without its layers, or None to leave it to the engine and its mirrors."""
        try:
            found = self.published(name := Name.parse(ref), platform)
        except (SurroundingsError, UsageError):
            return None
        if not found or found.info.platform != platform:
            return None
        pinned = f"{name.repository}@{found.blob.digest}"
        self._bases[pinned] = ref if platform == self._runtime.platform and not name.digest else ""
        return Image.of(found.info, epoch, origin=pinned)

    def records(self, kind: str, key: str, inputs: str = "") -> Iterator[Record[Any]]:
        for source in self._sources:
            yield from source.find(kind, key, inputs)

    def share(self, names: Iterable[RecordName], is_private: Callable[[Record[Any]], bool]) -> None:
        """Puts these records and their layers into the caches to be written, but for the private ones."""
        for name in names if self._targets else ():
            for record in self._versions(name):
                try:
                    for target in () if is_private(record) else self._targets:
                        target.add(name, record)
                    break
                except DamagedBlobError:
                    continue

    def can_fetch(self, layer: Blob) -> bool:
        return bool(self._transfer.sources(layer))

    def is_local(self, layer: Blob) -> bool:
        return self._store.has(layer)

    def is_located(self, layer: Blob) -> bool:
        return self._transfer.is_located(layer, self.compression)

    def lacks(self, image: Image) -> bool:
        """Returns whether something must be downloaded before the runtime can have the image."""
        return self._lacks_base(image) or not all(map(self._store.has, _own_layers(image)))

    def fetch(self, image: Image) -> None:
        """Downloads the image's layers that the store lacks, and pulls its base."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            fetching = pool.map(self._transfer.fetch, _own_layers(image))
            self._pull_base(image)
            list(fetching)

    def place(self, image: Image, target: Repository, waivers: Collection[str]) -> list[Descriptor]:
        """Uploads or mounts the image's layers that the repository lacks, and describes them all."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                return list(
                    pool.map(lambda layer: self.place_layer(image, layer, target, waivers), image.layers)
                )
            except (Cancelled, KeyboardInterrupt):
                self._transfer.stop.set()
                raise

    def place_layer(
        self, image: Image, layer: Layer, target: Repository, waivers: Collection[str] = ()
    ) -> Descriptor:
        def obtain() -> None:
            """A given base may have a credential in a lower layer, where no check sees it."""
            if layer.blob.size:
                self._transfer.fetch(layer.blob)
            else:
                self._export_base(image)
            if layer.made_by == OF_BASE:
                with tarfile.open(self._store.path(layer.blob.digest), "r:") as tar:
                    credentials.refuse("a layer of the base", credentials.files_in(tar), waivers)

        placed = self._transfer.place(layer.blob, target, obtain, compression=self.compression)
        return layer_descriptor(placed, self.compression)

    def _caches(self, texts: Sequence[str], option: str) -> list[RegistryCache]:
        names = dict.fromkeys(cache_name(text, option) for text in texts)
        return [RegistryCache(self.repository(name), name.tag, self._transfer, self.warn) for name in names]

    def _versions(self, name: RecordName) -> Iterator[Record[Any]]:
        """Yields a record from disk, and then from the registries, in case its layers are not on disk."""
        yield from filter(None, [self._records.get(name)])
        yield from self.records(*name)

    def _lacks_base(self, image: Image) -> bool:
        return image.origin in self._bases and not self._runtime.inspect(image.origin)

    def _pull_base(self, image: Image) -> None:
        with self._base_lock:
            if self._lacks_base(image):
                self._say(f"pulling {image.origin}")
                self._runtime.pull(image.origin, image.platform)
            if tag := self._bases.pop(image.origin, ""):
                self._runtime.tag(image.origin, tag)

    def _export_base(self, image: Image) -> None:
        with self._base_lock:
            self._pull_base(image)
            self._runtime.export_layers(self._store, image.origin, image.engine_layers)


def _own_layers(image: Image) -> list[Blob]:
    return [*(layer.blob for layer in image.layers if layer.blob.size), *filter(None, [image.carried])]
