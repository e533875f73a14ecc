"""Which Pythons a checkout takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from rolecast.checkout.cmake import CMakeNeeds
from rolecast.checkout.files import Files, Found, at
from rolecast.checkout.versions import minor, numbers
from rolecast.errors import UsageError

PYPROJECT = "pyproject.toml"
#: The spellings of pyenv and uv: 3.12, 3.12.4, 3.13-dev, 3.12.4/envs/NAME, python3.12 and cpython@3.12.
_CPYTHON = re.compile(r"(?:c?python[-@]?|v)?(\d+(?:\.\d+){0,2})(?:(?:a|b|rc)\d+|[-/].*|:latest)?", re.I)
#: A value that is written out in setup.py, or stands in setup.cfg.
_SETUP = re.compile(r"""(?m)^[^#\n]*\bpython_requires\s*=\s*["']?([<>=!~][<>=!~\d.*, ]*[\d*]) *(["'#]|$)""")


@dataclass(frozen=True)
class Limit:
    """A limit on Python's version."""

    #: The version must be in one of these.
    ranges: tuple[SpecifierSet, ...]
    #: The limit in words for a message.
    text: str
    place: str

    def allows(self, version: str) -> bool:
        """Returns whether the version is allowed. 3.12 stands for a late release of 3.12."""
        full = version if len(numbers(version)) > 2 else f"{version}.99"
        return any(each.contains(full, prereleases=True) for each in self.ranges)

    @property
    def exact_version(self) -> Found | None:
        """The release that the limit pins, as in ==3.11.9."""
        found = re.fullmatch(r"\s*===?\s*(\d+\.\d+)(\.\d+)?\s*", self.text)
        return found and Found(found[1] + (found[2] or ""), self.place)


class PythonNeeds:
    """What .python-version, pyproject.toml, setup.py, setup.cfg and lock files' names say about Python."""

    def __init__(self, files: Files, cmake: CMakeNeeds) -> None:
        self._files = files
        self.pyproject = files.toml(PYPROJECT)
        words = [Found(w, line.place) for line in files.lines(".python-version") for w in line.value.split()]
        #: The versions of CPython in .python-version. The first is the default.
        self.pinned = [Found(v[1], word.place) for word in words if (v := _CPYTHON.fullmatch(word.value))]
        #: What else that file names, such as PyPy or a virtual environment.
        self.others = [w for w in words if w.value != "system" and not _CPYTHON.fullmatch(w.value)]
        self.limits = [*self._declared(), *_cmake_limits(cmake), *self._locked()]

    def _declared(self) -> Iterator[Limit]:
        if text := at(self.pyproject, "project", "requires-python"):
            yield _limit(str(text), self._files.place_of(PYPROJECT, "requires-python"))
        elif isinstance(text := at(self.pyproject, "tool", "poetry", "dependencies", "python"), str):
            yield _limit(_from_poetry(text), self._files.place_of(PYPROJECT, "python"))
        for name in ("setup.cfg", "setup.py"):
            if not text and (found := _SETUP.search(self._files.text(name) or "")):
                yield _limit(found[1], self._files.place(name, found.start(1)))

    def _locked(self) -> Iterator[Limit]:
        """XLA, JAX and TensorFlow build only for the Pythons that have a lock file."""
        for pattern in ("requirements_lock_3_*.txt", "build/requirements_lock_3_*.txt"):
            found = (re.search(r"_3_(\d+)\.txt$", name) for name in self._files.matching(pattern))
            if versions := sorted((f"3.{each[1]}" for each in found if each), key=numbers):
                ranges = tuple(SpecifierSet(f"=={version}.*") for version in versions)
                yield Limit(ranges, ", ".join(versions), pattern)


def _limit(text: str, place: str) -> Limit:
    standard = re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", text)  # setuptools once took >=3.6.*
    try:
        return Limit(tuple(SpecifierSet(part) for part in standard.split("||")), text, place)
    except InvalidSpecifier as error:
        raise UsageError(f'{place}: "{text}" is not a range of versions', "write it as in >=3.10.") from error


def _from_poetry(text: str) -> str:
    """Returns Poetry's ^3.10, ~3.10, 3.10.* or ">=3.9 <4" as standard specifiers."""

    def standard(sign: str, version: str) -> str:
        if sign in ("^", "~"):
            return f">={version},=={numbers(version)[0] if sign == '^' else minor(version)}.*"
        return f"{sign}{version}" if sign.strip("=") else f"=={minor(version)}.*"

    parts = [re.findall(r"([<>=!~^]*)\s*(\d[\d.*]*)", part) for part in re.split(r"\|\|?", text)]
    return "||".join(",".join(standard(*term) for term in terms) for terms in parts)


def _cmake_limits(cmake: CMakeNeeds) -> Iterator[Limit]:
    for package in cmake.packages.values():
        if package.name in ("Python", "Python3") and package.version:
            low, _, high = package.version.partition("...")
            text = f"=={minor(low)}.*" if package.exact else f">={minor(low)}"
            if top := numbers(high.lstrip("<")):
                last = top[1] + (high[0] != "<") if len(top) > 1 else 0
                text += f",<{top[0]}.{last}"
            yield _limit(text, package.place)
