"""Installs the roles and collections of a project's requirements.yml, in the cache."""

import configparser
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rolecast.cache import keys
from rolecast.cache.build_cache import BuildCache
from rolecast.cache.inputs import InputHasher
from rolecast.cache.paths import PathNames
from rolecast.errors import RolecastError, SurroundingsError, UsageError
from rolecast.lock.pins import VENDOR_AGAIN, Pins
from rolecast.masking import hide
from rolecast.net.artifacts import Artifact
from rolecast.net.urls import hashed
from rolecast.provision import process
from rolecast.provision.messages import LOCALE
from rolecast.spec.reader import read, shown
from rolecast.spec.values import as_yaml

if TYPE_CHECKING:
    from rolecast.provision.galaxy_pins import Requirement

#: The lock's section for roles and collections.
SECTION = "requirements.yml"
_FILES = [
    f"{folder}requirements.{end}" for folder in ("", "roles/", "collections/") for end in ("yml", "yaml")
]
_UNREACHABLE = re.compile(
    r"urlopen error|Could not resolve|unable to access|timed out|HTTP Code: (429|5\d\d)"
)


class Requirements:
    """A project's requirements files, and the folder in which they are installed."""

    def __init__(self, cache: BuildCache, project: Path, pins: Pins) -> None:
        self._cache, self._project, self._pins = cache, project, pins
        self._files = [project / name for name in _FILES if (project / name).is_file()]
        self._wanted = [each for file in self._files for each in _requirements(project, file)]
        #: Named after the requirements, their pins and the local sources. None if there are none.
        self.folder = cache.folder / "galaxy" / keys.galaxy_folder(self._content()) if self._files else None

    @property
    def missing(self) -> bool:
        if self.folder is None:
            return False
        is_renewed = self._cache.no_cache or self._pins.update is not None
        return not self.folder.is_dir() or (is_renewed and self.folder.stat().st_mtime < self._cache.started)

    @property
    def artifacts(self) -> list[Artifact]:
        """The pins of what is installed, except from local sources."""
        if self.folder is None or self.missing:
            return []
        return [Artifact(**each) for each in json.loads((self.folder / "pins.json").read_bytes())]

    def install(self, say: Callable[[str], None], cancelled: threading.Event) -> None:
        assert self.folder is not None
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with self._cache.locked(str(self.folder), cancelled):
            if not self.missing:
                return
            say(f"installing {', '.join(map(shown, self._files))}")
            with tempfile.TemporaryDirectory(dir=self.folder.parent, prefix="partial-") as scratch:
                fresh = Path(scratch, "content")
                fresh.mkdir()
                pins = self._pins.accept(SECTION, self._fill(fresh), ())
                (fresh / "pins.json").write_text(json.dumps([*map(vars, pins)]))
                shutil.rmtree(self.folder, ignore_errors=True)
                fresh.rename(self.folder)

    def _fill(self, folder: Path) -> list[Artifact]:
        """Installs the requirements, from the locked archives if all are at hand. Returns their pins."""
        from rolecast.lock.fetcher import ArtifactFetcher
        from rolecast.provision import galaxy_pins

        local = [each for each in self._wanted if _local_path(self._project, each) and not each.is_git]
        remote, pins = [each for each in self._wanted if each not in local], self._pins.files(SECTION)
        request = hashed(json.dumps([each.file for each in remote]))
        self._install(local, folder, "--no-deps")
        own, archives = galaxy_pins.installed(folder), ArtifactFetcher(self._pins.offline).find(pins)
        is_whole = self._pins.is_whole(SECTION) and any(pin.group.endswith(request) for pin in pins)
        if is_whole and len(archives) == len(pins):
            for archive in archives.values():
                galaxy_pins.unpack(archive, folder)
            return pins
        if self._pins.offline:
            if remote:
                raise SurroundingsError(
                    f"{self._pins.offline} lacks the project's requirements", VENDOR_AGAIN
                )
            return []
        shutil.rmtree(folder)  # ansible-galaxy would pass over the dependencies of what it finds installed
        folder.mkdir()
        self._install([*local, *galaxy_pins.held_to(pins, remote)], folder)
        paths = {name: path for name, path in galaxy_pins.installed(folder).items() if name not in own}
        return list(galaxy_pins.packed(folder, paths, remote, request))

    def _install(self, wanted: Sequence["Requirement"], folder: Path, *options: str) -> None:
        """Runs ansible-galaxy with a temporary home, so that it writes nothing in the user's."""
        if not wanted:
            return
        environment, home = process.environment(self._project), folder.parent / "home"
        if not home.exists():
            home.mkdir()
            if os.path.isfile(token := _token_file(environment)):
                (home / "galaxy_token").symlink_to(token)
        environment |= {
            "ANSIBLE_ROLES_PATH": str(folder / "roles"),
            "ANSIBLE_COLLECTIONS_PATH": str(folder / "collections"),
            "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false",
            "ANSIBLE_HOME": str(home),
            "ANSIBLE_NOCOLOR": "1",
            "LC_ALL": LOCALE,
        }
        file, sections = folder.parent / "requirements.yml", ("roles", "collections")
        file.write_text(as_yaml({s: [dict(e.fields) for e in wanted if e.section == s] for s in sections}))
        command = [sys.executable, "-P", "-m", "ansible", "galaxy", "install", *options, "-r", str(file)]
        done = subprocess.run(
            command,
            cwd=self._project,
            env=environment,
            input="",
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            output = done.stderr.strip() or done.stdout
            raise _error(self._files[0], output.replace(str(file), str(self._files[0])))

    def _content(self) -> Iterator[object]:
        """Yields the requirements, their pins, and a fingerprint of each source on this machine."""
        paths = PathNames(self._project)
        hasher = InputHasher(paths, {}, None)
        yield sorted(pin.sha256 for pin in self._pins.files(SECTION))
        for each in self._wanted:
            yield each.section, dict(each.fields)
            for kind, path in _local_inputs(self._project, each):
                yield hasher.fingerprint(f"{kind}:{paths.name(str(path))}")


def _token_file(environment: Mapping[str, str]) -> Path:
    """Returns the file in which ansible-galaxy looks for its token, unless `token_path` names another."""
    home = environment.get("ANSIBLE_HOME")
    configs = [environment.get("ANSIBLE_CONFIG", ""), "~/.ansible.cfg", "/etc/ansible/ansible.cfg"]
    if not home and (config := next(filter(os.path.isfile, map(os.path.expanduser, configs)), None)):
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=[";"])
        with suppress(configparser.Error, UnicodeError):  # ansible-galaxy says what is wrong with it
            parser.read(config, encoding="utf-8")
        if home := parser.get("defaults", "home", fallback=None):
            home = os.path.join(os.path.dirname(config), os.path.expanduser(os.path.expandvars(home)))
    return Path(os.path.expanduser(home or "~/.ansible"), "galaxy_token").absolute()


def _error(file: Path, output: str) -> RolecastError:
    output = hide(output.partition("Traceback (most recent call last)")[0].strip() or output)
    hint = ""
    if re.search(r"HTTP Code: 40[13]", output):
        hint = "put the token in ~/.ansible/galaxy_token, or under [galaxy_server.NAME] in ansible.cfg."
    kind = SurroundingsError if _UNREACHABLE.search(output) else UsageError
    return kind(f"cannot install {shown(file)}:\n{output}", hint)


def _requirements(project: Path, file: Path, may_include: bool = True) -> Iterator["Requirement"]:
    """Yields a file's entries. It holds a list of roles, or lists under `roles` and `collections`."""
    from rolecast.provision.galaxy_pins import Requirement

    data = read(file).data or []
    for section, entries in data.items() if isinstance(data, dict) else [("roles", data)]:
        if section not in ("roles", "collections") or not isinstance(entries or [], list):
            hint = "write a list of roles, or lists under `roles` and `collections`."
            raise UsageError(f"{shown(file)} is not a file of requirements", hint)
        for each in (Requirement.of(section, entry) for entry in entries or ()):
            if may_include and "include" in each.fields:
                yield from _requirements(project, project / str(each.fields["include"]), may_include=False)
            else:
                yield each


def _local_path(project: Path, wanted: "Requirement") -> Path | None:
    """Returns the source if it is on this machine. Paths start from the project."""
    place = re.split("[,#]", re.sub(r"^(git\+|hg\+)?(file://)?", "", wanted.source))[0]
    path = project / os.path.expanduser(place)
    return path if place and os.path.exists(path) else None


def _local_inputs(project: Path, wanted: "Requirement") -> Iterator[tuple[str, Path]]:
    """Yields the inputs that change with a local source: a git repository's branches, or else its files."""
    if not (path := _local_path(project, wanted)):
        return
    git = next((folder for folder in (path / ".git", path) if os.path.isfile(folder / "HEAD")), None)
    if wanted.is_git and git:
        yield from (("file", git / "HEAD"), ("file", git / "packed-refs"), ("tree", git / "refs"))
        yield from [("tree", git / "reftable")] * (git / "reftable").is_dir()
    else:
        yield "tree" if path.is_dir() else "file", path
