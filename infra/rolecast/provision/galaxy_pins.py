"""Pins the roles and collections that ansible-galaxy installs. Each is locked as an archive of its folder."""

import json
import os
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from rolecast.cache.downloads import sha256_of
from rolecast.lock.fetcher import cached_path, copy_whole
from rolecast.net.artifacts import Artifact
from rolecast.net.urls import hashed

_COLLECTIONS = "collections/ansible_collections"
#: The file name in the pin of an indirect dependency.
_INDIRECT = "dependency.tar"


@dataclass(frozen=True)
class Requirement:
    """An entry of a requirements file."""

    #: "roles" or "collections".
    section: str
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, section: str, entry: object) -> "Requirement":
        """Takes a mapping, or a text such as `git+https://server/repo,version,name`."""
        if isinstance(entry, dict):
            return cls(section, entry)
        keys = ("src", "version", "name") if section == "roles" else ("name",)
        return cls(section, dict(zip(keys, str(entry).split(",", len(keys) - 1), strict=False)))

    @property
    def source(self) -> str:
        return str(next(filter(None, map(self.fields.get, ("src", "source", "name", "role"))), ""))

    @property
    def is_git(self) -> bool:
        return self.source.startswith("git+") or "git" in (self.fields.get("scm"), self.fields.get("type"))

    @property
    def name(self) -> str:
        """The name under which it is installed. A collection from an address has another."""
        last = re.sub(r"(\.git|\.tar\.gz)$", "", self.source.partition(",")[0].rpartition("/")[2])
        return str(self.fields.get("name") or self.fields.get("role") or last)

    @property
    def file(self) -> str:
        """The file name of its pin, which changes with the name and version that are asked for."""
        return f"{hashed(json.dumps([self.name, str(self.fields.get('version', ''))]))}.tar"

    def at(self, version: str) -> "Requirement":
        return replace(self, fields={**self.fields, "version": version})


def held_to(pins: Sequence[Artifact], wanted: Sequence[Requirement]) -> list[Requirement]:
    """Returns the requirements at their locked versions. A role from git with none gets its commit."""
    versions = {(pin.name, pin.file): pin.version for pin in pins if pin.version}
    held = [
        each.at(version) if (version := versions.get((each.name, each.file)) or _commit(each)) else each
        for each in wanted
    ]
    if any(each.section == "collections" and not re.fullmatch(r"\w+\.\w+", each.name) for each in wanted):
        return held  # any of the other pins may be that collection, which no Galaxy server has
    indirect = [pin for pin in pins if pin.file == _INDIRECT and pin.group.startswith("collections")]
    return held + [Requirement("collections", {"name": p.name, "version": p.version}) for p in indirect]


def installed(folder: Path) -> dict[tuple[str, str], Path]:
    """Returns the folder of each role and collection, by its section and name."""
    manifests = folder.glob(f"{_COLLECTIONS}/*/*/MANIFEST.json")
    return {("roles", path.name): path for path in folder.glob("roles/*")} | {
        ("collections", f"{path.parts[-3]}.{path.parts[-2]}"): path.parent for path in manifests
    }


def packed(
    folder: Path, paths: Mapping[tuple[str, str], Path], wanted: Sequence[Requirement], request: str
) -> Iterator[Artifact]:
    """Keeps an archive of each of these folders among the downloads, and yields its pin."""
    files = {(each.section, each.name): each.file for each in wanted}
    for (section, name), path in sorted(paths.items()):
        version = _normalize_version(path)
        with tempfile.NamedTemporaryFile(dir=folder.parent) as archive:
            with tarfile.open(archive.name, "w") as tar:
                tar.add(path, path.relative_to(folder), filter=_without_owner_and_time)
            sha256, file = sha256_of(Path(archive.name)), files.get((section, name), _INDIRECT)
            pin = Artifact("galaxy", name, version, sha256, file, f"{section}.{request}")
            copy_whole(Path(archive.name), cached_path(pin))
        yield pin


def unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")


def _normalize_version(path: Path) -> str:
    """Returns a role's or collection's version, and removes the date from a role's install info."""
    if (note := path / "meta/.galaxy_install_info").is_file():
        version = "".join(str(yaml.safe_load(note.read_bytes()).get("version") or "").split())
        note.write_text(f"version: {json.dumps(version)}\n")
        return version
    manifest = path / "MANIFEST.json"
    return str(json.loads(manifest.read_bytes())["collection_info"]["version"]) if manifest.exists() else ""


def _without_owner_and_time(member: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if member.mode & 0o100 else 0o644
    return member.replace(mtime=0, mode=mode, uid=0, gid=0, uname="", gname="", deep=False)


def _commit(role: Requirement) -> str:
    if role.section != "roles" or not role.is_git:
        return ""
    revision = str(role.fields.get("version") or "HEAD")
    command = ["git", "ls-remote", "--", role.source.removeprefix("git+"), revision, f"{revision}^{{}}"]
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    rows = subprocess.run(command, env=env, input="", capture_output=True, text=True).stdout.splitlines()
    commits = {name: commit for commit, name in map(str.split, rows)}
    names = [f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}", f"refs/heads/{revision}", revision]
    return next(filter(None, map(commits.get, names)), "")  # for none, ansible-galaxy says what is wrong
