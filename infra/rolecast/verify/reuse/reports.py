"""Caches passed verifications, so that an unchanged image is not verified again."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rolecast import __version__, settings
from rolecast.atomic import read_checked, write_checked
from rolecast.cache import keys
from rolecast.verify.options import Options
from rolecast.verify.reuse.reads import Reads, hash_file
from rolecast.verify.sources import checks_digest

if TYPE_CHECKING:
    from rolecast.oci.image import ImageInfo
    from rolecast.runtime import SandboxHost

_ENGINE_FACTS = (
    "ServerVersion",
    "KernelVersion",
    "Architecture",
    "Driver",
    "DefaultRuntime",
    "SecurityOptions",
)


def verifier(engine: "SandboxHost", options: Options) -> list[object]:
    """Returns what decides a check's result besides the image: the checks, the machine and its devices."""
    gpus = [engine.info.get("ID"), *_gpus()] if options.gpus or options.devices else []
    machine = [engine.name, *(engine.info.get(fact) for fact in _ENGINE_FACTS)]
    return [__version__, checks_digest(), machine, options.gpus, options.devices, gpus]


class CachedResult:
    """The cache's file for one verification. Its name is a hash of the inputs that are known beforehand."""

    def __init__(self, engine: "SandboxHost", image: "ImageInfo", options: Options) -> None:
        sources = sorted((str(file), hash_file(file)) for source in options.tests for file in _files(source))
        tests = [sources, [hash_file(file) for file in _conftests(options)]]
        name = keys.verification(verifier(engine, options), image, options.to_json(), tests)
        self._path = settings.cache_dir() / "verified" / f"{name}.json"

    def read(self) -> dict[str, Any] | None:
        """Returns the result, unless it is damaged or something that the checks read has changed."""
        cached = read_checked(self._path)
        return dict(cached) if cached and msgspec.convert(cached["reads"], Reads).are_current() else None

    def write(self, result: dict[str, Any]) -> None:
        write_checked(self._path, result)


def _files(source: Path) -> Iterator[Path]:
    if source.is_file():
        yield source.resolve()
    for folder, folders, names in os.walk(source.resolve()):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        yield from (Path(folder, name) for name in names)


def _conftests(options: Options) -> Iterator[Path]:
    """Yields each place above the tests where pytest looks for a conftest.py."""
    for folder in (folder for test in options.tests for folder in test.resolve().parents):
        if folder.is_relative_to(options.tests_root):
            yield folder / "conftest.py"


def _gpus() -> list[str | None]:
    """Returns hashes of this machine's GPUs and NVIDIA driver. For a remote engine, its ID has to do."""
    nvidia = Path("/proc/driver/nvidia")
    files = [nvidia / "version", *nvidia.glob("gpus/*/information")]
    return [hash_file(file) for file in sorted([*files, *Path("/sys/class/drm").glob("*/device/device")])]
