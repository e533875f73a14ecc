"""The CUDA checks pass in the shipped image, and each fails in one that is broken for it."""

import json
import uuid
from contextlib import contextmanager

import pytest

from rolecast.verify import Options, verify
from rolecast.verify.harness.executor import SCRATCH
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest
from support import built, docker

CUDA = "/usr/local/cuda"


@pytest.fixture(scope="module")
def cuda():
    return built("cuda")


@contextmanager
def changed(image, script, **env):
    name = f"cuda-{uuid.uuid4().hex[:12]}"
    try:
        variables = [f"--env={variable}={value}" for variable, value in env.items()]
        docker("run", "--network=none", f"--name={name}", *variables, image, "sh", "-ec", script)
        docker("commit", name, name)
        yield name
    finally:
        docker("rm", "--force", name, check=False)
        docker("rmi", name, check=False)


def findings(engine, image, *only):
    checks = verify(engine, image, Options(only=only)).checks
    return {check.id: f"{check.cause} {check.fix}" for check in checks if check.status == "fail"}


def test_the_shipped_image_passes_all_but_the_gpu(engine, cuda):
    checks = verify(engine, cuda, Options(strict=True), reuse=True).checks
    statuses = {check.id: check.status for check in checks if check.id.startswith("cuda.")}
    assert statuses.pop("cuda.gpu") == "skip"
    assert set(statuses.values()) == {"pass"}
    assert {
        "cuda.kernel",
        "cuda.capability[sm_90]",
        "cuda.shared-runtime",
        "cuda.hermetic",
    } <= statuses.keys()


def test_an_unknown_uid_links_a_kernel_with_no_shell(cuda, tmp_path):
    kernel = "__global__ void k() {} int main() { k<<<1, 1>>>(); }"
    (tmp_path / "k.cu").write_text(kernel)
    (tmp_path / "k.cu").chmod(0o644)
    name = f"cuda-{uuid.uuid4().hex[:12]}"
    try:
        options = [f"--name={name}", "--network=none", "--user=12345", "--workdir=/tmp"]
        docker("create", *options, cuda, "nvcc", "-arch=sm_90", "k.cu")
        docker("cp", tmp_path / "k.cu", f"{name}:/tmp")
        docker("start", "--attach", name)
        docker("cp", f"{name}:/tmp/a.out", tmp_path)
    finally:
        docker("rm", "--force", name, check=False)
    assert b".nv_fatbin" in (tmp_path / "a.out").read_bytes()


@pytest.fixture(scope="module")
def misconfigured(engine, cuda):
    """nvcc works, and nothing around it does. cuDNN is absent, and NCCL is two stand-ins that disagree."""
    features = {
        "capabilities": ["sm_30", "compute_90"],
        "libraries": ["cudnn", "nccl"],
        "hermetic": {"HERMETIC_CUDA_VERSION": "12.9.1", "HERMETIC_NCCL_VERSION": "2.27.7"},
    }
    script = f"""
        echo '{json.dumps({"version": 1, "features": features})}' > /etc/rolecast/cuda.json
        echo common:cuda --repo_env=HERMETIC_CUDA_VERSION=12.1.1 > /etc/bazel.bazelrc.d/cuda.bazelrc

        cd {CUDA}
        echo 'enum {{ ncclSuccess, NCCL_VERSION_CODE = 22707 }}; int ncclGetVersion(int *);' > include/nccl.h
        echo 'int ncclGetVersion(int *v) {{ *v = 21805; return 0; }}' > /tmp/nccl.cc
        g++ -shared /tmp/nccl.cc -o /usr/lib/libnccl.so

        printf '#!/bin/sh\\nexec {CUDA}/bin/nvcc $(echo "$*" | sed s/,compute_90]/]/)' > /usr/local/sbin/nvcc
        chmod 755 /usr/local/sbin/nvcc

        ln -s libcuda.so lib64/stubs/libcuda.so.1
        echo {CUDA}/lib64/stubs > /etc/ld.so.conf.d/000-rolecast.conf
        ldconfig
    """
    path = f"/usr/local/sbin:{CUDA}/bin:/usr/local/bin:/usr/sbin:/usr/bin"
    with changed(cuda, script, PATH=path, NVIDIA_DRIVER_CAPABILITIES="utility") as image:
        yield findings(engine, image, "cuda")


@pytest.mark.parametrize(
    ("check", "names"),
    [
        ("cuda.kernel", "The stub of libcuda"),
        ("cuda.capability[sm_30]", "too new for the compute capability"),
        ("cuda.capability[compute_90]", "holds no code"),
        ("cuda.shared-runtime", "libcudart.so.12"),
        ("cuda.library[cudnn]", "cudnn.h is not installed"),
        ("cuda.library[nccl]", "of version 22707, but programs load a libnccl of version 21805"),
        ("cuda.container-runtime", "NVIDIA_DRIVER_CAPABILITIES=compute"),
        ("cuda.hermetic", "gets HERMETIC_CUDA_VERSION=12.1.1, no HERMETIC_NCCL_VERSION"),
    ],
)
def test_a_misconfigured_toolkit(misconfigured, check, names):
    assert names in misconfigured[check]


def test_headers_that_clash_with_glibc(engine, cuda):
    script = f"sed -i 's/ noexcept (true)//' {CUDA}/include/crt/math_functions.h"
    with changed(cuda, script, NVIDIA_VISIBLE_DEVICES="void") as image:
        found = findings(engine, image, "cuda.kernel", "cuda.container-runtime")
    assert "glibc 2.41" in found["cuda.kernel"]
    assert "NVIDIA_VISIBLE_DEVICES=all" in found["cuda.container-runtime"]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnknownMarkWarning")
def test_a_gpu_that_was_asked_for_must_answer(engine, cuda):
    """An engine without GPUs refuses --gpus, so the check gets a container that was given none."""
    from rolecast.verify.checks.test_cuda import test_gpu

    with (
        engine.start(cuda, volumes={SCRATCH: ""}) as container,
        pytest.raises(Fault, match="no NVIDIA driver"),
    ):
        test_gpu(ImageUnderTest(container, engine.inspect(cuda), Options(gpus=True)))
