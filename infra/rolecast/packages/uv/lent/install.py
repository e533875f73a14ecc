"""Does what `uv pip install --output-format=json --compile-bytecode ARGUMENTS` would, with less work."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

from .bytecode import compile_packages
from .wheels import WheelStore, distributions

#: Holds the program `uv`, and `store` if anything may be kept between builds.
HERE = Path(__file__).parents[1]


def install(*arguments: str) -> dict[str, str]:
    """Returns the version of each package that uv installs. If uv fails, so does this program."""
    search_path = os.pathsep.join(filter(None, [str(HERE / "builds"), os.environ.get("PYTHONPATH")]))
    command = [str(HERE / "uv"), "pip", "install", "--output-format=json", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "PYTHONPATH": search_path})
    if done.returncode:
        sys.exit(done.returncode)
    changes = json.loads(done.stdout)["changes"]
    return {each["name"]: each.get("version", "") for each in changes if each["action"] != "uninstalled"}


def main(arguments: list[str]) -> None:
    folder = HERE / "store" if os.access(HERE / "store", os.W_OK) else None
    store = WheelStore(folder, Path(os.environ["UV_CACHE_DIR"])) if folder else None
    if store and store.has_wheels:
        store.lend(install("--dry-run", "--quiet", *arguments))
    installed = install(*arguments)
    infos = distributions(installed)
    if store:
        store.take_back(infos)
    compile_packages(infos.values(), folder)
    print(json.dumps({"changes": list(installed)}))
