"""CUDA kernels compile and link with no GPU, and run with one."""

import re
import shlex
from collections.abc import Sequence

import pytest

from rolecast.verify.harness.bazel import run_bazel
from rolecast.verify.harness.executor import SAMPLES, Run
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.fixtures import each, image_only, needs, when
from rolecast.verify.harness.image import ImageUnderTest

KERNEL = f"{SAMPLES}/cuda/kernel.cu"
SQUARES = "1000 of 1000 squares are right, sum 332833500\n"
#: The sample's status when it finds no driver or no GPU.
NO_GPU = 77
TIMEOUT_FACTOR = 3


def promised(image: ImageUnderTest, feature: str) -> Sequence[str]:
    return list(image.features("cuda").get(feature, ()))


def target(capability: str) -> str:
    """Returns nvcc's option for a capability: machine code for sm_90, and also PTX for compute_90."""
    kind, _, number = capability.partition("_")
    code = f"sm_{number}" if kind == "sm" else f"[sm_{number},compute_{number}]"
    return shlex.quote(f"-gencode=arch=compute_{number},code={code}")


def ran_or_lacks_gpu(run: Run) -> bool:
    return run.status == NO_GPU or (run.ok and SQUARES in run.stdout)


def prove(image: ImageUnderTest) -> None:
    """Raises a Fault unless root can build a kernel for nvcc's default GPU."""
    image.once("nvcc", lambda: require(image, f"nvcc {KERNEL} -o program", timeout_factor=TIMEOUT_FACTOR))


@needs("nvcc")
def test_kernel(image: ImageUnderTest) -> None:
    """An unknown uid builds and starts a kernel's program, which must not load the driver's stub."""
    prove(image)
    script = f"nvcc {KERNEL} -o program && CUDA_VISIBLE_DEVICES= ./program"
    require(image, script, image.contexts[-1], accept=ran_or_lacks_gpu, timeout_factor=TIMEOUT_FACTOR)


@needs("nvcc")
@each("capability", lambda image: promised(image, "capabilities"))
def test_capability(image: ImageUnderTest, capability: str) -> None:
    prove(image)
    script = f"nvcc {target(capability)} {KERNEL} -o program && cuobjdump -lelf -lptx program"
    run = require(image, script, timeout_factor=TIMEOUT_FACTOR)
    kind, _, number = capability.partition("_")
    for form in ("cubin", "ptx") if kind == "compute" else ("cubin",):
        # A family's code, such as sm_100f, is listed under the plain number.
        if not re.search(rf"\.sm_{re.escape(number.rstrip('af'))}[af]?\.{form}\b", run.stdout):
            raise Fault(
                f"nvcc links a program for {capability} that holds no code for that GPU.",
                "See whether nvcc is a wrapper that drops -gencode, and what NVCC_APPEND_FLAGS adds.",
                run,
            )


@needs("nvcc")
def test_gpu(image: ImageUnderTest) -> None:
    if not image.options.gpus:
        pytest.skip("needs an NVIDIA GPU: give --gpus")
    prove(image)
    targets = " ".join(map(target, promised(image, "capabilities"))) or "-arch=native"
    script = f"nvcc {targets} {KERNEL} -o program && ./program"
    require(image, script, prints=SQUARES, folder=image.folder(), timeout_factor=TIMEOUT_FACTOR)


@needs("nvcc")
@when(lambda image: image.has_role("cuda"))
def test_shared_runtime(image: ImageUnderTest) -> None:
    """The loader finds the shared runtime. By default nvcc links the static one, which hides a fault."""
    prove(image)
    script = f"nvcc -cudart shared {SAMPLES}/cuda/cudart.cc -o program && ./program"
    require(image, script, prints="cudart says cudaErrorNoDevice\n")


@needs("nvcc")
@each("library", lambda image: [name for name in promised(image, "libraries") if name in ("cudnn", "nccl")])
def test_library(image: ImageUnderTest, library: str) -> None:
    prove(image)
    script = f"nvcc {SAMPLES}/cuda/{library}.cc -l{library} -o program && ./program"
    run = require(image, script, prints="header ")
    header, loaded = re.findall(r"\d+", run.stdout)[-2:]
    if header != loaded:
        raise Fault(
            f"{library}.h is of version {header}, but programs load a lib{library} of version {loaded}.",
            f"Remove the other {library}; `ldconfig -p` and LD_LIBRARY_PATH show where the loader looks.",
            run,
        )


@when(lambda image: image.has_role("cuda"))
@image_only
def test_container_runtime(image: ImageUnderTest) -> None:
    """The image has the variables that tell NVIDIA's runtime which GPUs and libraries to mount."""
    if image.env.get("NVIDIA_VISIBLE_DEVICES", "") in ("", "void", "none"):
        raise Fault(
            "NVIDIA_VISIBLE_DEVICES names no GPU, so NVIDIA's container runtime gives the container none.",
            "Set NVIDIA_VISIBLE_DEVICES=all in the image's ENV.",
            subject="NVIDIA_VISIBLE_DEVICES",
        )
    if not {"compute", "all"} & set(image.env.get("NVIDIA_DRIVER_CAPABILITIES", "").split(",")):
        raise Fault(
            "NVIDIA_DRIVER_CAPABILITIES lacks compute, for which NVIDIA's container runtime mounts libcuda.",
            "Set NVIDIA_DRIVER_CAPABILITIES=compute,utility in the image's ENV.",
            subject="NVIDIA_DRIVER_CAPABILITIES",
        )


@needs("bazel")
@when(lambda image: promised(image, "hermetic"))
@pytest.mark.slow
def test_hermetic(image: ImageUnderTest) -> None:
    """--config=cuda reaches a repository rule, which is where XLA chooses the CUDA that it downloads."""
    run = run_bazel(image, image.folder("cuda-hermetic"), "query --config=cuda @settings//:read")
    received = dict(re.findall(r"received (\w+)=(\S*)", run.output))
    wanted = image.features("cuda")["hermetic"]
    if wrong := [name for name, value in wanted.items() if received.get(name) != value]:
        found = ", ".join(f"{name}={received[name]}" if name in received else f"no {name}" for name in wrong)
        raise Fault(
            f"Under --config=cuda a repository rule gets {found}.",
            "Have /etc/bazel.bazelrc import /etc/bazel.bazelrc.d/cuda.bazelrc, with "
            + " ".join(f"--repo_env={name}={wanted[name]}" for name in wrong)
            + ", and nothing after it that sets them.",
            run,
        )
