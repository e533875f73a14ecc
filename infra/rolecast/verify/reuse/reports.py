"""Caches passed verifications, so that an unchanged image is not verified again."""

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
        tests = [(str(file.absolute()), hash_file(file)) for file in options.test_files()]
        self._checkout = options.checkout_digest()
        name = keys.verification(verifier(engine, options), image, options.to_json(), [tests, self._checkout])
        self._path = settings.cache_dir() / "verified" / f"{name}.json"

    def read(self) -> dict[str, Any] | None:
        """Returns the result, unless it is damaged or something that the checks read has changed."""
        cached = read_checked(self._path)
        return dict(cached) if cached and msgspec.convert(cached["reads"], Reads).are_current() else None

    def write(self, result: dict[str, Any]) -> None:
        """Stores the result, unless the checkout was edited before it was copied."""
        if result["checkout_digest"] in ("", self._checkout):
            write_checked(self._path, result)


def _gpus() -> list[str | None]:
    """Returns hashes of this machine's GPUs and NVIDIA driver. For a remote engine, its ID has to do."""
    nvidia = Path("/proc/driver/nvidia")
    files = [nvidia / "version", *nvidia.glob("gpus/*/information")]
    return [hash_file(file) for file in sorted([*files, *Path("/sys/class/drm").glob("*/device/device")])]
