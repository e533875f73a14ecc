"""`caches` keeps folders from build to build, and out of the image."""

import time

import pytest

from rolecast.runtime.paths import CACHES_VOLUME
from support import docker

#: Writes into the image what the cache held, and adds a word to it.
NOTE = "ls /cache > /found; touch /cache/{{ word }}"


@pytest.fixture(autouse=True)
def no_volume_stays(tmp_path):
    yield
    for lock in tmp_path.glob("*/locks/*"):
        if lock.read_bytes():
            docker("volume", "rm", "--force", CACHES_VOLUME + lock.name[:24])


def write(project, spec, *tasks, files=None):
    play = {"hosts": "all", "gather_facts": False, "tasks": list(tasks)}
    project.write(spec | {"playbook": "site.yml"}, files={"site.yml": [play]} | (files or {}))


def found(project, word, *words):
    project.build("-e", f"word={word}", *words)
    return project.inside("test ! -e /cache; cat /found").split()


def test_the_digest_is_the_same_cold_warm_and_on_either_runtime(project):
    caches = ["/root/.cache/tool", "/home/dev/.cache/tool", "/usr/share/base-files"]
    count = "echo >> ~/.cache/tool/runs && test $(wc -l < ~/.cache/tool/runs) = {{ run }}"
    write(
        project,
        {"caches": caches},
        {"shell": f"{count} && test ! -e /usr/share/base-files/motd && realpath ~/.cache/tool > /real"},
        {"command": "useradd --create-home dev"},
        {"shell": count, "become": True, "become_user": "dev"},
    )
    digests = set()
    for runtime in ("docker", "native"):
        project.env["ROLECAST_CACHE_DIR"] += runtime
        digests |= {project.build("--runtime", runtime, "-e", f"run={run}").image["digest"] for run in (1, 2)}
    assert len(digests) == 1
    project.inside("test ! -e /root/.cache -a ! -e /home/dev/.cache -a -s /usr/share/base-files/motd")
    assert project.inside("stat -c %U /home/dev/.profile") == "dev\n"


@pytest.mark.slow
def test_what_a_build_finds(project):
    write(project, {"caches": "/cache"}, {"shell": NOTE + "; test {{ word }} != failed"})
    project.build("-e", "word=failed", status=3)
    assert found(project, "a") == ["failed"]
    assert found(project, "b", "--no-cache") == []
    assert project.call("lock", "--base", project.base, "-e", "word=c").status == 0
    assert found(project, "d", "--locked") == [], "what came with the network open is not there"
    assert found(project, "e", "--locked") == ["d"]
    assert found(project, "f") == ["b"]
    project.folder = project.folder.rename(project.folder.with_name("another"))
    assert found(project, "g") == []


def test_a_step_that_read_a_secret_leaves_nothing(project):
    spec = {"caches": "/cache", "secrets": {"key": {"env": "KEY"}}}
    write(project, spec, {"shell": NOTE + "; [ {{ word }} != reads ] || rev /run/secrets/key > /cache/key"})
    project.env["KEY"] = "made-up-hunter2"
    found(project, "a")
    assert found(project, "reads") == ["a"]
    assert found(project, "b") == []


@pytest.mark.slow
def test_two_builds_at_once_have_a_cache_each(project, site):
    wait = {"uri": {"url": f"{site.url}/go?{{{{ word }}}}"}, "register": "answer", "retries": 60, "delay": 1}
    other = {"playbook": "site.yml", "caches": ["/cache", "/another"]}  # the same step would wait its turn
    tasks = [{"command": "mkdir /cache/mine"}, wait | {"until": "answer.status == 200"}]
    write(project, {"caches": "/cache"}, *tasks, files={"other.yaml": other})
    with project.start("-e", "word=a") as one, project.start("other.yaml", "-e", "word=b") as two:
        while not {"/go?a", "/go?b"} <= set(site.requests) and one.poll() is two.poll() is None:
            time.sleep(0.1)
        site.publish("go", b"")
        said = [build.communicate()[1] for build in (one, two)]
    assert (one.returncode, two.returncode) == (0, 0), said
