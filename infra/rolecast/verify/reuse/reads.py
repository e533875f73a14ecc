"""Notes what a verification reads on this machine. Its cached result holds only while that is unchanged."""

import hashlib
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, Literal

from msgspec import Struct

from rolecast import settings

_PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"
_LIBRARIES = (sys.prefix + "/lib", sys.base_prefix + "/lib")
_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.posix_spawn")
_EVENTS = ("open", "os.listdir", "os.scandir", *_STARTS_A_PROGRAM)


class Reads(Struct):
    """Files and folders by their absolute paths, each with its SHA-256, or None if it is absent."""

    #: The user's tests, and their helpers and data.
    by_tests: dict[str, str | None] = {}
    #: What rolecast read, such as a checkout's files.
    by_checks: dict[str, str | None] = {}
    #: The folders that the tests listed, each with a hash of its names.
    folders: dict[str, str | None] = {}
    #: The folders in which Python or pytest looked for modules, each with a hash of its modules' names.
    module_folders: dict[str, str | None] = {}
    #: False if a test started a program on this machine, whose reads are not seen.
    complete: bool = True

    def are_current(self) -> bool:
        hashed = (
            (self.by_tests, hash_file),
            (self.by_checks, hash_file),
            (self.folders, _hash_names),
            (self.module_folders, _hash_modules),
        )
        return self.complete and all(now(path) == old for found, now in hashed for path, old in found.items())


class ReadLog:
    """Gathers the reads of this process from now on, by an audit hook, which cannot be removed."""

    def __init__(self) -> None:
        self.reads = Reads()
        self._testing = False
        self._unlogged_thread: int | None = None
        self._written: set[str] = set()
        cache = f"{settings.cache_dir()}{os.sep}"
        self._ignored = (*_LIBRARIES, _PACKAGE, cache, "/proc/", "/sys/", "/dev/")
        sys.addaudithook(self._note)

    @contextmanager
    def user_tests(self) -> Iterator[None]:
        """Marks the time in which pytest runs the user's tests."""
        self._testing = True
        try:
            yield
        finally:
            self._testing = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves out what this thread reads, for work that has a digest of its own."""
        self._unlogged_thread = threading.get_ident()
        try:
            yield
        finally:
            self._unlogged_thread = None

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or threading.get_ident() == self._unlogged_thread:
            return
        if (caller := _caller(sys._getframe(1))) == "nobody":
            return
        if event in _STARTS_A_PROGRAM:
            self.reads.complete &= not (self._testing and caller == "test")
            return
        if isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))
        if f"{path}/".startswith(self._ignored) or path in self._written:
            return
        by_tests = self._testing and caller != "rolecast"
        if event != "open":
            if by_tests and caller == "test":
                self.reads.folders.setdefault(path, _hash_names(path))
            elif by_tests:
                self.reads.module_folders.setdefault(path, _hash_modules(path))
        elif arguments[2] & os.O_TRUNC or arguments[2] & os.O_EXCL:
            self._written.add(path)
        elif arguments[2] & os.O_ACCMODE != os.O_WRONLY and not os.path.isdir(path):
            folder, is_bytecode, name = path.partition("/__pycache__/")
            path = f"{folder}/{name.partition('.')[0]}.py" if is_bytecode else path
            files = self.reads.by_tests if by_tests else self.reads.by_checks
            if path not in files:
                files[path] = hash_file(path)


def hash_file(path: str | Path) -> str | None:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def _caller(frame: FrameType | None) -> Literal["nobody", "rolecast", "test", "loader"]:
    """Returns for whom a library works in this frame. The loaders are Python's import and pytest."""
    is_import = False
    while frame:
        file = frame.f_code.co_filename
        is_import |= file.startswith("<frozen importlib")
        # This hook reads for itself, and pytest deletes the temporary folders of earlier runs.
        if file == __file__ or (file, frame.f_code.co_name) == (shutil.__file__, "rmtree"):
            return "nobody"
        if file.startswith(_PACKAGE):
            return "loader" if file.endswith("pytest_run.py") else "rolecast"
        if not file.startswith((*_LIBRARIES, "<")):
            return "loader" if is_import else "test"
        frame = frame.f_back
    return "test"  # a thread that was given a library's function


def _hash_names(folder: str, *, only_modules: bool = False) -> str | None:
    try:
        names = sorted(name for name in os.listdir(folder) if name != "__pycache__")
    except OSError:
        return None
    if only_modules:
        names = [n for n in names if n.endswith(".py") or os.path.exists(f"{folder}/{n}/__init__.py")]
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()


def _hash_modules(folder: str) -> str | None:
    return _hash_names(folder, only_modules=True)
