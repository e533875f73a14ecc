"""Databases that the real rpm and Berkeley DB wrote."""

import json
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rolecast.inventory import rpm
from support import rolecast

SPEC = """\
Name: toolkit
Epoch: 2
Version: 1.0
Release: 3.el8
Summary: A test
License: MIT and BSD
BuildArch: noarch
%description
{text}
%package libs
Summary: Its library
Version: 4.5
%description libs
%install
mkdir -p %{{buildroot}}/site/kit-1.dist-info && touch %{{buildroot}}/site/kit-1.dist-info/METADATA
%files
/site
%files libs
"""
SYSTEM = {"etc/os-release": 'ID="almalinux"\nVERSION_ID="8.10"\n'}


def run(*words, **more):
    return subprocess.run([*map(str, words)], check=True, capture_output=True, text=True, **more).stdout


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    """The same two packages in each format, by the name of its file. One header fills several pages."""
    folder = tmp_path_factory.mktemp("rpm")
    (folder / "spec").write_text(SPEC.format(text="words\n" * 3000))
    run("rpmbuild", "-bb", f"--define=_topdir {folder}", f"--dbpath={folder}/unused", folder / "spec")
    options = ["--define=_db_backend sqlite", f"--dbpath={folder / 'sqlite'}", "--justdb", "--nodeps"]
    run("rpm", "--install", *options, *folder.glob("RPMS/noarch/*"))
    with closing(sqlite3.connect(folder / "sqlite/rpmdb.sqlite")) as database:
        rows = [(0, (2).to_bytes(4, "little")), *database.execute("SELECT hnum, blob FROM Packages")]
    # Today's rpm reads Berkeley DB, but no longer writes it.
    pairs = "".join(f" {number.to_bytes(4, 'little').hex()}\n {blob.hex()}\n" for number, blob in rows)
    dump = f"VERSION=3\nformat=bytevalue\ntype=hash\ndb_pagesize=4096\nHEADER=END\n{pairs}DATA=END\n"
    run("db_load", folder / "Packages", input=dump)
    assert "toolkit-libs" in run("rpm", "--define=_db_backend bdb_ro", f"--dbpath={folder}", "-qa")
    return {path.name: path.read_bytes() for path in (folder / "Packages", folder / "sqlite/rpmdb.sqlite")}


def test_size_finds_the_files_of_rpm_packages(image, databases):
    files = {"var/lib/rpm/Packages": databases["Packages"], "site/kit-1.dist-info/METADATA": "12345"}
    packages = json.loads(rolecast("size", image(files), "--json").stdout)["packages"]
    assert [(each["name"], each["size"]) for each in packages] == [("toolkit", 5), ("toolkit-libs", 0)]


@pytest.mark.parametrize("path", ["usr/lib/sysimage/rpm/rpmdb.sqlite", "var/lib/rpm/Packages"])
def test_the_sbom_lists_rpm_packages(image, databases, path):
    files = {
        path: databases[path.rpartition("/")[2]],
        "site/kit-1.dist-info/METADATA": "Name: kit\nVersion: 1",
    }
    done = rolecast("sbom", image(SYSTEM | files))
    system, toolkit, libraries = json.loads(done.stdout)["components"]
    assert (system["name"], done.stderr) == ("alma", "")
    more = "arch=noarch&distro=almalinux-8.10&epoch=2&upstream=toolkit-1.0-3.el8.src.rpm"
    assert toolkit["purl"] == f"pkg:rpm/almalinux/toolkit@1.0-3.el8?{more}"
    assert (libraries["version"], libraries["licenses"]) == (
        "2:4.5-3.el8",
        [{"license": {"name": "MIT and BSD"}}],
    )
    assert [each["value"] for each in libraries["properties"]] == ["toolkit", "2", "1.0", "3.el8"]


def test_diff_lists_them_and_says_what_it_cannot_read(image, databases):
    unreadable = {
        "usr/lib/sysimage/rpm/Packages.db": "RpmP",
        "var/lib/rpm/Packages": "text",
    }
    readable = {"var/lib/rpm/rpmdb.sqlite": databases["rpmdb.sqlite"], "var/lib/rpm/rpmdb.sqlite-wal": "more"}
    result = json.loads(rolecast("diff", image(unreadable), image(readable), "--json").stdout)
    assert [(row["name"], row["b"]) for row in result["packages"]] == [
        ("rpm/toolkit", "2:1.0-3.el8"),
        ("rpm/toolkit-libs", "2:4.5-3.el8"),
    ]
    for said in ("ndb format", "cannot read all of '/var/lib/rpm/Packages'", "latest changes"):
        assert said in "".join(result["warnings"])


@pytest.mark.parametrize("name, read", [("rpmdb.sqlite", rpm.read_sqlite), ("Packages", rpm.read_berkeley)])
def test_a_damaged_database_is_reported_and_raises_nothing(databases, name, read):
    data, chance = databases[name], random.Random(0)
    assert read(b"").damaged and read(data[:8192]).damaged
    for _ in range(200):
        changed = bytearray(data)
        for _ in range(20):
            changed[chance.randrange(0, len(data), 4096) + chance.randrange(200)] = chance.randrange(256)
        read(bytes(changed))
