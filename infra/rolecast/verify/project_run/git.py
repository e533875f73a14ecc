"""Asks git about a checkout. No question writes to it, or runs a program that its settings name."""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rolecast.errors import SurroundingsError, UsageError

#: They say where the user's own settings are. Other variables, as in a hook, may name another repository.
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
#: A partial clone would fetch a missing object, with the helpers that its settings name.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_NO_PROGRAMS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-optional-locks")


@dataclass(frozen=True)
class Version:
    """What build backends make a version from."""

    #: The nearest tag with a digit in its name, or "" if there is none.
    tag: str = ""
    #: Whether commits have followed that tag.
    is_past_tag: bool = False


@dataclass(frozen=True)
class Repository:
    """A repository, a submodule or a linked worktree, by the folder that holds its `.git`."""

    top: Path

    @classmethod
    def at(cls, folder: Path) -> "Repository | None":
        """Returns the repository whose top is this folder. A `.git` that leads to none does not count."""
        git_dir = folder / ".git"
        with suppress(OSError, ValueError):
            if git_dir.is_file():
                git_dir = folder / os.fsdecode(git_dir.read_bytes().removeprefix(b"gitdir:").strip())
            if os.path.lexists(git_dir / "HEAD") or (not os.access(git_dir, os.X_OK) and git_dir.exists()):
                return cls(folder)
        return None

    @classmethod
    def around(cls, project: Path) -> "Repository | None":
        """Returns the repository that a folder belongs to. A folder that it ignores whole belongs to none."""
        for folder in (project, *project.parents):
            if found := cls.at(folder):
                return None if folder != project and found._ignores(project) else found
            if (folder / ".git").is_file():
                raise UsageError(
                    f"{folder}/.git names a repository that is not there, so what git ignores is not known",
                    "mount the main checkout too, run `git worktree repair`, or remove that file.",
                )
        return None

    def files(self, folder: Path) -> dict[str, bool]:
        """Returns the paths below a folder that git does not ignore, each with whether it is tracked.

        Deleted files are among them. A repository inside this one is a single path.
        """
        done = self._git(folder, "ls-files", "-zt", "--cached", "--others", "--exclude-standard")
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise UsageError(f"git cannot list the files of {folder}: {said}", "repair the repository.")
        return {row[2:].rstrip("/"): row[0] != "?" for row in os.fsdecode(done.stdout).split("\0") if row}

    def version(self) -> Version:
        done = self._git(self.top, "describe", "--tags", "--long", "--candidates=1", "--match=*[0-9]*")
        if done.returncode:
            return Version()
        tag, commits, _ = done.stdout.decode(errors="replace").rsplit("-", 2)
        return Version(tag, commits != "0")

    def _ignores(self, folder: Path) -> bool:
        return not self._git(folder, "check-ignore", "--quiet", ".").returncode and not self.files(folder)

    def _git(self, folder: Path, *words: str) -> "subprocess.CompletedProcess[bytes]":
        """Runs git in a folder. Naming the repository lets it read one that belongs to another user."""
        command = ["git", *_NO_PROGRAMS, f"--git-dir={self.top}/.git", f"--work-tree={self.top}"]
        env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
        try:
            return subprocess.run(
                [*command, "-C", folder, *words],
                env=env | _NO_FETCH,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except FileNotFoundError as error:
            message = f"this machine has no git, which must say what it ignores in {self.top}"
            raise SurroundingsError(message, "install git.") from error
