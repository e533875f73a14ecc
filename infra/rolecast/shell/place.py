"""What a shell needs of the place in which it runs: an engine, or the native runtime."""

import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from rolecast.oci.image import Image
from rolecast.runtime import Runtime, Sandbox

if TYPE_CHECKING:
    from rolecast.shell.setup import ShellSetup


@dataclass(frozen=True)
class Running:
    """A container of shells. All of it but `files` is passed to later shells as JSON."""

    #: The place's own name for it.
    name: str
    #: The id of the built image on which it runs.
    image: str
    #: Where the top of the project is in it.
    top: str
    #: What it was given at its start, which a later shell cannot add to.
    given: Sequence[str]
    #: What the place needs to run commands in it.
    details: Mapping[str, object] = field(default_factory=dict)
    files: Sequence[int] = ()


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    env: Mapping[str, str]
    workdir: str
    terminal: bool


class Place(Protocol):
    #: Differs between places that do not share their containers and volumes.
    name: str
    #: Root in a container is the calling user outside.
    rootless: bool
    #: It need not see this machine's files.
    remote: bool
    desktop: bool

    @property
    def runtime(self) -> Runtime: ...

    def check_mounts(self, image: str, paths: Sequence[Path]) -> None:
        """Raises unless a container that mounts these paths would get this machine's files."""

    def open_sandbox(self, image: str, volumes: Mapping[str, str]) -> Sandbox:
        """Starts a scratch copy of an image as root. `volumes` maps folders to the names of kept volumes."""

    def add_image(self, image: Image, layer: bytes, ref: str) -> str:
        """Adds one layer to an image that is here already. Returns the name under which the result runs."""

    def image_id(self, ref: str) -> str | None:
        """Returns the id of an image that `add_image` made, or None if it can no longer run."""

    def volumes(self, prefix: str) -> list[str]:
        """Returns the names of the kept volumes that begin so."""

    def remove_volumes(self, names: Sequence[str]) -> None: ...

    def start(self, setup: "ShellSetup") -> tuple[Running, socket.socket]:
        """Starts an idle container. It ends with the socket's input, and the socket is closed once it has."""

    def run(self, running: Running, command: Command) -> int:
        """Runs a command on this process's streams, and returns its status."""

    def run_aside(self, running: Running, words: Sequence[str]) -> None:
        """Runs a command with no streams, whatever comes of it."""
