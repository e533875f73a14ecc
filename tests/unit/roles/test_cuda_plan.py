"""Which settings the role cuda accepts, and what it makes of them."""

import runpy
from pathlib import Path

import pytest

PLUGIN = runpy.run_path(Path(__file__).parents[3] / "roles/cuda_files/filter_plugins/cuda_plan.py")
USUAL = {
    "version": "12.9",
    "source": "conda",
    "capabilities": ["sm_90"],
    "host_compiler": "auto",
    "cudnn_version": "",
    "nccl_version": "",
}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"version": "11.8"}, "Give one of 12.0, 12.1"),
        ({"version": "12.7"}, "Give one of"),
        ({"version": "13"}, "Give one of"),
        ({"version": "14.0"}, "Give one of"),
        ({"version": "13.0", "capabilities": [7.0, 9.0]}, "has 7.0, but CUDA 13.0 compiles for sm_75"),
        ({"version": "12.6", "capabilities": "sm_100"}, "has sm_100"),
        ({"version": "12.8", "capabilities": "sm_100f"}, "has sm_100f"),
        ({"capabilities": ["H100", "sm_91", 9]}, "has H100, sm_91, 9"),
        ({"capabilities": []}, "is empty"),
        ({"version": "12.1", "host_compiler": "g++-14"}, "only g++-7 to g++-12"),
        ({"version": "12.1", "host_compiler": "clang++-17"}, "to clang++-15"),
        ({"version": "13.0", "host_compiler": "g++-15"}, "Debian trixie has no g++-15"),
        ({"host_compiler": "gcc; true"}, "Give auto"),
        ({"cudnn_version": "9.1"}, "Give all three numbers"),
        ({"version": "13.0", "cudnn_version": "9.8.0"}, "CUDA 13 needs 9.12.0"),
    ],
)
def test_what_cannot_work_is_named(given, words):
    (fault,) = PLUGIN["cuda_faults"](USUAL | given, "trixie")
    assert words in fault


@pytest.mark.parametrize(
    "given", ["9.0a,8.0;12.0+PTX 12.0", [80, "sm_90a", "compute_120"], ["SM_80", 8.0, "90a", "sm_120+ptx"]]
)
def test_capabilities_may_be_spelled_as_any_tool_does(given):
    settings = USUAL | {"capabilities": given}
    assert PLUGIN["cuda_faults"](settings, "trixie") == []
    plan = PLUGIN["cuda_plan"](settings)
    assert plan["capabilities"] == ["sm_80", "sm_90a", "compute_120"]
    assert plan["cmake_architectures"] == "80-real;90a-real;120"
    assert plan["torch_architectures"] == "8.0;9.0a;12.0+PTX"


@pytest.mark.parametrize(("given", "release"), [("12.6", "12.6.3"), ("12.6.1", "12.6.1"), ("13.9", "13.9.0")])
def test_a_version_stands_for_a_release(given, release):
    assert PLUGIN["cuda_plan"](USUAL | {"version": given})["release"] == release


@pytest.mark.parametrize(
    ("version", "codename", "usual_gcc", "path"),
    [
        ("12.9", "trixie", "14", "/usr/bin/g++-14"),
        ("12.6", "trixie", "14", "/usr/bin/g++-13"),
        ("12.1", "trixie", "", "/usr/bin/g++-12"),
        ("13.0", "bookworm", "", "/usr/bin/g++-12"),
        ("13.0", "noble", "13", "/usr/bin/g++-13"),
        ("12.1", "noble", "13", "/usr/bin/g++-12"),
    ],
)
def test_auto_is_a_compiler_that_nvcc_accepts(version, codename, usual_gcc, path):
    base, found = {"manager": "apt", "codename": codename}, {"/usr/bin/g++": usual_gcc}
    assert PLUGIN["cuda_choose_compiler"](USUAL | {"version": version}, base, found)["path"] == path


def test_without_apt_the_compiler_is_the_images_or_conda_forges():
    def choose(**given):
        found = {"/opt/conda-forge/gcc/bin/g++": "14", "/usr/bin/g++": "8", "/opt/llvm/bin/clang++": "17"}
        return PLUGIN["cuda_choose_compiler"](USUAL | given, {"manager": "dnf", "name": "Rocky 8"}, found)

    assert choose() == {"path": "/opt/conda-forge/gcc/bin/g++"}
    assert choose(version="12.1") == {"path": "/usr/bin/g++"}
    assert choose(host_compiler="g++-13") == {"path": "/opt/conda-forge/cuda-gcc/bin/g++", "conda": "13"}
    assert choose(host_compiler="clang++-17") == {"path": "/opt/llvm/bin/clang++"}
    with pytest.raises(ValueError, match="Rocky 8 has no clang"):
        choose(host_compiler="clang++-18")


DEVEL = {"present": True, "version": "12.9", "libraries": ["nccl"]}


@pytest.mark.parametrize(
    ("given", "base", "words"),
    [
        ({"version": "12.9.1"}, {}, ""),
        ({"source": "hermetic"}, {"version": ""}, ""),
        ({"source": "conda"}, {}, "leave cuda_source and cuda_version unset"),
        ({}, {"version": "12.4"}, "The base has CUDA 12.4"),
        ({}, {"version": "11.8"}, "knows 12 and 13"),
        ({}, {"version": ""}, "no working nvcc"),
        ({}, {"present": False}, "Set cuda_source to conda"),
        ({}, {"libraries": []}, "cannot install nccl"),
    ],
)
def test_settings_must_fit_the_bases_own_cuda(given, base, words):
    faults = PLUGIN["cuda_base_faults"](USUAL | {"source": "base"} | given, DEVEL | base, ["nccl"])
    assert [words in fault for fault in faults] == [True] * bool(words)


@pytest.mark.parametrize(
    ("inherited", "wanted"),
    [
        ("", ["cuda>=13.0"]),
        ("cuda>=12.0", ["cuda>=13.0"]),
        ("cuda>=13.1 brand=tesla", ["cuda>=13.1 brand=tesla"]),
        ("cuda>=12.4 brand=tesla", ["cuda>=12.4 brand=tesla", "cuda>=13.0"]),
    ],
)
def test_the_bases_demands_on_the_driver_stay(inherited, wanted):
    env = PLUGIN["cuda_runtime_env"](13, {"requirement": inherited, "driver_capabilities": "video,compute"})
    assert [value for name, value in env.items() if name.startswith("NVIDIA_REQUIRE_")] == wanted
    assert env["NVIDIA_DRIVER_CAPABILITIES"] == "video,compute,utility"
