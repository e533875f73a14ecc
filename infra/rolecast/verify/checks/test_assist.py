"""The debugger, and the tools that editors run."""

import re

import pytest

from rolecast.verify.harness.compiler import Compiler, chosen, chosen_cc, chosen_compilers
from rolecast.verify.harness.emulation import skip_if_emulated
from rolecast.verify.harness.executor import SAMPLES, Run
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import optional
from rolecast.verify.harness.fixtures import each, needs, when
from rolecast.verify.harness.image import ImageUnderTest


@needs("gdb")
@each("compiler", chosen_cc)
def test_gdb(image: ImageUnderTest, compiler: Compiler) -> None:
    """gdb stops at a source line. An old gdb cannot read a new compiler's debug information."""
    skip_if_emulated(image, "Tracing a process")

    def stopped(run: Run) -> bool:
        if re.search(r"ptrace: (Operation not permitted|Function not implemented)", run.output):
            pytest.skip("The host does not let containers trace a process.")
        return bool(re.search(r"main \(\) at \S*hello\.c:\d", run.stdout))

    launch = "DEBUGINFOD_URLS= gdb -batch -ex 'break main' -ex run ./program"
    with optional(unless="gdb" in image.promised):
        compiler.run("hello.c", "-g", prints="", accept=stopped, launch=launch)


@needs("clang-tidy")
@when(lambda image: chosen(image, "c++"))
def test_clang_tidy(image: ImageUnderTest) -> None:
    """clang-tidy finds the standard headers and its own. A binary that was copied alone does not."""
    chosen_compilers(image)[-1].prove()
    with optional(unless="clang-tidy" in image.promised):
        script = f"clang-tidy '-checks=-*,misc-unused-parameters' {SAMPLES}/hello.cc --"
        require(image, script)
