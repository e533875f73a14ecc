"""Finds locked files: in the cache, in a vendor folder, or where their package manager says."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path

from rolecast import settings
from rolecast.atomic import write_file
from rolecast.cache import downloads
from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock.pins import NOWHERE, VENDOR_AGAIN, listed
from rolecast.masking import HIDDEN
from rolecast.net.artifacts import Artifact
from rolecast.net.transfer import NotFoundError
from rolecast.net.urls import login_in, tokens_in, without_secrets
from rolecast.oci.store import CHUNK
from rolecast.packages import git, host
from rolecast.packages.managers import LOCKABLE

#: A vendor folder holds each file as FORMAT/SHA256/NAME.
_FORMAT = "v1"


class ArtifactFetcher:
    def __init__(self, offline: Path | None = None) -> None:
        """With `offline`, it looks only in that vendor folder and in the cache."""
        self.offline = offline
        setting = os.environ.get("ROLECAST_VENDOR_DIR")
        self._vendor = offline or (Path(setting) if setting else None)

    def find(self, files: Iterable[Artifact]) -> dict[Artifact, Path]:
        """Returns the paths of those files that can be found, each checked against its hash."""
        wanted = list(files)
        with ThreadPool(8) as pool:
            paths = pool.map(self._find_one, wanted)
        return {file: path for file, path in zip(wanted, paths, strict=True) if path}

    def keep(self, files: Sequence[Artifact]) -> list[Artifact]:
        """Fills the cache, and returns the files that the controller cannot reach.

        A wrong hash is an error.
        """

        def reach(file: Artifact) -> Path | None:
            try:
                return self._find_one(file)
            except downloads.WrongHashError as error:
                error.hint += " If it changes with each request, list its step under `unpinned` in the spec."
                raise
            except SurroundingsError:
                return None

        with ThreadPool(8) as pool:
            return [file for file, path in zip(files, pool.map(reach, files), strict=True) if not path]

    def require(self, files: Sequence[Artifact]) -> dict[Artifact, Path]:
        """Returns the paths of all these files, and raises if one cannot be found."""
        found = self.find(files)
        if missing := [file for file in files if file not in found]:
            if self.offline:
                raise SurroundingsError(f"{self.offline} lacks {listed(missing)}", VENDOR_AGAIN)
            hint = "point one of those at a copy, or move on with `rolecast lock --update`."
            raise SurroundingsError(f"cannot find {listed(missing)}: {NOWHERE}", hint)
        return found

    def _find_one(self, file: Artifact) -> Path | None:
        if file.kind == "git":
            return self._search_snapshot(file)
        with suppress(NotFoundError):
            return self._fetch(file, [])
        if self._vendor and (vendored := place_in(self._vendor, file)).is_file():
            if (actual := downloads.sha256_of(vendored)) != file.sha256:
                raise downloads.WrongHashError(
                    f"refused {file}: its sha256 should be {file.sha256}, but {vendored} has {actual}",
                    VENDOR_AGAIN,
                )
            copy_whole(vendored, cached_path(file))
        with suppress(NotFoundError):
            urls = [] if self.offline else LOCKABLE[file.kind].addresses(file)
            return self._fetch(
                file, [u for u in dict.fromkeys(map(_with_credentials, urls)) if HIDDEN not in u]
            )
        return None

    def _search_snapshot(self, file: Artifact) -> Path | None:
        """Finds a git repository's snapshot. git checks it when a task clones from it."""
        places = [cached_path(file), *([place_in(self._vendor, file)] if self._vendor else [])]
        if not any(map(Path.is_file, places)) and file.url and not self.offline:
            git.write_snapshot(file, file.url, places[0])
        return next(filter(Path.is_file, places), None)

    @staticmethod
    def _fetch(file: Artifact, urls: Sequence[str]) -> Path:
        return downloads.fetch([downloads.Download(str(file), tuple(urls), file.sha256)])[0]


def write_vendor(folder: Path, files: Sequence[Artifact]) -> None:
    """Adds files to a vendor folder and removes none, so that several specs can share it."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    (folder / _FORMAT).mkdir(parents=True, exist_ok=True)
    absent = [
        file
        for file in files
        if not ((place := place_in(folder, file)).is_file() and downloads.sha256_of(place) == file.sha256)
    ]
    for file, path in ArtifactFetcher().require(absent).items():
        copy_whole(path, place_in(folder, file))


def _with_credentials(url: str) -> str:
    """Gives an address from a record the login and token of the host's own address on that server."""
    scheme, _, rest = url.partition("://")
    for address in () if login_in(url) else host.addresses():
        if without_secrets(address).split("/")[:3] == url.split("/")[:3]:
            for token in tokens_in(without_secrets(address)):
                rest = rest.replace(HIDDEN, token, 1)
            if login := login_in(address):
                return f"{scheme}://{login}@{rest}"
    return f"{scheme}://{rest}"


def cached_path(file: Artifact) -> Path:
    return settings.cache_dir() / "downloads" / file.sha256


def place_in(folder: Path, file: Artifact) -> Path:
    """Returns a file's path in a vendor folder."""
    return folder / _FORMAT / file.sha256 / file.filename


def copy_whole(source: Path, target: Path) -> None:
    """Copies a file so that no reader ever sees a part of it."""
    with source.open("rb") as file:
        write_file(target, iter(lambda: file.read(CHUNK), b""))
