"""Choosing and checking the base's packages, against a small signed mirror on loopback."""

import hashlib
import lzma

import pysequoia
import pytest

from rolecast.cache import downloads
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.store import Store
from rolecast.packages.apt import release
from rolecast.packages.apt.bootstrap import install
from rolecast.packages.apt.catalog import Catalog
from rolecast.packages.apt.mirror import Mirror, debian_mirror
from rolecast.packages.apt.resolve import resolve

WANTED = ["apt", "ca-certificates", "python3", "python3-apt", "python3-packaging"]
INDEX = "main/binary-amd64/Packages.xz"
SHIPPED_KEYS = release.KEYRING


def stanza(name, version="1", **fields):
    body = f"{name} {version}".encode()
    fields = {"Package": name, "Version": version, "Architecture": "all", **fields}
    fields |= {"Filename": f"pool/{name}.deb", "Size": len(body), "SHA256": hashlib.sha256(body).hexdigest()}
    return "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items())


@pytest.fixture
def publish(server, monkeypatch, tmp_path):
    key = pysequoia.Tsk.generate("Test archive")
    (tmp_path / "keys.asc").write_text(str(key.extract_certificate()))
    monkeypatch.setattr(release, "KEYRING", tmp_path / "keys.asc")

    def publish(suite, stanzas=(), fields=""):
        folder = f"/debian{'-security' * suite.endswith('-security')}/dists/{suite}"
        index = lzma.compress("\n".join(stanzas).encode(), preset=0)
        text = (
            f"Codename: {suite}\n{fields}SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {INDEX}\n"
        )
        signed = pysequoia.sign(key.signer(), text.encode(), mode=pysequoia.SignatureMode.CLEAR)
        server.files |= {f"{folder}/InRelease": signed, f"{folder}/{INDEX}": index}

    return publish


@pytest.fixture
def mirror(server, publish):
    others = [stanza("sed", Essential="yes"), stanza("tzdata", Priority="required"), stanza("vim")]
    publish("trixie", [*map(stanza, WANTED), *others], "Acquire-By-Hash: yes\n")
    publish("trixie-updates", [stanza("tzdata", "2"), stanza("sed", "1~older")])
    publish("trixie-security", [stanza("apt", "1+fix", Depends="libnew"), stanza("libnew")])
    return Mirror(f"{server.url}/debian")


def choose(mirror, progress=print):
    return resolve(mirror, "trixie", "linux/amd64", progress)


def test_takes_the_newest_of_three_suites(mirror):
    found = {package.name: (package.version, package.suite) for package in choose(mirror).packages}
    assert found == dict.fromkeys([*WANTED, "sed"], ("1", "trixie")) | {
        "apt": ("1+fix", "trixie-security"),
        "libnew": ("1", "trixie-security"),
        "tzdata": ("2", "trixie-updates"),
    }


def test_refuses_a_strangers_signature(mirror, monkeypatch):
    monkeypatch.setattr(release, "KEYRING", SHIPPED_KEYS)
    with pytest.raises(SurroundingsError, match="trixie/InRelease: it has no valid signature"):
        choose(mirror)


@pytest.mark.parametrize(
    "alter",
    [
        lambda signed: signed.replace(b"Codename", b"Label: x\nCodename"),
        lambda signed: signed.partition(b"\n\n")[2].partition(b"-----")[0],
        lambda signed: signed[:-100],
        lambda signed: b"<html>Please log in</html>",
        lambda signed: b"",
    ],
)
@pytest.mark.parametrize("folder", ["/debian/dists/trixie", "/debian-security/dists/trixie-security"])
def test_refuses_an_altered_release(mirror, server, folder, alter):
    server.files[f"{folder}/InRelease"] = alter(server.files[f"{folder}/InRelease"])
    with pytest.raises(SurroundingsError, match=f"{folder}/InRelease: it has no valid signature"):
        choose(mirror)


def test_refuses_the_release_of_another_suite(mirror, server):
    server.files["/debian/dists/trixie-updates/InRelease"] = server.files["/debian/dists/trixie/InRelease"]
    with pytest.raises(SurroundingsError, match="describes trixie, not trixie-updates"):
        choose(mirror)


def test_refuses_an_expired_release_unless_apt_would_not(mirror, publish):
    publish("trixie-updates", fields="Valid-Until: Sat, 01 Jan 2000 00:00:00 UTC\n")
    with pytest.raises(SurroundingsError, match="trixie-updates/InRelease: it expired"):
        choose(mirror)
    assert "trixie-updates" in choose(Mirror(mirror.url, check_valid_until=False)).suites


def test_refuses_an_altered_index(mirror, server):
    server.files[f"/debian/dists/trixie/{INDEX}"] = lzma.compress(stanza("apt").encode())
    with pytest.raises(SurroundingsError, match=f"refused trixie/{INDEX}"):
        choose(mirror)


def test_refuses_an_altered_package(mirror, server, engine, cache):
    for package in choose(mirror).packages:
        path = package.download(mirror).urls[0].removeprefix(server.url)
        server.files[path] = f"{package.name} {package.version}".encode()
    server.files["/debian-security/pool/libnew.deb"] = b"libnew 2"
    with pytest.raises(SurroundingsError, match="refused libnew 1: its sha256"):
        install(engine, Store(cache), mirror, choose(mirror), "linux/amd64", 0, print)


def test_a_missing_security_archive_is_fatal_unless_the_setting_says_that_there_is_none(mirror, server):
    del server.files["/debian-security/dists/trixie-security/InRelease"]
    assert "trixie-security" not in choose(Mirror(mirror.url, "none")).suites
    with pytest.raises(SurroundingsError, match="trixie-security/InRelease"):
        choose(mirror)


@pytest.mark.parametrize(("suite", "platform"), [("trixy", "linux/amd64"), ("trixie", "windows/amd64")])
def test_refuses_what_it_cannot_make(mirror, suite, platform):
    with pytest.raises(UsageError, match="cannot make"):
        resolve(mirror, suite, platform, print)


@pytest.mark.parametrize(
    ("depends", "taken"),
    [
        ("a | b", ["a"]),
        ("a | b, c", ["b", "c"]),
        ("a (>= 2) | b:any", ["b"]),
        ("absent | a (<< 2)", ["a"]),
        ("virtual", ["a"]),
        ("virtual, b", ["b"]),
        ("virtual (= 5), a", ["a", "b"]),
    ],
)
def test_follows_dependencies(depends, taken):
    catalog = Catalog()
    catalog.add(stanza("a", Provides="virtual") + "\n" + stanza("b", Provides="other, virtual (= 5)"))
    catalog.add(stanza("c", Pre_Depends="b, top") + "\n" + stanza("top", Depends=depends))
    assert list(catalog.closure(["top"])) == [*taken, "top"]


def test_names_an_unmet_dependency():
    catalog = Catalog()
    catalog.add(stanza("a") + "\n" + stanza("top", Depends="a (>= 2)"))
    with pytest.raises(SurroundingsError, match=r"top depends on a \(>= 2\)"):
        catalog.closure(["top"])


@pytest.mark.parametrize(("suite", "architecture"), [("trixie", "arm64"), ("bookworm", "amd64")])
def test_resolves_on_a_real_mirror_with_the_shipped_keys(suite, architecture):
    mirror = debian_mirror()
    packages = {p.name: p for p in resolve(mirror, suite, f"linux/{architecture}", print).packages}
    assert {*WANTED, "dpkg", "passwd"} <= packages.keys()
    assert not {"perl", "systemd"} & packages.keys()
    assert {package.architecture for package in packages.values()} == {architecture, "all"}
    assert downloads.fetch([packages["dash"].download(mirror)])[0].read_bytes().startswith(b"!<arch>")
