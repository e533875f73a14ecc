"""The Debian, rpm, pip and conda packages in an image."""

import posixpath
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from rolecast.inventory.filesystem import Listing
from rolecast.inventory.metadata import RPM_FOLDERS, location_of, parser_for
from rolecast.inventory.package import Metadata, Package

_DEBIANS_PYTHON = "/usr/lib/python3/dist-packages/"
_UNREADABLE = {
    "/lib/apk/db/installed": "apk packages are not listed",
    "/usr/lib/apk/db/installed": "apk packages are not listed",
    **{
        f"{folder}/Packages.db": "rpm packages are not listed: their database has the ndb format, as on SUSE"
        for folder in RPM_FOLDERS
    },
}
_MAX_LINKS = 8


@dataclass(frozen=True)
class Inventory:
    #: Sorted.
    packages: tuple[Package, ...]
    #: The variables of /etc/os-release.
    system: Mapping[str, str]
    #: Why the list may be incomplete.
    warnings: tuple[str, ...]


def take_inventory(files: Listing) -> Inventory:
    found = {
        path: entry.metadata or Metadata(damaged=True)
        for path, entry in files.items()
        if entry.type == tarfile.REGTYPE and parser_for(path)
    }
    installed = _installed(found)
    packages = {
        _with_licenses(replace(package, location=location_of(path)), files)
        for path, metadata in installed.items()
        for package in metadata.packages
    }
    system = found.get("/etc/os-release") or found.get("/usr/lib/os-release") or Metadata()
    return Inventory(tuple(sorted(packages)), system.system, tuple(sorted({*_warnings(installed, files)})))


def _installed(found: Mapping[str, Metadata]) -> dict[str, Metadata]:
    """Leaves out caches, an rpm database that was converted, and Python packages that others list already."""
    prefixes = {location_of(path) for path in found if "/conda-meta/" in path}
    foreign = (_DEBIANS_PYTHON, *(posixpath.join(prefix, "pkgs/") for prefix in prefixes))
    unwanted = {posixpath.join(location_of(path), own) for path, each in found.items() for own in each.owns}
    if any(path.endswith("/rpmdb.sqlite") and each.packages for path, each in found.items()):
        unwanted |= {f"{folder}/Packages" for folder in RPM_FOLDERS}
    return {
        path: metadata
        for path, metadata in found.items()
        if path not in unwanted and not path.startswith(foreign) and "/.cache/uv/" not in path
    }


def _warnings(installed: Mapping[str, Metadata], files: Listing) -> Iterator[str]:
    yield from (warning for path, warning in _UNREADABLE.items() if path in files)
    for path in (path for path, metadata in installed.items() if metadata.damaged):
        if path.endswith("-wal"):
            yield f"the latest changes to rpm's database may be missing, since {path!r} is not read"
        else:
            yield f"cannot read all of {path!r}"


def _with_licenses(package: Package, files: Listing) -> Package:
    """Adds the licences of a Debian package. Its folder or copyright file may be a link to another's."""
    if package.ecosystem != "deb":
        return package
    entry = files.get(_resolve(f"{_resolve(f'/usr/share/doc/{package.name}', files)}/copyright", files))
    return replace(package, licenses=entry.metadata.licenses) if entry and entry.metadata else package


def _resolve(path: str, files: Listing) -> str:
    for _ in range(_MAX_LINKS):
        if (entry := files.get(path)) and entry.type == tarfile.SYMTYPE:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(entry.content)))
    return path
