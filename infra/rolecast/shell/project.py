"""The project that a shell belongs to: its spec, its checkout, and the images that it has entered."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rolecast import settings
from rolecast.atomic import write_file
from rolecast.cache.inputs import digest

_SPECS = ("rolecast.yaml", "rolecast.yml")


@dataclass(frozen=True)
class Project:
    #: That of the nearest spec, or else the top of the checkout, or else the current one.
    folder: Path
    spec: Path | None
    #: The folder to mount.
    top: Path
    #: git's own folder, if it lies outside `top`, as for a worktree or a submodule.
    git_folder: Path | None

    @property
    def key(self) -> str:
        return digest(str(self.folder))[:12]

    @property
    def state(self) -> Path:
        """The folder of what rolecast remembers about this project's shells."""
        path = states_folder() / self.key
        if not path.is_dir():
            path.mkdir(0o700, parents=True, exist_ok=True)
            write_file(path / "folder", [os.fsencode(self.folder)])
        return path

    def entered(self) -> dict[str, str]:
        """Returns the images that were built for shells here, the latest last, with their variants' keys."""
        with suppress(OSError, ValueError):
            return dict(json.loads((states_folder() / self.key / "entered.json").read_bytes()))
        return {}

    def remember(self, ref: str, variant: str) -> None:
        others = {name: key for name, key in self.entered().items() if name != ref}
        write_if_changed(self.state / "entered.json", json.dumps(others | {ref: variant}).encode())


def states_folder() -> Path:
    return settings.cache_dir() / "shell" / f"projects-v1-{os.getuid()}"


def deleted_projects() -> list[Project]:
    """Returns the projects that have had a shell, and whose folders are gone."""
    folders = [Path(os.fsdecode(file.read_bytes())) for file in states_folder().glob("*/folder")]
    return [Project(folder, None, folder, None) for folder in folders if not os.path.lexists(folder)]


def find_project(current: Path) -> Project:
    specs = (folder / name for folder in _upwards(current) for name in _SPECS)
    spec = next(filter(os.path.isfile, specs), None)
    start = spec.parent if spec else current
    # A home that is a checkout, for its dotfiles, also holds the user's keys.
    homes = {Path(os.path.realpath(os.path.expanduser("~")))} - {start}
    top = next((up for up in _upwards(start) if up not in homes and _git_folder(up)), start)
    common = _git_folder(top)
    return Project(start if spec else top, spec, top, None if not common or top in common.parents else common)


def write_if_changed(path: Path, data: bytes) -> None:
    """Replaces a file at one stroke, since another shell may be reading it."""
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return
    write_file(path, [data])
    path.chmod(0o644)


def _upwards(folder: Path) -> Iterator[Path]:
    """Yields a folder and its parents, but none such as /tmp, where anyone could have left a spec."""
    yield folder
    for parent in folder.parents:
        if parent.stat().st_mode & stat.S_ISVTX:
            return
        yield parent


def _git_folder(top: Path) -> Path | None:
    """Returns the folder with the objects of the checkout whose top this is, or None if it is none."""
    folder = top / ".git"
    with suppress(OSError, ValueError):
        if folder.is_file():
            folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
        if (folder / "commondir").is_file():
            folder /= os.fsdecode((folder / "commondir").read_bytes()).rstrip("\r\n")
        if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return folder.resolve()
    return None
