"""Drafts the spec that fits a checkout, for `init --project`. Each module of `choose` adds one part."""

import os
from collections.abc import Sequence
from pathlib import Path

from rolecast.checkout import uv_lock
from rolecast.checkout.choose import (
    autotools,
    backend,
    bazel,
    cmake,
    compilers,
    conda,
    cuda,
    go,
    meson,
    node,
    pip,
    python,
    rust,
    unused,
)
from rolecast.checkout.draft import Draft
from rolecast.checkout.package import Package
from rolecast.checkout.project import COMPILED_BUILDS, Project
from rolecast.errors import UsageError

#: The build systems for C and C++. Of several in one checkout, the first that works offline is taken.
_C_BUILDS = {"CMake": cmake, "Meson": meson, "autotools": autotools}


def draft_for(project: Path, configs: Sequence[str] = ()) -> Draft:
    """Returns a spec for the current folder. None of the checkout's code runs, and nothing is written."""
    checkout = Project(project)
    files = checkout.files
    draft = Draft(os.path.relpath(files.root), configs=dict.fromkeys(configs, "given with --config"))
    package = Package(files, checkout.python.pyproject)
    lock = uv_lock.read(package, draft.note)
    needs_bazel = bool(checkout.workspace_file) and not files.first(*COMPILED_BUILDS)

    bazel.choose(checkout, draft, is_only_build=needs_bazel)
    from_conda = conda.choose(package, draft)
    version = python.choose(checkout, lock, from_conda.get("python"), draft)
    wheels = pip.choose(package, lock, version, from_conda, draft)
    if needs_bazel:
        draft.leave("Bazel builds the project", "configure", "Makefile")
    elif not backend.configure_compiled(checkout, package, draft):
        _configure_c(checkout, package, draft)
    rust.choose(package, draft)
    go.choose(files, draft)
    if not needs_bazel:
        backend.build(package, draft)
    node.choose(files, draft)
    cuda.choose(checkout, wheels, draft)
    compilers.choose(checkout, draft)

    if not files.found_any and all(draft.files.values()):
        raise UsageError(f"{project} has none of the files that say what a project needs", unused.hint(files))
    unused.report(files, draft)
    if not draft.run:
        draft.note("verify.run is empty, so no build is tried before the tag moves.")
    return draft


def _configure_c(checkout: Project, package: Package, draft: Draft) -> None:
    cmake.add_version(checkout.cmake.version, draft)  # the check project.cmake asks for it in any case
    for name, system in _C_BUILDS.items():
        if system.choose(package, draft):
            for other in _C_BUILDS.values():
                draft.leave(f"the project is configured with {name}", *other.FILES)
            return
