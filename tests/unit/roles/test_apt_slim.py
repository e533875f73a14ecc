"""What a slim package keeps, with the real dpkg on a root of its own."""

import os
import runpy
import subprocess

import pytest

from rolecast.errors import UsageError
from rolecast.spec import Overrides, find_target, variants_of
from support import ROOT

MODULE = runpy.run_path(str(ROOT / "roles/rolecast_apt/library/rolecast_apt_slim.py"))
KEPT = ["bin/tool", "share/doc/tool/copyright", "share/doc/tool/NOTICE.gz", "share/doc/tool/linked"]
KEPT += ["share/locale/locale.alias", "share/man/man1/alternative.1", "lib/llvm-17/bin/llvm-exegesis"]
SPARE = ["share/doc/tool/a b/README", "share/man/man1/tool.1", "share/locale/de/tool.mo", "bin/x-lto-dump-14"]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root/etc/alternatives").mkdir(parents=True)
    (tmp_path / "root/etc/alternatives/a.1").symlink_to("/usr/share/man/man1/alternative.1")
    return tmp_path / "root"


def dpkg(root, *words):
    command = ["dpkg", f"--root={root}", "--force-not-root", "--force-bad-path", "--log=/dev/null", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def install(root, name, files, links=None):
    tree = root.parent / name
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n"
    for path, text in {"DEBIAN/control": control, **{f"usr/{file}": file * 99 for file in files}}.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(text)
    for path, target in (links or {}).items():
        (tree / "usr" / path).symlink_to(target)
    subprocess.run(["dpkg-deb", "-Znone", "--build", tree], check=True, capture_output=True)
    dpkg(root, "--install", f"{tree}.deb")


def present(root, files):
    return [file for file in files if os.path.lexists(root / "usr" / file)]


def test_a_slim_package_is_whole_to_dpkg_and_a_reinstall_brings_all_back(root):
    install(root, "older", ["share/man/man1/older.1"])
    install(root, "tool-doc", ["share/doc/tool-doc/manual"])
    links = {"bin/lto-dump": "x-lto-dump-14", "share/hooks": "doc/tool/linked", "share/doc/other": "tool"}
    install(root, "tool", KEPT + SPARE, links)

    assert MODULE["slim"](["tool", "tool-doc"], str(root))

    others = ["share/man/man1/older.1", "share/doc/tool-doc/manual", "share/doc/other", "share/locale/de"]
    assert present(root, KEPT + others + SPARE + ["bin/lto-dump"]) == KEPT + others
    said = subprocess.run(["sh", root / "usr" / KEPT[-1]], capture_output=True, text=True)
    assert said.returncode and "--reinstall tool" in said.stderr
    assert dpkg(root, "--verify") == ""
    assert not MODULE["slim"](["tool"], str(root))
    dpkg(root, "--install", root.parent / "tool.deb")
    assert present(root, SPARE) == SPARE and dpkg(root, "--verify") == ""


def test_manuals_stay_where_there_is_man(root):
    install(root, "man-db", ["bin/man"])
    install(root, "tool", SPARE)
    MODULE["slim"](None, str(root))
    assert present(root, SPARE) == ["share/man/man1/tool.1"]


def test_the_base_follows_the_variable(tmp_path):
    def slim(variables, *extra):
        (tmp_path / "rolecast.yaml").write_text(f"{{base: {{debian: trixie}}, vars: {{{variables}}}}}")
        return variants_of(find_target(str(tmp_path)), Overrides(extra_vars=extra))[0].slim

    assert slim("") and slim("rolecast_slim: false", "rolecast_slim=yes")
    assert not slim("", "rolecast_slim=false") and not slim("a: false, rolecast_slim: '{{ a }}'")
    with pytest.raises(UsageError, match='rolecast_slim is "never"'):
        slim("", "rolecast_slim=never")
