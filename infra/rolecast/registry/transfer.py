"""Moves layers between the store and registries. A layer is sent only if it cannot be found or mounted."""

import hashlib
import io
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from rolecast.atomic import write_file
from rolecast.errors import Cancelled
from rolecast.oci import compression as codec
from rolecast.oci.store import Blob, DamagedBlobError, Store
from rolecast.registry.errors import RegistryError
from rolecast.registry.manifests import Descriptor, layer_descriptor, parsed
from rolecast.registry.published import Published
from rolecast.registry.repository import Repository

#: A layer's compressed form, and a repository that holds it.
Copy = tuple[Blob, Repository]


class BlobTransfer:
    """Downloads and uploads layers, named by their uncompressed digests. Several threads may use it."""

    def __init__(
        self,
        cache: Path,
        say: Callable[[str], None],
        warn: Callable[[str], None],
        stop: threading.Event | None = None,
    ) -> None:
        """Transfers end soon after `stop` is set."""
        self._store, self.stop = Store(cache), stop or threading.Event()
        self._say, self._warn = say, warn
        #: Each layer's compressed digest, kept so that we can ask a registry for it without compressing it.
        self._compressed_digests = cache / "hashes"
        #: Copies that are part of an image, or that we sent or received, by digest and compression.
        self._known: dict[tuple[str, str], list[Copy]] = defaultdict(list)
        #: Copies that a record names, which are gzipped. They count as known once they have been downloaded.
        self._recorded: dict[Blob, list[Copy]] = defaultdict(list)
        self._bad: set[Copy] = set()
        self._locks: dict[str, threading.RLock] = defaultdict(threading.RLock)

    def note(self, image: Published) -> None:
        """Notes where a published image's layers are, so that they can be mounted from there."""
        for digest, layer in zip(image.info.layers, image.manifest.layers or (), strict=True):
            self._known[digest, layer.compression].append((layer.blob, image.repository))

    def is_located(self, layer: Blob, compression: str) -> bool:
        """Returns whether we know what a layer compresses to, and so can ask a registry for it."""
        return bool(self._known[layer.digest, compression] or any(self._remembered(layer, compression)))

    def add_source(self, layer: Blob, copy: Copy) -> None:
        """Notes where `fetch` may download a layer."""
        if copy not in self._recorded[layer]:
            self._recorded[layer].append(copy)

    def sources(self, layer: Blob) -> list[Copy]:
        return [copy for copy in self._recorded[layer] if copy not in self._bad]

    def fetch(self, layer: Blob) -> None:
        """Downloads a layer into the store. A source that fails is dropped, so that the step runs instead."""
        with self._locks[layer.digest]:
            for compressed, repository in [] if self._store.has(layer) else self.sources(layer):
                self._say(f"downloading {_described(layer, compressed)} from {repository}")
                try:
                    with self._scratch() as file:
                        repository.download(compressed, file)
                        file.seek(0)
                        self._store.add(codec.gunzipped(file, layer.size), among=[layer.digest])
                    self._remember(layer, "gzip", (compressed, repository))
                    break
                except (RegistryError, DamagedBlobError) as error:
                    self._bad.add((compressed, repository))
                    reason = f"{repository} has other content for {layer.digest[:19]}"
                    self._warn(error.message if isinstance(error, RegistryError) else reason)
            if not self._store.has(layer):
                raise DamagedBlobError(layer.digest)

    def place(
        self,
        layer: Blob,
        target: Repository,
        obtain: Callable[[], None],
        trust_record: bool = False,
        compression: str = "gzip",
    ) -> Blob:
        """Uploads or mounts a layer unless the repository has it, and returns its compressed form.

        `obtain` puts the layer into the store. With `trust_record`, a copy that only a record names will do.
        """
        with self._locks[layer.digest]:
            known = self._known[layer.digest, compression]
            copies = [*known, *((blob, target) for blob in self._remembered(layer, compression))]
            if trust_record and compression == "gzip" and not self._store.has(layer):
                copies += self.sources(layer)
            for compressed, source in dict.fromkeys(copies):
                if target.has(compressed) or target.mount(compressed, source):
                    break
            else:
                obtain()
                compressed = self._upload(self._store.find(layer.digest) or layer, compression, target)
            known.append((compressed, target))
            return compressed

    def _upload(self, layer: Blob, compression: str, target: Repository) -> Blob:
        hashed = hashlib.sha256()
        with self._scratch() as file:
            for chunk in codec.compressed(self._store.read(layer), compression):
                hashed.update(chunk)
                file.write(chunk)
            compressed = Blob(f"sha256:{hashed.hexdigest()}", file.tell())
            file.flush()
            if not target.has(compressed):
                self._say(f"uploading {_described(layer, compressed)} to {target}")
                target.upload(compressed, file)
        self._remember(layer, compression, (compressed, target))
        return compressed

    def _remember(self, layer: Blob, compression: str, copy: Copy) -> None:
        self._known[layer.digest, compression].append(copy)
        descriptor = msgspec.json.encode(layer_descriptor(copy[0], compression))
        write_file(self._digest_file(layer, compression), [descriptor])

    def _remembered(self, layer: Blob, compression: str) -> Iterator[Blob]:
        with suppress(OSError, RegistryError):
            data = self._digest_file(layer, compression).read_bytes()
            yield parsed(Descriptor, data, "a cached digest").blob

    def _digest_file(self, layer: Blob, compression: str) -> Path:
        name = hashlib.sha256(f"{compression} v1 {layer.digest}".encode()).hexdigest()
        return self._compressed_digests / name

    def _scratch(self) -> IO[bytes]:
        """Returns a temporary file in the store's folder, since TMPDIR may be small."""
        self._store.folder.mkdir(parents=True, exist_ok=True)
        return _Scratch(self._store.folder, self.stop)


class _Scratch(io.BufferedRandom):
    """A temporary file that raises Cancelled once `stop` is set. Every transfer goes through one."""

    def __init__(self, folder: Path, stop: threading.Event) -> None:
        super().__init__(tempfile.TemporaryFile(dir=folder, buffering=0))  # noqa: SIM115
        self._stop = stop

    def read(self, size: int | None = -1, /) -> bytes:
        self._check_stop()
        return super().read(size)

    def readinto(self, buffer: Any, /) -> int:
        self._check_stop()
        return super().readinto(buffer)

    def write(self, data: Any, /) -> int:
        self._check_stop()
        return super().write(data)

    def _check_stop(self) -> None:
        if self._stop.is_set():
            raise Cancelled


def _described(layer: Blob, compressed: Blob) -> str:
    return f"the layer {layer.digest[7:19]} ({compressed.size / 1e6:.1f} MB)"
