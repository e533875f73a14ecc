"""Brings the links up to date. With --json, also prints what the role provides and warns of."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import packages
from .links import FIRST, HOME, Links
from .system import System


def fingerprint(content: Path | bytes) -> str:
    return str(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def fingerprint_of(path: str) -> str:
    if os.path.islink(path):
        return os.readlink(path)
    return fingerprint(Path(path).read_bytes()) if os.path.isfile(path) else ""


def update(own: dict[str, str], wanted: dict[str, Path | bytes], record: Path) -> bool:
    """Replaces this program's files by the wanted ones, and returns whether any differed."""
    new = {path: fingerprint(content) for path, content in wanted.items()}
    for path in own:
        if own[path] != new.get(path):
            os.unlink(path)
            with suppress(OSError):  # an empty folder would look like the package
                folder = Path(path).parent
                while folder.parent != record.parents[2]:
                    folder.rmdir()
                    folder = folder.parent
    record.write_text(json.dumps(new, indent=0, sort_keys=True) + "\n")  # first, in case of an interruption
    for path, content in wanted.items():
        if own.get(path) != new[path]:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if isinstance(content, Path):
                os.symlink(content, path)
            else:
                Path(path).write_bytes(content)
                os.chmod(path, 0o755 if content.startswith(b"#!") else 0o644)
    return new != own


def provided(links: Links, system: System, local: Path) -> dict[str, Any]:
    """Returns the variables, folders and tools that the links need."""
    searched = {"LIBRARY_PATH": "lib", "ACLOCAL_PATH": "share/aclocal"}  # lld has no folders of its own
    is_debian = (local.parents[1] / "etc/debian_version").exists()  # others do not search /usr/local
    used = {os.path.dirname(file) for file in links.files}
    folders = [*searched.items()]
    folders += [("PKG_CONFIG_PATH", f"{top}/pkgconfig") for top in ("lib", "share") if not is_debian]
    earlier = {**os.environ, **{k: v for record in system.provided for k, v in record.get("env", {}).items()}}
    env: dict[str, str] = {}
    for name, folder in folders:
        if folder in used:
            elements = [*env.get(name, earlier.get(name, "")).split(":"), str(local / folder)]
            env[name] = ":".join(dict.fromkeys(filter(None, elements)))
    promised = {name for record in system.provided for name in record.get("tools", ())}
    return {
        "env": env,
        "folders": [str(local / FIRST)] * (FIRST in used),
        "library_path": [str(local / "lib")] * ("lib" in used and not is_debian),
        "tools": {n: {"path": str(local / FIRST / n)} for n in promised if f"{FIRST}/{n}" in links.files},
    }


def warnings(links: Links, named: list[str], prefix: Path) -> list[str]:
    """Returns a warning for each named package that builds do not find."""
    libraries = [
        f"conda-forge's {name} is not linked, since {why}. To build with it, remove the system's "
        f"development package, or set CMAKE_PREFIX_PATH={prefix} or PKG_CONFIG_PATH={prefix}/lib/pkgconfig."
        for name, why in links.no_library.items()
        if name in named
    ]
    if not (kept := sorted(links.no_commands.intersection(named))):
        return libraries
    return [
        *libraries,
        f"the system's commands come before those of conda-forge's {', '.join(kept)}, which are in "
        f"{prefix}/bin. To put a package's commands first, list it in conda_env_prefer.",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="relink", description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--root", type=Path, default=Path("/"), help="the folder that holds /opt and /usr")
    options = parser.parse_args()
    prefix, local = options.root / "opt/conda-env", options.root / "usr/local"
    stamp = json.loads((prefix / "conda-meta/rolecast").read_bytes())
    preferred = json.loads((local / HOME / "prefer.json").read_bytes())
    record = local / HOME / "links.json"
    made = json.loads(record.read_bytes()) if record.exists() else {}
    # What someone has put in a link's place is the system's.
    own = {path: mark for path, mark in made.items() if fingerprint_of(path) == mark}

    system, installed = System(options.root, own), packages.installed(prefix)
    links = Links(prefix, local, system)
    for package in packages.shown(installed, stamp["named"] + stamp["locked"]):
        links.add(package)
    for name in preferred:
        if name not in installed or not installed[name].commands:
            able = ", ".join(package.name for package in installed.values() if package.commands)
            sys.exit(f"conda_env_prefer has {name}. The packages that have commands are: {able or 'none'}.")
        links.prefer(installed[name])

    os.umask(0o022)
    changed = update(own, {str(local / file): content for file, content in links.relocated()}, record)
    if changed and options.root == Path("/"):
        subprocess.run(["ldconfig"], env={"PATH": "/usr/sbin:/sbin:/usr/bin"}, check=True)
    said = warnings(links, stamp["named"], prefix)
    if options.json:
        result = provided(links, system, local)
        result["env"].update(stamp["variables"])
        result.update(changed=changed, pip=stamp["pip"], warnings=stamp["warnings"] + said)
        print(json.dumps(result))
    elif changed:
        print("conda_env: updated the links in /usr/local.", *said, sep="\n")


main()
