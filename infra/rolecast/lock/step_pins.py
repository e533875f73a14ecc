"""The part of a lock that one step follows, in the form that each package manager understands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact
from rolecast.oci import tars
from rolecast.oci.store import CHUNK
from rolecast.packages import host
from rolecast.packages.manager import Locked
from rolecast.packages.managers import LOCKABLE
from rolecast.runtime.paths import GATEWAY


@dataclass(frozen=True)
class StepPins:
    #: The versions to which the step is held.
    pins: Sequence[Artifact] = ()
    #: Those whose files the controller has. None if there is no lock.
    local_files: Mapping[Artifact, Path] | None = None
    #: Whether the pins are all that the step downloaded when it was locked.
    whole: bool = False
    #: Whether the step may take nothing but these files. Its sandbox then has no network.
    closed: bool = False
    #: Whether it may not fetch the missing ones either.
    offline: bool = False

    @classmethod
    def for_step(cls, pins: Pins, step: str) -> "StepPins":
        """Fetches a step's locked files."""
        if pins.locked is None:
            return cls()
        from rolecast.lock.fetcher import ArtifactFetcher

        section, is_closed = pins.section(step), pins.is_closed(step)
        fetcher, files = ArtifactFetcher(pins.offline), pins.lockable(step, pins.files(section))
        local_files = fetcher.require(files) if pins.offline else fetcher.find(files)
        versions = files if is_closed else pins.lockable(step, pins.versions(section))
        versions = [pin for pin in versions if pin.kind in LOCKABLE]  # not the images to copy from
        return cls(versions, local_files, pins.is_whole(section), is_closed, pins.offline is not None)

    def for_ansible(self) -> dict[str, Any]:
        """Returns the pins for what runs on the controller, each with its path there."""
        paths = {file: str(path) for file, path in (self.local_files or {}).items()}
        files = [asdict(pin) | {"path": paths.get(pin)} for pin in self.pins]
        proxies = None if self.offline else host.proxies()
        return {"files": files, "whole": self.whole, "offline": self.closed, "proxies": proxies}

    def archive(self) -> Iterator[bytes]:
        """Yields the content of LOCKED as a tar archive."""
        for kind, manager in LOCKABLE.items():
            files = {file: path for file, path in (self.local_files or {}).items() if file.kind == kind}
            locked = Locked([pin for pin in self.pins if pin.kind == kind], files, closed=self.closed)
            if self.closed:
                is_online = not self.offline and manager.needs_network(locked)
                locked = replace(locked, offline=not is_online, gateway=GATEWAY * is_online)
            for name, text in manager.pin(locked).items():
                yield from tars.member(name, len(text.encode()), [text.encode()])
            for file, path in files.items():
                if place := manager.place(file):
                    with path.open("rb") as source:
                        chunks = iter(partial(source.read, CHUNK), b"")
                        yield from tars.member(place, path.stat().st_size, chunks)
        yield tars.END
