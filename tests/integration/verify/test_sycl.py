"""The SYCL checks pass in the shipped image, and each fails in one that is broken for it."""

import json
import uuid
from contextlib import contextmanager

import pytest

from rolecast.explain.findings import explain_text
from rolecast.verify import Options, verify
from support import built, docker, rolecast

BIN = "/opt/intel/oneapi/compiler/latest/bin"
NOTEBOOK = r'''
from jupyter_client.manager import run_kernel

CELLS = [
    """%%writefile squares.cc
#include <cstdio>
#include <sycl/sycl.hpp>
int main() {
  sycl::queue queue;
  int* squares = sycl::malloc_shared<int>(13, queue);
  queue.parallel_for(13, [=](sycl::id<1> i) { squares[i] = i[0] * i[0]; }).wait();
  std::printf("twelve squared is %d", squares[12]);
}""",
    "!icpx -fsycl squares.cc -o squares && ./squares",
]
with run_kernel(startup_timeout=300) as client:
    for cell in CELLS:
        client.execute_interactive(cell, timeout=600)
'''


@pytest.fixture(scope="module")
def oneapi():
    return built("oneapi")


@contextmanager
def changed(image, script, *run_options):
    """The image after a script."""
    name = f"sycl-{uuid.uuid4().hex[:12]}"
    try:
        docker("run", "--name", name, *run_options, image, "sh", "-ec", script)
        docker("commit", name, name)
        yield name
    finally:
        docker("rm", "--force", name, check=False)
        docker("rmi", name, check=False)


def findings(engine, image, **options):
    report = verify(engine, image, Options(**{"only": ("sycl",), **options}))
    return {check.id: f"{check.cause} {check.fix}" for check in report.checks if check.status == "fail"}


def test_the_shipped_image_passes_all_but_the_gpu(engine, oneapi):
    checks = verify(engine, oneapi, Options(strict=True), reuse=True).checks
    statuses = {check.id: check.status for check in checks if check.id.startswith("sycl.")}
    assert statuses.pop("sycl.gpu") == "skip"
    assert set(statuses.values()) == {"pass"}
    assert {"sycl.jit[stranger]", "sycl.aot", "sycl.setvars"} <= statuses.keys()


def test_the_default_is_under_two_gibibytes(oneapi):
    assert int(docker("run", "--rm", oneapi, "du", "-sb", "/opt/intel").stdout.split()[0]) < 2 << 30


@pytest.fixture(scope="module")
def misconfigured(engine, oneapi):
    features = {"libraries": ["mkl", "tbb", "dpl", "level_zero"], "gpu_targets": ["pvc"]}
    script = f"""
        : > {BIN}/icpx.cfg
        echo -Wno-such-warning >> {BIN}/icx.cfg
        echo '{json.dumps({"version": 1, "features": features})}' > /etc/rolecast/oneapi.json
    """
    path = f"PATH={BIN}/compiler:/usr/local/bin:/usr/bin"
    with changed(oneapi, script, "-e", path, "-e", "SYCL_TOOLKIT_PATH=/opt/intel/oneapi") as image:
        yield findings(engine, image)


@pytest.mark.parametrize(
    ("check", "names"),
    [
        ("sycl.jit[root]", "rpath"),
        ("sycl.gpu-target[pvc]", "ocloc"),
        ("sycl.library[mkl]", "oneapi_mkl"),
        ("sycl.library[tbb]", "oneapi_tbb"),
        ("sycl.library[dpl]", "oneapi_dpl"),
        ("sycl.library[level_zero]", "libze-dev"),
        ("sycl.plain-c", "-Wno-such-warning"),
        ("sycl.shadowing[/opt/intel/oneapi/compiler/2025.3/bin/compiler]", "off PATH"),
        ("sycl.toolkit-path", "SYCL_TOOLKIT_PATH"),
    ],
)
def test_a_misconfigured_compiler(misconfigured, check, names):
    assert names in misconfigured[check]


@pytest.mark.slow
def test_kernels_that_run_only_sometimes(engine, oneapi):
    script = f"""
        rm {BIN}/opencl-aot
        echo export OCL_ICD_VENDORS=/nowhere | tee /opt/intel/oneapi/setvars.sh > /etc/profile.d/opencl.sh
    """
    with changed(oneapi, script) as image:
        found = findings(engine, image, devices=("/dev/null:/dev/dri/renderD128",))
    assert found.keys() == {"sycl.aot", "sycl.gpu", "sycl.jit[root-login]", "sycl.setvars"}
    assert "opencl-aot" in found["sycl.aot"]
    assert "sees no GPU" in found["sycl.gpu"]
    assert "OCL_ICD_VENDORS" in found["sycl.jit[root-login]"]
    assert "setvars.sh" in found["sycl.setvars"]


def test_gcc_is_told_to_leave_sycl_to_icpx(oneapi):
    script = "echo '#include <sycl/sycl.hpp>' | g++ -xc++ -"
    log = docker("run", "--rm", oneapi, "sh", "-c", script, check=False).stderr
    assert [finding.id for finding in explain_text(log)] == ["sycl-no-headers"]


@pytest.mark.slow
def test_a_notebook_compiles_and_runs_a_kernel(oneapi, tmp_path):
    image = f"notebook-{uuid.uuid4().hex[:12]}"
    task = {"pip": {"name": "ipykernel", "virtualenv": "/opt/venv", "extra_args": "--no-compile"}}
    (tmp_path / "notebook.yml").write_text(
        json.dumps([{"hosts": "all", "gather_facts": False, "tasks": [task]}])
    )
    try:
        done = rolecast(
            "build", "notebook.yml", "--base", oneapi, "--image", image, "--no-verify", cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        options = ["--rm", "--network=none", "--user=12345", "--workdir=/tmp"]
        assert "twelve squared is 144" in docker("run", *options, image, "python", "-c", NOTEBOOK).stdout
    finally:
        tags = docker("images", "--format={{.Repository}}:{{.Tag}}", image).stdout.split()
        docker("rmi", *tags, check=False)
