"""apt's hooks, which run in the container as `hook.py WORK fetch|keep`.

WORK/downloads/apt holds packages under their SHA-256, for every build on this engine. apt's own folder
stays where it is and holds only what a step asked for, since roles look there. Each package that is
installed is noted in WORK/apt-log. Python 3.8's standard library only.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO, Any
from urllib.parse import unquote

ARCHIVES = "/var/cache/apt/archives"
HELPER = "/usr/lib/apt/apt-helper"
AT_ONCE = 4


def sha256(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            hashed.update(chunk)
    return hashed.hexdigest()


def start_inflating(work: str, occasion: str, lock: IO[str] | None = None) -> IO[bytes]:
    """Starts payloads.py, which outlives this hook and holds `lock` meanwhile, and returns its input."""
    inflater = subprocess.Popen(
        [sys.executable, "-I", "-S", f"{work}/apt/payloads.py", work, occasion],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock.fileno()] if lock else [],
    )
    assert inflater.stdin
    return inflater.stdin


def send(inflater: IO[bytes], digest: str, path: str) -> None:
    with contextlib.suppress(BrokenPipeError):  # dpkg does without it
        inflater.write(json.dumps([digest, path]).encode() + b"\n")


def keep(work: str) -> None:
    """Notes, keeps and starts to inflate the packages that apt is about to install, which it lists."""
    os.makedirs(f"{work}/downloads/apt", exist_ok=True)
    sources = {}
    with contextlib.suppress(FileNotFoundError), open(f"{work}/apt/sources") as file:
        sources = json.load(file)
    paths, ready = sys.stdin.read().splitlines(), f"{work}/apt/ready"
    with contextlib.suppress(FileNotFoundError), open(f"{ready}/busy") as earlier:
        fcntl.flock(earlier, fcntl.LOCK_SH)  # an install that failed may have left its inflater running
    shutil.rmtree(ready, ignore_errors=True)
    os.mkdir(ready)
    with open(f"{ready}/busy", "w") as busy, open(f"{work}/apt-log", "a") as log:
        fcntl.flock(busy, fcntl.LOCK_EX)
        with start_inflating(work, "install", busy) as inflater, ThreadPoolExecutor(AT_ONCE) as pool:
            for entry in pool.map(lambda path: keep_one(work, path, sources), paths):
                print(json.dumps(entry), file=log)
                # A file of the image may hold a secret, so no copy of one is kept.
                link = f"{ready}/{os.path.basename(entry['path'])}"
                if entry["sha256"] and not os.path.lexists(link):
                    os.symlink(entry["path"], link)
                    send(inflater, entry["sha256"], entry["path"])


def keep_one(work: str, path: str, sources: dict[str, list[str]]) -> dict[str, str]:
    """Returns a package's entry for the log. One that is a file of the image gets no hash."""
    digest = sha256(path)
    if path.startswith(ARCHIVES) and not os.path.exists(f"{work}/downloads/apt/{digest}"):
        handle, partial = tempfile.mkstemp(dir=f"{work}/downloads/apt", prefix="partial-")
        os.close(handle)
        os.replace(shutil.copy(path, partial), f"{work}/downloads/apt/{digest}")
    url, apts_name = sources.get(digest, ["", ""])
    is_download = url.startswith(("http", "ftp")) or path.startswith((ARCHIVES + "/", work + "/"))
    if url and apts_name.count("_") == 2:  # NAME_VERSION_ARCHITECTURE.deb
        name, version = map(unquote, apts_name.split("_")[:2])
    else:
        shown = subprocess.check_output(["dpkg-deb", "--showformat=${Package} ${Version}", "--show", path])
        name, version = shown.decode().split()
    return {"name": name, "version": version, "sha256": digest * is_download, "path": path, "url": url}


def fetch(work: str) -> None:
    """Speaks apt's JSON hook protocol to learn what apt is about to download, and fetches that first."""
    with socket.socket(fileno=int(os.environ["APT_HOOK_SOCKET"])).makefile("rw", encoding="utf-8") as apt:
        for line in filter(str.strip, apt):
            message = json.loads(line)
            if message["method"].endswith(".hello"):
                apt.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": {"version": "0.1"}}))
                apt.write("\n\n")
                apt.flush()
            elif message["method"].endswith(".pre-prompt"):
                supply(work, message["params"]["packages"])
            elif message["method"].endswith(".bye"):
                return


def supply(work: str, packages: list[dict[str, Any]]) -> None:
    """Copies the packages into apt's folder, after downloading those that no build has kept."""
    wanted = [
        f"{package['name']}:{package['architecture']}={package['versions']['install']['version']}"
        for package in packages
        if "install" in package["versions"]
    ]
    if not wanted or os.geteuid() or not is_installing():
        return
    command = ["apt-get", "download", "--print-uris", "-o", "Acquire::ForceHash=sha256", *wanted]
    shown = subprocess.run(command, capture_output=True, cwd=work).stdout.decode(errors="replace")
    found = re.findall(r"^'(\S+)' (\S+) (\d+) SHA256:(\w+)$", shown, re.MULTILINE)
    with open(f"{work}/apt/sources", "w") as file:
        json.dump({digest: [url, name] for url, name, _, digest in found}, file)
    folder = f"{work}/downloads/apt"
    absent = {
        digest: (url, os.path.join(ARCHIVES, name))
        for url, name, _, digest in sorted(found, key=lambda each: -int(each[2]))
        if url.startswith("http") and not os.path.lexists(os.path.join(ARCHIVES, name))
    }
    missing = {digest: url for digest, (url, _) in absent.items() if not os.path.isfile(f"{folder}/{digest}")}
    if len(missing) > 1:
        size = sum(int(length) for _, _, length, digest in found if digest in missing)
        with start_inflating(work, "arriving") as inflater:
            download(
                folder, missing, inflater, functools.partial(report, work, total=len(missing), size=size)
            )

    def put_in_place(digest: str) -> None:
        # apt checks only the size of a file that it finds in place.
        with contextlib.suppress(FileNotFoundError):
            if sha256(cached := f"{folder}/{digest}") != digest:
                os.unlink(cached)
                return
            os.makedirs(ARCHIVES, exist_ok=True)
            shutil.copyfile(cached, absent[digest][1])

    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(put_in_place, absent))


def report(work: str, **counts: int) -> None:
    """Leaves the download's status where progress_hook.py looks for it."""
    with contextlib.suppress(OSError):
        file = os.open(f"{work}/tmp/progress-{os.getpid()}", os.O_WRONLY | os.O_CREAT, 0o600)
        with open(file, "w") as status:
            print(json.dumps({"verb": "downloading", **counts}), file=status)


def is_installing() -> bool:
    """Returns False if apt only simulates or downloads, for which it takes no lock of dpkg's."""
    with open("/var/lib/dpkg/lock-frontend", "a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def download(
    folder: str, urls: dict[str, str], inflater: IO[bytes], on_progress: Callable[..., object]
) -> None:
    """Downloads packages over several connections, where apt would use one, and passes each on as it lands.

    apt itself fetches, retries and reports whatever fails here.
    """
    os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as partial:
        with contextlib.suppress(LookupError, OSError):
            shutil.chown(partial, "_apt")
        files = [[url, f"{partial}/{digest}", f"SHA256:{digest}"] for digest, url in urls.items()]
        landed: set[str] = set()

        def share(first: int) -> None:
            words = [word for file in files[first::AT_ONCE] for word in file]
            subprocess.run([HELPER, "-o", "Acquire::Retries=0", "download-file", *words], capture_output=True)

        def collect(digest: str) -> None:
            with contextlib.suppress(OSError):
                if is_complete(path := f"{partial}/{digest}"):
                    landed.add(digest)
                    if sha256(path) == digest:
                        os.link(path, f"{folder}/{digest}")
                        send(inflater, digest, f"{folder}/{digest}")

        with ThreadPoolExecutor(AT_ONCE) as pool:
            running = {pool.submit(share, first) for first in range(min(AT_ONCE, len(files)))}
            while running:
                running = wait(running, 0.05).not_done
                for digest in (urls.keys() - landed).intersection(os.listdir(partial)):
                    collect(digest)
                with contextlib.suppress(OSError):  # apt renames a file that has the wrong hash
                    received = sum(os.path.getsize(f"{partial}/{name}") for name in os.listdir(partial))
                    on_progress(done=len(landed), received=received)


def is_complete(deb: str) -> bool:
    """Returns whether a package that is being downloaded is as long as its own headers announce."""
    with open(deb, "rb") as file:
        end = len("!<arch>\n")
        while len(header := os.pread(file.fileno(), 60, end)) == 60 and header[48:58].strip().isdigit():
            length = int(header[48:58])
            end += 60 + length + length % 2
            if header.startswith(b"data.tar"):
                return os.fstat(file.fileno()).st_size >= end
    return False


if __name__ == "__main__":
    {"fetch": fetch, "keep": keep}[sys.argv[2]](sys.argv[1])
