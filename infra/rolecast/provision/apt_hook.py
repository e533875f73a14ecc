"""Runs in the working container, called by apt: `apt_hook.py WORK offer|keep`.

WORK/downloads/apt holds packages under their SHA-256, for every build on this engine. apt's own folder
stays where it is and holds only what a step asked for, since roles look there. Each package that is
installed is noted in WORK/receipts. Python 3.8's standard library only.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote

ARCHIVES = "/var/cache/apt/archives"


def sha256(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            hashed.update(chunk)
    return hashed.hexdigest()


def keep(work: str) -> None:
    """apt lists the files that it is about to install."""
    os.makedirs(f"{work}/downloads/apt", exist_ok=True)
    offered = {}
    with contextlib.suppress(FileNotFoundError), open(f"{work}/apt-offered") as file:
        offered = json.load(file)
    paths = [path for path in sys.stdin.read().splitlines() if path.startswith((ARCHIVES + "/", work + "/"))]
    with ThreadPoolExecutor(4) as pool, open(f"{work}/receipts", "a") as receipts:
        for receipt in pool.map(lambda path: keep_one(work, path, offered), paths):
            print(json.dumps(receipt), file=receipts)


def keep_one(work: str, path: str, offered: dict[str, list[str]]) -> dict[str, str]:
    digest = sha256(path)
    if path.startswith(ARCHIVES) and not os.path.islink(path):
        handle, partial = tempfile.mkstemp(dir=f"{work}/downloads/apt", prefix="partial-")
        os.close(handle)
        os.replace(shutil.copy(path, partial), f"{work}/downloads/apt/{digest}")
    url, apts_name = offered.get(digest, ["", ""])
    if url.startswith("http") and apts_name.count("_") == 2:  # NAME_VERSION_ARCHITECTURE.deb
        name, version = map(unquote, apts_name.split("_")[:2])
    else:
        shown = subprocess.check_output(["dpkg-deb", "--showformat=${Package} ${Version}", "--show", path])
        name, version = shown.decode().split()
    return {"name": name, "version": version, "sha256": digest, "file": os.path.basename(path), "url": url}


def offer(work: str) -> None:
    """Speaks apt's JSON hook protocol, to learn what it is about to download."""
    with socket.socket(fileno=int(os.environ["APT_HOOK_SOCKET"])).makefile("rw", encoding="utf-8") as apt:
        for line in filter(str.strip, apt):
            message = json.loads(line)
            if message["method"].endswith(".hello"):
                apt.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": {"version": "0.1"}}))
                apt.write("\n\n")
                apt.flush()
            elif message["method"].endswith(".pre-prompt"):
                link(work, message["params"]["packages"])
            elif message["method"].endswith(".bye"):
                return


def link(work: str, packages: list[dict[str, Any]]) -> None:
    wanted = [
        f"{package['name']}:{package['architecture']}={package['versions']['install']['version']}"
        for package in packages
        if "install" in package["versions"]
    ]
    if not wanted:
        return
    command = ["apt-get", "download", "--print-uris", "-o", "Acquire::ForceHash=sha256", *wanted]
    shown = subprocess.run(command, capture_output=True, cwd=work).stdout.decode(errors="replace")
    found = re.findall(r"^'(\S+)' (\S+) \d+ SHA256:(\w+)$", shown, re.MULTILINE)
    with open(f"{work}/apt-offered", "w") as file:
        json.dump({digest: [url, name] for url, name, digest in found}, file)
    for url, name, digest in found:
        cached, wanted_at = f"{work}/downloads/apt/{digest}", os.path.join(ARCHIVES, name)
        absent = url.startswith("http") and not os.path.lexists(wanted_at)
        # apt checks only the size of a file that it finds in place.
        if absent and os.path.isfile(cached) and sha256(cached) == digest:
            os.makedirs(ARCHIVES, exist_ok=True)
            os.symlink(cached, wanted_at)


if __name__ == "__main__":
    {"keep": keep, "offer": offer}[sys.argv[2]](sys.argv[1])
