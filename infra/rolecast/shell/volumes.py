"""The volumes that outlast a shell: the caches of each toolchain, and each project's home and Python."""

import os
import posixpath
from collections.abc import Mapping

from rolecast.shell.project import Project, deleted_projects

#: Prints what tells toolchains apart. A package that is no compiler changes none of it.
TOOLCHAIN_PROBE = """cat /etc/os-release
for tool in "$CC" "$CXX" cc c++ gcc clang nvcc icpx ld python3; do
  [ -z "$tool" ] || $tool --version 2>/dev/null
done"""


def cache_folders(home: str, env: Mapping[str, str]) -> dict[str, str]:
    """Returns each tool's cache folder. Bazel's holds its outputs and its downloaded repositories."""

    def folder(variable: str, default: str) -> str:
        return posixpath.normpath(env[variable]) if env.get(variable, "").startswith("/") else default

    common = folder("XDG_CACHE_HOME", f"{home}/.cache")
    return {
        "bazel": f"{common}/bazel",
        "ccache": folder("CCACHE_DIR", f"{common}/ccache"),
        "pip": folder("PIP_CACHE_DIR", f"{common}/pip"),
    }


def volume_name(uid: int, toolchain: str, kind: str) -> str:
    return f"rolecast-shell-{uid}-{toolchain}-{kind}"


def disposable_pattern() -> str:
    """Returns a pattern for the names of the user's caches, and of what their deleted projects kept."""
    caches = volume_name(os.getuid(), "[0-9a-f]{12}", f"({'|'.join(cache_folders('/', {}))})")
    return "|".join([caches, *(f"{kept_prefix(project)}.+" for project in deleted_projects())])


def kept_prefix(project: Project) -> str:
    """Returns how the names of all that a project keeps begin."""
    return f"rolecast-shell-{os.getuid()}-project-{project.key}-"


def home_volume(project: Project) -> str:
    return f"{kept_prefix(project)}home"


def python_volume(project: Project, variant: str) -> str:
    return f"{kept_prefix(project)}python-{variant}"
