"""What a runtime must offer. Builds and checks know nothing else about it."""

import tarfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, Self, TypeVar

from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.store import Store
from rolecast.runtime.result import STDERR, STDOUT, Result, Running

__all__ = ["STDERR", "STDOUT", "Process", "Result", "Runtime", "Sandbox", "SandboxHost"]

T = TypeVar("T")


class Process(Running, Protocol):
    """A running command that takes input. One thread may write while another reads."""

    def write(self, data: bytes) -> None:
        """Sends data to its standard input."""


class Sandbox(Protocol):
    """A writable copy of an image in which commands run. Its methods may be called from several threads."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def spawn(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
    ) -> Process:
        """Starts a command with no shell in between. The caller closes it."""

    def run(
        self,
        argv: Sequence[str],
        *,
        user: str = "",
        env: Mapping[str, str] | None = None,
        workdir: str | None = None,
        timeout: float | None = None,
    ) -> Result:
        """Runs a command with no input. One that times out is left to end with the sandbox."""

    def put(self, folder: str, tar: bytes | Iterable[bytes]) -> None:
        """Unpacks a tar archive in an existing folder, which may be a volume but not a tmpfs."""

    def get(self, path: str) -> Iterator[bytes] | None:
        """Returns a file or folder as a tar archive, or None if there is none."""

    def close(self) -> None:
        """Removes the sandbox, and returns once it is gone."""


class SandboxHost(Protocol):
    """The part of a runtime that verification needs."""

    #: What `open_runtime` takes to open it again in another process.
    name: str
    platform: str

    @property
    def info(self) -> Mapping[str, Any]:
        """Facts about the machine that runs the sandboxes, under the keys of `docker info`."""

    def require(self, ref: str) -> ImageInfo:
        """Returns an image that the user has named, and raises a UsageError if there is none."""

    def start(
        self,
        image: str,
        *,
        network: str = "none",
        user: str = "0:0",
        tmpfs: Mapping[str, str] | None = None,
        volumes: Mapping[str, str] | None = None,
        devices: Sequence[str] = (),
        gpus: bool = False,
    ) -> Sandbox:
        """Starts an idle sandbox, whatever the image's entry point. It ends at the latest when we do.

        `tmpfs` maps folders to mount options. `volumes` maps folders to volume names, where the empty
        name is a volume that goes with the sandbox.
        """


class Runtime(SandboxHost, Protocol):
    """Holds images under tags, and starts sandboxes on them."""

    @property
    def has_engine(self) -> bool:
        """Whether its tags are set in a container engine, where `docker run` finds them."""

    def inspect(self, ref: str) -> ImageInfo | None: ...

    def pull(self, ref: str, platform: str | None = None) -> None:
        """Pulls an image. Raises ImageNotFoundError if its registry has none of that name."""

    def tag(self, image: str, ref: str) -> None: ...

    def move_tags(self, image: str, refs: Sequence[str]) -> None:
        """Puts all these tags on the image. If one fails, those that have moved are put back."""

    def untag(self, ref: str) -> None:
        """Removes a tag if there is one. An image goes with its last tag."""

    def loaded(
        self, store: Store, image: Image, cancelled: threading.Event | None = None
    ) -> AbstractContextManager[str]:
        """Makes an image available, and gives a reference that holds until the block ends."""

    def preloaded(
        self, store: Store, image: Image, cancelled: threading.Event | None = None
    ) -> AbstractContextManager[str]:
        """Like `loaded`, and also does ahead what a tag on these layers would have to wait for."""

    def export_layers(self, store: Store, ref: str, wanted: Collection[str]) -> None:
        """Copies those layers of an image into the store that have the wanted digests."""

    def read_layers(self, store: Store, image: ImageInfo, read: Callable[[tarfile.TarFile], T]) -> list[T]:
        """Returns what `read` makes of each layer, lowest first. It may go through a layer once, forwards."""

    def sweep(self) -> None:
        """Removes the sandboxes and images that killed commands left behind."""
