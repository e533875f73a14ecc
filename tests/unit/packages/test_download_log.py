import json

import pytest

from rolecast.errors import SurroundingsError
from rolecast.packages.apt.manager import HISTORY as APT_HISTORY
from rolecast.packages.apt.manager import LOG as APT_LOG
from rolecast.packages.apt.manager import PLANNED as APT_PLANNED
from rolecast.packages.managers import downloads_of
from rolecast.packages.pip import LOG as PIP_LOG
from rolecast.packages.rpm import manager as rpm

SITE = "/opt/venv/lib/python3.13/site-packages"


def report(name, **source):
    source = source or {
        "url": f"https://index.example/{name}.whl",
        "archive_info": {"hashes": {"sha256": "0" * 64}},
    }
    return json.dumps({"install": [{"download_info": source, "metadata": {"name": name, "version": "1"}}]})


def names(texts, written=()):
    pinned, unpinned = downloads_of(texts, written)
    return [each.name for each in pinned], [*map(str, unpinned)]


def test_a_report_that_was_cut_short_loses_only_its_own_packages_and_they_are_named():
    log = "\0".join([report("a"), report("b")[:40], report("c") + report("d")])
    installed = {f"{SITE}/{name}-1.dist-info/INSTALLER": "pip\n" for name in ("a", "b", "c", "d", "pip")}
    assert names({PIP_LOG: log, **installed}) == (["a", "c", "d"], ["b (by pip)"])


def test_a_damaged_list_of_debian_packages_is_an_error():
    with pytest.raises(SurroundingsError, match="damaged"):
        downloads_of({APT_LOG: '{"name": "a", "vers'}, ())


def test_version_control_is_unpinned_and_a_local_folder_is_not():
    log = [
        report(
            "branch",
            url="https://git.example/a",
            vcs_info={"requested_revision": "main", "commit_id": "f" * 40},
        ),
        report(
            "commit",
            url="https://git.example/a",
            vcs_info={"requested_revision": "f" * 40, "commit_id": "f" * 40},
        ),
        report("folder", url="file:///src", dir_info={}),
    ]
    assert names({PIP_LOG: "\0".join(log)}) == ([], ["branch (by pip)", "commit (by pip)"])


def test_a_package_file_of_the_image_needs_no_pin():
    entry = {"name": "own", "version": "1", "sha256": "", "path": "/src/own.deb", "url": ""}
    history = "Install: own:amd64 (1), other:amd64 (1:2.0, automatic)\n"
    assert names({APT_LOG: json.dumps(entry), APT_HISTORY: history}) == (
        [],
        ["other (by apt with its environment cleared)"],
    )


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("/var/lib/rpm/rpmdb.sqlite", "packages (by dnf or rpm)"),
        ("/root/.rpmdb/rpmdb.sqlite", "packages (by dnf or rpm)"),
        ("/lib/apk/db/installed", "packages (by apk)"),
        ("/usr/local/lib/node_modules/@a/b/package.json", "@a/b (by npm)"),
    ],
)
def test_other_package_managers_are_named(path, said):
    assert names({}, [path]) == ([], [said])


def test_what_apt_planned_to_install_is_pinned_where_no_hook_could_run():
    url = "http://mirror.example/pool/main/p/python3_3.13%2bb1_amd64.deb"
    planned = f"'{url}' python3_1%3a3.13+b1_amd64.deb 100 SHA256:{'0' * 64}\n"
    (deb,), unpinned = downloads_of({APT_PLANNED: planned, APT_HISTORY: "Install: python3:amd64 (1)\n"}, ())
    assert (deb.version, deb.file, unpinned) == ("1:3.13+b1", "pool/main/p/python3_3.13+b1_amd64.deb", [])


def test_rpms_are_pinned_only_if_dnf_took_them_from_a_repository():
    common = {
        "version": "1",
        "sha256": "0" * 64,
        "file": "a.rpm",
        "repo": "own",
        "url": "",
        "database": "/db/rpm",
    }
    log = [
        json.dumps(common | {"name": source, "source": source})
        for source in ("repository", "image", "address")
    ]
    installed = {"database": "/db/rpm", "names": ["repository", "image", "address", "other"]}
    texts = {rpm.LOG: "\n".join(log), rpm.INSTALLED: json.dumps(installed)}
    assert names(texts, ["/db/rpm/rpmdb.sqlite"]) == (
        ["repository"],
        ["address (by dnf, from an address)", "other (by rpm, outside dnf)"],
    )
