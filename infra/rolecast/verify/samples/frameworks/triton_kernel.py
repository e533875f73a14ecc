"""Runs a Triton kernel if the argument is "cuda". Otherwise it compiles one for a GPU that is not there."""

import os
import shutil
import subprocess
import sys
import sysconfig

import triton
import triton.language as tl


@triton.jit
def square(values):
    places = values + tl.arange(0, 4)
    tl.store(places, tl.load(places) * tl.load(places))


if not isinstance(square, triton.runtime.JITFunction):
    print("fallback: Triton compiles nothing, and interprets kernels on the CPU.")
    sys.exit(1)
if sys.argv[1] == "cuda":
    import torch

    values = torch.arange(4.0, device="cuda")
    square[(1,)](values)
    print("answer:", values.tolist())
else:
    # Triton looks for these compilers, and no `cc`, to build each kernel's launcher.
    cc = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    if not cc:
        sys.exit("RuntimeError: Failed to find C compiler. Please specify via CC environment variable.")
    include = "-I" + sysconfig.get_paths()["include"]
    launcher = [cc, include, "-shared", "-fPIC", "-xc", "-", "-o", "launcher.so"]
    subprocess.run(launcher, input=b"#include <Python.h>\n", check=True)
    if tuple(map(int, triton.__version__.split(".")[:2])) >= (3, 2) and "nvidia" in triton.backends.backends:
        source = triton.compiler.ASTSource(square, {"values": "*fp32"})
        triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 80, 32))
    print("compiled")
