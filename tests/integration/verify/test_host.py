"""`verify --host` checks the machine as it is, and leaves it so."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

from fake_machine import FakeMachine
from rolecast import api
from rolecast.runtime.host.confine import landlock_version


@pytest.fixture
def machine(tmp_path):
    return FakeMachine(tmp_path)


def is_running(marker):
    commands = [f"/proc/{pid}/cmdline" for pid in os.listdir("/proc")]
    return subprocess.run(["grep", "-qsaFf", "-", *commands], input=marker.encode()).returncode == 0


def test_it_builds_with_the_real_compiler_and_leaves_out_what_needs_an_image(machine):
    machine.borrow("cc", "as", "ld")
    checks = {c.id: c.status for c in machine.verify("compile.chosen", "environment", "permissions").checks}
    assert checks["compile.chosen[cc-user]"] == "pass"
    assert not [name for name in checks if name.startswith(("environment.same", "permissions.readable"))]
    assert list(machine.tmp.iterdir()) == list(machine.home.iterdir()) == []


def test_a_tool_sees_the_users_settings_and_reaches_nothing_else(machine):
    (machine.home / ".gadgetrc").write_text("4.2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        script = f"""#!/bin/sh
            exec 2>/dev/null; touch ~/.history; touch {machine.root}/stray; {sys.executable} -c "{connect}"
            setsid sleep 600.{os.getpid()} >/dev/null &
            echo gadget $(cat ~/.gadgetrc)"""
        (machine.bin / "gadget").write_text(script)
        (machine.bin / "gadget").chmod(0o755)
        report = machine.verify("tools.expected", expect={"gadget": ""})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (report.ok, report.tools["gadget"]["version"]) == (True, "4.2")
    assert [path.name for path in machine.home.iterdir()] == [".gadgetrc"]
    assert (machine.root / "stray").exists() == (landlock_version() < 2)
    assert not is_running(f"600.{os.getpid()}")


def test_without_a_namespace_no_ip_socket_opens():
    script = (
        "import socket; from rolecast.runtime.host.confine import forbid_ip_sockets; forbid_ip_sockets();"
        "socket.socket(socket.AF_UNIX); print('local'); socket.socket()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, "Address family not supported" in done.stderr) == ("local\n", True)


def test_nothing_outlives_a_killed_command(machine):
    machine.tool("node", f"setsid sleep 601.{os.getpid()} & wait")
    command = [sys.executable, "-m", "rolecast", "verify", "--host", "--check", "language.node"]
    with subprocess.Popen(command, env=machine.env) as child:
        while not is_running(f"601.{os.getpid()}"):
            assert child.poll() is None
            time.sleep(0.1)
        child.kill()
    for _ in range(600):
        if not list(machine.tmp.iterdir()):
            break
        time.sleep(0.1)
    assert (list(machine.tmp.iterdir()), is_running(f"601.{os.getpid()}")) == ([], False)


def test_the_report_keeps_secrets_and_names_what_was_not_checked(machine):
    (machine.home / ".netrc").write_text("machine example.com password hunter22")
    machine.tool("node", 'echo "error: $MY_TOKEN" >&2; exit 1')
    for name in ("zig", "aarch64-none-elf-gcc"):
        machine.tool(name)
    arguments = ("-m", "rolecast", "verify", "--host", "--report", "--check=environment", "--check=language")
    said = machine.run(*arguments, env={"MY_TOKEN": "hunter22", "PRIVATE_PROJECT": "x"}).stdout
    assert "FAILED language.node" in said and "not checked: aarch64-none-elf-gcc, zig" in said
    assert not [word for word in ("hunter22", "netrc", "PRIVATE_PROJECT", "leftovers") if word in said]


def test_a_project_and_the_users_tests(machine):
    (machine.root / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.30)")
    (machine.root / "test_mine.py").write_text(
        "def test_a(host): assert host.check_output('echo $MINE') == '1'"
    )
    machine.tool("cmake", version="3.20.1")
    arguments = (
        "--host",
        "--json",
        "--project=.",
        "--test=test_mine.py",
        "--check=project",
        "--check=test_mine.py",
    )
    done = machine.run("-m", "rolecast", "verify", *arguments, env={"MINE": "1"})
    checks = {check["id"]: check for check in json.loads(done.stdout)["checks"]}
    assert checks["test_mine.py::test_a"]["status"] == "pass"
    assert "this machine has CMake 3.20.1" in checks["project.cmake"]["cause"]
    assert "spec" not in checks["project.cmake"]["fix"]
    assert machine.run("-m", "pytest", "--rolecast-host", "test_mine.py", env={"MINE": "1"}).returncode == 0


def test_any_expected_command_shows_its_version(machine):
    for name, script in {"old": '[ "$1" = -V ] && echo old-7.1', "mute": "exit 2"}.items():
        (machine.bin / name).write_text(f"#!/bin/sh\n{script}")
        (machine.bin / name).chmod(0o755)
    report = machine.verify("tools.expected", "tools.start", expect={"old": "", "mute": ""})
    assert (report.ok, report.tools["old"]["version"], report.tools["mute"]["version"]) == (True, "7.1", "")


def test_two_variables_that_each_break_a_program_are_both_named(machine):
    machine.tool("node", '[ -z "$ONE$TWO" ] && [ -n "$NEEDED_HOME" ] && echo hello')
    env = {"ONE": "1", "A": "a", "B": "b", "NEEDED_HOME": "/", "TWO": "2"}
    assert "ONE=1 and TWO=2 break it" in machine.findings("language.node", env=env)["language.node"]


def test_the_search_leaves_a_script_its_own_folder(machine):
    machine.tool("cargo", '[ -z "$ODD" ] && [ "$CARGO_TARGET_DIR" != /target ] && echo hello')
    found = machine.findings("language.cargo", env={"PWD": "/", "ODD": "1"})
    assert "ODD=1 breaks it" in found["language.cargo"]


def test_one_folder_of_the_library_path_is_named(machine):
    machine.tool("node", "case $LD_LIBRARY_PATH in *bad*) exit 1 ;; *driver*) echo hello; esac")
    env = {"LD_LIBRARY_PATH": f"/bad:/driver:{os.environ.get('LD_LIBRARY_PATH', '/lib')}"}
    assert "Take /bad off" in machine.findings("language.node", env=env)["language.node"]


def test_variables_with_one_cause_are_one_finding(machine):
    names = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDNN_PATH", "NCCL_ROOT")
    [finding] = machine.findings("environment.location", env=dict.fromkeys(names, "/gone")).values()
    assert all(name in finding for name in names)


@pytest.mark.parametrize("arguments", [{}, {"image": "a", "host": True}, {"host": True, "runtime": "docker"}])
def test_it_takes_an_image_or_the_host(arguments):
    with pytest.raises(api.UsageError, match="--host"):
        api.verify(**arguments)
