"""The compilers' run-time libraries: sanitizers, OpenMP and coverage."""

import re

import pytest

from rolecast.verify.harness.compiler import Compiler, c_compilers, compilers
from rolecast.verify.harness.emulation import skip_if_emulated
from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import optional
from rolecast.verify.harness.fixtures import each

#: What a sanitizer says when the host, not the image, is in its way.
RANDOMIZED = "The host's kernel randomizes addresses too widely for this sanitizer (vm.mmap_rnd_bits)."
HOST_LIMITS = {
    r"unexpected memory mapping|layout is incompatible|range interleaves|ADDR_NO_RANDOMIZE": RANDOMIZED,
    r"ReserveShadowMemoryRange failed|unsupported VMA range|ulimit -v": (
        "The host does not give this sanitizer the address space that it needs."
    ),
    r"qemu: uncaught target signal|rosetta error": "Sanitizers do not run under the host's emulation.",
}


def sanitize(compiler: Compiler, sanitizer: str, sample: str, report: str) -> None:
    """Raises a Fault unless the sanitizer's report of the sample's bug matches `report`."""

    def reported(run: Run) -> bool:
        if re.search(report, run.stderr, re.DOTALL):
            return True
        for sign, reason in HOST_LIMITS.items():
            if re.search(sign, run.stderr):
                pytest.skip(reason)
        # An older runtime does not notice such a layout, and crashes before it prints anything.
        if run.status == 139 and "Sanitizer" not in run.stderr:
            bits = compiler.image.run("read -r bits </proc/sys/vm/mmap_rnd_bits; echo $bits").stdout
            if int(bits.strip() or 0) > 28:
                pytest.skip(RANDOMIZED)
        return False

    # With its own handler, such a runtime would report the crash without end.
    launch = "ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0 ./program" if sanitizer == "address" else "./program"
    with optional(unless=compiler.promises("sanitizers")):
        flags = f"-g -pthread -fsanitize={sanitizer}"
        compiler.run(sample, flags, prints="", accept=reported, launch=launch)


@each("compiler", compilers)
def test_address_sanitizer(compiler: Compiler) -> None:
    """The report names a source line. Without a symbolizer it shows only addresses."""
    skip_if_emulated(compiler.image, "AddressSanitizer")
    sample = "overflow.c" if compiler.language == "c" else "overflow.cc"
    sanitize(compiler, "address", sample, r"heap-buffer-overflow.*overflow\.cc?:\d")


@each("compiler", c_compilers)
def test_undefined_sanitizer(compiler: Compiler) -> None:
    sanitize(compiler, "undefined", "undefined.c", r"undefined\.c:\d.*signed integer overflow")


@each("compiler", c_compilers)
def test_thread_sanitizer(compiler: Compiler) -> None:
    skip_if_emulated(compiler.image, "ThreadSanitizer")
    sanitize(compiler, "thread", "race.c", "data race")


@each("compiler", c_compilers)
def test_openmp(compiler: Compiler) -> None:
    with optional(unless=compiler.promises("openmp")):
        compiler.run("openmp.c", "-fopenmp", prints="2 threads\n")


@each("compiler", c_compilers)
def test_coverage(compiler: Compiler) -> None:
    with optional():
        compiler.run("hello.c", "--coverage", launch="./program && test -s *.gcda")
