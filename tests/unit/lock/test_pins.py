import hashlib
from dataclasses import replace

import pytest

from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock.changes import changes
from rolecast.lock.fetcher import ArtifactFetcher
from rolecast.lock.file import LockedImage, read_lock, write_lock
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact

#: As the first release wrote it. Every later one must read it.
VERSION_1 = f"""# Written by `rolecast lock`. Commit it beside its spec, and change it with that command.
version: 1
images:
  "linux/amd64 python=3.10":
    base: "debian:trixie"
    suites: ["trixie"]
    steps:
      "base":
        - {{kind: "apt", name: "bash", version: "5.20", sha256: "{"0" * 64}", file: "b.deb", group: "trixie"}}
"""


def deb(name, version, source, pool="pool"):
    return Artifact(
        "apt",
        name,
        version,
        f"{name}{version}".encode().hex().ljust(64, "0"),
        f"{pool}/main/g/{source}/x.deb",
    )


def test_format_1_is_read_and_written_unchanged(tmp_path):
    path = tmp_path / "a.lock"
    path.write_text(VERSION_1)
    lock = read_lock(path)
    assert lock["linux/amd64 python=3.10"].steps["base"][0].version == "5.20"
    write_lock(path, lock)
    assert path.read_text() == VERSION_1


def test_only_a_patch_gives_a_lock_version_2_and_a_role_of_that_name_is_none(tmp_path):
    path, git = tmp_path / "a.lock", deb("git", "1", "git")
    of_role = f'        - {{kind: "apt", name: "git", version: "1", sha256: "{"1" * 64}", file: "g.deb"}}\n'
    path.write_text(text := f'{VERSION_1}      "patch":\n{of_role}')
    [(name, image)] = read_lock(path).items()
    assert not Pins(image).patch and Pins(image).files(Pins(image).section("patch"))
    write_lock(path, {name: image})
    assert path.read_text() == text

    write_lock(path, patched := {name: replace(image, steps={**image.steps, "patch": [git]})})
    assert "version: 2" in path.read_text() and read_lock(path) == patched
    assert git not in Pins(patched[name]).versions("a new step")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("version: 1", "version: 3", "has format 3"),
        ("images:", "<<<<<<< ours\nimages:", "not a lock"),
        ("0" * 64, "../../etc", "sha256 of bash"),
        ('"5.20"', '"5\\nPin: x"', "version or file of bash"),
    ],
)
def test_a_damaged_lock_is_refused(tmp_path, old, new, said):
    (tmp_path / "a.lock").write_text(VERSION_1.replace(old, new))
    with pytest.raises(UsageError, match=said):
        read_lock(tmp_path / "a.lock")


def test_an_update_releases_what_is_built_together_and_stales_only_those_steps():
    libc, tools, git = deb("libc6", "1", "glibc"), deb("libc-bin", "1", "glibc"), deb("git", "1", "git")
    pins = Pins(LockedImage("x", (), {"a": [libc, tools], "b": [git]}), update=["libc6"])
    assert (pins.files("a"), pins.files("b")) == ([], [git])
    assert pins.why_not_locked("a", [tools], made=0) == "libc-bin is being updated"
    assert pins.why_not_locked("b", [git], made=0) == ""
    assert pins.why_not_locked("b", [deb("git", "2", "git")], made=0) == "the lock has apt git 1"


def test_security_updates_are_marked():
    old = {"a": [deb("git", "1", "git"), deb("gawk", "1", "gawk"), deb("gone", "1", "gone")]}
    new = {"a": [deb("git", "2", "git", "pool/updates"), deb("gawk", "2", "gawk")]}
    assert [*map(str, changes(old, new))] == [
        "a: apt gawk 1 -> 2",
        "a: apt git 1 -> 2 (security)",
        "a: apt gone 1 removed",
    ]


def test_a_package_that_left_the_mirror_comes_from_the_snapshot(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ROLECAST_DEBIAN_MIRROR", f"{site.url}/debian")
    old = Artifact("apt", "git", "1", hashlib.sha256(b"old").hexdigest(), "pool/main/g/git/git_1.deb")
    site.publish(f"then/{old.file}", b"old")
    with pytest.raises(SurroundingsError, match="cannot find apt git 1"):
        ArtifactFetcher().require([old])
    monkeypatch.setenv("ROLECAST_DEBIAN_SNAPSHOT", f"{site.url}/other {site.url}/then")
    assert ArtifactFetcher().require([old])[old].read_bytes() == b"old"


def test_a_role_named_base_is_taken_out_of_the_base_of_an_old_lock(tmp_path):
    of_role = f'        - {{kind: "apt", name: "git", version: "1", sha256: "{"1" * 64}", file: "g.deb"}}\n'
    (tmp_path / "a.lock").write_text(VERSION_1 + of_role)
    (image,) = read_lock(tmp_path / "a.lock").values()
    assert {step: [t.name for t in files] for step, files in image.steps.items()} == {
        "base": ["bash"],
        "role base": ["git"],
    }


def test_filling_the_cache_reports_what_is_out_of_reach_and_refuses_a_wrong_hash(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    file = Artifact("url", "/a", "", hashlib.sha256(b"right").hexdigest(), "a", url=f"{site.url}/a")
    assert ArtifactFetcher().keep([file]) == [file]
    site.publish("a", b"wrong")
    with pytest.raises(SurroundingsError, match="its sha256 should be"):
        ArtifactFetcher().keep([file])


def test_a_lock_from_before_install_deps_had_parts_serves_them():
    def sections(*locked):
        pins = Pins(LockedImage("base", (), {name: [deb("a", "1", "a")] for name in locked}))
        return [pins.section(step) for step in ("install_deps_tools", "install_deps_pip", "bazel")]

    assert sections("install_deps") == ["install_deps", "install_deps", "bazel"]
    assert sections("install_deps", "install_deps_pip") == ["install_deps_tools", "install_deps_pip", "bazel"]
    assert sections("bazel") == ["install_deps_tools", "install_deps_pip", "bazel"]


def test_a_plus_in_a_pool_path_is_encoded(site, tmp_path, monkeypatch):
    """A mirror on S3 reads a bare + as a space."""
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ROLECAST_DEBIAN_MIRROR", f"{site.url}/debian")
    file = Artifact("apt", "g++", "1", hashlib.sha256(b"g++").hexdigest(), "pool/main/g/gcc/g++_1+b1.deb")
    site.publish(f"debian/{file.file}", b"g++")
    ArtifactFetcher().require([file])
    assert site.requests == ["/debian/pool/main/g/gcc/g%2B%2B_1%2Bb1.deb"]
