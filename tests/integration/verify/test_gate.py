"""`verify.run` and `verify.max_size` gate the tag, on both runtimes."""

import os
import threading

import pytest

from checkouts import write
from git_checkouts import git, repository
from rolecast.oci.store import Store
from rolecast.runtime import open_runtime
from rolecast.verify import Options, unpacked_size, verify
from rolecast.verify.project_run.commands import copy_of, run_on_checkout
from support import docker

SANDBOX = [
    '[ "$(id -u)" != 0 ] && ! getent passwd "$(id -u)"',
    "touch ~/.history new && echo more >> old && rm -r src",
    "[ \"$(awk 'NR > 2 {print $1}' /proc/net/dev | grep -v -e tun -e sit -e gre -e vti -e tnl)\" = lo: ]",
    "[ ! -e ignored ] && [ -L out ] && [ ! -e out ] && [ -x tool ]",
    "[ tool -nt .gitignore ]",
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(params=["docker", "native"])
def runtime(request, cache, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(cache))
    return open_runtime(request.param)


def test_commands_run_on_a_copy_offline_for_an_unknown_uid(runtime, base_image, tmp_path):
    files = {".gitignore": "ignored", "old": "", "src/a": "", "tool": "", os.fsdecode(b"\xff" * 200): ""}
    repository(tmp_path, files)
    (write(tmp_path, {"ignored": ""}) / "out").symlink_to("../../../../../..")
    (tmp_path / "tool").chmod(0o700)
    os.utime(tmp_path / ".gitignore", (0, 1e9 + 0.1))
    os.utime(tmp_path / "tool", (0, 1e9 + 0.2))
    before = git(tmp_path, "status", "--porcelain")
    failed = run_on_checkout(runtime, base_image, tmp_path, [*SANDBOX, "cat old; exit 7"], threading.Event())
    assert (failed.command, failed.status, failed.output) == ("cat old; exit 7", 7, "more\n")
    assert git(tmp_path, "status", "--porcelain") == before


def test_only_an_idle_command_counts_as_hung(runtime, base_image, tmp_path):
    with copy_of(runtime, base_image, Options(project=tmp_path, timeout=1)) as copy:
        assert copy.run("cd /tmp; timeout 2 sh -c 'while :; do :; done'; sleep 600 >log 2>&1 &") is None
        assert copy.run("sleep 600").stopped


def test_the_size_is_that_of_the_layers(runtime, base_image, tmp_path):
    info = runtime.require(base_image)
    size = unpacked_size(runtime, info)
    runtime.export_layers(store := Store(tmp_path), info.id, info.layers)
    assert size == sum(store.find(layer).size for layer in info.layers)


def test_a_tagged_cmake_project_configures(engine, dev_image, tmp_path):
    cmake = """cmake_minimum_required(VERSION 3.20)
    project(a C)
    execute_process(COMMAND git describe --tags --dirty OUTPUT_VARIABLE tag COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE build/tag ${tag})
    add_executable(a a.c)"""
    repository(tmp_path, {"CMakeLists.txt": cmake, "a.c": "#include <hdf5.h>"}, "v1.2")
    commands = ("cmake -B build", "grep -x v1.2 build/tag", "cmake --build build")
    report = verify(engine, dev_image, Options(project=tmp_path, run=commands, only=("project.run",)))
    assert [check.status for check in report.checks] == ["pass", "pass", "fail"]
    assert "hdf5.h" in report.checks[2].cause and "hdf5.h" in report.checks[2].output


def test_both_gate_the_tag(project):
    def build(status):
        built = project.build(verify=True, status=status)
        return built.image, built.said

    def verified(*options):
        return project.call("verify", project.image, "--check=project.run", "--check=size", *options)

    spec = {"verify": {"run": ["grep -q good state"], "max_size": "9GB"}}
    project.write(spec, files={"state": "good", ".gitignore": "*.log"})
    git(project.folder, "init")
    size = build(0)[0]["size"]
    tagged = docker("images", "--quiet", project.image).stdout
    project.write(files={"a.log": "ignored"})
    assert [line for line in build(0)[1].splitlines() if "verified" in line and "cached" in line]
    assert verified("--run=grep -q good state", f"--max-size={size}").status == 0

    limit = {"max_size": size - 1}
    project.write({"verify": spec["verify"] | limit}, files={"state": "bad"})
    said = build(1)[1]
    assert "FAILED project.run[grep -q good state]" in said
    assert "FAILED size.limit" in said and "rolecast size IMAGE" in said
    assert docker("images", "--quiet", project.image).stdout == tagged
    checks = verified("--run=grep -q good state", f"--max-size={size - 1}").document["checks"]
    assert [check["status"] for check in checks] == ["fail", "fail"]
