"""The Debian, rpm, pip and conda packages in an image."""

import functools
import posixpath
import re
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from rolecast.inventory.filesystem import Listing
from rolecast.inventory.metadata import RPM_FOLDERS, location_of, parser_for
from rolecast.inventory.package import Metadata, Package, Paths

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
        _completed(package, path, found, files)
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


def _completed(package: Package, path: str, found: Mapping[str, Metadata], files: Listing) -> Package:
    """Adds what other files than its metadata, which is at `path`, say of a package."""
    if package.ecosystem == "deb" and (marks := found.get("/var/lib/apt/extended_states")):
        is_requested = package.name not in marks.automatic
    else:
        is_requested = f"{posixpath.dirname(path)}/REQUESTED" in files
    package = replace(package, location=location_of(path), is_requested=is_requested)
    return _with_licenses(_with_files(package, path, found), files)


def _with_files(package: Package, path: str, found: Mapping[str, Metadata]) -> Package:
    """Adds the files of a Debian or pip package, whose list lies beside its metadata at `path`."""
    folder = posixpath.dirname(path)
    if package.ecosystem == "deb":
        start, architecture = f"{folder}/info/{package.name}", dict(package.qualifiers).get("arch")
        lists = [f"{start}:{architecture}.list", f"{start}.list", f"{path}.md5sums"]
    elif package.ecosystem != "pypi":
        return package
    elif egg := found.get(f"{folder}/installed-files.txt"):
        return replace(package, files=Paths(posixpath.join(folder, name) for name in egg.files))
    else:
        lists = [f"{folder}/RECORD"]
    return next((replace(package, files=found[each].files) for each in lists if each in found), package)


def _with_licenses(package: Package, files: Listing) -> Package:
    """Adds the licences of a Debian package. Its folder or copyright file may be a link to another's."""
    if package.ecosystem != "deb":
        return package
    entry = files.get(_resolve(f"{_resolve(f'/usr/share/doc/{package.name}', files)}/copyright", files))
    return replace(package, licenses=entry.metadata.licenses) if entry and entry.metadata else package


def owners(files: Listing, packages: Iterable[Package]) -> dict[str, Package | None]:
    """Returns for each path the package that installed it. A module's bytecode goes with its source."""

    @functools.cache
    def real(folder: str) -> str:
        """Returns a folder's path with its links followed: a package may name /lib for /usr/lib."""
        done = "/"
        for name in filter(None, folder.split("/")):
            done = _resolve(posixpath.normpath(posixpath.join(done, name)), files)
        return done

    found: dict[str, Package | None] = dict.fromkeys(files)
    for package in packages:
        for listed in package.files:
            folder, name = posixpath.split(posixpath.join(package.location or "/", listed))
            if (path := posixpath.join(real(folder), name)) in found:
                found[path] = package
    for path in (path for path, owner in found.items() if not owner and path.endswith(".pyc")):
        found[path] = found.get(re.sub(r"/__pycache__/([^/.]+)[^/]*$", r"/\1.py", path))
    return found


def _resolve(path: str, files: Listing) -> str:
    for _ in range(_MAX_LINKS):
        if (entry := files.get(path)) and entry.type == tarfile.SYMTYPE:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(entry.content)))
    return path
