"""Reads CMakePresets.json, and finds the configure presets that work in the image."""

import os
import re
from dataclasses import dataclass
from typing import Any

from rolecast.checkout import labels, offers
from rolecast.checkout.files import MAX_DEPTH, Files, Found, at, list_at
from rolecast.checkout.versions import clang_in, gcc_in
from rolecast.errors import UsageError

FILE = "CMakePresets.json"
_GENERATORS = ("", "Ninja", "Ninja Multi-Config", "Unix Makefiles")
#: Words in the name of a preset for one special job, or for a system that `labels` does not know.
_SPECIAL = (
    r"\w*san|saniti[sz]\w*|cov(erage)?|fuzz\w*|tidy|lint|analy[sz]\w*|valgrind|docs?|bench\w*|cuda|gpu|hip|rocm"
    r"|sycl|vcpkg|conan|wasm\w*|emscripten|mingw\w*|xcode|vs\d*|i[36]86|m32|packag\w*|maintainer"
)
#: Words in the name of a preset for everyday work, the best first.
_USUAL = ("default", "dev(el(op(er|ment)?)?)?", "linux|unix|ubuntu|debian", "gcc", "debug", "release")
#: A pattern with no repetition but a few `.*`, which cannot take exponential time.
_SIMPLE_PATTERN = re.compile(r"[\w^$|()\[\] -]{0,60}(\.\*[\w^$|()\[\] -]{0,60}){0,2}")


@dataclass(frozen=True)
class Preset:
    name: str
    #: The file that defines it.
    place: str
    generator: str
    variables: dict[str, Found]

    @property
    def compilers(self) -> list[Found]:
        names = ("CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER", "CXX", "CC")
        return [self.variables[name] for name in names if name in self.variables]


class Presets:
    def __init__(self, files: Files) -> None:
        self._files = files
        #: The files that were read, and those that an `include` names in vain.
        self.documents: dict[str, Any] = {}
        self.missing: list[str] = []
        self._declared: dict[str, dict[str, Any]] = {}
        self._resolved: dict[str, dict[str, Any]] = {}
        if files.first(FILE):
            self._read(FILE, 0)

    def best(self) -> Preset | None:
        """Returns the plainest preset that works in the image. GCC goes before clang."""
        shown = [name for name, preset in self._declared.items() if not preset.get("hidden")]
        fitting = [] if self.missing else list(filter(None, map(self._if_it_fits, shown)))
        return min(
            fitting,
            key=lambda preset: (
                any("clang" in each.value for each in preset.compilers),
                labels.has_word(preset.name, "ci"),
                [not labels.has_word(preset.name, words) for words in _USUAL],
            ),
            default=None,
        )

    def _read(self, name: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise UsageError(f"{self._files.root / name}: the presets include one another too deeply")
        self.documents[name] = document = self._files.json(name)
        for preset in list_at(document, "configurePresets"):
            if isinstance(at(preset, "name"), str):
                self._declared[preset["name"]] = preset | {"file": name}
        for included in map(str, list_at(document, "include")):
            path = _expand(included, {"sourceDir": "/", "fileDir": f"/{os.path.dirname(name)}"})
            start = "" if included.startswith("${") and path.startswith("/") else os.path.dirname(name)
            path = os.path.normpath(os.path.join(start, path.lstrip("/") if included[:1] == "$" else path))
            if path.startswith(("/", "..")) or "\0" in path or not self._files.first(path):
                self.missing.append(included)
            elif path not in self.documents:
                self._read(path, depth + 1)

    def _resolve(self, name: str, depth: int = 0) -> dict[str, Any]:
        """Returns a preset with what it inherits. Of its parents, the first wins."""
        if depth > MAX_DEPTH:
            raise UsageError(f"{self._files.root / FILE}: the presets inherit too deeply, or in a circle")
        if name not in self._resolved:
            own = self._declared.get(name, {"condition": False})
            parents = [self._resolve(str(parent), depth + 1) for parent in list_at(own, "inherits")]
            merged: dict[str, Any] = {"cacheVariables": {}, "environment": {}}
            for preset in [*reversed(parents), own]:
                for key, value in preset.items():
                    if key in ("cacheVariables", "environment"):
                        merged[key] = merged[key] | (value if isinstance(value, dict) else {})
                    elif value is not None or preset is own:
                        merged[key] = value
            self._resolved[name] = merged
        return self._resolved[name]

    def _if_it_fits(self, name: str) -> Preset | None:
        if labels.is_for_elsewhere(name, offers.architecture()) or labels.has_word(name, _SPECIAL):
            return None
        data = self._resolve(name)
        generator, place = str(data.get("generator") or ""), f"the preset {name} in {data['file']}"
        environment = {key: str(value) for key, value in data["environment"].items() if value is not None}
        macros = {"sourceDir": ".", "hostSystemName": "Linux", "presetName": name, "generator": generator}
        macros |= {f"env {key}": value for key, value in environment.items()}
        values = {key: environment[key] for key in ("CC", "CXX") if key in environment}
        for key, value in data["cacheVariables"].items():
            if (value := value.get("value") if isinstance(value, dict) else value) is not None:
                values[key] = str(value)
        variables = {key: Found(_expand(value, macros), place) for key, value in values.items()}
        preset = Preset(name, data["file"], generator, variables)
        toolchain = str(data.get("toolchainFile") or values.get("CMAKE_TOOLCHAIN_FILE") or "")
        fits = (
            generator in _GENERATORS
            and _holds(data.get("condition"), macros, 0) is True
            and values.get("CMAKE_SYSTEM_NAME", "Linux") == "Linux"
            and all(_can_be_had(compiler.value) for compiler in preset.compilers)
            and (not toolchain or self._is_local_toolchain(_expand(toolchain, macros)))
        )
        return preset if fits else None

    def _is_local_toolchain(self, path: str) -> bool:
        """Returns whether a toolchain file is the checkout's, and neither downloads nor picks compilers."""
        if path.startswith(("/", "..")) or re.search("(?i)vcpkg|conan", path) or not self._files.first(path):
            return False
        return not self._files.search(path, r"(?i)CMAKE_SYSTEM_NAME|CMAKE_C(XX)?_COMPILER\s|vcpkg|conan")


def _can_be_had(compiler: str) -> bool:
    return (
        bool(re.fullmatch(r"(/usr/bin/)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)|", compiler))
        or gcc_in(compiler) in offers.BASE_GCCS
        or clang_in(compiler) in offers.BASE_CLANGS
    )


def _expand(text: str, macros: dict[str, str]) -> str:
    """Fills in the macros. As in the image, a variable of the environment that no preset sets is empty."""

    def value(macro: re.Match[str]) -> str:
        return (macros.get(f"env {macro[2]}", "") if macro[1] else macros.get(macro[2], macro[0]))[:4096]

    return re.sub(r"\$(p?env)?\{([\w-]+)\}", value, text[:4096])[:4096]


def _holds(condition: Any, macros: dict[str, str], depth: int) -> bool | None:
    """Returns whether a preset's condition holds, or None if that is not known."""
    if not isinstance(condition, dict):
        return condition is None or condition is True
    if depth > MAX_DEPTH:
        raise UsageError(f"{FILE} is nested too deeply to be read")

    def text(key: str) -> str:
        return _expand(str(condition.get(key, "")), macros)

    kind = str(condition.get("type"))
    inner = [
        _holds(c, macros, depth + 1) for key in ("conditions", "condition") for c in list_at(condition, key)
    ]
    match kind.lower().removeprefix("not"):
        case "const":
            result = condition.get("value") is True
        case "equals":
            result = text("lhs") == text("rhs")
        case "inlist":
            result = text("string") in [_expand(str(each), macros) for each in list_at(condition, "list")]
        case "matches" if _SIMPLE_PATTERN.fullmatch(text("regex")):
            try:
                result = bool(re.search(text("regex"), text("string")[:100]))
            except re.error:
                return None
        case "anyof" if True in inner or None not in inner:
            result = any(inner)
        case "allof" | "" if False in inner or None not in inner:
            result = all(inner)
        case _:
            return None
    return result != kind.startswith("not")
