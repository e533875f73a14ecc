"""`lock --patch` and `lock --check`, with an apt repository on loopback."""

import json
import shutil

import pytest

from apt_repository import AptRepository, link_to
from support import docker

VERSIONS = "cat /usr/share/*/version"
UNCHANGED = {"usr/share/alpha/large": "x" * 3_000_000}


@pytest.fixture
def repository(site):
    return AptRepository(site)


def installing(repository, names):
    return [{"shell": f"{repository.use}; apt-get install --yes {names}"}]


def lock(project, *words, status=0):
    done = project.call("lock", "--base", project.base, *words)
    assert done.status == status, done.said
    done.moved = {(c["step"], c["name"], c["old"], c["new"]) for c in done.document.get("changes", ())}
    return done


def layers(image):
    return json.loads(docker("inspect", "--format={{json .RootFS.Layers}}", image).stdout)


def lock_text(project):
    return (project.folder / "rolecast.lock").read_text()


def test_a_patch_is_one_small_layer_that_the_lock_decides(project, repository, site, tmp_path):
    for name in ("alpha", "held", "named"):
        repository.publish(name, "1", UNCHANGED if name == "alpha" else {})
    roles = {"debs": installing(repository, "alpha held named=1; apt-mark hold held; apt-mark auto alpha")}
    project.write({"roles": ["debs"]}, roles)
    assert "there is no rolecast.lock" in lock(project, "--patch", status=2).said
    lock(project)
    project.build()
    before = layers(project.image)

    repository.publish("new", "1")
    repository.publish("alpha", "2", UNCHANGED, depends="new")
    for name in ("held", "named"):
        repository.publish(name, "2")
    patched = lock(project, "--patch", "--vendor", "../vendor")
    assert patched.moved == {("patch", "alpha", "1", "2"), ("patch", "new", None, "1")}
    assert "leaves out held, named" in patched.said and "a tenth" not in patched.said
    build = project.build()
    *_, step = build.image["steps"]
    assert (step["name"], step["status"]) == ("patch", "cached") and step["size"] < 1_000_000
    assert layers(project.image)[:-1] == before
    shown = project.inside(f"{VERSIONS}; dpkg --verify alpha; apt-mark showauto alpha new").split()
    assert shown == ["alpha-2", "held-1", "named-1", "new-1", "alpha", "new"]

    repository.publish("alpha", "3", UNCHANGED)
    site.requests.clear()
    checked = lock(project, "--check", status=1)
    assert checked.moved == {("debs", "alpha", "1", "3"), ("debs", "held", "1", "2")}
    assert "built" not in checked.said and not [path for path in site.requests if path.endswith(".deb")]

    site.requests.clear()
    empty = {"ROLECAST_CACHE_DIR": str(tmp_path / "empty")}
    assert project.build("--offline", "../vendor", env=empty).image["digest"] == build.image["digest"]
    assert not site.requests

    assert lock(project, "--patch").moved == {("patch", "alpha", "2", "3"), ("patch", "new", "1", None)}
    project.build()
    assert layers(project.image)[:-1] == before


@pytest.mark.slow
def test_the_digest_is_the_same_from_an_empty_cache_and_on_the_native_runtime(project, repository, tmp_path):
    repository.publish("alpha", "1")
    project.write({"roles": ["debs"]}, {"debs": installing(repository, "alpha")})
    docker("save", "--output", tmp_path / "base.tar", project.base)
    project.base = f"docker-archive:{tmp_path}/base.tar"
    lock(project)
    repository.publish("alpha", "2", {"usr/share/alpha/large": "x" * 40_000_000})
    assert "over a tenth of the image" in lock(project, "--patch").said
    digest = project.build().image["digest"]
    repository.publish("alpha", "3")
    shutil.rmtree(project.env["ROLECAST_CACHE_DIR"])
    assert project.build("--locked", "--runtime=native").image["digest"] == digest


@pytest.mark.slow
def test_an_update_folds_the_patch_in_and_keeps_what_no_step_installs(project, repository):
    for name in ("alpha", "beta", "ofbase"):
        repository.publish(name, "1")
    project.write({"tasks": installing(repository, "ofbase")})
    project.build("--image", base := f"{project.name}:base")
    project.base = base
    roles = {"debs": installing(repository, "{{ debs }}")}
    project.write({"roles": ["debs"], "vars": {"debs": "alpha beta"}}, roles)
    lock(project)
    for name in ("alpha", "beta", "ofbase"):
        repository.publish(name, "2")
    lock(project, "--patch")
    assert not lock(project, "--check").moved

    project.write({"roles": ["debs"], "vars": {"debs": "alpha"}})
    assert "the patch no longer applies to apt beta 2" in project.build().said
    assert project.inside(VERSIONS).split() == ["alpha-2", "ofbase-2"]
    assert "patch: apt beta 2 removed" in project.build("--locked", status=2).said

    repository.publish("ofbase", "3")
    assert "no step installs apt ofbase 3" in lock(project, "--update").said
    assert "alpha" not in lock_text(project).partition('"patch":')[2]
    project.build("--locked")
    assert project.inside(VERSIONS).split() == ["alpha-2", "ofbase-3"]


@pytest.mark.slow
def test_each_variant_has_its_own_patch_and_an_update_ends_them(project, repository):
    for name in ("alpha", "beta"):
        repository.publish(name, "1")
    spec = {"roles": ["debs"], "matrix": {"deb": ["alpha", "beta"]}, "image": project.name + ":{{ deb }}"}
    project.write(spec, {"debs": installing(repository, "{{ deb }}")})
    lock(project)
    repository.publish("alpha", "2")
    [change] = lock(project, "--patch").document["changes"]
    assert change["section"].endswith("deb=alpha") and "version: 2" in lock_text(project)
    lock(project, "--update", "alpha")
    assert "version: 1" in lock_text(project) and "patch" not in lock_text(project)


def test_a_patch_that_would_undo_a_roles_work_does_not_apply(project, repository):
    def release(version):
        names = ("edited", "replaced", "deleted", "private", "copied", "early", "diverted", "other")
        files = {f"opt/a/{name}": "shipped" for name in names} | {
            "opt/a/link": link_to("edited"),
            "opt/a/tightened": {"data": "x", "mode": 0o755 if version == "1" else 0o700},
            "opt/a/current": link_to("private" if version == "1" else "other"),
            "etc/alpha.conf": version,
            "usr/share/man/alpha.1": version,
            "usr/share/excluded/alpha": version,
        }
        postinst = """#!/bin/sh
            update-alternatives --install /usr/bin/a a /opt/a/edited 1
            update-alternatives --install /usr/bin/b b /opt/a/edited 1
            echo shipped > /etc/generated"""
        repository.publish("alpha", version, files, postinst=postinst, conffiles="/etc/alpha.conf\n")

    harmless = """echo mine > /etc/alpha.conf; rm /usr/share/man/alpha.1
        dpkg-divert --local --rename /opt/a/diverted; echo mine > /opt/a/diverted
        update-alternatives --install /usr/bin/b b /opt/a/other 0; update-alternatives --set b /opt/a/other"""
    harmful = """cd /opt/a; echo mine > edited; ln -sf other replaced; rm deleted; chmod 700 private
        ln -sf other link; update-alternatives --remove-all a; echo mine >> /etc/generated"""
    exclude = {"shell": "echo 'path-exclude=/usr/share/excluded/*' > /etc/dpkg/dpkg.cfg.d/test"}
    roles = {"debs": [exclude, *installing(repository, "alpha")], "later": [{"shell": harmless}]}
    release("1")
    project.write({"roles": ["debs", "later"]}, roles, {"copied": "mine"})
    lock(project)
    release("2")
    lock(project, "--patch")
    project.build()
    shown = "cat /etc/alpha.conf /opt/a/diverted; readlink /etc/alternatives/b /opt/a/current"
    absent = "test ! -e /usr/share/man/alpha.1 -a ! -e /usr/share/excluded/alpha"
    assert project.inside(f"{shown}; {absent}").split() == ["mine", "mine", "/opt/a/other", "other"]

    text = lock_text(project)
    roles = {"debs": [*roles["debs"], {"shell": "chmod 700 /opt/a/early"}], "later": [{"shell": harmful}]}
    project.write({"roles": ["debs", "later"], "copy": [{"src": "copied", "dest": "/opt/a/copied"}]}, roles)
    said = lock(project, "--patch", status=2).said
    assert lock_text(project) == text
    assert [line.strip() for line in said.partition("undo this:\n")[2].partition("hint")[0].splitlines()] == [
        "later deleted /etc/alternatives/a",
        "later edited /etc/generated",
        "copy /opt/a/copied edited /opt/a/copied of alpha",
        "later deleted /opt/a/deleted of alpha",
        "debs set the mode, owner or attributes of /opt/a/early of alpha",
        "later edited /opt/a/edited of alpha",
        "later replaced /opt/a/link of alpha",
        "later set the mode, owner or attributes of /opt/a/private of alpha",
        "later replaced /opt/a/replaced of alpha",
        "later deleted /usr/bin/a",
    ]
    assert "it would undo this" in project.build(status=2).said
