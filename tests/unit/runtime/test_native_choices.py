"""Which runtime is chosen, and what the native one says when the machine lacks something."""

import os
import socket

import pytest

from rolecast import api
from rolecast.build.builder import open_builder
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.image import Image
from rolecast.prune import old_content_tags
from rolecast.runtime import open_runtime
from rolecast.runtime.docker import link
from rolecast.runtime.given_image import runtime_for
from rolecast.runtime.native import requirements
from rolecast.runtime.native.images import Entry, Images
from rolecast.spec import find_target


@pytest.fixture(autouse=True)
def auto(monkeypatch):
    monkeypatch.delenv("ROLECAST_RUNTIME", raising=False)


def test_auto_fails_if_a_configured_engine_would_keep_the_old_image():
    def runtime(**options):
        return open_builder(find_target("base"), api.BuildOptions(**options), api.Reporter()).runtime.name

    for refused in (runtime, lambda: runtime_for(None, "oci:out", "dev")):
        with pytest.raises(SurroundingsError, match="no answer") as caught:
            refused()
        assert "--runtime native" in caught.value.hint
    assert runtime(push=True) == runtime(output=["oci:out"]) == runtime_for(None, "oci:out").name == "native"


def test_a_lock_needs_no_engine(monkeypatch):
    monkeypatch.setattr("rolecast.build.locking.lock_target", lambda _, options, *a, **k: options.runtime)
    assert api.lock("base") == "native"


def test_auto_is_native_if_no_engine_is_configured(monkeypatch, tmp_path):
    monkeypatch.delenv("DOCKER_HOST")
    monkeypatch.delenv("DOCKER_CONTEXT", raising=False)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setattr(link, "_DEFAULT_SOCKET", str(tmp_path / "absent"))
    assert open_runtime().name == "native"
    (tmp_path / "config.json").write_text('{"currentContext": "gone"}')
    with pytest.raises(SurroundingsError, match="gone"):
        open_runtime()


def test_a_silent_engine_is_given_up(monkeypatch):
    monkeypatch.setattr(link, "_CONNECT_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(SurroundingsError, match="timed out"):
            open_runtime()


def test_a_runtime_can_be_named(monkeypatch):
    monkeypatch.setenv("ROLECAST_RUNTIME", "docker")
    with pytest.raises(SurroundingsError, match="no answer"):
        open_runtime()
    assert open_runtime("native").name == "native"
    monkeypatch.setenv("ROLECAST_RUNTIME", "podman")
    with pytest.raises(UsageError, match="ROLECAST_RUNTIME"):
        open_runtime()


@pytest.mark.parametrize(
    ("file", "text", "reason", "hint"),
    [
        ("sys/user/max_user_namespaces", "0\n", "unshare: No space", "user.max_user_namespaces"),
        ("sys/kernel/unprivileged_userns_clone", "0\n", "unshare: Not permitted", "userns_clone=1"),
        ("self/status", "Name:\tx\nSeccomp:\t2\n", "unshare: Not permitted", "seccompProfile"),
        ("self/attr/current", "docker-default (enforce)\n", "mount /: Permission denied", "appArmorProfile"),
        ("sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "mount /: Denied", "apparmor_restrict"),
        ("self/status", "", "libseccomp.so.2: cannot open", "libseccomp2"),
    ],
)
def test_each_obstacle_to_user_namespaces_has_its_fix(tmp_path, monkeypatch, file, text, reason, hint):
    monkeypatch.setattr(requirements, "_PROC", tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(text)
    assert hint in requirements.no_helper(reason).hint


def test_a_tag_has_one_file_however_it_is_spelt_and_a_damaged_one_is_missing(tmp_path):
    images, image = Images(tmp_path / "native"), Image("linux/amd64", 0, config={"Cmd": ["sh"]})
    images.put("dev", Entry(image.describe(), image))
    assert images.get("docker.io/library/dev:latest").built.digest == image.digest
    [path] = images.all()
    path.write_bytes(path.read_bytes().replace(b'"sh"', b'"ls"'))
    assert images.get("dev") is None


@pytest.mark.parametrize(
    ("tags", "digest", "are_old"),
    [
        (["a:1-0123456789ab", "b:2-0123456789ab"], "sha256:0123456789abcdef", True),
        (["a:1-0123456789ab"], "", True),
        (["a:1", "a:1-0123456789ab"], "sha256:0123456789abcdef", False),
        (["a:commit-aaaaaaaaaaaa"], "sha256:0123456789abcdef", False),
        (["a:commit-aaaaaaaaaaaa", "a:commit-aaaaaaaaaaaa-0123456789ab"], "", False),
    ],
)
def test_a_content_tag_is_old_once_no_name_is_left_beside_it(tags, digest, are_old):
    assert old_content_tags(tags, digest) == (tags if are_old else [])
