"""A checkout is held against the image, by `verify --project` and by a spec's `verify.project`."""

import json
import uuid

import pytest

from checkouts import ML_PROJECT, ORDERED_RC, write
from rolecast.checkout.project import Project
from rolecast.errors import UsageError
from rolecast.verify import Options, verify
from support import docker, rolecast

BAZELRC = """\
build --config=clang  # with a comment
build:clang --action_env CC=/usr/bin/clang-17
build:cuda --repo_env=CLANG_CUDA_COMPILER_PATH="/opt/gone/clang"
build:rbe_linux --repo_env=CC=/dt9/usr/bin/gcc
build --repo_env=GCC_HOST_COMPILER_PATH=/usr/bin/gcc --repo_env=BAZEL_COMPILER=clang
try-import %workspace%/configured.bazelrc
"""


def findings(engine, image, project, *configs):
    report = verify(engine, image, Options(project=project, configs=configs, only=("project",)))
    return {c.id: (c.status, f"{c.cause} {c.fix}") for c in report.checks if c.is_finding}


def assert_findings(found, wanted):
    assert found.keys() == wanted.keys()
    for check, (status, *words) in wanted.items():
        assert found[check][0] == status
        assert [each for each in words if each not in found[check][1]] == []


def test_a_checkout_that_does_not_fit(engine, dev_image, tmp_path):
    configured = "build \\\n  --action_env=CXX=/usr/lib/llvm-99/bin/clang++\n"
    write(tmp_path, {".bazelrc": BAZELRC, ".bazelversion": "6.5.0\n", "configured.bazelrc": configured})
    cmake = "cmake_minimum_required(VERSION 9.1)\nproject(a CUDA)"
    write(tmp_path, {".python-version": "3.10.4", "CMakeLists.txt": cmake, ".bazelrc.user": "import gone"})
    found = findings(engine, dev_image, tmp_path)
    wanted = {
        "project.bazel-version": ("fail", "asks for Bazel 6.5.0, and the image has Bazel 7", "bazel_version"),
        "project.bazelrc[.bazelrc.user:1]": ("fail", "gone is imported"),
        "project.python": ("fail", ".python-version:1", 'install_deps_python: "3.10"'),
        "project.cmake": ("warn", "CMakeLists.txt:1", "cmake>=9.1"),
        "project.cuda": ("fail", "CMakeLists.txt:2", "Add the role cuda"),
        "project.paths[/usr/bin/clang-17]": ("fail", ".bazelrc:2: CC names /usr/bin/clang-17, a symlink"),
        "project.paths[/usr/lib/llvm-99/bin/clang++]": ("fail", "configured.bazelrc:1: CXX"),
        "project.paths[/opt/gone/clang]": ("warn", "--config=cuda"),
    }
    assert_findings(found, wanted)


def test_a_checkout_that_fits(engine, dev_image, tmp_path):
    files = {
        ".bazelrc": "build --action_env=CC=/usr/bin/clang-17\ntry-import %workspace%/.bazelrc.user\n",
        ".bazelrc.user": "build --action_env=CC=/usr/lib/llvm-17/bin/clang --action_env=CXX=clang++\n",
        ".bazelversion": "# the newest of its series\n7.x\n",
    }
    assert findings(engine, dev_image, write(tmp_path, files)) == {}


def test_a_folder_that_is_no_workspace_is_reported(engine, base_image, tmp_path):
    assert findings(engine, base_image, tmp_path)["project.bazel-version"][0] == "warn"


def test_a_project_like_xla(engine, dev_image, tmp_path):
    write(tmp_path, ML_PROJECT)
    clang = "project.paths[/usr/lib/llvm-18/bin/clang]"
    wanted = {
        clang: ("warn", ".bazelrc:7 under --config=ci_x86_64", "clang_version: 18"),
        "project.downloads[compiler]": ("warn", ".bazelrc:3", "clang 17", "unused", "--config=own_clang"),
    }
    assert_findings(findings(engine, dev_image, tmp_path), wanted)
    wanted = {clang: ("fail",), "project.sycl": ("fail", "shared.bazelrc:8", "--config=sycl_hermetic last")}
    assert_findings(findings(engine, dev_image, tmp_path, "ci_x86_64", "sycl"), wanted)
    with pytest.raises(UsageError, match='defines the config "cuda14"'):
        findings(engine, dev_image, tmp_path, "cuda14")


def test_a_project_overrules_the_images_cuda_unless_the_roles_config_is_last(
    engine, dev_image, derive, tmp_path
):
    features = {"hermetic": {"HERMETIC_CUDA_VERSION": "12.9.1"}, "bazel_config": "rolecast_cuda"}
    image = derive(
        dev_image,
        f"""echo '{json.dumps({"version": 1, "features": features})}' > /etc/rolecast/cuda.json
        echo common:rolecast_cuda --repo_env=HERMETIC_CUDA_VERSION=12.9.1 >> /etc/bazel.bazelrc
        printf '#!/bin/sh\\necho V12.9.86' > /usr/bin/nvcc; chmod 755 /usr/bin/nvcc""",
    )
    write(tmp_path, ML_PROJECT)
    unused = {"project.downloads[cuda]": ("warn", "12.9.86 unused", "cuda_source: hermetic")}
    overruled = {"project.cuda": ("warn", 'cuda_version: "12.8.1"', "--config=rolecast_cuda last")}
    assert_findings(findings(engine, image, tmp_path, "own_clang", "cuda"), unused | overruled)
    assert_findings(findings(engine, image, tmp_path, "own_clang", "cuda", "rolecast_cuda"), unused)


def test_the_checkout_gates_the_tag_after_a_cached_pass(base_image, tmp_path, monkeypatch):
    name = f"gated-{uuid.uuid4().hex[:10]}"
    spec = f"base: {base_image}\nimage: {name}\nverify: {{project: src, configs: [ci]}}"
    rc = "build:ci --repo_env=A=1\ntry-import %workspace%/later.bazelrc"
    monkeypatch.chdir(write(tmp_path, {"rolecast.yaml": spec, "src/.bazelrc": rc}))
    first = rolecast("build", "--json")
    assert first.returncode == 0, first.stderr
    docker("rmi", *json.loads(first.stdout)["images"][0]["refs"])
    write(tmp_path, {"src/later.bazelrc": "build:ci --repo_env=CC=/opt/gone/cc"})
    second = rolecast("build")
    tags = docker("images", "--format={{.Repository}}:{{.Tag}}", name).stdout.split()
    for tag in tags:
        docker("rmi", tag)
    assert second.returncode == 1 and "later.bazelrc:1" in second.stdout + second.stderr
    assert f"{name}:latest" not in tags


def test_bazel_itself_orders_the_options_as_we_do(dev_image, tmp_path):
    script = (
        'mkdir /w; cd /w; touch WORKSPACE; printf %s "$1" > .bazelrc; '
        "bazel --batch --host_jvm_args=-XX:TieredStopAtLevel=1 build --config=a --config=b --noenable_bzlmod "
        "--experimental_repository_disable_download --build_event_json_file=/events >&2; cat /events"
    )
    output = docker(
        "run", "--rm", "--pull=never", "--network=none", dev_image, "sh", "-c", script, "-", ORDERED_RC
    )
    [parsed] = [
        e["optionsParsed"] for e in map(json.loads, output.stdout.splitlines()) if "optionsParsed" in e
    ]
    theirs = dict(word.split("=")[1:] for word in parsed["cmdLine"] if word.startswith("--repo_env="))
    ours = Project(write(tmp_path, {".bazelrc": ORDERED_RC})).bazelrc_for(None).variables(["a", "b"])
    assert theirs == {name: setting.value for name, setting in ours.items()}


def test_a_bazelisk_that_lacks_the_version_is_not_taken_for_no_bazel(engine, base_image, edit, tmp_path):
    bazelisk = "#!/bin/sh\\necho could not download Bazel: no network >&2; exit 1"
    image = edit(base_image, f"printf '{bazelisk}' > /usr/bin/bazel; chmod +x /usr/bin/bazel")
    found = findings(engine, image, write(tmp_path, {".bazelversion": "7.4.1"}))
    assert_findings(found, {"project.bazel-version": ("warn", "7.4.1", "Bazelisk must download")})
