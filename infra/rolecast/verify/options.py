"""The options of a verification, and the patterns that name checks."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError

SIZE_LIMIT = "size.limit"


@dataclass(frozen=True)
class Options:
    #: Commands that must be on PATH, each with a dotted prefix of its version, or "" for any.
    expect: Mapping[str, str] = field(default_factory=dict)
    #: Patterns of checks whose findings are accepted, each with the reason.
    waive: Mapping[str, str] = field(default_factory=dict)
    #: The user's own pytest files or folders.
    tests: tuple[Path, ...] = ()
    strict: bool = False
    gpus: bool = False
    devices: tuple[str, ...] = ()
    #: A checkout that the image must fit.
    project: Path | None = None
    #: Patterns of the checks to run; all of them if empty.
    only: tuple[str, ...] = ()
    #: Seconds after which a simple command that uses no processor time counts as hung. Builds get longer.
    timeout: float = 60
    #: The Bazel configs with which the project is built, in the order of a command line.
    configs: tuple[str, ...] = ()
    #: A pattern in `only` that names no check of this image is no error.
    only_if_present: bool = False
    #: Shell commands that must succeed, in order, on a copy of `project`, or else of the current folder.
    run: tuple[str, ...] = ()
    #: The most bytes that the image may have, unpacked.
    max_size: int | None = None

    def __post_init__(self) -> None:
        if self.run and not self.project:
            if (folder := Path.cwd()) in (Path(folder.root), Path(os.path.realpath(os.path.expanduser("~")))):
                raise UsageError(f"--run would copy all of {folder}", "name the checkout with --project.")
            object.__setattr__(self, "project", folder)

    def chooses(self, check_id: str) -> bool:
        """Returns whether a check is to run."""
        return not self.only or any(may_report(check_id, pattern) for pattern in self.only)

    @property
    def tests_root(self) -> Path:
        """The innermost folder that holds all of `tests`. No conftest.py above it is read."""
        paths = [test.resolve() for test in self.tests]
        return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))

    def test_files(self) -> list[Path]:
        """Returns the files of `tests`, and each conftest.py above them that pytest reads."""
        files = [file for test in self.tests for file in _files_in(test)]
        above = (folder for test in self.tests for folder in test.resolve().parents)
        files += [folder / "conftest.py" for folder in above if folder.is_relative_to(self.tests_root)]
        return list(filter(Path.is_file, dict.fromkeys(files)))

    def checkout_digest(self) -> str:
        """Returns a hash of all that the commands can read of the project, or "" if there are none."""
        if not (self.project and self.run):
            return ""
        from rolecast.verify.project_run.digest import checkout_digest

        return checkout_digest(self.project)

    def project_digest(self) -> str:
        """Returns a hash of the files that the checks read of the project, or "" if there is no project."""
        if not self.project:
            return ""
        from rolecast.checkout.project import Project

        return Project(self.project).digest

    def validate(self) -> None:
        for name in self.expect:
            if not re.fullmatch(r"\w[\w.+-]*", name):
                raise UsageError(f'cannot expect "{name}"', "give a command's name, as in clang=17.")
        for pattern, reason in self.waive.items():
            if not reason.strip():
                raise UsageError(f'the waiver of "{pattern}" gives no reason', "say why it is acceptable.")
        for test in self.tests:
            if not test.exists():
                raise UsageError(f"no tests at {test}")
        if self.project and not self.project.is_dir():
            raise UsageError(f"the project {self.project} is not a folder")
        if self.configs and not self.project:
            raise UsageError("--config names a config of a checkout", "give --project too.")
        if isinstance(self.run, str):
            raise UsageError("run is one text", "give a list of commands.")
        if any(not command.strip() or "\0" in command for command in self.run):
            raise UsageError("--run needs a shell command", "give one, as in --run 'cmake -B build'.")
        if self.max_size is not None and not (isinstance(self.max_size, int) and self.max_size > 0):
            raise UsageError(f"max_size is {self.max_size!r}", "give a number of bytes above zero.")
        if not 0 < self.timeout <= 86400:
            raise UsageError(f"a timeout of {self.timeout:g} seconds is out of range", "give 1 to 86400.")

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "expect": {name: str(version) for name, version in self.expect.items()},
            "waive": dict(self.waive),
            "tests": [str(test.resolve()) for test in self.tests],
            "project": self.project and str(self.project.resolve()),
            "project_digest": self.project_digest(),  # a cached pass is looked up by this document
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "Options":
        converted: dict[str, Any] = {
            "tests": tuple(map(Path, document["tests"])),
            "project": document["project"] and Path(document["project"]),
            "devices": tuple(document["devices"]),
            "only": tuple(document["only"]),
            "configs": tuple(document.get("configs", ())),
            "run": tuple(document["run"]),
        }
        return cls(**{key: value for key, value in document.items() if key != "project_digest"} | converted)


def _files_in(test: Path) -> Iterator[Path]:
    yield test
    for folder, folders, names in os.walk(test):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names))


def selects(pattern: str, check_id: str) -> bool:
    """Returns whether a pattern names a check: in full, without its brackets, by its group, or with `*`."""
    wanted = ".*".join(map(re.escape, pattern.split("*")))
    return re.fullmatch(rf"{wanted}((\.|::|\[).*)?", check_id, re.DOTALL) is not None


def may_report(check_id: str, pattern: str) -> bool:
    """Returns whether a pattern names the check, or one of its findings, as in CHECK[SUBJECT]."""
    return selects(pattern, check_id) or pattern.startswith(f"{check_id}[")
