"""Notes what this process and its forked workers read on the controller, as a compiler's depfile does."""

import errno
import json
import mmap
import os
import re
import site
import socket
import stat
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rolecast
from rolecast.cache.paths import PathNames, within
from rolecast.provision.messages import Job
from rolecast.provision.runner import plugins
from rolecast.provision.runner.compat import Function, around
from rolecast.settings import SHIPPED, cache_dir

#: Notes that are not inputs. The first starts the reason why a step cannot be cached; the second says that
#: the step has decrypted a vault, and the third that it has included a password from a file of the user's.
REMARKS = UNTRACKED, DECRYPTED, PASSWORD = "untracked:", "decrypted:", "password:"
#: How far a read counts: not at all, for the playbook as a whole, or also for the step that is running.
OFF, PLAYBOOK, STEP = range(3)
#: A special level: the note counts for every step that uses one of the project's plugins.
_BY_PLUGIN = -1
_KEPT_BY_PLUGINS = ("file:", "list:", "env:", "cwd:", UNTRACKED, DECRYPTED)
_THIRD_PARTY = re.compile(r"<packages>/(?!ansible|jinja2/|mitogen/)")
_OURS = str(Path(rolecast.__file__).parent)

_COMMANDS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_FILE_EVENTS = {"open": "file", "os.listdir": "list", "os.scandir": "list"}
#: These read the environment for themselves, or to find files that are then noted.
_MACHINERY = ("/tempfile.py", "/locale.py", "/gettext.py", "/shutil.py", "/ansible/utils/", "/importlib/")


class Trace:
    """Collects the reads. Workers are forked processes, so all of them append their notes to one file."""

    def __init__(self, job: Job, paths: PathNames) -> None:
        self._paths = paths
        #: Ansible looks whether the spec is there. Only its play counts, and that is in the playbook's key.
        self._inline_spec = (job.playbook, os.fsencode(job.playbook)) if job.playbook_text else ()
        path = os.path.join(job.scratch, "trace")
        self._log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._reader = open(path, "rb")  # noqa: SIM115
        self._local = threading.local()
        self._ceiling = STEP
        self._written: set[tuple[int, str]] = set()
        self._process = os.getpid()
        #: Set by any process whose note could not be written. It is shared with the forks.
        self._write_error = mmap.mmap(-1, 1)
        libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
        libraries += [*map(os.path.realpath, libraries)]
        ignored = [*libraries, job.scratch, str(cache_dir()), _OURS, "/proc", "/sys", "/dev"]
        traced = [
            str(SHIPPED / "roles"),
            str(SHIPPED / "playbooks"),
            paths.project,
            *filter(None, [job.galaxy]),
        ]
        traced += [os.path.join(folder, "ansible_collections") for folder in libraries]
        #: Whether reads in a folder count. The innermost folder decides, and elsewhere they do.
        self._folders = dict.fromkeys(ignored, False) | dict.fromkeys([*traced, "/dev/shm"], True)
        self._folders = dict(sorted(self._folders.items(), key=lambda item: -len(item[0])))
        #: The Python files of the project's plugins, and of what they import.
        self._plugin_code: set[str] = set()
        #: What that code read while it was loaded, or in the main process. It may keep it for later steps.
        self.read_by_plugins: set[str] = set()
        #: Words that name the present task, for the notes that make its step always run.
        self.task = "it"
        #: Every note since the start, whatever its step.
        self.everything: set[str] = set()
        #: The files that were there when they were looked at.
        self.present: set[str] = set()
        #: Files whose only effect is on variables, which are tracked one by one.
        self.variable_files: frozenset[str] = frozenset()

    @property
    def level(self) -> int:
        return min(self._ceiling, int(getattr(self._local, "level", STEP)))

    @contextmanager
    def limited(self, level: int, for_variables: bool = False) -> Iterator[None]:
        before = vars(self._local).copy()
        self._local.level = min(level, self.level)
        self._local.for_variables = for_variables or self.for_variables
        try:
            yield
        finally:
            vars(self._local).clear()
            vars(self._local).update(before)

    @property
    def for_variables(self) -> bool:
        return bool(getattr(self._local, "for_variables", False))

    def stop(self) -> None:
        self._ceiling = OFF

    def note(self, name: str, level: int = STEP) -> None:
        """Notes an input by its name, or something that cannot be tracked."""
        level = min(level, self.level)
        if name.startswith(UNTRACKED):
            name = f"{UNTRACKED}{self.task} {name.removeprefix(UNTRACKED)}"
        if self.for_variables and name in self.variable_files:
            level = min(level, PLAYBOOK)
        if self._plugin_code and self.level != OFF and name.startswith(_KEPT_BY_PLUGINS):
            outlasts_the_task = self.level < STEP or os.getpid() == self._process
            if outlasts_the_task and self._is_in_plugin():
                self._write(_BY_PLUGIN, name)
        if level != OFF:
            self._write(level, name)

    def _write(self, level: int, name: str) -> None:
        if (level, name) not in self._written:
            self._written.add((level, name))
            line = json.dumps([level, name]).encode() + b"\n"
            try:
                if os.write(self._log, line) < len(line):
                    self._write_error[0] = errno.ENOSPC
            except OSError as error:  # raised here, Ansible might take it for the error of the file it opens
                self._write_error[0] = error.errno or errno.EIO

    def _is_in_plugin(self) -> bool:
        """Says whether a plugin's code is the caller. Its own search for other plugins does not count."""
        for file in _callers(1000):
            if file in self._plugin_code or file.endswith("/ansible/plugins/loader.py"):
                return file in self._plugin_code
        return False

    def note_path(self, kind: str, raw: Any) -> None:
        if self.level == OFF or not isinstance(raw, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(raw))
        if self._counts(path, kind):
            for name in self._paths.names(path)[: 1 if kind == "present" else 2]:
                self.note(f"{kind}:{name}")

    def collect(self) -> set[str]:
        """Returns the notes for the step since the last call."""
        if code := self._write_error[0]:
            raise OSError(code, os.strerror(code), self._reader.name)
        notes = [json.loads(line) for line in self._reader.readlines()]
        self._written.clear()
        self.present |= {"file:" + name.partition(":")[2] for _, name in notes if name.startswith("present:")}
        notes = [(level, name) for level, name in notes if not name.startswith("present:")]
        self.everything |= {name for _, name in notes}
        self.read_by_plugins |= {name for level, name in notes if level == _BY_PLUGIN}
        return {name for level, name in notes if level == STEP}

    def _counts(self, path: str, kind: str) -> bool:
        if "__pycache__" in path:
            return False
        inside = next((counts for folder, counts in self._folders.items() if within(path, folder)), None)
        if inside is not None:
            return inside
        return kind == "list" or not any(within(folder, path) for folder in self._folders)  # on the way there

    def install(self) -> None:
        sys.addaudithook(self._audit)
        for name in ("stat", "lstat", "access", "readlink"):
            original = getattr(os, name)
            replacement = around(os, name)(self._look)
            for capable in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                if original in capable:
                    capable.add(replacement)
        around(os, "getcwd")(self._get_folder)
        around(type(os.environ), "__getitem__")(self._get_variable)
        around(type(os.environ), "__iter__")(self._list_variables)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
            if not isinstance(args[0], int) and self._counts(os.path.abspath(os.fsdecode(args[0])), "file"):
                self.note(UNTRACKED + "writes a file on the controller")
        elif kind := _FILE_EVENTS.get(event):
            if not any("importlib" in name for name in _callers(3)) or kind == "file":
                self.note_path(kind, "." if args[0] is None else args[0])
        elif event == "exec":
            self._run_module(getattr(args[0], "co_filename", ""))
        elif event == "import" and self._plugin_code and self._is_in_plugin():
            self._look_for_module(args[0])
        elif event in _COMMANDS:
            self.note(UNTRACKED + "runs a command on the controller")
        elif event in ("socket.connect", "socket.sendto") and args[0].family != socket.AF_UNIX:
            self.note(UNTRACKED + "uses the controller's network")

    def _run_module(self, file: str) -> None:
        """Notes a Python file that is being loaded. With its bytecode cached, the file is never opened."""
        if not file.endswith(".py") or not os.path.isabs(file) or self.level == OFF:
            return
        is_imported = bool(self._plugin_code) and self._is_in_plugin()
        if self._counts(file, "file"):
            with self.limited(OFF):
                if plugins.origin(file) != plugins.FOREIGN:
                    return
            self._plugin_code.add(file)
            for name in self._paths.names(file):
                self._write(_BY_PLUGIN if is_imported else PLAYBOOK, f"file:{name}")
        elif is_imported and _THIRD_PARTY.match(name := self._paths.name(file)):
            self._write(_BY_PLUGIN, f"file:{name}")

    def _look_for_module(self, name: str) -> None:
        """Notes the places where an import may find a module, also if none is there yet."""
        package, _, module = name.rpartition(".")
        if name.partition(".")[0] in ("ansible", "ansible_collections", *sys.stdlib_module_names):
            return
        for folder in list(getattr(sys.modules.get(package), "__path__", ()) if package else sys.path):
            for path in (os.path.join(folder, module), os.path.join(folder, f"{module}.py")):
                if self.level != OFF and self._counts(path := os.path.abspath(path), "file"):
                    for each in self._paths.names(path):
                        self._write(_BY_PLUGIN, f"file:{each}")
                    self._write(_BY_PLUGIN, "env:PYTHONPATH")

    def _look(self, original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("dir_fd") is not None or path in self._inline_spec:
            return original(path, *args, **kwargs)
        if original.__name__ == "lstat" and "/ansible/utils/path.py" in _caller():
            # Ansible is resolving a path, which it will then look at. Of the way there, only links count.
            answer = original(path, *args, **kwargs)
            if stat.S_ISLNK(answer.st_mode):
                self.note_path("file", path)
            return answer
        self.note_path("file", path)
        answer = original(path, *args, **kwargs)
        if answer:
            self.note_path("present", path)
        return answer

    def _get_folder(self, original: Function) -> Any:
        """Notes the current folder if a template asks for it, as the filter `realpath` does."""
        if "/_templating/" in _caller():
            self.note("cwd:")
        return original()

    def _get_variable(self, original: Function, environ: Any, key: str | bytes) -> Any:
        if self.level != OFF:
            name = os.fsdecode(key)
            caller = _caller()
            is_setting = name.startswith(("ANSIBLE_", "_ANSIBLE_")) and "/ansible/config/" in caller
            is_in_path = "/ansible/config/" not in caller and _is_expanding_a_path()
            if is_in_path or not (is_setting or any(part in caller for part in _MACHINERY)):
                self.note(f"env:{name}")
        return original(environ, key)

    def _list_variables(self, original: Function, environ: Any) -> Any:
        self.note("env:*")
        return original(environ)


def _callers(count: int) -> Iterable[str]:
    """Yields the files of the frames above the one that calls this."""
    frame = sys._getframe(1).f_back
    while frame and count:
        yield frame.f_code.co_filename
        frame, count = frame.f_back, count - 1


def _is_expanding_a_path() -> bool:
    """Says whether the environment is being read for the $NAME or ~ in a path."""
    frame = sys._getframe(1).f_back
    while frame and _is_plumbing(frame.f_code.co_filename):
        if frame.f_code.co_name in ("expandvars", "expanduser"):
            return True
        frame = frame.f_back
    return False


def _caller() -> str:
    return next((file for file in _callers(12) if not _is_plumbing(file)), "")


def _is_plumbing(file: str) -> bool:
    return file.startswith("<frozen") or file.endswith(
        ("/os.py", "/posixpath.py", "/compat.py", "/trace.py", "/utils/unicode.py")
    )
