"""Chooses the packages of a Debian base, from the mirror's signed indexes."""

import lzma
from collections.abc import Callable
from dataclasses import dataclass

from rolecast.cache import downloads
from rolecast.cache.downloads import Download
from rolecast.errors import UsageError, suggest
from rolecast.net.transfer import NotFoundError
from rolecast.net.urls import without_secrets
from rolecast.packages.apt.catalog import Catalog
from rolecast.packages.apt.mirror import NO_SECURITY, Mirror, pool_url
from rolecast.packages.apt.release import Release, read_release

#: Ansible's modules need Python, and its apt and pip modules a library each.
_WANTED = ("apt", "ca-certificates", "python3", "python3-apt", "python3-packaging")
#: What each release needs besides. Without usr-is-merged, Debian 12 takes a converter and all of Perl.
SUITES: dict[str, tuple[str, ...]] = {"trixie": (), "bookworm": ("usr-is-merged",)}
_ARCHITECTURES = {"linux/amd64": "amd64", "linux/arm64": "arm64", "linux/arm64/v8": "arm64"}


@dataclass(frozen=True)
class DebianPackage:
    name: str
    version: str
    architecture: str
    sha256: str
    size: int
    #: The suite tells in which archive of a mirror the path lies.
    suite: str
    path: str

    def download(self, mirror: Mirror) -> Download:
        url = pool_url(mirror.url_of(self.suite), self.path)
        return Download(f"{self.name} {self.version}", (url,), self.sha256, self.size)


@dataclass(frozen=True)
class Selection:
    """All that decides a base, apart from the mirror's address."""

    #: For the image's apt sources; the release itself comes first.
    suites: tuple[str, ...]
    packages: tuple[DebianPackage, ...]


def resolve(mirror: Mirror, suite: str, platform: str, progress: Callable[[str], None]) -> Selection:
    """Returns the newest of Debian's required packages, with apt and Python."""
    if suite not in SUITES:
        raise UsageError(
            f'cannot make a base of Debian "{suite}"',
            suggest(suite, SUITES) or f"give {' or '.join(SUITES)}, or name an image as the base.",
        )
    return select(*read_catalog(mirror, suite, platform, progress))


def select(releases: list[Release], catalog: Catalog) -> Selection:
    """Returns a base's packages from indexes that have been read."""
    required = catalog.having("\nEssential: yes") + catalog.having("\nPriority: required")
    packages = (
        DebianPackage(
            name=name,
            version=fields["Version"],
            architecture=fields["Architecture"],
            sha256=fields["SHA256"],
            size=int(fields["Size"]),
            suite=fields["Suite"],
            path=fields["Filename"],
        )
        for name, fields in catalog.closure([*required, *_WANTED, *SUITES[releases[0].suite]]).items()
    )
    return Selection(tuple(release.suite for release in releases), tuple(packages))


def read_catalog(
    mirror: Mirror, suite: str, platform: str, progress: Callable[[str], None]
) -> tuple[list[Release], Catalog]:
    """Returns a suite's release and those of its updates, and all their packages."""
    architecture = architecture_of(platform)
    progress(f"reading the indexes of {suite} at {without_secrets(mirror.url)}")
    releases = _releases(mirror, suite, progress)
    indexes = downloads.fetch([release.index(architecture) for release in releases])
    catalog = Catalog()
    for release, index in zip(releases, indexes, strict=True):
        catalog.add(lzma.decompress(index.read_bytes()).decode(errors="replace"), release.suite)
    return releases, catalog


def architecture_of(platform: str) -> str:
    if platform not in _ARCHITECTURES:
        raise UsageError(f"cannot make a Debian base for {platform}", "give linux/amd64 or linux/arm64.")
    return _ARCHITECTURES[platform]


def _releases(mirror: Mirror, suite: str, progress: Callable[[str], None]) -> list[Release]:
    """Reads a release and its update suites. Point releases repeat SUITE-updates, so that may be absent."""
    releases = []
    for name in (suite, f"{suite}-updates", *[f"{suite}-security"] * (mirror.security_url != NO_SECURITY)):
        try:
            releases.append(read_release(mirror, name))
        except NotFoundError as error:
            if name.endswith("-updates"):
                progress(f"going on without {name}, which {without_secrets(mirror.url)} lacks")
                continue
            error.hint = f"set ROLECAST_DEBIAN_MIRROR to a mirror that has dists/{name}."
            if name != suite:
                error.hint = (
                    "a base without it would lack security updates. Set ROLECAST_DEBIAN_MIRROR to "
                    '"MIRROR SECURITY_ARCHIVE", or to "MIRROR none" if there is none.'
                )
            raise
    return releases
