"""The NVIDIA GPUs that the checks can use, and the code that runs on them."""

import re
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.image import ImageUnderTest

_QUERY = "nvidia-smi --query-gpu=name,compute_cap,driver_version,compute_mode --format=csv,noheader"
#: Succeeds if the caller may open a GPU. A cluster's scheduler may withhold those that are there.
_OPENS = 'for gpu in /dev/nvidia[0-9]*; do (: <"$gpu") 2>/dev/null && exit; done; false'


@dataclass(frozen=True)
class Gpu:
    name: str
    #: The compute capability, as in sm_90.
    capability: int
    driver: str
    #: Only one process at a time may use it.
    is_exclusive: bool


def driver_answer(image: ImageUnderTest) -> Run:
    return image.once(_QUERY, lambda: image.run(_QUERY))


def gpus(image: ImageUnderTest) -> list[Gpu]:
    """Returns the GPUs that nvidia-smi lists. It pays no heed to CUDA_VISIBLE_DEVICES."""
    if not (image.options.gpus or image.is_host):
        return []
    rows = re.findall(r"(?m)^(.+), (\d+)\.(\d), ([\d.]+), (.*)$", driver_answer(image).stdout)
    return [
        Gpu(name, int(major + minor), driver, "Exclusive" in mode)
        for name, major, minor, driver, mode in rows
    ]


def has_gpu(image: ImageUnderTest) -> bool:
    """Returns whether the checks must compute on a GPU: one was asked for, or the machine itself has one."""
    if image.options.gpus or not image.is_host:
        return image.options.gpus
    return bool(gpus(image)) or opens_gpu(image)


def opens_gpu(image: ImageUnderTest) -> bool:
    return image.once(_OPENS, lambda: image.run(_OPENS).ok)


def driver_cuda(image: ImageUnderTest) -> str:
    """Returns the newest version of CUDA that the driver supports, or "" if it does not say."""
    said = image.once("nvidia-smi", lambda: image.run("nvidia-smi")).stdout if gpus(image) else ""
    return found[1] if (found := re.search(r"CUDA Version: ([\d.]+)", said)) else ""


def turn_on_gpu(image: ImageUnderTest) -> AbstractContextManager[object]:
    """Returns a lock if two checks cannot share the GPU: it is exclusive, or JAX is told to fill it."""
    crowded = any(gpu.is_exclusive for gpu in gpus(image)) or (has_gpu(image) and sets_jax_memory(image))
    return image.once("gpu lock", threading.RLock) if crowded else nullcontext()


def sets_jax_memory(image: ImageUnderTest) -> bool:
    return any(re.fullmatch(r"XLA_\w*CLIENT_(MEM_FRACTION|PREALLOCATE)", name) for name in image.env)


def nvcc_architectures(image: ImageUnderTest, nvcc: str = "nvcc") -> list[int]:
    """Returns the capabilities that nvcc compiles for. Before CUDA 11.1 it does not say."""
    run = image.once(("architectures", nvcc), lambda: image.run(f"{nvcc} --list-gpu-arch"))
    return sorted({int(number) for number in re.findall(r"(?m)^compute_(\d+)", run.stdout)})


def runs_on(gpu: Gpu, targets: Iterable[str]) -> bool:
    """Returns whether the GPU runs code for any of the targets, which are spelt as sm_80 or compute_90a.

    Machine code runs on later GPUs of its generation, and PTX on all later ones. The suffix `a` ties either
    to one capability, and `f` to one generation.
    """
    for kind, digits, suffix in re.findall(r"(sm|compute)_(\d+)([af]?)", " ".join(targets)):
        number = int(digits)
        last = (
            number if suffix == "a" else number // 10 * 10 + 9 if kind == "sm" or suffix else gpu.capability
        )
        if number <= gpu.capability <= last:
            return True
    return False


def targets_in(value: str) -> list[str]:
    """Returns the targets in PyTorch's "8.0;9.0+PTX" or CMake's "80-real;90".

    A word such as "native" or "Hopper" leaves that to the build, and makes the list empty.
    """
    targets = []
    for word in re.findall(r"[^;\s]+", value):
        if not (found := re.fullmatch(r"(\d+)(\.?)(\d[af]?)(\+PTX|-real|-virtual)?", word)):
            return []
        major, dot, minor, form = found.groups()
        has_ptx = form == "+PTX" if dot else form != "-real"
        targets.append(f"{'compute' if has_ptx else 'sm'}_{major}{minor}")
    return targets


def dotted(capability: int) -> str:
    return f"{capability // 10}.{capability % 10}"
