"""Chooses a Debian base's packages: those of the lock, or else the newest."""

from collections.abc import Callable

from rolecast.lock.fetcher import ArtifactFetcher
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact
from rolecast.packages.apt.mirror import Mirror
from rolecast.packages.apt.resolve import DebianPackage, Selection, resolve


def choose(
    mirror: Mirror, suite: str, platform: str, pins: Pins, progress: Callable[[str], None]
) -> tuple[Selection, list[Artifact]]:
    """Returns the packages, and their entries for a lock. It fetches the locked ones into the cache."""
    locked = {file.name: file for file in pins.files("base")}
    if pins.locked and locked and pins.is_whole("base"):
        suites, newest = tuple(pins.locked.suites), {}
    else:
        found = resolve(mirror, suite, platform, progress)
        suites, newest = found.suites, {p.name: p for p in found.packages if p.name not in locked}
    paths = ArtifactFetcher(pins.offline).require(list(locked.values()))
    kept = [
        DebianPackage(
            t.name, t.version, platform.split("/")[1], t.sha256, path.stat().st_size, t.group, t.file
        )
        for t, path in paths.items()
    ]
    packages = (*kept, *newest.values())
    return Selection(suites, packages), [*map(entry_of, packages)]


def entry_of(package: DebianPackage) -> Artifact:
    return Artifact("apt", package.name, package.version, package.sha256, package.path, package.suite)
