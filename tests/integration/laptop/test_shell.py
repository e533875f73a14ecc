"""`rolecast shell`, called by someone who is not root."""

import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

from rolecast import verify
from support import docker
from terminals import read_until

STAND_INS = os.path.join(verify.__path__[0], "samples", "bazel-stand-ins")
PROJECT = {
    "hello.cc": '#include <cstdio>\nint main() { std::puts("hello"); }\n',
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(hello CXX)
add_executable(hello hello.cc)
""",
    "WORKSPACE": "",
    "BUILD": 'cc_binary(name = "hello", srcs = ["hello.cc"])\n',
    ".bazelrc": """startup --batch --host_jvm_args=-XX:TieredStopAtLevel=1 --host_jvm_args=-XX:+UseSerialGC
common --noenable_bzlmod --experimental_repository_disable_download
common --override_repository=rules_cc=/stand-ins/rules_cc
common --override_repository=rules_java_builtin=/stand-ins/rules_java
""",
}
BUILD_BOTH = """rm -rf out; ccache --zero-stats
cmake -S . -B out -G Ninja && cmake --build out && out/hello
ccache --print-stats
bazel run //:hello 2>&1"""


def test_cmake_and_bazel_build_and_a_second_run_hits_both_caches(developer, dev_image):
    developer.folder = developer.home / "project"  # Bazel takes no quote in a path
    developer.write(PROJECT, base=dev_image, run={"mounts": f"{STAND_INS}:/stand-ins:ro"})
    first, second = (developer.inside(BUILD_BOTH, "--network=none") for _ in range(2))
    for said in (first, second):
        assert said.splitlines().count("hello") == 2
    assert "\ncache_miss\t0\n" not in first and "\ndirect_cache_hit\t0\n" in first
    assert "\ncache_miss\t0\n" in second and "\ndirect_cache_hit\t0\n" not in second
    assert "sandbox" in first or " local." in first
    assert "1 process: 1 internal." in second
    made = list(developer.folder.rglob("*"))
    assert developer.folder / "out/hello" in made
    assert {path.lstat().st_uid for path in made} == {developer.uid}


def test_the_caller_has_a_name_a_home_and_their_folder(developer):
    script = """id -u; [ "$(id -un)" = "$USER" ]; id -gn > /dev/null; [ ~ = "$HOME" ]; touch ~/file; pwd
cat > made; echo "$1" >&2; for kind in bazel ccache pip; do echo $kind > ~/.cache/$kind/kept; done; exit 42"""
    developer.write(config={"labels": {developer.name: ""}})
    words = ["shell", "--", "bash", "-ec", script, "bash", "-- --json $HOME"]
    out, err = developer.call(*words, stdin="piped\n", status=42)
    assert out == f"{developer.uid}\n{developer.folder}\n"
    assert err.endswith("-- --json $HOME\n")
    made = developer.folder / "made"
    assert (made.read_text(), made.stat().st_uid) == ("piped\n", developer.uid)

    developer.write(config={"labels": {"another": "image"}, "entrypoint": "false"})
    assert developer.inside("cat ~/.cache/*/kept; [ -e ~/file ]") == "bazel\nccache\npip\n"
    assert not docker("images", "-q", "--filter=dangling=true", f"--filter=label={developer.name}").stdout


def test_another_toolchain_has_other_caches_and_the_images_user_is_taken_over(developer):
    developer.inside("touch ~/.cache/ccache/first")
    recipe = f"""FROM {developer.base}
RUN useradd -m dev && touch /home/dev/dotfile && printf '#!/bin/sh\\necho cc 99' > /bin/cc && chmod +x /bin/cc
ENV CCACHE_DIR=/tmp/shared/ccache
USER dev"""
    other = f"{developer.name}:other"
    command = ["docker", "build", "--network=none", "--force-rm", "--no-cache", "--tag", other, "-"]
    subprocess.run(command, input=recipe, text=True, check=True, capture_output=True)
    developer.write(base=other)
    script = "id -un; id -u; echo > ~/dotfile; ls -A $CCACHE_DIR; touch $CCACHE_DIR/second; stat -c %a /tmp"
    assert developer.inside(script) == f"dev\n{developer.uid}\n1777\n"
    assert len(developer.volumes()) >= 6


def test_the_specs_run_keys_are_followed(developer):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    run = {
        "ports": f"{port}:8888",
        "env": {"TEXT": "$(id) '{{ flavour }}'\n2", "OVERRULED": "spec"},
        "mounts": ["./data:/data:ro", f"{developer.name}:/var/own/volume"],
        "devices": ["/dev/zero:/dev/lent", "/dev/no-such-gpu"],
        "shm_size": "96m",
        "cap_add": "cap_sys_ptrace",
        "args": ["--label", "mine=a b"],
    }
    developer.write(
        {"data/file": "data\n"},
        run=run,
        matrix={"flavour": ["a", "b"]},
        image=developer.name + ":{{ flavour }}",
    )
    script = """echo "$TEXT" $OVERRULED $https_proxy; cat /data/file; touch /data/new 2>&1 | grep -o Read-only
touch /var/own/volume/file; [ -c /dev/lent ]; [ -S "$SSH_AUTH_SOCK" ]
df -m --output=size /dev/shm | tail -1 | xargs
echo ready; read -r _"""
    words = ["--only=flavour=b", "--env=OVERRULED=call", "--ssh-agent", "--", "bash", "-ec", script]
    env = {"SSH_AUTH_SOCK": str(developer.home / "agent"), "https_proxy": "http://ann:secret@127.0.0.1:9"}
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(env["SSH_AUTH_SOCK"])
        with developer.start("shell", *words, env=env) as shell:
            said = read_until(shell, "ready\n")
            [client] = [
                words
                for pid in Path(f"/proc/{shell.pid}/task/{shell.pid}/children").read_text().split()
                if "\0exec\0" in (words := Path(f"/proc/{pid}/cmdline").read_text())
            ]
            assert "secret" not in client
            container = docker("ps", "-q", f"--filter=volume={developer.name}").stdout.strip()
            assert docker("port", container).stdout == f"8888/tcp -> 127.0.0.1:{port}\n"
            given = docker("inspect", "--format={{.HostConfig.CapAdd}} {{.Config.Labels.mine}}", container)
            assert given.stdout.endswith("SYS_PTRACE] a b\n")
            _, err = shell.communicate("\n")
    assert said == f"$(id) 'b'\n2 call {env['https_proxy']}\ndata\nRead-only\n96\n"
    assert "warning: going on without /dev/no-such-gpu" in err
    assert not docker("ps", "-aq", f"--filter=id={container}").stdout


def test_a_folder_that_would_hide_the_images_own_is_mounted_aside(developer):
    developer.write(run={"privileged": True})
    words = ["shell", str(developer.folder), "--print", "--gpus", "device=0,1", "--json", "--", "ls"]
    command = json.loads(developer.call(*words, cwd="/usr")[0])["command"]
    assert {"--workdir=/host/usr", '--gpus="device=0,1"', "--network=host", "--privileged"} <= set(command)
    command = [word for word in command if not word.startswith(("--gpus", "--privileged"))]
    listed = subprocess.run(shlex.join(command), shell=True, input="", capture_output=True, text=True).stdout
    assert set(listed.split()) == set(os.listdir("/usr"))
