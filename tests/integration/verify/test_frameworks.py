"""Each check of a framework, a GPU or another language fails on a machine that is broken for it."""

import re

import pytest

from fake_machine import FakeMachine
from rolecast.verify.harness.scheduler import CHECKS

#: Every tensor is the one that the samples end with.
TORCH = """
import os, sys, types
from unittest.mock import MagicMock
if "=" in os.environ.get("PYTORCH_CUDA_ALLOC_CONF", ""):
    os.abort()
if "CUDNN" in os.environ:
    import mmap
    cudnn = mmap.mmap(os.open(os.environ["CUDNN"], os.O_RDONLY), 0, prot=mmap.PROT_READ)
__version__, version = "2.9.0", types.SimpleNamespace(cuda="13.0")
backends, cuda, _C, _dynamo, ops, ones, conv2d, arange = (MagicMock() for _ in range(8))
compiled_with_cxx11_abi = lambda: True
compile = lambda function: function
cuda.is_available = lambda: os.environ.get("CUDA_VISIBLE_DEVICES") != ""
_C._cuda_getArchFlags = lambda: "sm_75 sm_80"
_dynamo.is_compiling = lambda: "TORCHDYNAMO_DISABLE" not in os.environ
ones().__matmul__ = MagicMock()
(ones() @ 1).sum().item = lambda: 512.0
ones().grad.sum().item, conv2d().sum().item = lambda: 1024.0, lambda: 36.0
(arange() * 1).tolist = lambda: [0.0, 1.0, 4.0, 9.0]
"""
EXTENSION = """
import os, sys, torch
def load(name, sources, **_):
    if sources[0].endswith(".cu") and os.environ.get("TORCH_CUDA_ARCH_LIST") == "7.0":
        sys.exit("nvcc fatal   : Unsupported gpu architecture 'compute_70'")
    int(os.environ.get("MAX_JOBS", "1")) if sources[0].endswith(".cc") else 0
    return torch.types.SimpleNamespace(squares=lambda values: values * 1)
"""
TRITON = """
import os, types
__version__, runtime = "3.0.0", types.SimpleNamespace(JITFunction=str)
jit = lambda function: function if "TRITON_INTERPRET" in os.environ else ""
"""
JAX = """
import os, sys
from unittest.mock import MagicMock
if "removed" in os.environ.get("XLA_FLAGS", ""):
    sys.exit("Unknown flag in XLA_FLAGS")
numpy, jit = MagicMock(), lambda function: lambda x: 836
numpy.ones().devices = lambda: [MagicMock(platform=os.environ.get("JAX_PLATFORMS", "gpu"))]
"""
MODULES = {
    "torch/__init__.py": TORCH,
    "torch/utils/cpp_extension.py": EXTENSION,
    "triton/__init__.py": TRITON,
    "triton/language.py": "",
    "jax.py": JAX,
    "nvidia/cudnn/lib/libcudnn.so.9": "own",
    "other/libcudnn.so.9": "another",
}
SMI = '[ $# = 0 ] && echo "CUDA Version: 12.4" || echo "NVIDIA H100, 9.0, 550.54, Default"'
#: For each machine: its variables, its tools' scripts, and what each finding must match.
BROKEN = {
    "settings": (
        {
            "TORCH_CUDA_ARCH_LIST": "7.0",
            "MAX_JOBS": "all",
            "TORCHDYNAMO_DISABLE": "1",
            "TRITON_INTERPRET": "1",
        }
        | {"XLA_FLAGS": "--removed", "CXXFLAGS": "-D_GLIBCXX_USE_CXX11_ABI=0"},
        {},
        {
            "framework.torch-extension": "MAX_JOBS=all breaks it.*invalid literal",
            "framework.torch-cuda-extension": "TORCH_CUDA_ARCH_LIST=7.0 breaks it",
            "framework.torch-compile": "warn: TORCHDYNAMO_DISABLE=1 breaks it.*compiles nothing",
            "framework.torch-abi": "warn: .*CXXFLAGS chooses the ABI 0",
            "framework.torch-cuda[nvcc]": "fail: .*CUDA 13.0, and nvcc is 11.8",
            "framework.triton": "TRITON_INTERPRET=1 breaks it",
            "framework.jax": "fail: XLA_FLAGS=--removed breaks it",
        },
    ),
    "import": (
        {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments=True", "TORCH_CUDA_ARCH_LIST": "7.0"},
        {},
        {
            "framework.torch": "fail: PYTORCH_CUDA_ALLOC_CONF=expandable_segments=True breaks it",
            "cuda.architectures[TORCH_CUDA_ARCH_LIST]": "fail: .*sm_70, which nvcc 11.8 does not have",
        },
    ),
    "gpu": (
        {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu", "CUDAARCHS": "75-real;80-real"}
        | {"CUDNN": "{site}/other/libcudnn.so.9"},
        {"nvidia-smi": SMI},
        {
            "framework.torch": "warn: CUDA_VISIBLE_DEVICES='' breaks it.*on the CPU",
            "framework.jax": "warn: JAX_PLATFORMS=cpu breaks it.*on the CPU",
            "framework.torch-libraries[the loader's path]": "loads .*/other/libcudnn.so.9",
            "framework.torch-cuda[driver]": "supports only CUDA 12.4",
            "framework.torch-cuda[sm_90]": "fail: .*none for the NVIDIA H100",
            "cuda.driver[NVIDIA H100]": "warn: nvcc 11.8 cannot compile for the NVIDIA H100",
            "cuda.architectures[CUDAARCHS]": "fail: .*no kernel for the NVIDIA H100.*9.0",
        },
    ),
    "compilers": (
        {},
        {
            "hipcc": "echo 'clang: error: cannot find ROCm device library' >&2; exit 1",
            "cargo": "[ -f build.rs ] || exec echo hello; echo 'error: linking with cc failed' >&2; exit 1",
            "go": "echo 'main.go:3:8: package fmt is not in std' >&2; exit 1",
            "node": "echo hello",
            "npm": "echo 'Error: Cannot find module semver' >&2; exit 1",
            "sccache": "echo Cache hits 0",
        },
        {
            "language.hip": "fail: .*device librar",
            "language.cargo-links-c": "fail: .*linking with cc failed",
            "language.go": "fail: .*fmt is not in std",
            "language.npm": "warn: .*semver",
            "build.sccache": "warn: sccache caches nothing",
        },
    ),
    "libraries": (
        {"CGO_CFLAGS": "-mbad", "NODE_OPTIONS": "--removed"},
        {
            "rustc": 'echo "error[E0463]: can\'t find crate for std" >&2; exit 1',
            "go": '[ $1 ] || exec echo hello; [ -f greeting.c ] && [ "$CGO_CFLAGS" ] || cp $0 program',
            "node": '[ -z "$NODE_OPTIONS" ] && echo hello',
        },
        {
            "language.rustc": "fail: .*crate for std",
            "language.cgo": "fail: CGO_CFLAGS=-mbad breaks it",
            "language.node": "fail: NODE_OPTIONS=--removed breaks it",
        },
    ),
    "cargo": (
        {"CARGO_BUILD_TARGET": "absent"},
        {"cargo": '[ -z "$CARGO_BUILD_TARGET" ] && echo hello'},
        {"language.cargo": "fail: CARGO_BUILD_TARGET=absent breaks it"},
    ),
}


@pytest.fixture
def machine(tmp_path):
    machine = FakeMachine(tmp_path)
    machine.borrow("cc", "c++", "as", "ld")
    machine.python(MODULES)
    machine.tool("clang")
    machine.tool("nvcc", "echo compute_75; echo compute_80", version="11.8")
    return machine


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_found_and_named(machine, name):
    env, tools, expected = BROKEN[name]
    for tool, script in tools.items():
        machine.tool(tool, script)
    env = {variable: value.format(site=machine.site) for variable, value in env.items()}
    found = machine.findings(*(check.partition("[")[0] for check in expected), env=env)
    for check, pattern in expected.items():
        assert re.search(pattern, found.get(check, "")), f"{check} in {found}"


def test_sound_frameworks_pass(machine):
    machine.tool("nvcc", "echo compute_75", version="13.0")
    checks = machine.verify("framework").checks
    assert [check.status for check in checks] == ["pass"] * 9, checks


def test_with_gpus_a_fall_back_to_the_cpu_fails(machine):
    assert (
        machine.findings("framework.jax", env={"JAX_PLATFORMS": "cpu"}, gpus=True)["framework.jax"][:4]
        == "fail"
    )


def test_no_check_is_without_a_fault():
    shipped = {
        f"{group}.{function}".replace("_", "-")
        for group in ("framework", "language")
        for function in re.findall(r"(?m)^def test_(\w+)", (CHECKS / f"test_{group}.py").read_text())
    }
    assert shipped <= {check.partition("[")[0] for *_, expected in BROKEN.values() for check in expected}
