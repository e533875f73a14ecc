"""The role bazel's other sources, on loopback, and its configs with a real compiler."""

import hashlib
import re

import pytest

from loopback import publish_conda
from rolecast.settings import SHIPPED
from support import docker

BAZEL = '#!/bin/sh\necho "NAME for $USER in $HOME"; printf "[%s]" "$@"\n'
# Looks for a fetched version as Bazelisk does, and can download none.
BAZELISK = """#!/bin/sh -e
downloads=${XDG_CACHE_HOME:-$HOME/.cache}/bazelisk/downloads
version=$(cat .bazelversion 2>/dev/null || echo "$USE_BAZEL_FALLBACK_VERSION")
touch "$downloads/metadata/bazelbuild/another-version"
exec "$downloads/sha256/$(cat "$downloads/metadata/bazelbuild/bazel-$version-linux-x86_64")/bin/bazel" "$@"
"""
#: XLA nests `common` configs, and JAX `build` ones. The rule reports what it is given, and stops the build.
PROJECT = {
    ".bazelrc": """
common:cuda_version --repo_env=HERMETIC_CUDA_VERSION="13.2.0"
common:cuda --config=cuda_version
build:cuda_v12 --repo_env HERMETIC_CUDA_VERSION="12.9.1"
build:cuda12 --config=cuda_v12
common:sycl --repo_env=SYCL_BUILD_HERMETIC=0
""",
    "rule.bzl": """
def _report(ctx):
    names = ["HERMETIC_CUDA_VERSION", "SYCL_BUILD_HERMETIC", "ONEAPI_VERSION"]
    fail("rece" + "ived %s;" % " ".join([ctx.os.environ.get(name, "-") for name in names]))

settings = repository_rule(_report)
""",
    "WORKSPACE": """
load("//:rule.bzl", "settings")
settings(name = "settings")
load("@settings//:a.bzl", "a")
""",
    "BUILD": "",
}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def stranger(target, script):
    return docker("exec", "--user=12345", target.container, "sh", "-ec", script).stdout.strip()


@pytest.fixture
def github(site):
    """The variables that point at releases laid out as on GitHub."""
    for version, processor in (("8.1.0", "x86_64"), ("8.1.0", "arm64"), ("6.0.0", "x86_64")):
        name = f"bazel-{version}-linux-{processor}"
        program = BAZEL.replace("NAME", name)
        site.publish(f"bazel/{version}/{name}", program.encode())
        site.publish(f"bazel/{version}/{name}.sha256", f"{sha256(program)}  {name}\n".encode())
    site.publish("bazel/6.0.0/bazel-6.0.0-linux-x86_64", b"damaged")
    site.publish("bazelisk/v1.26.0/bazelisk-linux-amd64", BAZELISK.encode())
    return {"bazel_release_url": f"{site.url}/bazel", "bazel_bazelisk_url": f"{site.url}/bazelisk/"}


@pytest.fixture
def target(start_target, base_image):
    """Says that it is x86_64, whatever it is."""
    target = start_target(base_image)
    target.sh("printf '#!/bin/sh\\necho x86_64' > /usr/local/bin/uname; chmod +x /usr/local/bin/uname")
    return target


def test_release_on_arm64(target, github):
    target.sh("sed -i s/x86_64/aarch64/ /usr/local/bin/uname")
    remote = "grpcs://cache.example:443"
    variables = github | {"bazel_source": "release", "bazel_version": "8.1.0", "bazel_remote_cache": remote}
    assert target.apply(("bazel", variables)) == [""]
    assert stranger(target, "bazel --version").splitlines() == [
        "bazel-8.1.0-linux-arm64 for 12345 in /tmp/bazel-home-12345",
        "[--version]",
    ]
    assert target.sh("bazel run 'a b' '' '*'").endswith("[run][a b][][*]")
    assert f'common --remote_cache="{remote}"' in target.sh("cat /etc/bazel.bazelrc")

    before = target.sh("bazel build")
    assert before.startswith("bazel-8.1.0-linux-arm64 for root in /root")
    target.sh("sed -i '/^Package: libc6$/,/^$/ s/^Version: .*/&+1/' /var/lib/dpkg/status")
    assert target.sh("bazel build") != before


def test_a_missing_version_file_is_named(target):
    (fault,) = target.apply(("bazel", {"bazel_version_file": "absent/.bazelversion"}))
    assert "bazel_version_file names absent/.bazelversion, which is neither" in fault


def test_bazelisk_comes_with_the_projects_version(target, github):
    (target.folder / ".bazelversion").write_text("8.1.0\n# the newest that works\n")
    variables = github | {"bazel_source": "bazelisk", "bazel_version_file": ".bazelversion"}
    variables["bazel_bazelisk_sha256"] = {"amd64": sha256(BAZELISK)}
    assert target.apply(("bazel", variables)) == [""]
    for command in ("bazel --version", "bazelisk build"):
        assert target.sh(command).startswith("bazel-8.1.0-linux-x86_64")
        assert stranger(target, command).startswith("bazel-8.1.0-linux-x86_64")
    assert target.sh("find /opt/bazel -name another-version") == ""


@pytest.mark.slow
def test_a_version_that_conda_lacks_is_the_release_and_the_launcher_refuses_another(
    target, github, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", site.url)
    for subdir in ("noarch", "linux-64"):
        site.publish(f"conda-forge/{subdir}/repodata.json", b'{"packages": {}}')
    for version, needs in (("7.4.1", []), ("8.1.0", ["ijar"]), ("9.0.0", [])):
        publish_conda(site.folder / "conda-forge/linux-64", "bazel", version, {"bin/bazel": ""}, needs)

    strict, nowhere = target.apply(
        ("bazel", github | {"bazel_version": "8.1.0", "bazel_source": "conda"}),
        ("bazel", github | {"bazel_version": "8.2.0"}),
    )
    target.sh("rm -r /opt/bazel")
    (done,) = target.apply(("bazel", github | {"bazel_version": "8.1.0"}))

    assert "Bazel 8.2.0 cannot be had" in nowhere
    assert all("can be installed: 7.4.1, 9.0.0." in fault for fault in (nowhere, strict))
    assert done == ""
    target.sh("mkdir -p /src/sub; touch /src/MODULE.bazel")
    agree = ["8.1.0", r"\357\273\2778.1.0\r\n# note", "8.x", "8.*", "8.1", "fork/8.1.0", "latest", ""]
    for text in [*agree, "7.4.1", "8.10.0", "8.1.0rc1", r"9.x\r\n", r"# note\n7.4.1"]:
        said = target.sh(f"printf '{text}' > /src/.bazelversion; cd /src/sub; bazel build 2>&1 || echo $?")
        assert ("bazel-8.1.0-linux-x86_64" in said) == (text in agree), text
        refusal = r"(?s)ERROR: /src/.bazelversion asks for Bazel .*bazel_version_file.*\n36"
        assert bool(re.fullmatch(refusal, said)) == (text not in agree), text
    assert "bazel-8.1.0" in target.sh("cd /src; USE_BAZEL_VERSION=8.1.0 bazel build")
    assert "bazel-8.1.0" in target.sh("""cd /src; echo 'USE_BAZEL_VERSION = "8.1.0"' > .bazeliskrc; bazel""")


def test_buildozer_is_checked_against_its_checksum(target, site):
    program = "#!/bin/sh\necho buildozer"
    site.publish("v8.5.1/buildozer-linux-amd64", program.encode())
    given = {"buildtools_commands": ["buildozer"], "buildtools_url": site.url}
    forged, done = target.apply(
        ("buildtools", given),
        ("buildtools", given | {"buildtools_buildozer_sha256": {"amd64": sha256(program)}}),
    )
    assert "did not match" in forged
    assert (done, target.sh("buildozer")) == ("", "buildozer")


def test_refusals(target, github):
    release = github | {"bazel_source": "release", "bazel_version": "8.1.0"}
    bazelisk = release | {"bazel_source": "bazelisk"}
    cases = {
        "Give a fixed one": release | {"bazel_version": "latest"},
        "must be one of": release | {"bazel_source": "apt"},
        "A checksum is missing": bazelisk | {"bazel_bazelisk_version": "1.99.0"},
        sha256("damaged"): release | {"bazel_version": "6.0.0"},
        "did not match": release | {"bazel_release_sha256": {"amd64": "0" * 64}},
        sha256(BAZELISK): bazelisk,
        "no user or password": release | {"bazel_remote_cache": "https://me:hunter2@cache.example"},
    }
    faults = target.apply(*(("bazel", variables) for variables in cases.values()))
    for expected, fault in zip(cases, faults, strict=True):
        assert expected in fault and "hunter2" not in fault
    assert target.sh("find /usr/local/bin /opt/bazel -type f -name 'bazel*'") == "/opt/bazel/bin/bazel-8.1.0"


def test_our_configs_overrule_an_rc_shaped_like_xlas_and_jaxs(start_target, dev_image):
    target = start_target(dev_image, network="none")
    template = {"src": str(SHIPPED / "roles/oneAPI/templates/oneapi.bazelrc.j2")}
    oneapi = {"oneapi_hermetic_version": "2026.0", "oneapi_files_compiler": "/opt/intel"}
    oneapi |= {"oneapi_mkl": False, "oneapi_level_zero": False}
    target.play(
        [
            {"include_role": {"name": "cuda"}, "vars": {"cuda_source": "hermetic", "cuda_version": "12.8"}},
            {"template": template | {"dest": "/etc/bazel.bazelrc.d/oneapi.bazelrc"}, "vars": oneapi},
        ]
    )
    for name, text in PROJECT.items():
        docker("exec", target.container, "sh", "-c", 'echo "$1" > "/src/$0"', name, text)

    def received(*configs):
        options = " ".join(f"--config={name}" for name in configs)
        bazel = "bazel --host_jvm_args=-XX:TieredStopAtLevel=1 build --noenable_bzlmod --nobuild"
        offline = "--experimental_repository_disable_download"
        said = target.sh(f"cd /src; {bazel} {offline} {options} @settings//:stop 2>&1 || true")
        return re.search(r"received (.*);", said)[1].split()

    assert received("cuda") == ["13.2.0", "-", "-"]
    assert received("cuda", "rolecast_cuda") == ["12.8.1", "-", "-"]
    assert received("cuda12") == ["12.9.1", "-", "-"]
    assert received("cuda12", "rolecast_cuda") == ["12.8.1", "-", "-"]
    assert received("sycl") == ["-", "0", "-"]
    assert received("sycl", "rolecast_sycl") == ["-", "1", "2026.0"]


@pytest.mark.slow
def test_asan_names_the_line(start_target, dev_image):
    script = """
        cd /tmp && touch WORKSPACE && echo 'cc_binary(name = "bug", srcs = ["bug.cc"])' > BUILD
        echo 'int main(int n, char**) { return (new char[1])[n + 4]; }' > bug.cc
        bazel --batch --host_jvm_args=-XX:TieredStopAtLevel=1 run --config=rolecast_asan :bug \
          --noenable_bzlmod --experimental_repository_disable_download \
          --override_repository=rules_cc=/in/rules_cc \
          --override_repository=rules_java_builtin=/in/rules_java 2>&1 || true
    """
    target = start_target(dev_image, network="none")
    docker("cp", SHIPPED / "infra/rolecast/verify/samples/bazel-stand-ins", f"{target.container}:/in")
    output = stranger(target, script)
    assert "AddressSanitizer: heap-buffer-overflow" in output
    assert "bug.cc:1" in output
