"""The uv that steps borrow. It lies on a volume, and so reaches no layer.

The program in lent/ runs it, with a store of wheels and bytecode that is kept between builds.
"""

import itertools
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rolecast.errors import SurroundingsError
from rolecast.net import trust
from rolecast.oci import tars
from rolecast.oci.store import Blob, Store
from rolecast.packages.manager import Locked
from rolecast.packages.pip import uv_settings

#: The one that pyproject.toml asks for. It writes the packages' commands, so a digest depends on it.
VERSION = "0.14.0"
#: For each platform, its processor's name and the SHA-256 of the program in uv's manylinux wheel.
_PROGRAMS = {
    "linux/amd64": ("x86_64", "e930174cfb1365088be3adfe0c11fc34bf7416696210a38d696fc028c9b0d001"),
    "linux/arm64": ("aarch64", "1c81ecede7d5ccfe2fe9bb7d1b768582f25d02090fe56ac93e519828d1710c04"),
}


def archive(store: Store, image_platform: str, offline: bool) -> Iterator[bytes]:
    """Returns a tar archive of the folder `uv`, which Python can run."""
    from uv import find_uv_bin

    machine, sha256 = _PROGRAMS.get(image_platform, (platform.machine(), ""))
    if (sys.platform, platform.machine()) == ("linux", machine):
        program = Path(find_uv_bin()).read_bytes()
    else:
        blob = store.find(f"sha256:{sha256}") or _download(store, find_uv_bin(), machine, sha256, offline)
        program = b"".join(store.read(blob))
    sources = {f"uv/lent/{path.name}": path.read_bytes() for path in Path(__file__).parent.glob("lent/*.py")}
    sources["uv/builds/sitecustomize.py"] = sources.pop("uv/lent/sitecustomize.py")
    sources["uv/__main__.py"] = b"import sys, lent.install; lent.install.main(sys.argv[1:])"
    return itertools.chain(tars.member("uv/uv", len(program), [program], 0o755), [tars.tar_of(sources)])


def _download(store: Store, own_uv: str, machine: str, sha256: str, offline: bool) -> Blob:
    """Fetches uv for another kind of machine from the host's pip index."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "uv.toml").write_text(uv_settings(Locked((), {}, offline)))
        Path(folder, "ca.pem").write_bytes(trust.merged())
        command = [own_uv, "pip", "install", "--config-file=uv.toml", "--cert=ca.pem", "--no-cache"]
        command += ["--no-build", "--target=.", f"--python={sys.executable}"]
        command += [f"--python-platform={machine}-manylinux_2_28", f"uv=={VERSION}"]
        env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, errors="replace")
        message = f"cannot fetch uv {VERSION} for {machine}, which installs the pip packages"
        if done.returncode:
            hint = "the host's pip index must have it. One build with the network keeps it in the cache."
            raise SurroundingsError(f"{message}: {done.stderr.strip()}", hint)
        blob = store.add([Path(folder, "bin/uv").read_bytes()])
    if blob.digest != f"sha256:{sha256}":
        raise SurroundingsError(f"{message}: its hash is not {sha256}", "check the host's pip index.")
    return blob
