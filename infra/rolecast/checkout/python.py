"""Which Pythons a checkout takes, and which packages its pyproject.toml lists."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from rolecast.checkout.cmake import CMakeNeeds
from rolecast.checkout.files import MAX_DEPTH, Files, Found
from rolecast.checkout.versions import minor, numbers
from rolecast.errors import UsageError

PYPROJECT = "pyproject.toml"
#: The spellings of pyenv and uv: 3.12, 3.12.4, 3.13-dev, 3.12.4/envs/NAME, python3.12 and cpython@3.12.
_CPYTHON = re.compile(r"(?:c?python[-@]?|v)?(\d+(?:\.\d+){0,2})(?:(?:a|b|rc)\d+|[-/].*|:latest)?", re.I)
#: A value that is written out in setup.py, or stands in setup.cfg.
_SETUP = re.compile(r"""(?m)^[^#\n]*\bpython_requires\s*=\s*["']?([<>=!~][<>=!~\d.*, ]*[\d*]) *(["'#]|$)""")
#: A comment, or a string on one line.
_STRING = re.compile(r"""#.*|"((?:\\.|[^"\\\n])*)"?|'([^'\n]*)'?""")
#: A dotted key of so many parts takes tomllib quadratic time and memory.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*){{{MAX_DEPTH}}}""")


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
        self._pyproject = _read_pyproject(files)
        words = [Found(w, line.place) for line in files.lines(".python-version") for w in line.value.split()]
        #: The versions of CPython in .python-version. The first is the default.
        self.pinned = [Found(v[1], word.place) for word in words if (v := _CPYTHON.fullmatch(word.value))]
        #: What else that file names, such as PyPy or a virtual environment.
        self.others = [w for w in words if w.value != "system" and not _CPYTHON.fullmatch(w.value)]
        self.limits = [*self._declared(), *_cmake_limits(cmake), *self._locked()]
        #: What a build of the project and its code need.
        self.packages = [*self._listed("build-system", "requires"), *self._listed("project", "dependencies")]

    def _declared(self) -> Iterator[Limit]:
        if text := self._value("project", "requires-python"):
            yield _limit(str(text), self._place_of(r"requires-python\W*="))
        elif isinstance(text := self._value("tool", "poetry", "dependencies", "python"), str):
            yield _limit(_from_poetry(text), self._place_of(r"python\W*="))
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

    def _listed(self, *keys: str) -> list[Found]:
        texts = self._value(*keys) or []
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise UsageError(f"{self._files.root / PYPROJECT}: {'.'.join(keys)} is not a list of strings")
        source = self._files.text(PYPROJECT) or ""
        key = re.search(rf"(?m)^[ \t]*{keys[-1]}\s*=", source)
        places: dict[str, str] = {}
        for found in _STRING.finditer(source, key.start() if key else 0):
            places.setdefault(found[1] or found[2], self._files.place(PYPROJECT, found.start()))
        return [Found(text, places.get(text, PYPROJECT)) for text in texts]

    def _value(self, *keys: str) -> Any:
        value: Any = self._pyproject
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _place_of(self, pattern: str) -> str:
        """Returns the first line that matches. tomllib keeps no line numbers."""
        found = re.search(rf"(?m)^[^#\n]*?(?<![\w-]){pattern}", self._files.text(PYPROJECT) or "")
        return self._files.place(PYPROJECT, found.start()) if found else PYPROJECT


def _read_pyproject(files: Files) -> dict[str, Any]:
    text = files.text(PYPROJECT) or ""
    too_deep = UsageError(f"{files.root / PYPROJECT} is nested too deeply to be read")
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        hint = "correct it; pip cannot read it either."
        if (pasted := text.find("\N{NO-BREAK SPACE}")) >= 0:
            hint = f"{files.place(PYPROJECT, pasted)} has a no-break space, which is no space to TOML."
        raise UsageError(f"{files.root / PYPROJECT} is not TOML: {error}", hint) from error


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
