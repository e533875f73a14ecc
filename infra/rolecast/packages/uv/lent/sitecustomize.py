"""Gives uv's builds from source the same folders each time, since their names get into what is compiled.

uv unpacks a source and makes its build environment under random names. Python runs this file at its start.
"""

import os
import re
import sys


def settle(cache: str) -> None:
    """Moves an unpacked source to a folder that is named after it, and starts again by a link beside that."""
    here = os.getcwd()
    if unpacked := re.match(rf"{re.escape(cache)}/sdists-\w+/(?:pypi/|index/\w+/)?(.+?)/[^/]+/src\b", here):
        source = f"{cache}/built/{unpacked[1]}/src"
        os.makedirs(os.path.dirname(source), exist_ok=True)
        os.rename(unpacked[0], source)
        os.symlink(source, unpacked[0])
    os.makedirs(folder := f"{cache}/environments{os.getcwd().replace(cache, '')}", exist_ok=True)
    if os.path.lexists(link := f"{folder}/env"):
        os.unlink(link)
    os.symlink(sys.prefix, link)
    with open("/proc/self/cmdline", "rb") as file:
        words = [*map(os.fsdecode, file.read().split(b"\0")[1:-1])]
    env = {name: value.replace(sys.prefix, link) for name, value in os.environ.items()}
    os.execve(f"{link}/bin/python", [f"{link}/bin/python", *words], env)


if sys.argv == ["-c"] and sys.prefix.startswith(f"{os.environ.get('UV_CACHE_DIR')}/builds-"):
    settle(os.environ["UV_CACHE_DIR"])
