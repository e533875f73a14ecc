"""Runs a command as a user who is not root and has no engine: `unprivileged.py HOME IDS COMMAND...`.

It takes root to start. The user, with IDS subordinate ids, exists only in a mount namespace of this command,
so the machine's accounts stay as they are.
"""

import json
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

from project import Build
from rolecast.runtime.native.helper import linux

NAME, UID, FIRST_SUBORDINATE = "builder", 4242, 3_000_000


def command(home, *words, ids=65536):
    return [sys.executable, __file__, str(home), str(ids), *map(str, words)]


def rolecast(home, *words, ids=65536, env=()):
    """Runs rolecast with --json, as `Project.call` does."""
    whole = command(home, sys.executable, "-m", "rolecast", *words, "--json", ids=ids)
    done = subprocess.run(whole, env=os.environ | dict(env), capture_output=True, text=True)
    assert done.stdout, done.stderr
    return Build(done.returncode, json.loads(done.stdout), done.stderr)


def _replace(path, text):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        os.chmod(file.name, 0o644)
        linux.mount(file.name, path, flags=linux.BIND)


def _open_the_way_to(folders):
    """Covers closed folders such as /root, and shows only the wanted ones in them."""
    handles = {folder: os.open(folder, os.O_PATH) for folder in folders}
    for folder, handle in sorted(handles.items()):
        closed = [up for up in folder.parents if up.exists() and not up.stat().st_mode & stat.S_IXOTH]
        if closed:
            linux.mount("tmpfs", str(closed[-1]), "tmpfs", options="mode=755")
        if not folder.exists():
            folder.mkdir(parents=True)
            linux.mount(f"/proc/self/fd/{handle}", str(folder), flags=linux.BIND | linux.RECURSIVE)


def main(home, ids, *words):
    linux.unshare(linux.NEW_MOUNTS)
    linux.mount("", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    _replace("/etc/passwd", Path("/etc/passwd").read_text() + f"{NAME}:x:{UID}:{UID}::{home}:/bin/sh\n")
    for path in ("/etc/subuid", "/etc/subgid"):
        _replace(path, f"{NAME}:{FIRST_SUBORDINATE}:{ids}\n" if int(ids) else "")
    os.chown(home, UID, UID)
    wanted = [sys.base_prefix, sys.prefix, Path(__file__).parents[2], home]
    _open_the_way_to({Path(each).resolve() for each in wanted})
    os.chdir(home)
    os.setgroups([])
    os.setgid(UID)
    os.setuid(UID)
    own = {"HOME": home, "USER": NAME, "LOGNAME": NAME, "ROLECAST_CACHE_DIR": f"{home}/cache"}
    no_engine = {"DOCKER_HOST": f"unix://{home}/no-engine.sock", "ROLECAST_RUNTIME": "native"}
    os.execvpe(words[0], words, os.environ | own | no_engine)


if __name__ == "__main__":
    main(*sys.argv[1:])
