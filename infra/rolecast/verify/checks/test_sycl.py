"""SYCL kernels compile and run, with nothing sourced."""

import shlex
from collections.abc import Sequence

import pytest

from rolecast.verify.harness.executor import ROOT, SAMPLES, UNKNOWN_UID, RunContext
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional, raise_all
from rolecast.verify.harness.fixtures import each, needs, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import C_COMPILERS, CXX_COMPILERS

pytestmark = [needs("icpx"), pytest.mark.slow]

BUILD = f"icpx -fsycl {SAMPLES}/sycl/kernel.cc -o program"
SUM = "sum 1498500\n"
#: sycl.hpp alone takes seconds to compile, and is compiled once for the host and once for each device.
TIMEOUT_FACTOR = 5
#: The flags of each library's sample, and what it prints.
LIBRARIES = {
    "mkl": ("-fsycl -qmkl", "squares 14\n"),
    "tbb": ("-ltbb", "squares 14\n"),
    "dpl": ("-fsycl", "squares 14\n"),
    "level_zero": ("-lze_loader", "loader answered\n"),
}


def promised(image: ImageUnderTest, feature: str) -> Sequence[str]:
    return list(image.features("oneapi").get(feature, ()))


def kernel(image: ImageUnderTest) -> str:
    """Returns the path of the sample, built once by a user with no home and no passwd entry."""

    def build() -> str:
        folder = image.folder()
        require(image, BUILD, UNKNOWN_UID, folder=folder, timeout_factor=TIMEOUT_FACTOR)
        return f"{folder}/program"

    return image.once("sycl kernel", build)


def prove(image: ImageUnderTest) -> None:
    """Raises a Fault unless root can run a kernel on the CPU. Other checks would only repeat that fault."""
    program = kernel(image)
    with optional(unless=image.has_role("oneapi")):
        image.once("sycl on the cpu", lambda: require(image, program, prints=SUM))


@each("context", lambda image: image.contexts)
def test_jit(image: ImageUnderTest, context: RunContext) -> None:
    """A kernel runs on the CPU. That needs libsycl, the OpenCL loader and the CPU's driver."""
    prove(image)
    if context != ROOT:
        require(image, kernel(image), context, prints=SUM)


def test_aot(image: ImageUnderTest) -> None:
    """A kernel that was compiled ahead of time for the CPU runs."""
    prove(image)
    script = f"{BUILD} -fsycl-targets=spir64_x86_64 && ./program"
    require(image, script, prints=SUM, folder=image.folder(), timeout_factor=TIMEOUT_FACTOR)


@each("device", lambda image: promised(image, "gpu_targets"))
def test_gpu_target(image: ImageUnderTest, device: str) -> None:
    """A kernel compiles for a GPU. That needs ocloc, but no GPU."""
    kernel(image)
    script = f"{BUILD} -fsycl-targets=spir64_gen -Xs {shlex.quote(f'-device {device}')}"
    require(image, script, folder=image.folder(), timeout_factor=TIMEOUT_FACTOR)


def test_gpu(image: ImageUnderTest) -> None:
    if not any("/dev/dri" in device or "/dev/dxg" in device for device in image.options.devices):
        pytest.skip("needs an Intel GPU: give --device /dev/dri")
    require(image, f"{kernel(image)} gpu", prints=SUM)


@each("library", lambda image: [name for name in promised(image, "libraries") if name in LIBRARIES])
def test_library(image: ImageUnderTest, library: str) -> None:
    flags, prints = LIBRARIES[library]
    script = f"icpx {SAMPLES}/sycl/{library}.cc {flags} -o program && ./program"
    require(image, script, prints=prints, folder=image.folder(), timeout_factor=TIMEOUT_FACTOR)


@needs("icx")
def test_plain_c(image: ImageUnderTest) -> None:
    """What the compiler's configuration adds for SYCL must draw no warning from other code."""
    script = f"icx -Werror -c {SAMPLES}/hello.c && icx -Werror hello.o && ./a.out"
    require(image, script, prints="hello\n")


def test_shadowing(image: ImageUnderTest) -> None:
    """The clang and lld in Intel's bin/compiler do not hide the system's."""
    home = image.tools["icpx"].real.rpartition("/")[0]
    found = [image.tools[name] for name in (*C_COMPILERS, *CXX_COMPILERS, "ld.lld") if name in image.tools]
    raise_all(
        Fault(
            f"oneAPI's own tools in {folder} hide the system's compilers.",
            f"Take {folder} off PATH, and link only icx, icpx and sycl-ls into /usr/local/bin.",
            optional=not image.has_role("oneapi"),
            subject=folder,
        )
        for folder in {tool.real.rpartition("/")[0] for tool in found}
        if folder == f"{home}/compiler"
    )


@when(lambda image: image.has_role("oneapi"))
def test_setvars(image: ImageUnderTest) -> None:
    """Programs still run after setvars.sh, which scripts source from habit."""
    prove(image)
    script = f'. "$ONEAPI_ROOT/setvars.sh" && icpx --version && {kernel(image)}'
    run = image.run(f"bash -c {shlex.quote(script)}")
    if not (run.ok and SUM in run.stdout):
        raise Fault(
            "SYCL programs run, but not after `source $ONEAPI_ROOT/setvars.sh`.",
            "Restore setvars.sh, and ONEAPI_ROOT as its folder, by running the role oneAPI again.",
            run,
        )


@when(lambda image: "SYCL_TOOLKIT_PATH" in image.env or image.has_role("oneapi"))
def test_toolkit_path(image: ImageUnderTest) -> None:
    """SYCL_TOOLKIT_PATH suits XLA, which splits it at /compiler/ to find the version and oneMKL."""
    run = image.run('cd -P "${SYCL_TOOLKIT_PATH:?}" && pwd && ls bin/icpx include/sycl/version.hpp')
    if not (run.ok and "/compiler/" in run.stdout):
        raise Fault(
            "SYCL_TOOLKIT_PATH does not name a compiler's folder, which XLA's --config=sycl needs.",
            "Set SYCL_TOOLKIT_PATH to /opt/intel/oneapi/compiler/VERSION.",
            run,
            subject="SYCL_TOOLKIT_PATH",
        )
