"""The version of the checks, as a hash."""

import functools
import hashlib
import json
from pathlib import Path

from rolecast import credentials, provides, text
from rolecast.oci import stack


@functools.cache
def checks_digest() -> str:
    """Returns a SHA-256, in hex, of everything in rolecast that decides whether an image passes.

    That is this package, and the readers of a checkout, of credentials and of the roles' promises. The causes
    only word a failure. Their location is no part of it.
    """
    here = Path(__file__).parent
    files = {
        f"{folder}/{name}": data
        for folder in ("verify", "checkout")
        for name, data in package_files(here.with_name(folder)).items()
    }
    readers = (credentials, provides, stack, text)
    files |= {module.__name__: Path(str(module.__file__)).read_bytes() for module in readers}
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def package_files(folder: Path) -> dict[str, bytes]:
    """Returns the content of each file below a folder by its relative path, without Python's bytecode."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes() for name in names if "__pycache__" not in name.parts
    }
