"""Lists what an entry of `copy` takes from the project or from an image."""

import glob
import os
import posixpath
import re
import stat
import tarfile
from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rolecast.build.copy.ignore import IgnoreRules
from rolecast.cache.paths import PathNames, within
from rolecast.errors import UsageError
from rolecast.oci.store import CHUNK
from rolecast.oci.tree import File, FileTree
from rolecast.spec import CopyEntry
from rolecast.spec.reader import shown

_TYPES = {stat.S_IFREG: tarfile.REGTYPE, stat.S_IFDIR: tarfile.DIRTYPE, stat.S_IFLNK: tarfile.SYMTYPE}
_GIT_CONFIG = re.compile(r".*/\.git/(?:(?:modules|worktrees)/.+/)?config(?:\.worktree)?")
#: In such a file: a header for each request, a helper that may print a token, and the login in an address.
_GIT_CREDENTIALS = re.compile(
    rb"(?im)^[ \t]*(?:extraheader|helper)[ \t]*=.*\n?|(?:(?<=http://)|(?<=https://))[^/\s]+@"
)
_PRIVATE = "rolecast's cache and outputs, and the vault's password, are never copied either."


@dataclass(frozen=True)
class Item:
    """A file of any kind to be written. Its header's name is its path from the destination."""

    header: tarfile.TarInfo
    read: Callable[[], Iterable[bytes]] = tuple
    #: Where it comes from: a path of the project, or a file of an image.
    origin: str | File | None = None


def project_items(entry: CopyEntry, project: Path, private: Collection[str] = ()) -> list[Item]:
    """Returns the files that an entry takes from the project, each folder before its content.

    It leaves out the real paths in `private`, git's credentials and what a .dockerignore names.
    """
    checkout, items = PathNames(project).checkout, []
    for source in entry.sources:
        source = posixpath.normpath(source)
        if source.startswith("/"):
            raise UsageError(
                f"{entry.where}: {source} is not in the project", "write it from the spec's folder."
            )
        is_literal = os.path.lexists(project / source)
        names = [source] if is_literal else sorted(glob.glob(source, root_dir=project, include_hidden=True))
        if not names:
            raise UsageError(f"{entry.where}: there is no {shown(project / source)}")
        for name in names:
            if not within(os.path.realpath(project / name), checkout):
                raise UsageError(
                    f"{entry.where}: {name} leads out of the project", "move it into the checkout."
                )
        found = [item for name in names for item in _project_source(project, name, private, entry.where)]
        if not found:
            raise UsageError(f"{entry.where}: .dockerignore leaves out all of {source}", _PRIVATE)
        items += found
    return items


def image_items(entry: CopyEntry, tree: FileTree, image: str) -> list[Item]:
    """Returns the files that an entry takes from an image, with their owners, modes and times."""

    def walk(file: File, name: str) -> Iterator[Item]:
        header = copy(file.header)
        header.name = name
        yield Item(header, partial(tree.read, file), file)
        for child in sorted(file.children):
            yield from walk(file.children[child], posixpath.join(name, child))

    items: list[Item] = []
    for source in entry.sources:
        files = [(path, file) for path in tree.glob(source) if (file := tree.get(tree.resolve(path)))]
        if not files:
            raise UsageError(f"{entry.where}: {image} has no {source}")
        for path, file in files:
            items += walk(file, "" if file.header.isdir() else posixpath.basename(path))
    return items


def _rules_for(project: Path, source: Path) -> list[IgnoreRules]:
    """Returns the project's rules and, for a source outside it, those of each folder down to the source."""
    checkout = PathNames(project).checkout
    above = [] if source.is_relative_to(project) else [source, *source.parents]
    return [IgnoreRules(folder) for folder in [project, *above] if folder.is_relative_to(checkout)]


def _project_source(project: Path, source: str, private: Collection[str], where: str) -> Iterator[Item]:
    """Yields one source and what lies in it. A link is followed only if it is the source itself."""
    top = os.path.normpath(project / source)
    rules, real = _rules_for(project, Path(top)), os.path.realpath(top)

    def walk(path: str, name: str, status: os.stat_result) -> Iterator[Item]:
        if real + path[len(top) :] in private or path.endswith("/.git-credentials"):
            return
        ignoring, inner = [each for each in rules if each.ignores(path)], list[Item]()
        if stat.S_ISDIR(status.st_mode) and all(each.may_keep_some_of(path) for each in ignoring):
            for child in sorted(os.listdir(path)):
                inner += walk(f"{path}/{child}", posixpath.join(name, child), os.lstat(f"{path}/{child}"))
        if (inner or not ignoring) and stat.S_IFMT(status.st_mode) in _TYPES:  # not sockets, pipes or devices
            yield _project_item(path, name, status)
        yield from inner

    try:
        status = os.stat(top)
        yield from walk(top, "" if stat.S_ISDIR(status.st_mode) else posixpath.basename(source), status)
    except RecursionError:
        raise UsageError(f"{where}: the folders in {source} are nested too deep") from None
    except OSError as error:
        raise UsageError(f"{where}: cannot read {shown(error.filename)}: {error.strerror}") from error


def _project_item(path: str, name: str, status: os.stat_result) -> Item:
    """Drops what differs between checkouts: the owner, the time, and the modes that a umask of 002 adds."""
    header = tarfile.TarInfo(name)
    header.type, header.mode = _TYPES[stat.S_IFMT(status.st_mode)], status.st_mode & 0o755
    if header.issym():
        header.linkname, header.mode = os.readlink(path), 0o777
    elif header.isreg():
        header.size = status.st_size
        if not os.access(path, os.R_OK):
            raise PermissionError(None, "Permission denied", path)
        if _GIT_CONFIG.fullmatch(path):
            header.size = len(text := _GIT_CREDENTIALS.sub(b"", Path(path).read_bytes()))
            return Item(header, lambda: [text], path)

    def read() -> Iterator[bytes]:
        with open(path, "rb") as file:
            yield from iter(partial(file.read, CHUNK), b"")

    return Item(header, read, path)
