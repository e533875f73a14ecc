"""What `lock --check` learns from an index alone. None stands for "run the step"."""

import hashlib

import pytest

from loopback import publish_wheel
from rolecast.cache.records import Records
from rolecast.lock import indexes
from rolecast.lock.pip_indexes import PipIndexes
from rolecast.lock.requests import Requests
from rolecast.net.artifacts import Artifact
from rolecast.packages.apt.catalog import Catalog
from rolecast.spec import Overrides, find_target, variants_of


@pytest.fixture
def requests(tmp_path, cache):
    def of(command, is_complete=True):
        (tmp_path / "roles/own/tasks").mkdir(parents=True, exist_ok=True)
        (tmp_path / "roles/own/tasks/main.yml").write_text(f"- shell: {command}\n")
        (tmp_path / "rolecast.yaml").write_text("base: debian\nroles: [own]\nvars: {wanted: 1.2-3}\n")
        [variant] = variants_of(find_target(str(tmp_path)), Overrides())
        found = Requests(variant, Records(cache), [])
        found.is_complete = is_complete
        return found

    return of


@pytest.mark.parametrize(
    ("words", "is_held"),
    [
        ("git=1.2-3", True),
        ("git:amd64=1.2*", True),
        ("git={{ wanted }}", True),
        ("git", False),
        ("git=1.*", False),
        ("git=1.1", False),
        ("legit=1.2-3", False),
        ("git # was git=1.2-3", False),
    ],
)
def test_a_package_that_is_asked_for_by_version_is_held(requests, words, is_held):
    assert requests(f"apt-get install {words}").holds("git", "1.2-3", "1.3") == is_held


def test_debians_indexes_answer_for_debians_packages(requests):
    def deb(name, version="1", folder="pool/main/g/git"):
        return Artifact("apt", name, version, f"{name}{version}", f"{folder}/{name}.deb")

    catalog = Catalog()
    for file in [
        deb("same"),
        *(deb(n, "2", "pool/updates/main/g/git") for n in ("old", "named", "foreign", "ported")),
    ]:
        catalog.add(
            f"Package: {file.name}\nVersion: {file.version}\nSHA256: {file.sha256}\nFilename: {file.file}"
        )
    locked = [
        deb("same"),
        deb("old"),
        deb("named"),
        deb("foreign", folder="."),
        deb("ported", "3"),
        deb("gone"),
    ]
    answers = indexes.debian(catalog, locked, requests("apt-get install named=1"))
    assert {old.name: new.version for old, new in answers.items()} == {"same": "1", "old": "2", "named": "1"}
    assert answers[deb("old")].is_security_update


@pytest.mark.parametrize(
    ("command", "newer", "needed_by_other", "expected"),
    [
        ("pip install gamma", {}, "", "1"),
        ("pip install gamma", {"version": "2rc1"}, "", "1"),
        ("pip install gamma", {"version": "2"}, "gamma>=1", "2"),
        ("pip install gamma", {"version": "2"}, "gamma<2", None),
        ("pip install gamma", {"version": "2", "requires": "delta>1"}, "", None),
        ("pip install Gamma[x]==1", {"version": "2"}, "", None),
        ("pip install 'gamma>=1,<2'", {"version": "2"}, "", None),
        ("pip install --extra-index-url $OTHER gamma", {}, "", None),
        ("pip install --index-url $OWN gamma", {"version": "2"}, "", "2"),
    ],
)
def test_pips_index(site, requests, monkeypatch, command, newer, needed_by_other, expected):
    def locked(name, requires=""):
        sha256, file = publish_wheel(site, name, "1", requires), f"{name}-1-py3-none-any.whl"
        return Artifact("pip", name, "1", sha256, file, url=f"{site.url}/extra/{name}/{file}")

    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/{'absent' if '$OWN' in command else 'extra'}")
    files = [locked("gamma"), locked("delta", needed_by_other)]
    if newer:
        publish_wheel(site, "gamma", **newer)
    answer = PipIndexes(requests(command), files).newest(files[0])
    assert (answer and answer.version) == expected


def test_an_address_answers_only_if_it_gives_the_locked_file(site):
    files = [
        Artifact("url", name, "", hashlib.sha256(b"locked").hexdigest(), name, url=f"{site.url}/{name}")
        for name in ("same", "changed", "gone")
    ]
    site.publish("same", b"locked")
    site.publish("changed", b"other")
    assert indexes.ask_all(files, {"url": indexes.url}) == {files[0]: files[0]}
