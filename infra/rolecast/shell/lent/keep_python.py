"""keep_python.py FOLDER SOURCE: fits the project's kept virtual environment to the image's Python.

The image's Python runs this, which may be as old as 3.6. If it is a virtual environment, each of its files
gets a link in ours. pip and uv then both see its packages as installed, and replacing one removes only links.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Set
from urllib.parse import unquote

IMAGE, IN_VENV = Path(sys.prefix), sys.prefix != sys.base_prefix
PYTHON = f"{os.path.realpath(sys.executable)} {sys.implementation.cache_tag}{sys.abiflags} {os.uname()[4]}"


class Package(NamedTuple):
    version: str
    #: Its .dist-info or .egg-info.
    folder: Path


def packages(sites: List[Path]) -> Dict[str, Package]:
    found: Dict[str, Package] = {}
    for folder in (folder for site in sites for folder in sorted(site.glob("*-*.*-info"))):
        name, version = folder.stem.split("-")[:2]
        found.setdefault(re.sub(r"[-_.]+", "-", name).lower(), Package(version, folder))
    return found


def own_packages(kept: Path) -> Dict[str, Package]:
    """Returns the packages that the developer installed."""
    sites = sorted(kept.glob("lib/*/site-packages"))
    return {n: each for n, each in packages(sites).items() if not (each.folder / "METADATA").is_symlink()}


def requirements(own: Dict[str, Package]) -> Iterator[str]:
    """Yields the words for `pip install` that bring the packages back. Their dependencies follow."""
    for name, package in own.items():
        origin = json.loads(text(package.folder / "direct_url.json") or "{}")
        if "dir_info" in origin:
            yield from ["-e"] if origin["dir_info"].get("editable") else []
            yield unquote(origin["url"][len("file://") :])
        elif "vcs_info" in origin:
            yield f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
        elif (package.folder / "REQUESTED").exists() or not (package.folder / "INSTALLER").exists():
            yield origin.get("url") or f"{name}=={package.version}"


def image_files(image: Dict[str, Package]) -> Dict[str, Path]:
    """Returns the image's files that belong in our environment, by their paths there."""
    if not IN_VENV:  # its packages are seen as the system's, but their commands must start our Python
        points = "".join(text(package.folder / "entry_points.txt") for package in image.values())
        sections = "".join(re.findall(r"(?ms)^\[console_scripts\](.*?)(?=^\[|\Z)", points))
        path = os.pathsep.join(each for each in os.get_exec_path() if not each.startswith(sys.argv[1]))
        found = (shutil.which(name, path=path) for name in re.findall(r"(?m)^([\w.+-]+) *=", sections))
        return {f"bin/{Path(each).name}": Path(each) for each in found if each}
    files = {}
    for folder, folders, names in os.walk(str(IMAGE)):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in names + links:
            files[os.path.join(folder, name)[len(str(IMAGE)) + 1 :]] = Path(folder, name)
    return files


def files_of(package: Package, prefix: Path) -> Set[str]:
    """Returns the paths of a package's files within its environment."""
    rows = text(package.folder / "RECORD").splitlines()
    paths = [package.folder.parent / row.rsplit(",", 2)[0].strip('"') for row in rows]
    return {os.path.relpath(str(path), str(prefix)) for path in [*paths, *package.folder.glob("*")]}


def source_of(path: str) -> str:
    """Returns the module of which a path is the bytecode, or else the path."""
    return re.sub(r"__pycache__/([^/.]+)\.[^/]+\.pyc$", r"\1.py", path)


def unlink(kept: Path, made: Dict[str, str]) -> None:
    """Removes what `link` made, unless it has been replaced since."""
    folders = set()
    for name, script in made.items():
        path = kept / name
        if path.is_symlink() or (script and text(path) == script):
            path.unlink()
            folders.add(path.parent)
    for folder in sorted(folders, reverse=True):
        for compiled in folder.glob("__pycache__/*.pyc"):
            if not os.path.lexists(source_of(str(compiled))):
                compiled.unlink()
        with contextlib.suppress(OSError):  # an empty folder would be imported as a namespace
            (folder / "__pycache__").rmdir()
        while (
            folder.name != "site-packages" and folder != kept and folder.is_dir() and not os.listdir(folder)
        ):
            folder.rmdir()
            folder = folder.parent


def link(kept: Path, files: Dict[str, Path]) -> Dict[str, str]:
    """Links the files, and copies the scripts with our Python in them. Returns each path with its script."""
    made = {}
    for name, source in files.items():
        path, script = kept / name, ""
        if os.path.lexists(str(path)):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.startswith("bin/") and source.is_file():
            with source.open("rb") as file:
                if re.match(rb"#!/\S*/python[\d.t]*\s", file.read(200)):
                    script = re.sub(r"#!\S+", f"#!{kept}/bin/python", text(source), count=1)
        if script:
            path.write_text(script, encoding="utf-8", errors="surrogateescape")
            path.chmod(0o755)
        else:
            path.symlink_to(source)
        made[name] = script
    return made


def start_afresh(kept: Path) -> None:
    words = " ".join(map(shlex.quote, requirements(own_packages(kept))))
    if words:
        print(f"note: the image's Python has changed. Install your packages again:\npip install {words}")
    for path in kept.iterdir():
        shutil.rmtree(str(path)) if path.is_dir() and not path.is_symlink() else path.unlink()
    is_closed = IN_VENV and not re.search(r"(?i)system-site-packages *= *true", text(IMAGE / "pyvenv.cfg"))
    venv.create(str(kept), system_site_packages=not is_closed, symlinks=True)


def sync(kept: Path, source: str) -> None:
    state = json.loads(text(kept / "state.json") or "{}")
    if state.get("python") != PYTHON:
        start_afresh(kept)
        state = {"python": PYTHON, "made": {}, "versions": {}}
    image, own = packages([Path(each) for each in sys.path if each.endswith("-packages")]), own_packages(kept)
    hidden = sorted(image.keys() & own.keys())
    left_out = {path for name in hidden for path in files_of(image[name], IMAGE)}
    files = {name: path for name, path in image_files(image).items() if source_of(name) not in left_out}
    listing = sorted((name, path.lstat().st_size) for name, path in files.items())
    fingerprint = hashlib.sha256(ascii(listing).encode()).hexdigest()
    if fingerprint != state.get("files") or not all(os.path.lexists(f"{kept}/{name}") for name in files):
        taken = {path for package in own.values() for path in files_of(package, kept)}
        unlink(kept, {name: script for name, script in state["made"].items() if name not in taken})
        state.update(made=link(kept, files), files=fingerprint)
    warnings = ""
    for name in hidden:
        mine, theirs = own[name].version, image[name].version
        line = f"your {name} {mine} hides the image's {theirs}. "
        line += f"`pip uninstall {name}` and a new shell undo that."
        if mine != theirs and release(mine) <= release(theirs):
            warnings += f"warning: {line}\n"
        elif mine != theirs and state["versions"] and state["versions"].get(name) != theirs:
            print(f"note: {line}")
    state["versions"] = {name: package.version for name, package in image.items()}
    for name, content in (
        ("state.json", json.dumps(state)),
        ("warnings", warnings),
        ("synced", source + "\n"),
    ):
        (kept / "draft").write_text(content)
        (kept / "draft").replace(kept / name)


def release(version: str) -> List[int]:
    return [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]


def text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape") if path.is_file() else ""


def main(kept: Path, source: str) -> None:
    fcntl.flock(os.open(str(kept), os.O_RDONLY), fcntl.LOCK_EX)
    try:
        sync(kept, source)
    except PermissionError:  # `sudo pip install` left files of root
        subprocess.run(["sudo", "chown", "-hR", f"{os.getuid()}:{os.getgid()}", str(kept)], check=True)
        sync(kept, source)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
