"""The Python of an image, and wheels to install in it."""

import io
import json
import zipfile
from typing import Any

from rolecast.verify.harness.executor import PROBES, Run
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.image import ImageUnderTest

#: Modules that a Python lacks if these packages were absent when it was built, or their libraries are now.
MODULES = {
    "ssl": "libssl-dev",
    "zlib": "zlib1g-dev",
    "bz2": "libbz2-dev",
    "lzma": "liblzma-dev",
    "ctypes": "libffi-dev",
    "sqlite3": "libsqlite3-dev",
}


def python(image: ImageUnderTest) -> str:
    """Returns the name under which the image's Python 3 is called, if it has one."""
    names = ("python", "python3")
    return next((name for name in names if image.has(name) and image.tools[name].version[:1] == "3"), "")


def describe(image: ImageUnderTest) -> Run:
    """Runs probes/python.py once. Raises a Fault if Python cannot run it."""
    script = f"{python(image)} {PROBES}/python.py {' '.join(MODULES)}"
    return image.once("python", lambda: require(image, script, prints='"prefix"'))


def about(image: ImageUnderTest) -> dict[str, Any]:
    """Returns the answer of probes/python.py."""
    return dict(json.loads(describe(image).stdout.splitlines()[-1]))


def promised(image: ImageUnderTest) -> str:
    """Returns the virtual environment that a role promises, if any."""
    return str(image.features("install_deps").get("venv") or "")


def wheel_of(name: str, source: str) -> dict[str, bytes]:
    """Returns the file name and content of a wheel that holds one module."""
    files = {
        f"{name}.py": source,
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return {f"{name}-1-py3-none-any.whl": buffer.getvalue()}
