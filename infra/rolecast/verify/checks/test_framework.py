"""PyTorch, Triton and JAX run a user's first programs, on the GPU if there is one."""

import json
import posixpath
import re
import shlex
from contextlib import suppress
from typing import Any

import pytest

from rolecast.verify.harness import gpu
from rolecast.verify.harness.compiler import chosen, chosen_cc
from rolecast.verify.harness.executables import DRIVERS
from rolecast.verify.harness.executor import PROBES, SAMPLES, Run
from rolecast.verify.harness.failures import diagnose, require
from rolecast.verify.harness.fault import Fault, optional, raise_all
from rolecast.verify.harness.fixtures import when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.interpreter import about, python
from rolecast.verify.harness.tools import version_in

pytestmark = [when(python), pytest.mark.slow]

SQUARES = "answer: [0.0, 1.0, 4.0, 9.0]\n"
#: Each run gets empty caches, or it would take what another run compiled under other variables.
CACHES = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "TRITON_HOME", "TORCH_EXTENSIONS_DIR")
#: A sample's last words when the framework works, but not as it was asked to.
FALLBACK = re.compile(r"(?m)^fallback: (.*)")


def has_package(image: ImageUnderTest, name: str) -> bool:
    with suppress(Fault):  # `python.starts` reports it.
        return name in about(image)["packages"]
    return False


def installed(name: str) -> pytest.MarkDecorator:
    return when(lambda image: has_package(image, name))


def run_sample(image: ImageUnderTest, sample: str, prints: str, settings: str = "") -> Run:
    """Runs a script of samples/frameworks with its arguments, and notes the modules that it depends on."""
    caches = [*CACHES, *({"JAX_COMPILATION_CACHE_DIR"} & image.env.keys())]
    script = f"export {' '.join(f'{name}=$PWD' for name in caches)}; "
    script += f"{settings}{python(image)} {PROBES}/imports.py {SAMPLES}/frameworks/{sample}"

    def explain(run: Run) -> Fault:
        if DRIVERS.search(run.output) and not gpu.has_gpu(image) and "cannot open shared" in run.output:
            pytest.skip("This build loads only where there is an NVIDIA driver.")
        if unsupported := re.search(
            r"(torch\.compile|Dynamo) is not supported on Python [\d.+]+", run.output
        ):
            pytest.skip(f"{unsupported[0]}.")
        fault = diagnose(image, run, {"python": about(image)["version"]})
        if not (fallback := FALLBACK.search(run.stdout)):
            return fault
        fix = fault.fix if fault.cause_id else "See whether its build fits this machine, and its settings."
        return Fault(fallback[1], fix, run, optional=not image.options.gpus, cause_id=fault.cause_id)

    with gpu.turn_on_gpu(image):
        run = require(
            image, script, prints=prints, timeout_factor=5, compilers=["CC", "CXX"], explain=explain
        )
    image.imported.update(run.stdout.rpartition("imports:")[2].split())
    return run


def torch_facts(image: ImageUnderTest) -> dict[str, Any]:
    """Returns the answer of torch_facts.py. Raises a Fault if PyTorch does not load."""

    def ask() -> dict[str, Any]:
        answer = run_sample(image, "torch_facts.py", "facts: ").stdout.partition("facts: ")[2]
        facts = dict(json.loads(answer.partition("\n")[0]))
        image.notes["PyTorch"] = {
            "Version": facts["version"],
            "CUDA": facts["cuda"] or "none",
            "Architectures": " ".join(facts["architectures"]) or "none",
            "_GLIBCXX_USE_CXX11_ABI": str(facts["abi"]),
        } | {posixpath.basename(path): path for path in facts["libraries"]}
        return facts

    return image.once("torch facts", ask)


def torch_device(image: ImageUnderTest) -> str:
    """Returns the device that PyTorch must use, once it has computed there."""
    device = "cuda" if torch_facts(image)["cuda"] and gpu.has_gpu(image) else "cpu"
    image.once(
        "torch", lambda: run_sample(image, f"torch_compute.py {device}", "answer: 512.0 1024.0 36.0\n")
    )
    return device


def toolkit_nvcc(image: ImageUnderTest) -> str:
    """Returns the nvcc that PyTorch takes for an extension, as a word of a script, or "" if there is none."""
    home = image.env.get("CUDA_HOME") or image.env.get("CUDA_PATH")
    named = shlex.quote(f"{home or '/usr/local/cuda'}/bin/nvcc")
    exists = image.once(named, lambda: image.run(f"test -x {named}").ok)
    return "nvcc" if image.has("nvcc") and not (home and exists) else named if exists else ""


def can_build(image: ImageUnderTest) -> bool:
    """Returns whether Python's headers are installed. Without them, the image is not meant to build."""
    headers = [shlex.quote(f"{folder}/Python.h") for folder in about(image)["include"]]
    return image.once("Python.h", lambda: image.run(" || ".join(f"test -f {h}" for h in headers)).ok)


def build_extension(image: ImageUnderTest, arguments: str, prints: str, settings: str = "") -> None:
    cxx = chosen(image, "c++")
    assert cxx
    cxx.prove()
    with optional(unless=can_build(image) and image.has("ninja") and about(image)["setuptools"]):
        run_sample(image, f"torch_extension.py {arguments}", prints, settings)


def torch_cuda(image: ImageUnderTest) -> str:
    """Returns the version of CUDA that PyTorch was built with. Skips the running check if there is none."""
    if not (version := torch_facts(image)["cuda"]):
        pytest.skip("This PyTorch was built without CUDA.")
    return str(version)


@installed("torch")
def test_torch(image: ImageUnderTest) -> None:
    """PyTorch multiplies, convolves and differentiates."""
    if torch_device(image) == "cpu" and gpu.has_gpu(image):
        raise Fault(
            f"PyTorch {torch_facts(image)['version']} was built without CUDA, so it computes on the CPU.",
            "Install a CUDA build of PyTorch.",
            Run(f"{python(image)} -c 'import torch; print(torch.version.cuda)'", stdout="None"),
            optional=not image.options.gpus,
        )


@installed("torch")
@when(lambda image: chosen(image, "c++"))
def test_torch_extension(image: ImageUnderTest) -> None:
    """torch.utils.cpp_extension builds and loads a C++ extension."""
    torch_facts(image)
    build_extension(image, "cpu c++", SQUARES)


@installed("torch")
@when(lambda image: chosen(image, "c++") and toolkit_nvcc(image))
def test_torch_cuda_extension(image: ImageUnderTest) -> None:
    """It builds and loads a CUDA extension, whose kernel runs if there is a GPU."""
    torch_cuda(image)
    if torch_device(image) == "cuda":
        return build_extension(image, "cuda cuda", SQUARES)
    # With no GPU to ask, PyTorch needs to be told an architecture.
    both = [n for n in gpu.nvcc_architectures(image, toolkit_nvcc(image)) if n in (75, 80, 90, 100)]
    default = gpu.dotted(both[0] if both else 75)
    settings = f"TORCH_CUDA_ARCH_LIST=${{TORCH_CUDA_ARCH_LIST:-{default}}} "
    return build_extension(image, "cpu cuda", "loaded\n", settings)


@installed("torch")
def test_torch_compile(image: ImageUnderTest) -> None:
    """torch.compile finds its compilers: that of C++ for the CPU, and Triton and that of C for a GPU."""
    device = torch_device(image)
    if torch_facts(image)["version"].startswith("1."):
        pytest.skip("torch.compile came with PyTorch 2.")
    with optional(unless=chosen(image, "c" if device == "cuda" else "c++") and can_build(image)):
        # By default it starts a compiler process for each core.
        threads = "TORCHINDUCTOR_COMPILE_THREADS=${TORCHINDUCTOR_COMPILE_THREADS-1} "
        run_sample(image, f"torch_compile.py {device}", SQUARES, threads)


@installed("torch")
@when(lambda image: toolkit_nvcc(image) or gpu.gpus(image))
def test_torch_cuda(image: ImageUnderTest) -> None:
    """PyTorch's CUDA fits nvcc and the driver, and its build has code for the GPU."""
    built, facts, faults = torch_cuda(image), torch_facts(image), []
    name, major = f"PyTorch {facts['version']}", int(built.partition(".")[0])
    if nvcc := toolkit_nvcc(image):
        run = image.run(f"{nvcc} --version")
        if (version := version_in(run.stdout)) and int(version.partition(".")[0]) != major:
            cause = f"{name} was built with CUDA {built}, and {nvcc} is {version}, so extensions are refused."
            fix = f"Install CUDA {major} and name it in CUDA_HOME, or install PyTorch's build for {version}."
            faults.append(Fault(cause, fix, run, subject="nvcc"))
    if (newest := gpu.driver_cuda(image)) and int(newest.partition(".")[0]) < major:
        cause = f"{name} was built with CUDA {built}, and the driver supports only CUDA {newest}."
        fix = f"Update the driver, or install PyTorch's build for CUDA {newest} or earlier."
        faults.append(Fault(cause, fix, Run("nvidia-smi"), optional=True, subject="driver"))
    for each in {each.capability: each for each in gpu.gpus(image)}.values():
        if facts["architectures"] and not gpu.runs_on(each, facts["architectures"]):
            cause = f"{name} has code for {', '.join(facts['architectures'])}, and none for the {each.name}."
            fix = f"Install a build of PyTorch for sm_{each.capability}."
            faults.append(Fault(cause, fix, gpu.driver_answer(image), subject=f"sm_{each.capability}"))
    raise_all(faults)


@installed("torch")
@when(lambda image: chosen(image, "c++"))
def test_torch_abi(image: ImageUnderTest) -> None:
    """With the flags of the environment, the C++ compiler makes code that links to PyTorch's libraries."""
    abi, cxx = torch_facts(image)["abi"], chosen(image, "c++")
    assert cxx
    cxx.prove()
    # PyTorch passes its own setting, and so does every build that asks it.
    script = f"echo '#include <string>' | {cxx.command} -D_GLIBCXX_USE_CXX11_ABI={abi} $CPPFLAGS $CXXFLAGS"
    run = image.run(
        f"{script} -w -dM -E -xc++ - | grep -E 'define (_GLIBCXX_USE_CXX11_ABI|_LIBCPP_VERSION) '"
    )
    uses_libcxx = "_LIBCPP_VERSION" in run.stdout
    if uses_libcxx or f"_GLIBCXX_USE_CXX11_ABI {1 - abi}" in run.stdout:
        sign = "-stdlib=" if uses_libcxx else "_GLIBCXX_USE_CXX11_ABI"
        source = next((n for n in ("CXXFLAGS", "CPPFLAGS", "CXX") if sign in image.env.get(n, "")), "")
        raise Fault(
            f"PyTorch has the C++ ABI of libstdc++ with _GLIBCXX_USE_CXX11_ABI={abi}, and "
            f"{source or cxx.tool.path} chooses {'libc++' if uses_libcxx else f'the ABI {1 - abi}'}, "
            "so extensions have undefined symbols.",
            f"Remove that option from {source}." if source else "Use a compiler that has PyTorch's ABI.",
            run,
            optional=True,
            subject=source,
        )


@installed("torch")
def test_torch_libraries(image: ImageUnderTest) -> None:
    """PyTorch loads the cuDNN and NCCL that were installed with it."""
    torch_cuda(image)
    faults = {}
    for loaded, own in torch_facts(image)["strangers"].items():
        folder = posixpath.dirname(loaded)
        source = "the loader's path"
        for name in ("LD_LIBRARY_PATH", "LD_PRELOAD"):
            if {folder, loaded} & {*image.resolve(*re.findall(r"/[^: ]*", image.env.get(name, ""))).values()}:
                source = name
        faults[folder] = Fault(
            f"PyTorch loads {loaded}, through {source}, and not the other build that came with it, {own}.",
            f"Take {'it' if source == 'LD_PRELOAD' else folder} off {source}.",
            Run(f"{python(image)} -c 'import torch; print(open(\"/proc/self/maps\").read())'", stdout=loaded),
            optional=True,
            subject=source,
        )
    raise_all(faults.values())


@installed("triton")
def test_triton(image: ImageUnderTest) -> None:
    """Triton finds a C compiler and its assembler. Its kernel runs if PyTorch has a GPU."""
    on_gpu = gpu.has_gpu(image) and has_package(image, "torch") and torch_device(image) == "cuda"
    with optional(unless=chosen_cc(image) and can_build(image)):
        run_sample(
            image, f"triton_kernel.py {'cuda' if on_gpu else 'cpu'}", SQUARES if on_gpu else "compiled"
        )


@installed("jax")
def test_jax(image: ImageUnderTest) -> None:
    """JAX runs a jitted function."""
    on_gpu = gpu.has_gpu(image)
    # JAX would take three quarters of the GPU's memory, which others may be using.
    settings = "XLA_PYTHON_CLIENT_PREALLOCATE=false " if on_gpu and not gpu.sets_jax_memory(image) else ""
    # An image may name an accelerator that it will be given later. A TPU cannot be opened with no network.
    later = "tpu|" if image.is_host else "(cuda|gpu|rocm|tpu|cpu|,)*"
    if not on_gpu and re.fullmatch(later, image.env.get("JAX_PLATFORMS", "")):
        settings = "JAX_PLATFORMS=cpu "
    run_sample(image, f"jax_jit.py {'cuda' if on_gpu else 'cpu'}", "answer: 836.0\n", settings)
