"""Chooses CMake's configure step, and what the top CMakeLists.txt requires for it."""

import shlex

from rolecast.checkout import cmake, offers, presets
from rolecast.checkout.choose import compilers, cuda
from rolecast.checkout.cmake import CMakeNeeds
from rolecast.checkout.cuda import from_cmake
from rolecast.checkout.draft import BUILD_FOLDER, Draft
from rolecast.checkout.files import Files, Found, at
from rolecast.checkout.package import Package
from rolecast.checkout.presets import Preset
from rolecast.checkout.versions import numbers
from rolecast.explain.causes import build_dependency

FILES = (cmake.FILE, presets.FILE)
#: The newest format of presets that the base's CMake reads.
_BASE_PRESETS = 10
_SITE_PACKAGES = "$(python -c 'import site; print(site.getsitepackages()[0])')"
#: The roles bring these.
_FROM_ROLES = (
    *("CUDA", "CUDAToolkit", "Git", "IntelSYCL", "OpenMP", "PkgConfig", "Threads"),
    *("Python", "Python3", "PythonInterp", "PythonLibs"),
)


def choose(package: Package, draft: Draft) -> bool:
    """Returns whether the project is configured with CMake."""
    files = package.files
    if not files.first(cmake.FILE):
        return False
    draft.use(cmake.FILE)
    preset = _choose_preset(files, draft)
    needs = cmake.read(files, preset.variables if preset else None)
    command = f"cmake -B {BUILD_FOLDER}"
    if preset:
        command += f" --preset={shlex.quote(preset.name)}"
        compilers.add(preset.compilers, draft)
        if need := from_cmake(needs):
            cuda.add(need, {}, draft)
    if not (preset and preset.generator):
        command += " -G Ninja"
    if package.builds_with("pybind11", "nanobind"):
        command += f' -DCMAKE_PREFIX_PATH="{_SITE_PACKAGES}"'
    if package.builds_with("scikit-build"):
        command += f' -DSKBUILD=1 -DCMAKE_MODULE_PATH="{_SITE_PACKAGES}/skbuild/resources/cmake"'
    if not add_needs(needs, package, draft, command):
        return False
    draft.run[command] = f"{preset.place}; the plainest preset for Linux" if preset else cmake.FILE
    return True


def add_needs(needs: CMakeNeeds, package: Package, draft: Draft, command: str) -> bool:
    """Adds the tools and libraries that a command needs. Returns whether it can run offline."""
    add_version(needs.version, draft)
    names = ("CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER")
    compilers.add([needs.variables[name] for name in names if name in needs.variables], draft)
    if place := needs.languages.get("Fortran"):
        draft.add("install_deps_packages", "gfortran", place)
    for name, found in needs.packages.items():
        if name in _FROM_ROLES or package.builds_with(name.lower()) or draft.has_environment:
            continue
        for each in (packages := build_dependency(name).split()):
            draft.add("install_deps_packages", each, f"{found.place} requires {name}")
        if not packages:
            draft.note(f"{found.place} requires {name}: add its package, or let `init --try` look for it.")
    if download := needs.download:
        draft.note(
            f"{download.place} downloads {download.value}, which needs the network. "
            f"So verify.run, which is offline, lacks `{command}`."
        )
    return not download


def add_version(wanted: Found | None, draft: Draft) -> None:
    if wanted and (oldest := numbers(wanted.value)) > numbers(offers.BASE_CMAKE):
        version = ".".join(map(str, oldest))
        draft.add(
            "install_deps_conda", f"cmake>={version}", f"{wanted.place}; Debian has {offers.BASE_CMAKE}"
        )


def _choose_preset(files: Files, draft: Draft) -> Preset | None:
    known = presets.Presets(files)
    if not (preset := known.best()):
        lacks = f"it includes {known.missing[0]}, which the checkout lacks" if known.missing else ""
        draft.leave(lacks or "no configure preset suits Linux and the image's tools", *known.documents)
        return None
    if (download := cmake.read(files, preset.variables).download) and not cmake.read(files).download:
        draft.leave(f"with the preset {preset.name}, {download.place} downloads", *known.documents)
        return None
    draft.use(*known.documents)
    for name, document in known.documents.items():
        parts = (at(document, "cmakeMinimumRequired", part) or 0 for part in ("major", "minor", "patch"))
        is_newer = numbers(str(at(document, "version"))) > (_BASE_PRESETS,)
        add_version(Found("4.2" if is_newer else ".".join(map(str, parts)), name), draft)
    return preset
