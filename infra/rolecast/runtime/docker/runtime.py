"""The runtime that uses a Docker or Podman engine."""

import tarfile
import threading
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.store import Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.failures import RefusedError
from rolecast.runtime.docker.leftovers import Leftovers
from rolecast.runtime.docker.load import loaded

T = TypeVar("T")


class DockerRuntime(Engine):
    """Adds to the engine's own methods the rest of `Runtime`."""

    has_engine = True

    def loaded(
        self, store: Store, image: Image, cancelled: threading.Event | None = None
    ) -> AbstractContextManager[str]:
        return loaded(self, store, image, cancelled)

    preloaded = loaded

    def export_layers(self, store: Store, ref: str, wanted: Collection[str]) -> None:
        from rolecast.runtime.docker.export import export_layers

        export_layers(self, store, ref, wanted)

    def read_layers(self, store: Store, image: ImageInfo, read: Callable[[tarfile.TarFile], T]) -> list[T]:
        from rolecast.runtime.docker.export import read_layers

        return read_layers(self, store, image, read)

    def sweep(self) -> None:
        leftovers = Leftovers(self)
        with suppress(RefusedError):  # another build may be removing them too
            for container in leftovers.abandoned_containers():
                leftovers.remove_container(container)
            for ref in leftovers.abandoned_images():
                leftovers.remove_image(ref)
