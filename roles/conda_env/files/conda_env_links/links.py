"""Decides which of the prefix's files appear in /usr/local, and in which form."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .elf import Library
from .packages import IN_LIBC, Package
from .system import System

#: Programs take the system's, which are compatible with conda's unless they are older.
_RUNTIMES = ("libstdc++.so.6", "libgcc_s.so.1")
HOME = "lib/conda-env"
#: For the commands that come before the system's.
FIRST = f"{HOME}/bin"


class Links:
    """Plans the files of /usr/local. Packages are added each after its dependencies."""

    def __init__(self, prefix: Path, local: Path, system: System) -> None:
        self._prefix, self._local, self._system = prefix, local, system
        #: Each path in /usr/local, with the target of its link or with its content.
        self.files: dict[str, Path | bytes] = {}
        #: Why a package's headers and libraries are not linked.
        self.no_library: dict[str, str] = {}
        #: The packages whose commands give way to the system's.
        self.no_commands: set[str] = set()
        self._libraries: dict[Path, Library | None] = {}
        self._added: dict[str, Package] = {}

    def add(self, package: Package) -> None:
        self._added[package.name] = package
        # A package is linked whole or not at all, so that no header meets the library of another copy.
        if found := self._system.find_any(package.headers + package.libraries + package.descriptions):
            self.no_library[package.name] = f"the system has {found}"
        elif other := next((name for name in package.depends if self._clashes(package, name)), None):
            self.no_library[package.name] = f"it is built for conda's {other}, and {self.no_library[other]}"
        else:
            self.files.update((f, self._prefix / f) for f in package.data if not self._system.find(f))
            for file in sorted(package.libraries, key=lambda file: len(self._closure(Path(file).name))):
                self._add_library(file)
        self._add_commands(package)

    def prefer(self, package: Package) -> None:
        for file in package.commands:
            self.files[f"{FIRST}/{Path(file).name}"] = self._prefix / file
        self.no_commands.discard(package.name)

    def _add_commands(self, package: Package) -> None:
        commands = [file for file in package.commands if (self._prefix / file).is_file()]
        rivals = commands + ["bin/python3"] * (package.name == "pip")  # pip belongs to its Python
        if package.name in self.no_library:  # such as protoc, which must fit the headers
            return
        if self._system.find_any(rivals):
            self.no_commands.add(package.name)
            commands = [file for file in commands if re.search(r"(-\d+|\d\.\d\d+)(\.\d+)*$", file)]
        self.files.update((file, self._prefix / file) for file in commands if not self._system.find(file))

    def _clashes(self, package: Package, name: str) -> bool:
        """Returns whether the system's copy of a dependency would meet code that was built for conda's."""
        if name not in self.no_library or name in IN_LIBC or not (other := self._added[name]).headers:
            return False
        sonames = [library.soname for library in map(self._library, other.libraries) if library]
        if not package.libraries or (sonames and all(self._system.find(f"lib/{each}") for each in sonames)):
            return False
        included = (
            f"include/{header.decode(errors='replace')}"
            for file in package.headers
            if (self._prefix / file).is_file()
            for header in re.findall(rb'#\s*include\s*[<"]([^>"\n]+)', (self._prefix / file).read_bytes())
        )
        return not package.headers or not set(other.headers).isdisjoint(included)

    def _add_library(self, file: str) -> None:
        if not (library := self._library(file)) or not library.soname:
            self.files[file] = self._prefix / file
            return
        soname, names = f"lib/{library.soname}", [file]
        if library.path.parent == (self._prefix / "lib").resolve():
            names.append(f"lib/{library.path.name}")  # CMake's files name this one
        needed = self._closure(library.soname)
        newer = [name for name in _RUNTIMES if name in needed and self._is_too_old(name, needed)]
        content: Path | bytes = library.path
        others = [f"lib/{name}" for name in needed if name not in (library.soname, *_RUNTIMES)]
        is_hidden = self._system.find(soname) or any(not isinstance(self.files.get(f), Path) for f in others)
        if needed and (newer or is_hidden or not library.soname.startswith(Path(file).name)):
            # The loader would take the system's copy of it or of what it needs, so programs name it by path.
            stubs = " ".join(self._stub(name) for name in (library.soname, *newer))
            content = f"/* GNU ld script, from the role conda_env */\nINPUT({stubs})\n".encode()
        self.files.update((name, content) for name in names if name != soname or isinstance(content, Path))
        if needed and isinstance(content, Path):
            self.files[soname] = content

    def _stub(self, soname: str) -> str:
        library, file = self._library(f"lib/{soname}"), f"{HOME}/stubs/{soname}"
        assert library
        self.files[file] = library.stub(self._prefix / "lib" / soname)
        return str(self._local / file)

    def _closure(self, soname: str) -> dict[str, Library]:
        """Returns a library of the prefix, and those of the prefix that loading it loads."""
        found: dict[str, Library] = {}
        ahead = [soname]
        for name in ahead:
            if name not in found and (library := self._library(f"lib/{name}")):
                found[name] = library
                ahead += library.needed
        return found

    def _is_too_old(self, runtime: str, needed: dict[str, Library]) -> bool:
        """Returns whether the system's copy of a runtime lacks a symbol version that these libraries need."""
        users = [library for name, library in needed.items() if name not in _RUNTIMES]
        wanted = {version for user in users for version in user.runtime_versions}
        own = self._library(self._system.find(f"lib/{runtime}"))
        return not own or bool(wanted & needed[runtime].runtime_versions - own.runtime_versions)

    def _library(self, file: str) -> Library | None:
        if (path := (self._prefix / file).resolve()) not in self._libraries:
            try:
                self._libraries[path] = Library(path)
            except ValueError:
                self._libraries[path] = None
        return self._libraries[path]

    def relocated(self) -> Iterator[tuple[str, Path | bytes]]:
        """Yields the files, with those for pkg-config and CMake naming /usr/local in place of the prefix.

        `-I PREFIX/include` would put all of conda's headers before the system's.
        """
        known = {*self.files, *(str(folder) for file in self.files for folder in Path(file).parents)}
        named = re.compile(rf"({re.escape(str(self._prefix))}|\$\{{_IMPORT_PREFIX\}})((?:/[\w.+-]+)*)")

        def move(found: re.Match[str]) -> str:
            file = os.path.normpath(f".{found[2]}")
            is_own = file not in known and (self._prefix / file).exists()
            return f"{self._prefix if is_own else self._local}{found[2]}"

        for file, source in self.files.items():
            is_description = re.fullmatch(r".*\.(pc|cmake)|bin/.*[-_]config", file)
            if is_description and isinstance(source, Path) and source.is_file():
                data = source.read_bytes()
                moved = named.sub(move, data.decode("latin-1")).encode("latin-1")
                yield file, source if moved == data or b"\0" in data else moved
            else:
                yield file, source
