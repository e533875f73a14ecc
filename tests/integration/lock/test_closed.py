"""Under --locked a step reaches only what the lock pins. Every source here is a server on loopback."""

import shutil
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

from loopback import deb_of, publish_repository, publish_wheel, tar_of
from rolecast.runtime.paths import GATEWAY

CONTROL = "Package: tool\nVersion: {}\nArchitecture: all\nMaintainer: none\nDescription: x\n"


def lock(project, *words):
    done = project.call("lock", "--base", project.base, *words)
    assert done.status == 0, done.said
    return (project.folder / "rolecast.lock").read_text()


def empty_cache(project):
    shutil.rmtree(project.env["ROLECAST_CACHE_DIR"])


def test_what_modules_fetch_is_pinned_wherever_they_run(project, site):
    def release(version):
        site.publish("api", f'{{"version": "{version}"}}'.encode())
        site.publish("tool.tar.gz", tar_of({"packed": version.encode()}))
        site.publish("tool.deb", deb_of(CONTROL.format(version), [f"usr/bin/tool-{version}"]))
        for name in ("delegated", "looked-up"):
            site.publish(name, version.encode())

    release("1")
    here = "{{ playbook_dir }}/../delegated"
    tasks = [
        {"uri": {"url": f"{site.url}/api", "return_content": True}, "register": "api"},
        {"unarchive": {"src": f"{site.url}/tool.tar.gz", "dest": "/opt", "remote_src": True}},
        {"apt": {"deb": f"{site.url}/tool.deb"}},
        {
            "get_url": {"url": f"{site.url}/delegated", "dest": here, "force": True},
            "delegate_to": "localhost",
        },
        {"copy": {"src": here, "dest": "/delegated"}},
        {
            "copy": {
                "content": f"{{{{ api.content }}}} {{{{ lookup('url', '{site.url}/looked-up') }}}}",
                "dest": "/api",
            }
        },
    ]
    project.write({"roles": ["fetch"]}, {"fetch": tasks})
    assert lock(project, "--vendor", "../vendor").count('kind: "url"') == 5
    shown = "cat /api /opt/packed /delegated; ls /usr/bin/tool-*"
    expected = '{"version": "1"} 111/usr/bin/tool-1\n'

    empty_cache(project)
    digest = project.build("--locked").image["digest"]
    assert project.inside(shown) == expected
    release("2")
    empty_cache(project)
    assert "refused url /api: its sha256 should be" in project.build("--locked", status=4).said
    site.requests.clear()
    assert project.build("--offline", "../vendor").image["digest"] == digest
    assert not site.requests


@pytest.mark.parametrize("where", [{}, {"delegate_to": "localhost"}], ids=["image", "controller"])
def test_any_other_download_needs_its_step_named(project, site, where):
    fetch = f"import urllib.request as r; print(r.urlopen('{site.publish('nightly', b'x')}').read())"
    roles = {"nightly": [{"command": {"argv": ["python3", "-c", fetch]}, **where}]}
    project.write({"roles": ["nightly"]}, roles)
    lock(project)
    site.requests.clear()
    assert "unpinned: {nightly: REASON}" in project.build("--locked", status=2).said  # though it is cached
    assert not site.requests
    project.write({"roles": ["nightly"], "unpinned": {"nightly": "it has no releases"}})
    build = project.build("--locked")
    assert build.image["unpinned"] == {"nightly": "it has no releases"}
    assert "nightly is unpinned: it has no releases" in build.said


@pytest.mark.slow
def test_a_service_of_the_step_itself_is_no_download(project):
    serve = "nohup python3 -m http.server -b 127.0.0.1 -d /proc 47999 >/dev/null 2>&1 &"
    ask = {"uri": {"url": "http://127.0.0.1:47999/"}, "register": "r", "until": "r.status == 200", "delay": 1}
    project.write({"tasks": [{"shell": serve}, ask | {"retries": 30}]})
    assert 'kind: "url"' not in lock(project)
    project.build("--locked")


@pytest.mark.slow
def test_git_is_held_to_its_commit(project, site):
    def commit(text):
        script = f"""git init -qb main work; cd work; echo {text} > file; git add file
            git -c user.name=a -c user.email=a@example.com commit -qm {text}
            git tag {text}; git update-server-info"""
        subprocess.run(["sh", "-ec", script], cwd=site.folder, check=True)

    site.publish("index.html", b"")
    commit("one")
    clone = {"git": {"repo": f"{site.url}/work/.git", "dest": "/src", "version": "main"}}
    roles = {"tools": [{"apt": {"name": "git", "install_recommends": False}}], "clone": [clone]}
    project.write({"roles": ["tools", "clone"]}, roles)
    assert 'kind: "git"' in lock(project, "--vendor", "../vendor")
    commit("two")
    shown = "cd /src; cat file; git describe --tags; git branch --show-current; git remote get-url origin"
    for words in (["--locked"], ["--offline", "../vendor"]):
        for snapshot in Path(project.env["ROLECAST_CACHE_DIR"]).glob("downloads/*"):
            if snapshot.read_bytes().startswith(b"HEAD "):
                snapshot.unlink()
        project.write(roles={"clone": [clone | {"name": words[0]}]})
        project.build(*words)
        assert project.inside(shown).split() == ["one", "one", "main", clone["git"]["repo"]]
    lock(project, "--update", "/work/.git@main")
    project.build()
    assert project.inside("cat /src/file") == "two\n"


def test_package_managers_fetch_their_pins_for_an_empty_cache_and_nothing_else(project, site):
    """uv takes the host's index, and leaves no cache in the image."""
    for name in ("gamma", "delta"):
        publish_wheel(site, name, "1")
    publish_repository(site, "apt", "own", {"alpha": ["usr/bin/alpha"], "beta": ["usr/bin/beta"]})
    project.env["PIP_INDEX_URL"] = f"{site.url}/extra"
    project.outside("""tar -cf pip.tar -C "$(python -c 'import pip; print(pip.__path__[0])')/.." pip""")
    install = f"""set -e; rm /etc/apt/sources.list.d/*; export PYTHONPATH=/dev/shm
        echo deb [trusted=yes] {site.url}/apt own main > /etc/apt/sources.list
        apt-get update; apt-get install --yes alpha
        python3 -m pip install --no-compile --target /opt/pip gamma
        /tmp/uv pip install --python python3 --target /opt/uv delta
        cd /opt; apt-get download beta || true; python3 -m pip download --retries 0 delta || true
        rm -r /dev/shm/* /tmp/uv"""
    tools = [{"copy": {"src": find_uv_bin(), "dest": "/tmp/uv", "mode": "0755"}}]
    project.write(
        {"tasks": [*tools, {"unarchive": {"src": "pip.tar", "dest": "/dev/shm"}}, {"shell": install}]}
    )
    assert 'name: "delta", version: "1"' in lock(project)
    for name in ("gamma", "delta"):
        publish_wheel(site, name, "2")
    site.requests.clear()
    digest = project.build("--locked").image["digest"]
    assert not site.requests
    empty_cache(project)
    assert project.build("--locked").image["digest"] == digest
    shown = project.inside("test ! -e /root/.cache; cd /opt; ls -d * */*-info /usr/bin/alpha").split()
    assert shown == ["/usr/bin/alpha", "pip", "pip/gamma-1.dist-info", "uv", "uv/delta-1.dist-info"]


def test_a_plain_build_adds_to_the_lock_and_moves_no_pin(project, site):
    def spec(*names):
        return {"tasks": [{"get_url": {"url": f"{site.url}/{name}", "dest": "/opt"}} for name in names]}

    for name in ("first", "second"):
        site.publish(name, name.encode())
    project.write(spec("first"))
    before = lock(project).splitlines()
    site.publish("first", b"moved")
    project.write(spec("first", "second"))
    assert "added to rolecast.lock: url /second" in project.build().said
    after = (project.folder / "rolecast.lock").read_text().splitlines()
    assert after[:-1] == before and '"/second"' in after[-1]
    assert project.inside("cat /opt/first /opt/second") == "firstsecond"
    project.build("--locked")


@pytest.mark.parametrize("user", ["root", "nobody"])
def test_a_task_that_finds_the_gateway_gets_nothing_from_it(project, site, user):
    """The pinned file is missing, so the gateway is at work."""
    fetch = f"import urllib.request as r; r.urlopen('{site.publish('nightly', b'x')}')"
    pinned = {"get_url": {"url": site.publish("pinned", b"y"), "dest": "/tmp/pinned"}}
    other = {"command": {"argv": ["python3", "-c", fetch]}, "environment": {"http_proxy": GATEWAY}}
    become = {"become": True, "become_user": user}
    project.write({"tasks": [pinned | become]})
    lock(project)
    empty_cache(project)
    site.requests.clear()
    project.write({"tasks": [pinned | become, other | become]})
    assert "403: This download is not in the lock" in project.build("--locked", status=2).said
    assert "pinned" in str(site.requests) and "nightly" not in str(site.requests)
