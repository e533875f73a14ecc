"""conda's packages, which the controller installs with the program of the rolecast_conda role."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rolecast.errors import SurroundingsError
from rolecast.net.artifacts import Artifact
from rolecast.net.urls import without_secrets
from rolecast.oci import tars
from rolecast.oci.store import Blob, Store
from rolecast.packages.manager import PackageManager
from rolecast.settings import SHIPPED

#: conda's name for each processor, by what `uname -m` prints.
SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64", "ppc64le": "linux-ppc64le"}
#: The flags of a .pyc file that Python uses without looking at its source (PEP 552).
_UNCHECKED = (1).to_bytes(4, "little")


class Conda(PackageManager):
    """The role reports its own packages. Those that a conda in the image installs cannot be pinned."""

    name = "conda"
    install_command = "conda install -c conda-forge"
    installation_files = r".*/conda-meta/([^/]+)\.json"

    def place(self, file: Artifact) -> None:
        return None


def pack_prefix(
    store: Store, request: Mapping[str, object], pins: Mapping[str, Any]
) -> tuple[Blob, list[Artifact]]:
    """Stores a conda prefix as a tar archive, and returns that with its packages.

    The role's conda_prefix/request.py describes `request`, and its lock.py `pins`.
    """
    with tempfile.TemporaryDirectory(prefix="rolecast-") as folder:
        lock, log = Path(folder, "lock.json"), Path(folder, "log")
        lock.write_text(json.dumps({"version": 1, "receipts": str(log), **pins}))
        blob = store.add(_archive(request, lock))
        entries = [json.loads(line) for line in log.read_text().splitlines()]
    return blob, [Artifact(**entry | {"url": without_secrets(entry["url"])}) for entry in entries]


def ask_installer(request: Mapping[str, object], timeout: float | None = None) -> dict[str, Any]:
    """Returns the answer to a request that installs nothing. It has the key "error" after a failure."""
    with _start_installer(stderr=subprocess.DEVNULL) as installer:
        try:
            answer = installer.communicate(json.dumps(request), timeout)[0]
        except subprocess.TimeoutExpired:
            return {"error": f"no answer in {timeout} seconds"}
        finally:
            installer.kill()
    return json.loads(answer or "{}") or {"error": f"the solver exited with status {installer.returncode}"}


def _start_installer(stderr: int | None, **variables: str) -> subprocess.Popen[str]:
    """Starts the role's program, whose __main__.py gives the protocol.

    The program lies in the role so that the role works under plain ansible-playbook.
    """
    paths = filter(None, [str(SHIPPED / "roles/rolecast_conda/controller"), os.environ.get("PYTHONPATH")])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), **variables}
    command, pipe = [sys.executable, "-B", "-P", "-m", "conda_prefix"], subprocess.PIPE
    return subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=stderr, text=True, bufsize=1)


def _archive(request: Mapping[str, object], lock: Path) -> Iterator[bytes]:
    """Runs the role's program, and yields the parts that it writes as one archive."""
    with _start_installer(stderr=None, ROLECAST_CONDA_LOCK=str(lock)) as installer:
        assert installer.stdin and installer.stdout
        print(json.dumps(request), file=installer.stdin)
        for answer in map(json.loads, installer.stdout):
            if "error" in answer:
                raise SurroundingsError(answer["error"])
            if "archive" in answer:
                yield from _members(answer["archive"])
                print(file=installer.stdin)
    if installer.returncode:
        raise SurroundingsError(f"the installer of conda's packages ended with status {installer.returncode}")
    yield tars.END


def _members(path: str) -> Iterator[bytes]:
    """Yields an archive without its end, with its bytecode marked valid despite the sources' new times."""
    with tarfile.open(path) as part:
        for member in part:
            data = file.read() if member.isfile() and (file := part.extractfile(member)) else b""
            if member.name.endswith(".pyc") and len(data) > 8:
                data = data[:4] + _UNCHECKED + data[8:]
            yield member.tobuf() + data + bytes(-len(data) % tarfile.BLOCKSIZE)
