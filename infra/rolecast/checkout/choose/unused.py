"""Names the build and environment files that a draft has not used, and why."""

import glob
import os
import re
from collections import defaultdict

from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files

_BUILD_FILE = (
    r"CMakeLists\.txt|meson\.build|configure\.ac|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|package\.json"
    r"|pixi\.toml|MODULE\.bazel"
)
#: Why a file is not used, by its path, where no choice gave a reason. The first pattern that matches counts.
_REASONS = {
    r"(.*/)?([\w.-]*(requirements|constraints)[\w.-]*|requirements/[\w.-]+)\.(txt|in)": (
        "only the requirements for the code, its build and its tests are taken"
    ),
    r"(.*/)?([\w.-]*environment[\w.-]*|(conda[-_])?envs?([-_./][\w.-]+)?|conda)\.ya?ml": (
        "only one conda environment is taken, by its usual names"
    ),
    r"CMakeUserPresets\.json": "those presets are one user's",
    r"conanfile\.(py|txt)|vcpkg\.json": "Conan and vcpkg download while the project is configured",
    r"poetry\.lock|pdm\.lock|Pipfile(\.lock)?|pylock(\.\w+)?\.toml|conda-lock\.ya?ml|go\.work": (
        "init does not read that format"
    ),
    r"uv\.lock|pixi\.lock|Cargo\.lock|rust-toolchain(\.toml)?|CMakePresets\.json|\.nvmrc|\.node-version": (
        "the project's build has no use for it"
    ),
    r"package-lock\.json|yarn\.lock|pnpm-lock\.yaml": "npm's packages are not installed",
    r"pyproject\.toml": "it declares no package and no dependency for development",
    r"(GNUm|M|m)akefile|SConstruct|wscript|xmake\.lua|premake5\.lua|build\.zig|BUILD\.gn|pom\.xml|Gemfile"
    r"|build\.gradle(\.kts)?|[\w-]+\.pro": "init knows no configure step for it; add a command to verify.run",
    r"(\.devcontainer/)?([\w.-]*Dockerfile[\w.-]*|Containerfile|\.?devcontainer\.json)|\w+\.nix|spack\.yaml"
    r"|\.?mise\.toml|\.tool-versions|Brewfile|apt\.txt|tox\.ini|noxfile\.py|conda[-.]recipe/\w+\.yaml": (
        "init does not read other tools' environments"
    ),
    rf".*/({_BUILD_FILE})": "only the build at the checkout's root is read",
    rf"{_BUILD_FILE}|configure|configure\.in|WORKSPACE(\.bazel)?": "the project has another build",
}
#: Files are looked for so many folders deep, and so many are named for each reason.
_DEPTH, _NAMED = 2, 12


def report(files: Files, draft: Draft) -> None:
    by_reason = defaultdict(list)
    hidden = filter(files.first, (".devcontainer/devcontainer.json", ".devcontainer/Dockerfile"))
    for name in [*(name for name in files.tree if name.count("/") <= _DEPTH), *hidden]:
        base = os.path.basename(name)
        is_part = name != base and base in ("CMakeLists.txt", "meson.build") and base in draft.files
        is_generated = name == "Makefile" and draft.files.get("configure") == ""
        usual = (why for pattern, why in _REASONS.items() if re.fullmatch(pattern, name))
        if not (is_generated or (is_part and files.first(base))) and (
            why := draft.files.get(name, next(usual, ""))
        ):
            by_reason[why].append(name)
    for why, names in by_reason.items():
        more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
        draft.note(f"Not used: {', '.join(names[:_NAMED])}{more}: {why}.")
    for line in files.lines(".gitmodules"):
        key, _, path = (part.strip() for part in line.value.partition("="))
        if key == "path" and not glob.glob("*", root_dir=files.root / path.replace("\0", "")):
            draft.note(
                f"The submodule {path} is empty. If the build needs it, run `git submodule update --init`."
            )


def hint(files: Files) -> str:
    """Returns the hint for a folder that is not the root of a checkout."""
    if below := next((name for name in files.tree if re.fullmatch(rf".*/({_BUILD_FILE})", name)), None):
        return (
            f"give the folder that holds the build's top file, such as {files.root / os.path.dirname(below)}."
        )
    return "give the folder that holds the build's top file, such as CMakeLists.txt or pyproject.toml."
