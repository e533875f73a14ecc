"""A Python from conda-forge, for a base that has none that Ansible can use.

It is unpacked in each step's container, on a volume, and so reaches no layer.
"""

import re
from typing import Any

from rolecast.cache.results import StepOutput
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.oci.tars import tar_of
from rolecast.packages.conda import SUBDIRS, pack_prefix
from rolecast.runtime import Sandbox
from rolecast.runtime.paths import WORK

#: Prints what `make` needs to know of the base.
PROBE = "uname -m; getconf GNU_LIBC_VERSION || ldd --version"
_FOLDER = f"{WORK}/python"
#: Locks hold a hash of this name. The Python finds its library from any folder.
_PREFIX = "/run/rolecast/python"
#: Every series of ansible-core runs its modules in this version. The pip module needs `packaging`.
_PACKAGES = ["python=3.12", "packaging"]
_NEEDLESS_PACKAGES = ["pip", "setuptools", "wheel", "tk", "ld_impl_*"]
_NEEDLESS_FILES = ["include", "share", "man", "conda-meta", "*.a", "lib/libpython*", "lib/python*/idlelib"]


def make(store: Store, probed: str, pins: dict[str, Any]) -> StepOutput:
    """Fetches the Python for a base on which PROBE printed `probed`.

    Its path holds the digest of its archive, so the path alone tells a container what to unpack.
    """
    machine, glibc = probed.partition("\n")[0], re.search(r"(?im)(?:glibc|gnu libc).*?(\d+\.\d+)$", probed)
    if machine not in SUBDIRS or not glibc:
        raise UsageError(
            "the base has no Python that Ansible can use, and conda-forge's needs glibc on "
            f"{' or '.join(SUBDIRS)}",
            "use a base that has Python or glibc.",
        )
    request = {"prefix": _PREFIX, "packages": _PACKAGES, "channels": ["conda-forge"]}
    request |= {"exclude": _NEEDLESS_FILES, "exclude_packages": _NEEDLESS_PACKAGES}
    request |= {"machine": machine, "subdir": SUBDIRS[machine], "glibc": glibc[1]}
    try:
        archive, artifacts = pack_prefix(store, request, pins)
    except SurroundingsError as error:
        message = f"cannot lend the base a Python from conda-forge: {error.message}"
        raise SurroundingsError(message, "use a base that has Python.") from error
    python = f"{_FOLDER}/{archive.digest.removeprefix('sha256:')}/bin/python3"
    return StepOutput(python=python, artifacts=artifacts, lent_python=archive)


def unpack(container: Sandbox, store: Store, python: str) -> None:
    """Unpacks a lent Python in a container that has the volume WORK. One of the image's own needs nothing."""
    if not (match := re.fullmatch(rf"({_FOLDER}/(\w+))/bin/python3", python)):
        return
    if not (archive := store.find(f"sha256:{match[2]}")):
        raise DamagedBlobError(f"sha256:{match[2]}")
    container.put(WORK, tar_of({f"python/{match[2]}/.lent": b""}))  # makes the folder
    container.put(match[1], store.read(archive))
