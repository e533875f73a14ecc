"""The packages of a conda prefix, and which of their files a build looks for."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

#: Their headers and libraries serve only their own programs, and so do their dependencies.
_TOOLCHAIN = re.compile(
    r"python|perl|ruby|r-base|go|nodejs|openjdk|rust|rust-(std-.*|src)|(binutils|gcc|gfortran|gxx|ld)_.*"
    r"|(sysroot|kernel-headers)_.*|lib(gcc|gfortran|gomp|sanitizer|stdcxx)(\d*|-.*)|_openmp_mutex|llvm-openmp"
)
#: What the C library has too. The packages that need one work with the C library's header.
IN_LIBC = ("libiconv", "libintl-devel", "libxcrypt")
_DESCRIPTION = re.compile(
    r"(lib|share)/(pkgconfig/[^/]+\.pc|(?!cmake-\d|python\d)([^/]+/){1,2}[^/]+(Config|-config)\.cmake)"
)
#: What a package's CMake or pkg-config files may name.
_DATA = re.compile(r"(lib|libexec|share)/(?!python\d|locale/|terminfo/|node_modules/)[^/]+/.*(?<!\.la)")


class Package:
    """One package. Its files' paths are relative to the prefix."""

    def __init__(self, record: Path) -> None:
        fields = json.loads(record.read_bytes())
        self.name: str = fields["name"]
        self.depends = [re.split(r"[ =<>!~\[]", spec)[0] for spec in fields.get("depends", ())]
        self._files: list[str] = fields["files"]
        self.commands = self._matching(r"bin/(?!.*-conda\w*-linux-)[^/.][^/]*")
        self.is_toolchain = bool(_TOOLCHAIN.fullmatch(self.name))
        if self.is_toolchain:
            self._files = []
        self.headers = self._matching(r"include/(?!python\d).+")
        #: What `-lNAME` finds.
        self.libraries = self._matching(r"lib/lib[^/]+\.(so|a)")
        #: Its files for pkg-config and for CMake's find_package.
        self.descriptions = self._matching(_DESCRIPTION.pattern)
        #: All that is linked for it, apart from commands and libraries.
        self.data = self.headers + self._matching(_DATA.pattern if self.descriptions else "share/aclocal/.+")

    def _matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self._files))

    def shows(self, dependency: str) -> bool:
        """Returns whether a dependency is for this package's users too, as libcurl is for those of curl."""
        is_program = self.commands and not (self.headers or self.libraries or self.descriptions)
        return not self.is_toolchain and (not is_program or self.name in dependency)


def installed(prefix: Path) -> dict[str, Package]:
    return {package.name: package for package in map(Package, sorted(prefix.glob("conda-meta/*.json")))}


def shown(packages: dict[str, Package], names: Iterable[str]) -> list[Package]:
    """Returns the named packages and those that they show, each after its dependencies."""
    seen: set[str] = set()
    order: list[Package] = []

    def visit(name: str) -> None:
        if name in packages and name not in seen:
            seen.add(name)
            for dependency in filter(packages[name].shows, packages[name].depends):
                visit(dependency)
            order.append(packages[name])

    for name in names:
        visit(name)
    return order
