"""Chooses the step of a Python package's build backend. The image has its requirements."""

import os
import re

from rolecast.checkout.choose import cmake, meson
from rolecast.checkout.draft import BUILD_FOLDER, Draft
from rolecast.checkout.files import MAX_TREE, Files, Found, at, list_at
from rolecast.checkout.package import Package
from rolecast.checkout.project import Project
from rolecast.checkout.python import PYPROJECT

_PIP = "--no-build-isolation --check-build-dependencies --no-deps --no-index"
#: Building with one of these compiles much, or downloads.
_COSTLY = (
    *("cmake", "hatch-cython", "hatch-jupyter-builder", "hatch-mypyc", "meson", "py-build-cmake"),
    *("scikit-build", "scikit-build-core", "setuptools-rust", "torch"),
)
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".f", ".f90", ".pyx", ".rs")
#: Up to so many bytes of such sources are compiled.
_CHEAP_BYTES = 200_000
_SCIKIT, _MESON, _MATURIN = "scikit_build_core.build", "mesonpy", "maturin"


def configure_compiled(project: Project, package: Package, draft: Draft) -> bool:
    """Adds the step of a backend that drives another build system. Returns whether the backend is one."""
    if package.backend == _SCIKIT:
        _configure_scikit(project, package, draft)
    elif package.backend == _MESON:
        given = str(list_at(package.pyproject, "tool", "meson-python", "args", "setup"))
        settings = "" if "wrap" in given else f", meson_args={{'setup': ['{meson.NO_DOWNLOADS}']}}"
        command = f"""python -c "import mesonpy; mesonpy.Project('.', '{BUILD_FOLDER}'{settings})\""""
        draft.run[command] = f"{package.place}; `meson setup`, with the backend's settings"
        draft.add("install_deps_pip", "patchelf", "meson-python asks for it when it builds a wheel")
        meson.add_languages(package.files, draft)
    elif package.backend == _MATURIN:
        draft.run["maturin list-python"] = f"{package.place}; maturin finds Rust and Python"
    else:
        return False
    if package.backend != _SCIKIT:
        cmake.add_version(project.cmake.version, draft)
    names = ("CMakeLists.txt", "CMakePresets.json", "meson.build", "configure.ac", "configure")
    draft.leave(f"the backend {package.backend} builds the project", *names)
    return True


def _configure_scikit(project: Project, package: Package, draft: Draft) -> None:
    # With sdist.cmake, the backend configures, and stops before it compiles.
    call = f"build_sdist('{BUILD_FOLDER}', {{'sdist.cmake': 'true'}})"
    command = f'python -c "import {_SCIKIT} as backend; backend.{call}"'
    if cmake.add_needs(project.cmake, package, draft, command):
        draft.run[command] = f"{package.place}; CMake's configure step, with the backend's settings"
    settings = at(package.pyproject, "tool", "scikit-build")
    draft.use(os.path.normpath(f"{at(settings, 'cmake', 'source-dir') or '.'}/CMakeLists.txt"))
    # The backend asks for these only once it runs.
    if oldest := re.match(r">=\s*([\d.]+)", str(at(settings, "cmake", "version"))):
        cmake.add_version(Found(oldest[1], f"{PYPROJECT}'s cmake.version"), draft)
    if provider := package.files.search(PYPROJECT, r"^[^#\n]*scikit_build_core\.metadata\.setuptools_scm"):
        draft.add("install_deps_pip", "setuptools-scm", provider.place)


def build(package: Package, draft: Draft) -> None:
    """Adds the step of any other backend: it builds a wheel if that is cheap, and else only the metadata."""
    if package.backend in ("", _SCIKIT, _MESON, _MATURIN):
        return
    if at(package.pyproject, "tool", "uv", "package") is False:
        return
    is_hatch = package.backend.startswith("hatchling")
    hooks = str(at(package.pyproject, "tool", "hatch", "build"))
    may_compile = package.files.first("setup.py") or "ext-modules" in str(at(package.pyproject, "tool"))
    may_compile = may_compile or (is_hatch and "'custom'" in hooks)
    is_costly = package.builds_with(*_COSTLY) or "hatch-jupyter-builder" in hooks
    if is_costly or (may_compile and (draft.run or _has_much_to_compile(package.files))):
        command = f"{'HATCH_BUILD_NO_HOOKS=1 ' * is_hatch}python -m pip install --dry-run {_PIP} ."
        why = "the backend starts, and writes the metadata"
        draft.note(
            "verify.run builds no wheel, which would take long, so the package's own code is not compiled."
        )
    else:
        command, why = f"python -m pip wheel {_PIP} -w {BUILD_FOLDER} .", "builds the wheel"
    draft.run[command] = f"{package.place}; {why}"


def _has_much_to_compile(files: Files) -> bool:
    names = (name for name in files.tree if name.lower().endswith(_SOURCES))
    # Cython makes many lines of C from each of its own.
    sizes = (os.lstat(files.root / name).st_size * (10 if name.endswith(".pyx") else 1) for name in names)
    return len(files.tree) > MAX_TREE / 2 or sum(sizes) > _CHEAP_BYTES
