"""CUDA kernels compile and link with no GPU, and run with one."""

import re
import shlex
from collections.abc import Sequence

import pytest

from rolecast.checkout.versions import numbers
from rolecast.verify.harness import gpu
from rolecast.verify.harness.bazel import run_bazel
from rolecast.verify.harness.executor import SAMPLES, Run
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, image_only, needs, when
from rolecast.verify.harness.image import ImageUnderTest

KERNEL = f"{SAMPLES}/cuda/kernel.cu"
SQUARES = "1000 of 1000 squares are right, sum 332833500\n"
#: The sample's status when it finds no driver or no GPU.
NO_GPU = 77
TIMEOUT_FACTOR = 3
ARCHITECTURE_VARIABLES = ("TORCH_CUDA_ARCH_LIST", "CUDAARCHS")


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
    if not gpu.has_gpu(image):
        pytest.skip("needs an NVIDIA GPU" + ": give --gpus" * (not image.is_host))
    prove(image)
    targets = " ".join(map(target, promised(image, "capabilities"))) or "-arch=native"
    script = f"nvcc {targets} {KERNEL} -o program && ./program"
    with gpu.turn_on_gpu(image):
        require(image, script, prints=SQUARES, timeout_factor=TIMEOUT_FACTOR)


@when(gpu.has_gpu)
def test_driver(image: ImageUnderTest) -> None:
    """The driver answers, and supports nvcc's version of CUDA. nvcc compiles for each GPU."""
    run, found = gpu.driver_answer(image), gpu.gpus(image)
    if not found:
        if run.status == 127 and not image.is_host:
            pytest.skip("The container was given no nvidia-smi.")
        if "is not a valid field" in run.output:
            pytest.skip("This nvidia-smi is too old to give the GPU's capability.")
        if run.status == 127 and gpu.opens_gpu(image):
            pytest.skip("There is no nvidia-smi to ask.")
        said = "nvidia-smi is not installed" if run.status == 127 else run.output.partition("\n")[0]
        fix = "Install NVIDIA's driver, and restart the machine after an update. Give a container the GPU."
        raise Fault(f"No NVIDIA GPU answers: {said.rstrip('.')}.", fix, run, subject="driver")
    if not image.has("nvcc"):
        return
    version, newest, known = (
        image.tools["nvcc"].version,
        gpu.driver_cuda(image),
        gpu.nvcc_architectures(image),
    )
    faults = []
    # Within one major version, machine code runs on an older driver. Only PTX does not.
    if newest and numbers(newest)[:1] < numbers(version)[:1]:
        cause = f"nvcc is of CUDA {version}, and the driver, {found[0].driver}, supports only CUDA {newest}."
        fix = f"Update the driver, install cuda-compat, or use CUDA {newest}."
        faults.append(Fault(cause, fix, Run("nvidia-smi"), optional=True, subject="driver"))
    for one in {one.capability: one for one in found}.values():
        if known and not gpu.runs_on(one, [f"sm_{number}" for number in known]):
            too_old = one.capability < known[0]
            cause = f"nvcc {version} cannot compile for the {one.name}, which is sm_{one.capability}."
            fix = f"Use {'an earlier' if too_old else 'a later'} version of CUDA."
            faults.append(Fault(cause, fix, run, optional=not too_old, subject=one.name))
    raise_all(faults)


@when(lambda image: image.has("nvcc") or gpu.gpus(image))
@each(
    "name", lambda image: [name for name in ARCHITECTURE_VARIABLES if gpu.targets_in(image.env.get(name, ""))]
)
def test_architectures(image: ImageUnderTest, name: str) -> None:
    """nvcc has each architecture that a variable asks for, and each GPU runs one of them."""
    targets, setting = gpu.targets_in(image.env[name]), f"{name}={shlex.quote(image.env[name])}"
    known = gpu.nvcc_architectures(image) if image.has("nvcc") else []
    if known and (unknown := [t for t in targets if int(t.partition("_")[2].rstrip("af")) not in known]):
        image.guilty_variables.add(name)
        raise Fault(
            f"{setting} asks for {unknown[0]}, which nvcc {image.tools['nvcc'].version} does not have.",
            f"Give {name} only capabilities among {', '.join(map(gpu.dotted, known))}.",
            Run("nvcc --list-gpu-arch", stdout=" ".join(f"compute_{number}" for number in known)),
            subject=name,
        )
    if left_out := [one for one in gpu.gpus(image) if not gpu.runs_on(one, targets)]:
        image.guilty_variables.add(name)
        raise Fault(
            f"With {setting}, builds have no kernel for the {left_out[0].name}.",
            f"Add its capability, {gpu.dotted(left_out[0].capability)}, to {name}.",
            gpu.driver_answer(image),
            subject=name,
        )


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
