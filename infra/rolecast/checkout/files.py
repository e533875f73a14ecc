"""Reads a checkout's files as text, and notes each one that was looked for."""

import bisect
import hashlib
import json
import os
import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError
from rolecast.text import decode

#: How deep files, or the configs of a bazelrc, may include one another.
MAX_DEPTH = 100
MAX_BYTES = 8 << 20
#: `tree` stops after so many files and folders.
MAX_TREE = 20_000
#: A dotted key of so many parts takes tomllib quadratic time and memory.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*){{{MAX_DEPTH}}}""")
#: A folder that holds one of these was made by a tool, or is another repository.
_FOREIGN = {".git", "CACHEDIR.TAG", "CMakeCache.txt", "conda-meta", "meson-private", "pyvenv.cfg"}


@dataclass(frozen=True)
class Found:
    """A value from a checkout, and the FILE:LINE at which it stands."""

    value: str
    place: str


class Files:
    """The files of one checkout, by their paths from its root. Each is read once."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise UsageError(f"the project {root} is not a folder", "give the root of a checkout.")
        self.root = Path(os.path.abspath(root))
        self._texts: dict[str, str | None] = {}
        self._line_ends: dict[str, list[int]] = {}

    def text(self, name: str) -> str | None:
        """Returns a file's text, or None if there is no such file."""
        name = os.path.normpath(name)
        if name not in self._texts:
            path = self.root / name
            try:
                if path.is_file() and path.stat().st_size > MAX_BYTES:
                    raise UsageError(
                        f"{path} is too large to be read", f"the limit is {MAX_BYTES >> 20} MiB."
                    )
                self._texts[name] = plain_text(path.read_bytes()) if path.is_file() else None
            except OSError as error:
                raise UsageError(f"cannot read {path}: {error.strerror}") from error
        return self._texts[name]

    def first(self, *names: str) -> str | None:
        """Returns the first of these names that is a file. It is not read."""
        return next((name for name in names if os.path.isfile(self.root / name)), None)

    def toml(self, name: str) -> dict[str, Any]:
        """Returns a TOML file's table, which is empty if there is no such file."""
        text = self.text(name) or ""
        too_deep = UsageError(f"{self.root / name} is nested too deeply to be read")
        if _DEEP_KEY.search(text):
            raise too_deep
        try:
            return tomllib.loads(text)
        except RecursionError:
            raise too_deep from None
        except ValueError as error:
            raise self._malformed(name, "TOML", error) from error

    def json(self, name: str) -> Any:
        try:
            return json.loads(self.text(name) or "")
        except RecursionError:
            raise UsageError(f"{self.root / name} is nested too deeply to be read") from None
        except ValueError as error:
            raise self._malformed(name, "JSON", error) from error

    def _malformed(self, name: str, kind: str, error: ValueError) -> UsageError:
        hint = "correct it; the build cannot read it either."
        if (pasted := (self.text(name) or "").find("\N{NO-BREAK SPACE}")) >= 0:
            hint = f"{self.place(name, pasted)} has a no-break space, which is no space to {kind}."
        return UsageError(f"{self.root / name} is not {kind}: {error}", hint)

    def search(self, name: str, pattern: str) -> Found | None:
        """Returns the first match in a file: its last group, or else all of it."""
        found = re.search(pattern, self.text(name) or "", re.MULTILINE)
        return found and Found(
            found[found.lastindex or 0], self.place(name, found.start(found.lastindex or 0))
        )

    def place_of(self, name: str, key: str) -> str:
        """Returns the first line of a TOML or JSON file that sets a key. Their parsers keep no lines."""
        found = self.search(name, rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=:]""")
        return found.place if found else name

    @cached_property
    def tree(self) -> list[str]:
        """The project's own files, the shallowest first."""
        names: list[str] = []
        folders = [""]
        for folder in folders:
            try:
                with os.scandir(self.root / folder) as listing:
                    entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
            except OSError:
                continue
            if folder and not _FOREIGN.isdisjoint(entries):
                continue
            for name, is_folder in sorted(entries.items()):
                if not is_folder:
                    names.append(folder + name)
                elif name == ".ci" or not (name.startswith(".") or name == "node_modules"):
                    folders.append(f"{folder}{name}/")
            if len(names) + len(folders) > MAX_TREE:
                break
        return names

    def lines(self, name: str) -> list[Found]:
        """Returns the lines of a file that are neither empty nor comments, without trailing comments."""
        numbered = enumerate((self.text(name) or "").split("\n"), 1)
        lines = (Found(line.partition("#")[0].strip(), f"{name}:{number}") for number, line in numbered)
        return [line for line in lines if line.value]

    def matching(self, pattern: str) -> list[str]:
        """Returns the names of the files that match a glob."""
        names = sorted(str(path.relative_to(self.root)) for path in self.root.glob(pattern))
        return [name for name in names if self.text(name) is not None]

    def place(self, name: str, offset: int) -> str:
        """Returns FILE:LINE for a position in a file's text."""
        if name not in self._line_ends:
            self._line_ends[name] = [end.start() for end in re.finditer("\n", self.text(name) or "")]
        return f"{name}:{bisect.bisect_left(self._line_ends[name], offset) + 1}"

    @property
    def found_any(self) -> bool:
        return any(text is not None for text in self._texts.values())

    def digest(self) -> str:
        """Returns a hash of the files that were read so far. The checkout's location is no part of it."""
        return hashlib.sha256(json.dumps(self._texts, sort_keys=True).encode()).hexdigest()


def at(data: Any, *keys: str) -> Any:
    """Returns a value from nested tables, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def list_at(data: Any, *keys: str) -> list[Any]:
    """Returns a list from nested tables. A single value stands for a list, and None for an empty one."""
    value = at(data, *keys)
    return value if isinstance(value, list) else [] if value is None else [value]


def plain_text(data: bytes) -> str:
    """Returns a file's text with Unix line ends. Bytes that cannot be decoded are replaced."""
    return decode(data, "replace").replace("\r\n", "\n").replace("\r", "\n")
