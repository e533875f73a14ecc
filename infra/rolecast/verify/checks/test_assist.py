"""The debugger, and the tools that editors run."""

import re

import pytest

from rolecast.verify.harness.compiler import Compiler, chosen, chosen_cc, chosen_compilers
from rolecast.verify.harness.emulation import skip_if_emulated
from rolecast.verify.harness.executor import SAMPLES, Run
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional
from rolecast.verify.harness.fixtures import each, needs, when
from rolecast.verify.harness.image import ImageUnderTest


@needs("gdb")
@each("compiler", chosen_cc)
def test_gdb(image: ImageUnderTest, compiler: Compiler) -> None:
    """gdb stops at a source line. An old gdb cannot read a new compiler's debug information."""
    skip_if_emulated(image, "Tracing a process")
    with optional(unless="gdb" in image.promised):
        _debug(compiler, "hello.c", "-ex 'break main' -ex run", r"main \(\) at \S*hello\.c:\d")


@needs("gdb")
@each("compiler", lambda image: [*filter(None, [chosen(image, "c++")])])
def test_gdb_string(image: ImageUnderTest, compiler: Compiler) -> None:
    """gdb prints a std::string. By default clang leaves that type out of the debug information."""
    skip_if_emulated(image, "Tracing a process")
    is_promised = compiler.family == "gcc" or compiler.promises("standalone_debug")
    with optional(unless=is_promised and "gdb" in image.promised):
        commands = "-ex 'break stop_here' -ex run -ex up -ex 'print text'"
        run = _debug(compiler, "string.cc", commands, r"main \(\) at \S*string\.cc:\d")
        if not re.search(r'(?s)\$1 = .*"a text too long to be stored inline"', run.stdout):
            fix = "Install the debug symbols of the C++ library, and its pretty-printers for gdb."
            if compiler.family != "gcc":
                fix = "Put -fstandalone-debug in clang++.cfg beside the compiler, as the role clang-17 does."
            raise Fault(f"gdb cannot print a std::string of a program from {compiler.command} -g.", fix, run)


@needs("clang-tidy")
@when(lambda image: chosen(image, "c++"))
def test_clang_tidy(image: ImageUnderTest) -> None:
    """clang-tidy finds the standard headers and its own. A binary that was copied alone does not."""
    chosen_compilers(image)[-1].prove()
    with optional(unless="clang-tidy" in image.promised):
        script = f"clang-tidy '-checks=-*,misc-unused-parameters' {SAMPLES}/hello.cc --"
        require(image, script)


def _debug(compiler: Compiler, sample: str, commands: str, stop: str) -> Run:
    """Builds a sample with -g and runs it under gdb. Raises a Fault unless gdb prints the pattern `stop`."""

    def stopped(run: Run) -> bool:
        if re.search(r"ptrace: (Operation not permitted|Function not implemented)", run.output):
            pytest.skip("The host does not let containers trace a process.")
        return bool(re.search(stop, run.stdout))

    launch = f"DEBUGINFOD_URLS= gdb -batch {commands} ./program"
    return compiler.run(sample, "-g", prints="", accept=stopped, launch=launch)
