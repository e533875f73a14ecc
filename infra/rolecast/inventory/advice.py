"""The way to drop each kind of large thing from an image."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rolecast.inventory.package import Package
from rolecast.inventory.waste import Waste
from rolecast.oci.image import OF_BASE

#: Folders that an image seldom needs, each with its way out. STEP is the step that added most of it.
_SPARE = {
    r"/var/lib/apt/lists": "apt's lists: delete them in STEP.",
    r"/var/cache/apt": "apt's downloads: run `apt-get clean` in STEP.",
    r"/var/cache/(?:dnf|yum|libdnf5)": "dnf's downloads: run `dnf clean all` in STEP.",
    r"/var/cache/apk": "apk's downloads: give apk --no-cache in STEP.",
    r".*/\.cache/pip": "pip's downloads: give pip --no-cache-dir in STEP.",
    r".*/\.cache/uv": "uv's downloads: give uv --no-cache in STEP.",
    r".*/[^/]*(?:conda|mamba|forge)[^/]*/pkgs": "conda's downloads: run `conda clean --all` in STEP.",
    r".*/(?:\.cache/[^/]+|\.ccache|\.npm|\.cargo/registry|go/pkg/mod|\.m2/repository)": (
        "A cache: delete it in STEP, or keep it out with the spec's `caches`."
    ),
    r".*/\.git": "A repository's history: clone with depth 1, or delete it in STEP.",
    r"/tmp|/var/tmp|/var/log": "Left behind: empty it in STEP.",
    r"/usr/share/(?:doc|info|man)": "Documents: delete them in STEP, and keep the licences.",
    r"/usr/share/locale": "Translations: delete them in STEP.",
}
_SPARE_FOLDER = re.compile(f"(?:{'|'.join(f'({pattern})' for pattern in _SPARE)})(?=/|$)")
#: The way to drop a package of the shipped roles' steps. {} stands for the packages.
_OF_ROLES = {
    "install_deps": "take {} out of the install_deps_ variables",
    "install_deps_files": "take {} out of install_deps_conda or install_deps_extra_pythons",
    "install_deps_tools": "take {} out of install_deps_apt_defaults or install_deps_interactive",
    "install_deps_packages": "take {} out of install_deps_packages or install_deps_apt",
    "install_deps_pip": "take {} out of install_deps_pip or its requirements files",
    **dict.fromkeys(
        ["clang-17", "clang_files"], "drop the role clang-17, or a part by a variable such as clang_tools"
    ),
    "bazel_files": "drop the role bazel",
    "cuda_files": "drop the role cuda, or a part by a variable such as cuda_cudnn",
    "oneapi_files": "drop the role oneAPI, or a part by a variable such as oneapi_mkl",
}
_LONGEST_STEP = 40


@functools.lru_cache
def spare_folder(folder: str) -> str:
    """Returns the folder, at or above this one, that an image seldom needs, or ""."""
    return found[0] if (found := _SPARE_FOLDER.match(folder)) else ""


def for_folder(folder: str, step: str) -> str:
    """Returns the way to drop a spare folder, or some files that belong to no package."""
    if _is_base(step):
        return "It is in the base: take a smaller one."
    if not (found := _SPARE_FOLDER.fullmatch(folder)):
        return (
            f"In no package: if only the build needs it, delete it in {_called(step)}, or build in a stage."
        )
    return [*_SPARE.values()][(found.lastindex or 0) - 1].replace("STEP", _called(step))


def for_waste(waste: Waste, steps: Sequence[str]) -> str:
    first, later = _called(steps[waste.layer]), _called(steps[waste.by])
    if waste.how == "copied":
        return f"{_capital(later)} repeats files of {first}: use those, or make symbolic links."
    if waste.how == "rewritten":
        said = f"{_capital(later)} stores it again, unchanged but for its owner, mode or time"
        return f"{said}: leave it alone there, or set those in {first}."
    verb, way = ("deletes", "delete it") if waste.how == "deleted" else ("replaces", "put the last version")
    way = "take a base without it" if _is_base(steps[waste.layer]) else f"{way} in the step that adds it"
    return f"{_capital(later)} {verb} what {first} added: {way}."


class Dependencies:
    """Says how to drop a package, which may be there only because others need it."""

    def __init__(self, packages: Iterable[Package]) -> None:
        self._users: dict[tuple[str, ...], list[Package]] = defaultdict(list)
        for package in packages:
            for name in package.needs:
                self._users[package.ecosystem, package.location, name].append(package)

    def advice(self, package: Package, step: str) -> str:
        if _is_base(step):
            return "It is in the base: take a smaller one."
        users = self._all_users(package)
        if any(each.is_essential for each in users):
            return "The system needs it."
        way = _OF_ROLES.get(step) or f"take {{}} out of {_called(step)}"
        wanted = {each.name for each in users if each.is_requested or not self._users_of(each)}
        if not (others := sorted(wanted - {package.name})):
            return _capital(way.replace("{}", "it", 1)) + "."
        more = f" and {len(others) - 3} more" if others[3:] else ""
        way = way.replace("{}", "them" if len(wanted) > 1 else "that", 1)
        return f"Needed by {', '.join(others[:3])}{more}: {way}."

    def _users_of(self, package: Package) -> list[Package]:
        return self._users.get((package.ecosystem, package.location, package.name), [])

    def _all_users(self, package: Package) -> set[Package]:
        """Returns the package and all that need it, directly or not."""
        found, waiting = {package}, [package]
        while waiting:
            waiting += (new := set(self._users_of(waiting.pop())) - found)
            found |= new
        return found


def _is_base(step: str) -> bool:
    """Returns whether a step is the base of an image of rolecast's, or the root file system of another's."""
    return bool(re.fullmatch(rf"{OF_BASE}|debian \w+|ADD (file:\w+ in|\S+\.tar\S*) /|# debian\.sh .*", step))


def _called(step: str) -> str:
    if _is_base(step):
        return "the base"
    if re.fullmatch(r"[\w.-]+|layer \d+", step):
        return step if " " in step else f"the step {step}"
    return f"`{step if len(step) <= _LONGEST_STEP else step[: _LONGEST_STEP - 3] + '...'}`"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
