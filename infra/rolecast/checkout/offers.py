"""Which versions the shipped roles can install."""

import functools
import platform
import runpy
from dataclasses import dataclass
from typing import Any

from rolecast.checkout.cuda import CudaNeed, accepts
from rolecast.checkout.versions import minor, numbers
from rolecast.packages.conda import ask_installer
from rolecast.settings import SHIPPED

#: What the base of a new spec, Debian 13, has.
BASE_PYTHON, BASE_CMAKE, BASE_GLIBC = "3.13", "3.31.6", "2.41"
BASE_CLANGS, BASE_GCCS = ("17", "18", "19"), ("12", "13", "14")
OLDEST_CLANG = 14
#: The roles' own values. A spec that repeats one shares no cached layer with a spec that does not.
DEFAULTS = {
    "bazel_version": "7.7.1",
    "clang_version": "17",
    "cuda_version": "12.9",
    "install_deps_python": BASE_PYTHON,
}
PIP_DEFAULTS = ("setuptools", "wheel")
#: The Pythons that are chosen among for a range, in the order of preference.
PYTHONS = (BASE_PYTHON, "3.14", "3.12", "3.11", "3.10", "3.9", "3.8", "3.15")

#: Preferred where several versions would do: the role's default, and the first of the next series.
_USUAL_CUDAS = (DEFAULTS["cuda_version"], "13.0")
_CONDA_SECONDS = 180


@dataclass(frozen=True)
class CondaAnswer:
    """conda-forge's answer. One field is set."""

    #: The newest version that fits and can be installed.
    version: str = ""
    #: Otherwise a sentence that lists the versions that can.
    refusal: str = ""
    #: Why it could not be asked.
    error: str = ""


def architecture() -> str:
    """Returns this machine's architecture as images name it."""
    name = platform.machine().lower()
    return {"x86_64": "amd64", "aarch64": "arm64"}.get(name, name)


def machine() -> str:
    """Returns the architecture as Linux names it."""
    return {"amd64": "x86_64", "arm64": "aarch64"}.get(architecture(), architecture())


def conda_subdir() -> str:
    return f"linux-{machine().replace('x86_64', '64')}"


def ask_conda(package: str, constraint: str, *beside: str) -> CondaAnswer:
    """Asks conda-forge for a package, with the roles' solver and mirror. Nothing is installed.

    `beside` holds the match specs of packages that must be installable with it.
    """
    request = {
        "prefix": f"/opt/{package}",
        "packages": [package + constraint, *beside],
        "channels": ["conda-forge"],
        "exclude": [],
        "exclude_packages": [],
        "machine": machine(),
        "subdir": conda_subdir(),
        "glibc": BASE_GLIBC,
        "solve_only": True,
    }
    answer = ask_installer(request, _CONDA_SECONDS)
    if "packages" in answer:
        return CondaAnswer(answer["packages"][package])
    said = answer["error"].partition("\n")[0]
    return (
        CondaAnswer(refusal=said.partition(". ")[2]) if answer.get("unavailable") else CondaAnswer(error=said)
    )


def cuda_for(need: CudaNeed) -> str:
    """Returns a version of CUDA that the role has and that meets the need, or ""."""
    exact = [need.version.value] if need.version and not need.or_later else []
    candidates = [*exact, *_USUAL_CUDAS, *_cuda_versions()]
    return next((each for each in candidates if has_cuda(each) and accepts(need, each)), "")


def cuda_hint() -> str:
    return f"These versions of CUDA can be had: {', '.join(_cuda_versions())}."


def _cuda_versions() -> list[str]:
    return [f"{major}.{second}" for major, second in _cuda_role()["TOOLKITS"]]


def has_cuda(version: str) -> bool:
    return _cuda_role()["find_toolkit"](version) is not None


def cuda_compiles_for(version: str, capability: str) -> bool:
    return not any(_cuda_role()["capability_faults"]([capability], numbers(minor(version))))


def cuda_takes(version: str, library: str, wanted: str) -> bool:
    """Returns whether the role takes this version of cudnn or nccl with a CUDA."""
    return not any(_cuda_role()["library_faults"](library, wanted, numbers(version)[0]))


@functools.cache
def _cuda_role() -> dict[str, Any]:
    """Returns the names in the cuda role's plugin, which holds the one table of CUDA's versions."""
    return runpy.run_path(str(SHIPPED / "roles/cuda_files/filter_plugins/cuda_plan.py"))
