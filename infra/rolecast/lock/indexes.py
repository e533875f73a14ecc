"""Asks an index or a server what an update would take in place of a locked file.

A file gets an answer only where running its step could give no other.
"""

import hashlib
import os
import posixpath
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.pool import ThreadPool

from debian.debian_support import version_compare

from rolecast.errors import SurroundingsError
from rolecast.lock.requests import Requests
from rolecast.net.artifacts import Artifact
from rolecast.net.transfer import transfer
from rolecast.packages.apt.catalog import Catalog

#: For each locked file, the one that would replace it. That is the same file if none would.
Answers = dict[Artifact, Artifact]
_GIT_TIMEOUT = 60


def ask_all(
    files: Sequence[Artifact], by_kind: Mapping[str, Callable[[Artifact], Artifact | None]]
) -> Answers:
    """Asks about several files at a time. A server that fails leaves its file open, for the step to try."""

    def ask(file: Artifact) -> Artifact | None:
        with suppress(SurroundingsError, OSError, subprocess.TimeoutExpired):
            return by_kind[file.kind](file) if file.kind in by_kind else None
        return None

    with ThreadPool(8) as pool:
        return {file: answer for file, answer in zip(files, pool.map(ask, files), strict=True) if answer}


def apt(candidates: Iterable[Artifact], debs: Iterable[Artifact], requests: Requests) -> Answers:
    """Answers from what apt would install. A version that the project names stays as it is."""
    offered, answers = {each.name: each for each in candidates}, {}
    for deb in debs:
        new, asked = offered.get(deb.name), set(requests.apt_versions(deb.name))
        if asked == {deb.version} or (new and new.sha256 == deb.sha256):
            answers[deb] = deb
        elif new and not asked and version_compare(new.version, deb.version) > 0:
            answers[deb] = new
    return answers


def debian(catalog: Catalog, debs: Sequence[Artifact], requests: Requests) -> Answers:
    """Answers from Debian's indexes, for the packages that lie in the same folder of its pool."""
    candidates = [
        replace(deb, version=new["Version"], sha256=new["SHA256"], file=new["Filename"])
        for deb in debs
        if deb.name in catalog and _folder((new := catalog.newest(deb.name))["Filename"]) == _folder(deb.file)
    ]
    answers = apt(candidates, debs, requests)
    return {old: new for old, new in answers.items() if old == new or "Pin-Priority" not in requests.text}


def url(file: Artifact) -> Artifact | None:
    """Answers if the address still gives the locked file. Another body may be due to a header or a login."""
    return file if file.url.startswith("http") and sha256_at(file.url) == file.sha256 else None


def sha256_at(address: str) -> str:
    with tempfile.TemporaryFile() as body:
        transfer(address, body)
        body.seek(0)
        return hashlib.file_digest(body, "sha256").hexdigest()


def git(file: Artifact) -> Artifact | None:
    """Answers if the revision is the locked commit, or still names it."""
    if len(revision := file.name.rpartition("@")[2]) > 6 and file.version.startswith(revision):
        return file
    if not file.url:
        return None
    env = os.environ | {"GIT_ALLOW_PROTOCOL": "git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}
    command = ["git", "ls-remote", "--", file.url, revision, f"{revision}^{{}}"]
    lines = subprocess.run(command, env=env, capture_output=True, text=True, timeout=_GIT_TIMEOUT).stdout
    commits = {ref.removesuffix("^{}"): commit for commit, ref in map(str.split, lines.splitlines())}
    return file if set(commits.values()) == {file.version} else None


def _folder(path: str) -> str:
    return posixpath.dirname(path).replace("pool/updates/", "pool/")
