"""The role oneAPI's refusals, and Intel's two apt repositories as stand-ins on loopback."""

import json

import pysequoia
import pytest

from loopback import ARMOURED, publish_repository
from support import docker

COMPILER = "/opt/intel/oneapi/compiler/2025.3"
TOOLS = [f"{COMPILER[1:]}/bin/{name}" for name in ("icx", "icpx", "sycl-ls")]
ONEAPI = {"intel-oneapi-compiler-dpcpp-cpp-2025.3": TOOLS, "intel-oneapi-mkl-devel-2025.3": ["opt/intel/mkl"]}
GPU = {"intel-ocloc": ["usr/bin/ocloc"], "intel-opencl-icd": [], "libze-intel-gpu1": [], "libze1": []}


@pytest.fixture
def intel(site):
    key = {"signed_by": site.publish("intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB", ARMOURED.encode())}
    return {
        "oneapi_apt_repository": publish_repository(site, "oneapi", "all", ONEAPI) | key,
        "oneapi_gpu_repository": publish_repository(site, "gpu", "noble", GPU) | key,
    }


@pytest.fixture
def target(start_target, dev_image, tmp_path, monkeypatch):
    """Has g++, and no apt source that would take time."""
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    target = start_target(dev_image)
    target.sh("rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*")
    return target


def test_intels_repositories(target, intel):
    variables = intel | {"oneapi_source": "apt", "oneapi_mkl": True}
    variables["oneapi_gpu_targets"] = ["Intel(R) Arc(TM) A770 Graphics", "PVC", "max 1550", "Flex-140"]
    assert target.apply(("oneAPI", variables)) == [""]
    assert target.sh("icpx; ocloc; /opt/intel/mkl").splitlines() == ["from the repository"] * 3
    assert "-L/opt/intel/oneapi/mkl/latest/lib" in target.sh(f"cat {COMPILER}/bin/icpx.cfg")
    assert target.sh("cat /etc/OpenCL/vendors/*") == f"{COMPILER}/lib/libintelocl.so"
    assert target.sh("echo $SYCL_TOOLKIT_PATH $TORCH_XPU_ARCH_LIST") == f"{COMPILER} acm-g10,ats-m75,pvc"
    record = json.loads(target.sh("cat /etc/rolecast/oneapi.json"))
    assert record["features"]["gpu_targets"] == ["acm-g10", "ats-m75", "pvc"]
    for part in ("compiler", "mkl", "tbb", "umf"):
        assert f"/opt/intel/oneapi/{part}/latest/lib" in record["library_path"]


def test_refusals_come_before_any_download(target, intel, site):
    def pvc_from(repository):
        return intel | {"oneapi_gpu_targets": ["pvc"], "oneapi_gpu_repository": repository}

    gpu, other_key = intel["oneapi_gpu_repository"], pysequoia.Tsk.generate("Other").extract_certificate()
    cases = {
        '"H100" in oneapi_gpu_targets. Known: acm-g10 (A770,': intel | {"oneapi_gpu_targets": "A770,H100"},
        "Unable to locate package intel-ocloc": pvc_from(intel["oneapi_apt_repository"]),
        "Set oneapi_gpu_repository to a source that has": pvc_from({}),
        "is not signed": pvc_from(gpu | {"signed_by": str(other_key)}),
        "cannot fetch the repository's key": pvc_from(gpu | {"signed_by": f"{site.url}/absent"}),
        "Give one from 2024.0 on": intel | {"oneapi_version": "latest"},
    }
    faults = target.apply(*(("oneAPI", variables) for variables in cases.values()))
    for expected, fault in zip(cases, faults, strict=True):
        assert expected in fault
    assert not (target.folder / "cache").exists()
    assert target.sh("ls /etc/apt/sources.list.d; find /opt -name intel") == ""


def test_the_trial_asks_no_repository_in_an_offline_build(start_target, base_image, project, intel, site):
    target = start_target(base_image)
    target.sh("rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*")
    project.base = f"{project.name}-base:latest"
    docker("commit", target.container, project.base)
    variables = {"oneapi_source": "apt", "oneapi_gpu_targets": ["pvc"]}
    variables["oneapi_gpu_repository"] = intel["oneapi_gpu_repository"]
    project.write({"base": project.base, "roles": ["oneapi_files"], "vars": variables})
    assert project.call("lock", "--vendor", "../vendor").status == 0
    assert any("Release" in path for path in site.requests)
    site.requests.clear()
    project.build("--offline", "../vendor", "--no-cache")
    assert site.requests == []


def test_a_refused_signature_names_the_way_out(target, intel):
    other_key = str(pysequoia.Tsk.generate("Other").extract_certificate())
    repository = intel["oneapi_apt_repository"] | {"signed_by": other_key}
    (fault,) = target.apply(("oneAPI", {"oneapi_source": "apt", "oneapi_apt_repository": repository}))
    assert "is not signed" in fault and "Set oneapi_source to conda" in fault


def test_arm64_is_refused(target, intel):
    target.sh("printf '#!/bin/sh\\necho aarch64' > /usr/local/bin/uname; chmod +x /usr/local/bin/uname")
    assert "amd64 (x86_64) only, and this target is aarch64" in target.apply(("oneAPI", intel))[0]
