"""The shipped images, as a user meets them."""

import json

import pytest

from rolecast.spec import find_target
from support import built, docker, rolecast

HELLO = """printf '#include <iostream>\\nint main() { std::cout << 6 * 7; }' > /tmp/a.cc
$CXX /tmp/a.cc -o /tmp/a && /tmp/a && echo && bazel --version"""


def build(*words, cwd=None):
    done = rolecast("build", *words, "--json", cwd=cwd)
    return done, json.loads(done.stdout)["images"]


def test_dev_compiles_for_a_stranger_with_no_network(dev_image):
    output = docker("run", "--rm", "--network=none", "--user=12345", dev_image, "sh", "-ec", HELLO).stdout
    assert output.startswith("42\nbazel ")


def test_a_second_build_runs_no_step_and_no_check(dev_image):
    done, (image,) = build("dev", "--strict")
    assert {step["status"] for step in image["steps"]} == {"cached"}
    assert image["verified"]
    assert ["verified", "cached"] in [line.split()[:2] for line in done.stderr.splitlines()]


@pytest.mark.parametrize(
    ("variable", "step"),
    [("install_deps_apt", "packages"), ("install_deps_packages", "packages"), ("install_deps_pip", "pip")],
)
def test_one_more_package_spares_the_compilers(dev_image, variable, step):
    (image,) = json.loads(rolecast("plan", "dev", "-e", f"{variable}=jq", "--json").stdout)["images"]
    stale = [each["name"] for each in image["steps"] if each["status"] == "stale"]
    assert stale[0] == f"install_deps_{step}" and not {"clang-17", "bazel"} & set(stale)


def test_a_symlinked_compiler_fails_verification_and_leaves_the_old_tag(dev_image, project):
    docker("tag", dev_image, project.image)
    spec = {
        "base": {"debian": "trixie"},
        "roles": json.loads(json.dumps(find_target("dev").spec.roles)),
        "vars": {"configure_env_vars": {"CC": "/usr/bin/clang-17"}},
        "config": {"workdir": "/src"},
    }
    project.write(spec)
    done, (image,) = build("--image", project.image, cwd=project.folder)
    assert done.returncode == 1
    assert not image["verified"]
    assert [step["name"] for step in image["steps"] if step["status"] != "cached"] in ([], ["configure_env"])
    failures = [check for check in image["checks"] if check["status"] == "fail"]
    assert any(
        "/usr/bin/clang-17" in c["cause"] and "/usr/lib/llvm-17/bin/clang" in c["fix"] for c in failures
    )
    assert "/usr/lib/llvm-17/bin/clang" in done.stderr
    assert "compile.hello" not in done.stderr, "a log names only the checks that found something"
    assert len(set(docker("inspect", "--format={{.Id}}", project.image, dev_image).stdout.split())) == 1


@pytest.mark.slow
def test_debian_12_gets_from_conda_forge_the_clang_that_it_lacks(project):
    project.base = None
    project.write({"base": {"debian": "bookworm"}, "roles": ["install_deps", "clang-17", "configure_env"]})
    assert project.build("--strict", verify=True).image["verified"]
    project.inside("grep -q bookworm /etc/os-release; [[ $CC = /opt/conda-forge/* ]]")


@pytest.mark.parametrize("target", ["cuda", "oneapi"])
def test_accelerator_images_share_the_layers_of_dev(engine, dev_image, target):
    ours, devs = engine.inspect(built(target)).layers, engine.inspect(dev_image).layers
    assert ours[: len(devs) - 1] == devs[:-1]
