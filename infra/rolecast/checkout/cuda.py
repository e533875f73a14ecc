"""Which CUDA a checkout asks for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rolecast.checkout import bazel
from rolecast.checkout.bazelrc import Setting
from rolecast.checkout.cmake import CMakeNeeds
from rolecast.checkout.files import Found
from rolecast.checkout.versions import numbers


@dataclass(frozen=True)
class CudaNeed:
    #: The line that shows CUDA to be used.
    place: str
    version: Found | None = None
    #: Whether a later version will do.
    or_later: bool = False
    #: Whether the build downloads CUDA itself.
    downloads: bool = False
    #: Separated by commas, as the cuda role takes them.
    capabilities: Found | None = None


def from_bazel(variables: dict[str, Setting]) -> CudaNeed | None:
    """Returns what a build with these variables needs. The image's own settings ask for nothing."""
    own = {name: setting for name, setting in variables.items() if not setting.is_from_image}
    switches = ("HERMETIC_CUDA_VERSION", "LOCAL_CUDA_PATH", "CUDA_TOOLKIT_PATH", "TF_CUDA_VERSION")
    switch = own["TF_NEED_CUDA"] if bazel.is_on(own, "TF_NEED_CUDA") else _first(own, *switches)
    if not switch or ("TF_NEED_CUDA" in own and not bazel.is_on(own, "TF_NEED_CUDA")):
        return None
    hermetic = variables.get("HERMETIC_CUDA_VERSION")
    version = _found(_first(own, "HERMETIC_CUDA_VERSION", "TF_CUDA_VERSION"))
    path = _first(own, "LOCAL_CUDA_PATH", "CUDA_TOOLKIT_PATH")
    if path and (in_path := re.search(r"cuda-(\d+\.\d+)", path.value)):
        version = Found(in_path[1], path.source)
    capabilities = _found(_first(own, "HERMETIC_CUDA_COMPUTE_CAPABILITIES", "TF_CUDA_COMPUTE_CAPABILITIES"))
    # With neither a version nor a path, the rules download the version that the command line gives.
    downloads = "LOCAL_CUDA_PATH" not in variables and bool(hermetic or not (version or path))
    return CudaNeed(switch.source, version, downloads=downloads, capabilities=capabilities)


def from_cmake(cmake: CMakeNeeds) -> CudaNeed | None:
    package = cmake.packages.get("CUDAToolkit") or cmake.packages.get("CUDA")
    if not (place := cmake.languages.get("CUDA") or (package and package.place)):
        return None
    version = (
        Found(package.version.partition("...")[0], package.place) if package and package.version else None
    )
    capabilities = None
    if listed := cmake.variables.get("CMAKE_CUDA_ARCHITECTURES"):
        # 80 and 80-virtual include PTX, and 80-real does not. `native` and `all` name no GPU.
        codes = re.findall(r"\b(\d{2,3}[af]?)(-real)?\b", listed.value)
        names = ",".join(f"{'sm' if real else 'compute'}_{code}" for code, real in codes)
        capabilities = Found(names, listed.place) if names else None
    return CudaNeed(place, version, or_later=not (package and package.exact), capabilities=capabilities)


def of_wheels(lines: Iterable[Found]) -> Found | None:
    """Returns the CUDA that the required wheels are built for, as in torch==2.5.1+cu124."""
    for line in lines:
        if found := re.search(r"[+/]cu(\d\d)(\d)\b", line.value):
            return Found(f"{found[1]}.{found[2]}", line.place)
    return None


def accepts(need: CudaNeed, version: str) -> bool:
    """Returns whether a toolkit's version meets the need. Updates, as from 12.9.0 to 12.9.1, do not count."""
    wanted = numbers(need.version.value)[:2] if need.version else ()
    actual = numbers(version)[: len(wanted)]
    return actual >= wanted if need.or_later else actual == wanted


def _first(variables: dict[str, Setting], *names: str) -> Setting | None:
    return next((variables[name] for name in names if name in variables), None)


def _found(setting: Setting | None) -> Found | None:
    return Found(setting.value, setting.source) if setting else None
