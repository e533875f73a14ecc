"""What a Bazel workspace asks for: a version of Bazel, compilers, and toolchains that it downloads."""

import re
from collections.abc import Sequence

from rolecast.checkout import labels
from rolecast.checkout.bazelrc import Bazelrc, Setting
from rolecast.checkout.files import Files, Found

#: Variables that name a compiler, and those that name another program or a toolkit's folder.
COMPILERS = re.compile(r"CC|CXX|BAZEL_COMPILER|\w+_COMPILER_PATH")
PLACES = re.compile(r"PYTHON_BIN_PATH|\w+_TOOLKIT_PATH|LOCAL_\w+_PATH")
HERMETIC_CC = "USE_HERMETIC_CC_TOOLCHAIN"

_WORKSPACE_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")
#: The rule sets that download a C++ compiler, by their usual names.
_DOWNLOADED_CC = re.compile(
    r"""(?m)^[ \t]*(?:register_toolchains\([^()]*?"@(rules_ml_toolchain|llvm_toolchain\w*|zig_sdk)//"""
    r"|(llvm_register_toolchains)\()"
)


def wanted_version(files: Files) -> Found | None:
    """Returns the version of Bazel that the checkout names, looking where Bazelisk does."""
    for line in files.lines(".bazeliskrc"):
        if found := re.fullmatch(r"""USE_BAZEL_VERSION\s*=\s*["']?([^\s"']+)["']?""", line.value):
            return Found(found[1], line.place)
    return next(iter(files.lines(".bazelversion")), None)


def workspace_file(files: Files) -> str | None:
    """Returns the name of a file that shows the checkout to be a Bazel workspace."""
    names = (*_WORKSPACE_FILES, ".bazelrc", ".bazelversion")
    return next((name for name in names if files.text(name) is not None), None)


def registered_toolchain(files: Files) -> Found | None:
    """Returns the rule set of a downloaded C++ toolchain that the workspace registers."""
    for name in _WORKSPACE_FILES:
        if found := _DOWNLOADED_CC.search(files.text(name) or ""):
            group = 1 if found[1] else 2
            return Found(found[group], files.place(name, found.start(group)))
    return None


def downloaded_compiler(variables: dict[str, Setting], registered: Found | None) -> Found | None:
    """Returns what makes a build download its C++ compiler, or None if it takes the image's."""
    if switch := variables.get(HERMETIC_CC):
        return Found(f"{HERMETIC_CC}=1", switch.source) if switch.value == "1" else None
    return registered and Found(f"The toolchain of {registered.value}", registered.place)


def local_configs(rc: Bazelrc, architecture: str) -> list[str]:
    """Returns the configs whose names fit Linux on this architecture. Those that name it come first."""
    local = [config for config in rc.configs if not labels.is_for_elsewhere(config, architecture)]
    return sorted(local, key=lambda config: not labels.names_architecture(config, architecture))


def optional_settings(rc: Bazelrc, architecture: str) -> list[Setting]:
    """Returns what the checkout sets under the local configs that a plain build does not use."""
    plain = rc.settings()
    return [
        setting
        for config in local_configs(rc, architecture)
        for setting in rc.settings([config])
        if setting.config == config and setting not in plain and not setting.is_from_image
    ]


def config_that_sets(rc: Bazelrc, architecture: str, name: str, value: str, after: Sequence[str]) -> str:
    """Returns a local config that, given last, gives a variable this value. It sets the fewest others."""
    results = {config: rc.variables([*after, config]) for config in local_configs(rc, architecture)}
    fitting = [config for config, found in results.items() if name in found and found[name].value == value]
    return min(fitting, key=lambda config: (len(results[config]), len(config)), default="")


def is_on(variables: dict[str, Setting], name: str) -> bool:
    return name in variables and variables[name].value.lower() in ("1", "true")
