"""A user who is not root, and has no engine, builds an image and hands it on."""

import json
import shutil
import subprocess
import sys

import pytest

import unprivileged
from project import Project
from support import docker

_RAW_SOCKETS = "bytes.fromhex('0100000200200000' + '00' * 12)"
_CAPABLE = f"import os; os.setxattr('/opt/capable', 'security.capability', {_RAW_SOCKETS})"
ROLES = {
    "first": [
        {"user": {"name": "dev", "groups": "mail"}},
        {"shell": "id > ~/id; ln ~/id ~/same", "become": True, "become_user": "dev"},
        {"shell": "rm -r /usr/share/doc/apt; install -m 4750 -o nobody /bin/true /opt/capable"},
        {"command": {"argv": ["python3", "-c", _CAPABLE]}},
    ],
    "second": [
        {"shell": "echo {{ ansible_facts.virtualization_type }} >> /home/dev/same"},
        {"shell": "sha256sum /run/secrets/token > /opt/sum"},
    ],
}
SPEC = {"base": "docker-archive:base.tar", "roles": list(ROLES), "secrets": {"token": {"env": "TOKEN"}}}


class User(Project):
    """Calls rolecast as the user of unprivileged.py, whose home is the project."""

    def as_user(self, *words, ids=65536, env=()):
        return unprivileged.rolecast(
            self.folder, *words, ids=ids, env={"TOKEN": "hunter2hunter2", **dict(env)}
        )


@pytest.fixture(scope="module")
def user(tmp_path_factory, base_image):
    user = User(tmp_path_factory.mktemp("native"), base="")
    user.write(SPEC | {"image": user.image}, ROLES)
    docker("save", "--output", user.folder / "base.tar", base_image)
    (user.folder / "base.tar").chmod(0o644)
    yield user
    user.remove_images()


@pytest.fixture(scope="module")
def built(user):
    outputs = ["oci:out", "oci-archive:oci.tar", "docker-archive:docker.tar"]
    build = user.as_user("build", *(f"--output={each}" for each in outputs))
    assert build.status == 0 and build.image["verified"], build.said
    return build.image


def test_a_plan_reads_a_base_in_a_file_and_writes_nothing(user, tmp_path):
    plan = user.call("plan", env={"ROLECAST_CACHE_DIR": str(tmp_path / "cache")})
    assert plan.status == 0 and not (tmp_path / "cache/blobs").exists(), plan.said


def test_the_digest_is_dockers_and_the_cache_is_shared(user, built):
    on_docker = user.build("--runtime=docker", env={"TOKEN": "hunter2hunter2"})
    assert set(on_docker.statuses.values()) == {"built"}
    assert on_docker.image["digest"] == built["digest"]
    user.remove_images()
    assert set(user.build("--runtime=native", env={"TOKEN": "hunter2hunter2"}).statuses.values()) == {
        "cached"
    }
    assert "(dev)" in user.inside("cat /home/dev/same"), "the tag is set in an engine that is there"
    user.remove_images()


@pytest.mark.parametrize("file", ["oci:out", "oci-archive:oci.tar", "docker-archive:docker.tar"])
def test_skopeo_and_rolecast_read_each_output(user, built, file):
    assert json.loads(user.outside(f"skopeo inspect --raw {file}"))["config"]["digest"] == built["digest"]
    assert user.as_user("diff", file, user.image).status == 0


def test_docker_loads_the_archive(user, built):
    docker("load", "--input", user.folder / "docker.tar")
    user.inside("test ! -e /usr/share/doc/apt; test $(stat -c %U /opt/capable) = nobody; test -s /opt/sum")
    user.remove_images()


def test_files_are_verified_and_listed(user, built):
    report = user.as_user("verify", "oci:out", "--expect=absent-tool")
    assert report.status == 1 and "absent-tool" in json.dumps(report.document), report.said
    listed = user.as_user("sbom", "oci-archive:oci.tar").document["sbom"]["components"]
    assert "libc6" in [component["name"] for component in listed]


def test_a_failed_verification_writes_nothing_and_can_be_entered(user, built):
    user.write(files={"strict.yaml": SPEC | {"image": user.image, "verify": {"expect": {"absent-tool": ""}}}})
    before = (user.folder / "docker.tar").stat()
    build = user.as_user("build", "strict.yaml", "--output=docker-archive:docker.tar", "--output=oci:new")
    assert build.status == 1, build.said
    assert (user.folder / "docker.tar").stat().st_ino == before.st_ino and not (user.folder / "new").exists()
    advice = build.document["error"]["hint"].rpartition("$ ")[2]
    command = unprivileged.command(user.folder, "sh", "-c", f"{sys.executable} -m {advice}")
    assert (
        "(dev)" in subprocess.run(command, input="cat /home/dev/id\n", capture_output=True, text=True).stdout
    )


def test_a_devcontainer_needs_an_engine(user):
    assert "needs an engine" in user.as_user("devcontainer").said


@pytest.mark.parametrize(
    ("ids", "absent", "said"),
    [(0, "", "usermod --add-subuids"), (1000, "", "has 1000"), (65536, "bwrap", "package bubblewrap")],
)
def test_the_error_says_what_is_missing(user, built, ids, absent, said):
    tools = user.folder / f"without-{absent}"
    tools.mkdir(exist_ok=True)
    for name in {"bwrap", "newuidmap", "newgidmap"} - {absent}:
        (tools / name).unlink(missing_ok=True)
        (tools / name).symlink_to(shutil.which(name))
    build = user.as_user("verify", user.image, ids=ids, env={"PATH": str(tools)})
    assert build.status == 4 and said in build.said, build.said


def test_root_in_a_pod_needs_no_added_capability(user, built):
    """To the kernel, a pod with `hostUsers: false` is a user namespace with these capabilities."""
    names = "chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service sys_chroot setfcap"
    pod = [
        "unshare",
        "--map-auto",
        "--map-root-user",
        "--mount",
        "--pid",
        "--fork",
        "--mount-proc",
        "setpriv",
    ]
    pod += ["--bounding-set=-all,+" + names.replace(" ", ",+"), "env", "ROLECAST_CACHE_DIR=pod"]
    command = unprivileged.command(user.folder, *pod, sys.executable, "-m", "rolecast", "verify", "oci:out")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_prune_removes_the_files_of_subordinate_ids(user, built):
    cache = user.folder / "cache"
    assert any(
        path.lstat().st_uid > unprivileged.FIRST_SUBORDINATE for path in cache.glob("*/layers/*/files/*/*")
    )
    assert user.as_user("prune", "--keep=10GB").document["freed"] < 1000
    assert user.as_user("prune").status == 0
    assert user.as_user("sbom", user.image).status == 0, "only the cache has this image"
    assert user.as_user("prune", "--native-images").status == 0
    left = [path.relative_to(cache) for path in cache.rglob("*") if not path.is_dir()]
    assert [path.name for path in left if not {"shell", "kept"} & set(path.parts)] == ["in-use.lock"]
