"""Lists what the copy of a checkout holds."""

import os
import posixpath
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rolecast import settings
from rolecast.cache.paths import within
from rolecast.errors import UsageError
from rolecast.oci import tars
from rolecast.verify.project_run.git import Repository, Version

#: The copy's top folder. Its name is fixed, so that nothing depends on where the checkout lies.
TOP = "checkout"
#: Version control's own files, which hold logins.
_NEVER_COPIED = frozenset({"..", ".git", ".git-credentials", ".hg", ".svn", ".jj"})
#: Where no git says what is ignored, these mark a folder that a tool made for this machine.
_MADE_BY_TOOLS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "meson-private"})
_VENDORED = re.compile(r"(?:^|/)v1/[0-9a-f]{64}/[^/]+$")
#: How every archive of --output begins.
_ARCHIVE_START = tars.folder_header("blobs").tobuf() + tars.folder_header("blobs/sha256").tobuf()
_SMALLEST_IMAGE = 1 << 16


class Listing:
    """The files, links and folders of a project that are copied, and the versions of its repositories.

    It depends on the project alone, and on no option, so `build` and `verify` see the same copy.
    """

    def __init__(self, project: Path) -> None:
        self.project = Path(os.path.realpath(project))
        #: By their paths from the project. Each folder comes before its content.
        self.entries: dict[str, os.stat_result] = {}
        #: By the paths of their top folders in the copy. A repository comes before those inside it.
        self.versions: dict[str, Version] = {}
        self._cache = os.path.relpath(settings.cache_dir(), self.project)
        self._is_copied = {"": True}
        with reading():
            repository = Repository.around(self.project)
            #: Where the project lies in the copy: as far below the top as it does in its repository.
            self.root = str(TOP / self.project.relative_to(repository.top)) if repository else TOP
            if repository:
                self.versions[TOP] = repository.version()
            self._add_all("", repository)

    def path(self, name: str) -> str:
        return f"{self.project}/{name}"

    def link_target(self, name: str) -> str:
        """Returns what a link names in the copy. It never leads back to the checkout itself."""
        target, folder = os.readlink(self.path(name)), posixpath.dirname(name)
        if not target.startswith("/") and not within(posixpath.normpath(f"./{folder}/{target}"), ".."):
            return target
        if within(real := os.path.realpath(self.path(name)), str(self.project)):
            return os.path.relpath(real, self.path(folder))
        # Engines refuse an archive with a relative link that leads out of it.
        return target if target.startswith("/") else f"/outside-the-checkout/{posixpath.basename(target)}"

    def _add_all(self, folder: str, repository: Repository | None) -> None:
        found = repository.files(self.project / folder) if repository else dict.fromkeys(self._walk())
        names = {posixpath.join(folder, name): is_tracked for name, is_tracked in found.items()}
        for name, is_tracked in names.items():
            if not is_tracked and name.endswith("/oci-layout"):
                self._is_copied[posixpath.dirname(name)] = False
        for name in sorted(names):
            if _VENDORED.search(name) or not (status := self._status(name)):
                continue
            if stat.S_ISDIR(status.st_mode):
                if self._add_folder(name) and (inner := Repository.at(self.project / name)):
                    self.versions[f"{self.root}/{name}"] = inner.version()
                    self._add_all(name, inner)
            elif stat.S_ISLNK(status.st_mode) or (
                stat.S_ISREG(status.st_mode) and (names[name] or not self._is_image(name, status))
            ):
                self.entries[name] = status

    def _walk(self) -> Iterator[str]:
        """Yields the files, links, empty folders and repositories of a project that is in no repository."""
        folders = [""]
        while folders:
            with os.scandir(self.path(folder := folders.pop())) as scan:
                kinds = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
            if folder:
                if not kinds or (".git" in kinds and Repository.at(self.project / folder)):
                    yield folder
                    continue
                if folder == self._cache or not _MADE_BY_TOOLS.isdisjoint(kinds):
                    continue
            for name in kinds.keys() - _NEVER_COPIED:
                if kinds[name]:
                    folders.append(posixpath.join(folder, name))
                else:
                    yield posixpath.join(folder, name)

    def _status(self, name: str) -> os.stat_result | None:
        """Returns None for a path that is gone, is left out, or lies behind a link."""
        folder, _, last = name.rpartition("/")
        if last not in _NEVER_COPIED and name != self._cache and self._add_folder(folder):
            with suppress(FileNotFoundError):
                return os.lstat(self.path(name))
        return None

    def _add_folder(self, name: str) -> bool:
        """Adds a folder and those above it, and returns whether what lies in it may be copied."""
        if name not in self._is_copied:
            status = self._status(name)
            self._is_copied[name] = bool(status and stat.S_ISDIR(status.st_mode))
            if status and self._is_copied[name]:
                self.entries[name] = status
        return self._is_copied[name]

    def _is_image(self, name: str, status: os.stat_result) -> bool:
        if status.st_size < _SMALLEST_IMAGE or status.st_size % 512:
            return False
        with open(self.path(name), "rb") as file:
            return file.read(len(_ARCHIVE_START)) == _ARCHIVE_START


@contextmanager
def reading() -> Iterator[None]:
    """Turns a failure to read the checkout into a UsageError."""
    try:
        yield
    except OSError as error:
        hint = "make it readable, or have git ignore it."
        raise UsageError(f"cannot copy {error.filename or 'the checkout'}: {error.strerror}", hint) from error
    except RecursionError:
        raise UsageError("the checkout's folders are nested too deep") from None
