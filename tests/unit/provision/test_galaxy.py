"""requirements.yml in each form that ansible-galaxy takes, with local sources and a server on loopback."""

import http.server
import shutil
import subprocess
import threading

import pytest
import yaml

from loopback import tar_of
from rolecast.cache.build_cache import BuildCache
from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock.file import LockedImage
from rolecast.lock.pins import Pins
from rolecast.provision.galaxy import SECTION, Requirements

NO_LOCK = Pins()


@pytest.fixture(autouse=True)
def own_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))


def requirements(folder, data, pins=NO_LOCK):
    (folder / "requirements.yml").write_text(data if isinstance(data, str) else yaml.safe_dump(data))
    return Requirements(BuildCache(folder / "cache"), folder, pins)


def install(folder, data, pins=NO_LOCK):
    (wanted := requirements(folder, data, pins)).install(lambda _: None, threading.Event())
    return wanted


def commit(folder):
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "change"]):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *words], cwd=folder, check=True)


@pytest.mark.parametrize(
    ("data", "by_commit"),
    [
        (["git+file://FOLDER,main,named"], True),
        ([{"src": "FOLDER", "scm": "git"}], True),
        ({"roles": [{"include": "more.yml"}]}, True),
        ({"collections": ["git+file://FOLDER#/inner,main"]}, True),
        ({"collections": [{"name": "file://FOLDER", "type": "git"}], "roles": None}, True),
        ({"collections": [{"source": "tools", "type": "dir"}]}, False),
        ({"collections": [{"name": "acme.tools", "source": "./tools", "type": "subdirs"}]}, False),
        ({"roles": [{"src": "tools/file", "name": "packed"}]}, False),
    ],
)
def test_a_change_to_a_local_source_is_noticed(tmp_path, data, by_commit):
    (source := tmp_path / "tools").mkdir()
    (tmp_path / "more.yml").write_text(f"- src: git+file://{source}")
    text = yaml.safe_dump(data).replace("FOLDER", str(source))
    (source / "file").write_text("one")
    commit(source)
    first = requirements(tmp_path, text).folder
    (source / "file").write_text("two")
    assert (requirements(tmp_path, text).folder == first) == by_commit
    commit(source)
    assert requirements(tmp_path, text).folder != first


def test_an_empty_file_requires_nothing(tmp_path):
    assert not install(tmp_path, "---\n# none yet\n").missing


@pytest.mark.parametrize("setting", ["", "[defaults]\nhome = elsewhere"])
def test_the_users_token_reaches_the_server(tmp_path, monkeypatch, setting):
    heard = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers["Authorization"])
            self.send_error(401)

    (home := tmp_path / ("elsewhere" if setting else ".ansible")).mkdir()
    (home / "galaxy_token").write_text("token: open-sesame")
    (tmp_path / "ansible.cfg").write_text(setting)
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("ANSIBLE_GALAXY_SERVER", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(UsageError) as refusal:
            install(tmp_path, {"collections": ["acme.tools"]})
        server.shutdown()
    assert set(heard) == {"Token open-sesame"} and "galaxy_token" in refusal.value.hint
    assert [path.name for path in home.iterdir()] == ["galaxy_token"]


def test_a_lock_holds_roles_from_git_and_from_an_address(tmp_path, site):
    def release(text):
        (tmp_path / "role/meta").mkdir(parents=True, exist_ok=True)
        (tmp_path / "role/meta/main.yml").write_text(f"galaxy_info: {{description: {text}}}")
        commit(tmp_path / "role")
        site.publish(
            "packed.tar.gz",
            tar_of({"packed/meta/main.yml": f"galaxy_info: {{description: {text}}}".encode()}),
        )

    def shown(wanted):
        return [path.read_text() for path in sorted(wanted.folder.glob("roles/*/meta/main.yml"))]

    release("one")
    data = [f"git+file://{tmp_path}/role,,cloned", {"src": f"{site.url}/packed.tar.gz"}]
    first = install(tmp_path, data)
    pins, expected = Pins(LockedImage("x", (), {SECTION: first.artifacts})), shown(first)
    assert [pin.name for pin in first.artifacts] == ["cloned", "packed"]
    release("two")
    assert shown(install(tmp_path, data, pins)) == expected
    shutil.rmtree(tmp_path / "cache")
    assert shown(install(tmp_path, data[:1], pins)) == expected[:1]
    with pytest.raises(SurroundingsError, match="refused galaxy packed"):
        install(tmp_path, data, pins)
