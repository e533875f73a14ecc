"""Asks a Python package index what an update would take in place of a locked file."""

import functools
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from email.parser import BytesHeaderParser
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

from packaging.requirements import Requirement
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from rolecast.cache import downloads
from rolecast.lock.fetcher import ArtifactFetcher
from rolecast.lock.indexes import sha256_at
from rolecast.lock.requests import Requests
from rolecast.net.artifacts import Artifact, plain_name
from rolecast.net.transfer import NotFoundError
from rolecast.packages.pip import pip_settings

_OWN_INDEX = re.compile(r"(?i)index.url|pip\S* .*\s-i\s|pip\.conf|uv\.toml")
_MORE_PLACES = re.compile(r"(?i)extra.index|find.links|--pre\b|--index\s|pip\S* .*\s-f\s")
#: A download that may hold requirements.
_HAS_SOURCES = re.compile(r"\.(txt|in|toml|whl|zip|tgz|tar(\.\w+)?)$")


class _Link(NamedTuple):
    file: Artifact
    version: Version
    requires_python: str | None


class PipIndexes:
    def __init__(self, requests: Requests, locked: Sequence[Artifact]) -> None:
        """`locked` is all that the image took."""
        self._requests, self._text, self._locked = requests, requests.text, locked
        self._requirements = functools.cache(_requirements)

    def newest(self, file: Artifact) -> Artifact | None:
        """Answers if there is no newer version, or if nothing could make pip pass the newest over."""
        links = [link for page in self._pages(file) for link in _links(page, file)]
        if not (own := next((link for link in links if link.file.filename == file.filename), None)):
            return None
        newer = [link for link in links if link.version > own.version]
        if not (
            newer := [link for link in newer if own.version.is_prerelease or not link.version.is_prerelease]
        ):
            return file if own.file.sha256 in ("", file.sha256) else None
        newest = max(link.version for link in newer)
        alike = [
            link.file
            for link in newer
            if link.version == newest and link.requires_python == own.requires_python
            if link.file.filename.split("-")[2:] == file.filename.split("-")[2:]
            and file.filename.endswith(".whl")
        ]
        if not (alike and self._is_free(file, newest)):
            return None
        new = replace(alike[0], sha256=alike[0].sha256 or sha256_at(alike[0].url))
        return new if self._requirements(new) == self._requirements(file) else None

    def _pages(self, file: Artifact) -> list[str]:
        """Returns the package's page in each index that its step used, or none if those are not known."""
        has_unread_files = not self._requests.is_complete and "requirements" in self._text
        if file.group or has_unread_files or _MORE_PLACES.search(self._text):
            return []
        if _OWN_INDEX.search(self._text):  # a plain index keeps the files beside their page
            return [urljoin(file.url, ".")] if file.url.startswith("http") else []
        host = pip_settings()
        if "index-url" not in host:  # only the image's pip knows its default
            return []
        indexes = [host["index-url"], *host.get("extra-index-url", "").split()]
        return [f"{index.rstrip('/')}/{file.name}/" for index in indexes]

    def _is_free(self, file: Artifact, version: Version) -> bool:
        """Returns whether the project and the other packages surely accept a version."""
        if self._requests.limits(file.name):
            return False
        if any(
            each.kind == "git" or (each.kind == "url" and _HAS_SOURCES.search(each.file))
            for each in self._locked
        ):
            return False
        needs = [self._requirements(each) for each in self._locked if each.kind == "pip"]
        return None not in needs and all(
            version in each.specifier
            for of in needs
            for each in of or ()
            if plain_name(each.name) == file.name
        )


class _Anchors(HTMLParser):
    def __init__(self, page: bytes) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []
        self.feed(page.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [dict(attrs)] * (tag == "a")


def _links(page: str, locked: Artifact) -> list[_Link]:
    """Returns the files on a package's page, but for those that were yanked."""
    links = []
    with suppress(NotFoundError):
        for anchor in _Anchors(downloads.read(page)).found:
            url, fragment = urldefrag(urljoin(page, anchor.get("href") or ""))
            name = unquote(url.partition("?")[0].rpartition("/")[2])
            with suppress(ValueError):
                project, version, *_ = (
                    parse_wheel_filename if name.endswith(".whl") else parse_sdist_filename
                )(name)
                sha256 = "".join(re.findall(r"^sha256=([0-9a-f]{64})$", fragment))
                file = replace(locked, version=str(version), sha256=sha256, file=name, url=url)
                if project == locked.name and "data-yanked" not in anchor:
                    links.append(_Link(file, version, anchor.get("data-requires-python")))
    return links


def _requirements(file: Artifact) -> frozenset[Requirement] | None:
    """Returns what a wheel depends on, or None if that cannot be read."""
    if not (file.filename.endswith(".whl") and (path := ArtifactFetcher().find([file]).get(file))):
        return None
    with suppress(zipfile.BadZipFile, ValueError, StopIteration), zipfile.ZipFile(path) as wheel:
        name = next(each for each in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", each))
        fields = BytesHeaderParser().parsebytes(wheel.read(name))
        return frozenset(map(Requirement, fields.get_all("Requires-Dist", ())))
    return None
