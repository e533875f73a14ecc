"""Guesses which packages provide what a configure step lacks. A rebuild decides whether a guess is right."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rolecast.cache import downloads
from rolecast.errors import SurroundingsError
from rolecast.explain.causes import build_dependency, row_of
from rolecast.explain.causes.families import package_names, package_of
from rolecast.fit.needs import Need
from rolecast.packages.apt.catalog import Catalog
from rolecast.packages.apt.contents import packages_with
from rolecast.packages.apt.mirror import Mirror
from rolecast.packages.apt.release import read_release
from rolecast.packages.apt.resolve import SUITES, architecture_of, read_catalog

APT, PIP, CONDA = "install_deps_packages", "install_deps_pip", "conda_env_packages"

_LIB = r"usr/(?:lib|share)/(?:[\w-]+-linux-gnu/)?"
#: The paths of the files that meet each kind of need, the best first. {} is its name.
_PKG_CONFIG, _LIBRARY = rf"{_LIB}pkgconfig/{{}}\.pc", rf"{_LIB}(?:lib)?{{}}\.(?:so|a)"
_CMAKE, _PROGRAM = rf"{_LIB}.*/{{}}-?config\.cmake", r"(?:usr/)?s?bin/{}"
_VERSIONED = rf"{_LIB}pkgconfig/(?:lib)?{{}}(?:-[\d.]+|\d)?\.pc"
_PATHS = {
    "cmake": (_CMAKE, _VERSIONED, _LIBRARY, _PROGRAM, r"usr/include/{}(?:/{})?\.h(?:pp)?"),
    "pkg-config": (_PKG_CONFIG, _CMAKE, _LIBRARY),
    "header": (r"usr/include/(?:[\w-]+-linux-gnu/)?{}", r"usr/include/[^/]+/{}"),
    "library": (_LIBRARY, _VERSIONED, _CMAKE),
    "program": (_PROGRAM,),
    "file": ("(?:.*/)?{}",),
    "macro": (r"usr/share/aclocal/(?:lib)?{}[\w.-]*\.m4",),
    "perl": (r"usr/(?:share|lib/[\w-]+)/perl5?/(?:[\d.]+/)?{}",),
}
#: Debian's names for the package of a library or a program.
_NAMING_RULES = ("lib{}-dev", "{}-dev", "lib{}1-dev", "lib{}0-dev", "lib{}.0-dev")
#: Packages that hold a second copy of other packages' files.
_COPIES = re.compile(
    r"mingw|android|-cross$|^emscripten|^libwine|-(?:doc|source|dbg|examples|tests)$|^golang-|^librust-"
)
_MOST_FROM_CONTENTS = 2


@dataclass(frozen=True)
class Addition:
    """Packages to add to one of a spec's lists."""

    variable: str
    packages: tuple[str, ...]

    def __str__(self) -> str:
        source = {APT: "Debian", PIP: "PyPI", CONDA: "conda-forge"}[self.variable]
        return f"{' and '.join(self.packages)} from {source}"


class Providers:
    """Knows the packages of a Debian release. Its indexes are read when they are first needed."""

    def __init__(self, mirror: Mirror, suite: str, platform: str, say: Callable[[str], None]) -> None:
        self._mirror, self._suite, self._platform, self._say = mirror, suite, platform, say

    def from_debian(self, need: Need) -> Iterator[Addition]:
        """Yields the packages of Debian or PyPI that may meet a need, the likeliest first."""
        if need.kind == "tool":
            yield Addition(PIP, (f"{need.name.lower()}>={need.version}",))
        elif need.kind == "python":
            yield from (Addition(PIP, (project,)) for project in self._python_projects(need.name))
        else:
            for packages in map(str.split, self._debian_packages(need)):
                if packages and all(name in self._catalog for name in packages):
                    yield Addition(APT, tuple(packages))

    def from_conda(self, need: Need) -> Iterator[Addition]:
        """Yields the names that conda-forge may have for a library."""
        if need.kind in ("cmake", "pkg-config"):
            known = next(filter(None, _from_tables(need)), "")
            plain = re.sub(r"-[\d.]+$", "", need.name.lower())
            for names in (package_names(known, "conda") if known else [], [plain]):
                if names:
                    yield Addition(
                        CONDA, tuple(name + f">={need.version}" * bool(need.version) for name in names)
                    )

    def _debian_packages(self, need: Need) -> Iterator[str]:
        yield from _from_tables(need)
        name = need.name.replace("::", "/") + ".pm" * ("::" in need.name)
        if need.kind == "macro":  # AM_PATH_LIBFOO is in foo.m4
            name = re.sub(r"^(?:A[CM]_)?(?:PATH_|PROG_|CHECK_)?(?:LIB)?", "", name).partition("_")[0]
        if patterns := _PATHS.get(need.kind):
            paths = [pattern.replace("{}", re.escape(name)) for pattern in patterns]
            found = [each for each in packages_with(self._contents, name, paths) if not _COPIES.search(each)]
            for each in found[:_MOST_FROM_CONTENTS]:  # libfoo1.2-dev may be another release's
                yield each if each in self._catalog else re.sub(r"-?[\d.]+(?=-dev$)", "", each)
        word = name.lower().removesuffix(".h").replace("_", "-").partition("/")[0]
        if need.kind == "package":  # the error names it, perhaps as Debian does
            yield word
        if need.kind != "program":
            for stem in dict.fromkeys([word, re.sub(r"-?[\d.]+$", "", word)]):
                yield from (
                    rule.format(stem.removeprefix("lib").removesuffix("-dev")) for rule in _NAMING_RULES
                )
        if need.kind in ("program", "cmake", "probed"):
            yield word

    def _python_projects(self, module: str) -> Iterator[str]:
        """Yields a module's project only if it is a known one. Anyone may take a likely name on PyPI."""
        if row := row_of("python-packages", module):
            yield row["project"].format(module=module)
        elif packages_with(
            self._contents, f"/{module}-", [rf"usr/lib/python3/dist-packages/{module}-\d.*-info.*"]
        ):
            yield module

    @functools.cached_property
    def _catalog(self) -> Catalog:
        return read_catalog(self._mirror, self._suite, self._platform, lambda _: None)[1]

    @functools.cached_property
    def _contents(self) -> Sequence[Path]:
        """The release's lists of files. If the mirror lacks them, another release's are a good guess."""
        self._say("looking in Debian's list of files")
        for suite in dict.fromkeys([self._suite, *SUITES]):
            with suppress(SurroundingsError):
                return downloads.fetch(
                    read_release(self._mirror, suite).contents(architecture_of(self._platform))
                )
        return []


def _from_tables(need: Need) -> Iterator[str]:
    """Yields the Debian packages that `explain` names for a need."""
    if need.name.lower() == "boost":  # its table has all of Boost, which is 200 packages
        parts = re.findall(r"\b[a-z][a-z_]+\b", need.part)
        yield " ".join(["libboost-dev", *(f"libboost-{part.replace('_', '-')}-dev" for part in parts)])
    elif need.name.startswith("boost_"):
        yield f"lib{need.name.replace('_', '-')}-dev"
    elif need.name.startswith("boost/"):
        yield "libboost-dev"
    if need.kind == "macro":
        yield row_of("autoconf-macros", need.name).get("packages", "")
    elif need.kind in ("header", "program", "library", "probed"):
        yield package_of("-l" * (need.kind == "library") + need.name)
    if need.kind in ("cmake", "pkg-config", "library", "probed"):
        yield build_dependency(need.name)
