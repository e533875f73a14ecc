"""What the copy of a checkout holds, and what its digest depends on."""

import io
import os
import shutil
import tarfile
import tracemalloc

import pytest

from checkouts import write
from git_checkouts import git, repository
from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock.fetcher import place_in
from rolecast.net.artifacts import Artifact
from rolecast.oci.archive import archive as image_archive
from rolecast.oci.image import Image
from rolecast.oci.store import Blob
from rolecast.verify.project_run import digest
from rolecast.verify.project_run.archive import Archive
from rolecast.verify.project_run.digest import checkout_digest
from rolecast.verify.project_run.git import Version
from rolecast.verify.project_run.listing import Listing

FILES = {".gitignore": "*.o\nbuild/\n", "a.c": "a", "src/b.c": "b", "kept.o": "tracked"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def top(tmp_path):
    return repository(tmp_path / "top", FILES, "v1.0")


def copied(project):
    """Returns the header of each file and link in the copy, by its path from the top."""
    archive = Archive(Listing(project), 7, 7)
    with tarfile.open(fileobj=io.BytesIO(b"".join(archive.chunks()))) as tar:
        assert archive.digest == checkout_digest(project)
        return {each.name.removeprefix("checkout/"): each for each in tar if not each.isdir()}


def test_it_has_what_git_does_not_ignore(top):
    odd = os.fsdecode(b"new\n\xff.c")
    write(top, {odd: "", "a.o": "", "build/c": "", "mine": "", ".git/info/exclude": "mine"})
    write(top, {".git-credentials": "https://ada:password@example.org"})
    (top / "a.c").unlink()
    os.mkfifo(top / "pipe")
    assert copied(top).keys() == {".gitignore", "src/b.c", "kept.o", odd}


def test_a_subfolder_keeps_its_place_and_the_rules_above_it(top):
    write(top, {"src/b.o": "", "src/new.c": ""})
    assert copied(top / "src").keys() == {"src/b.c", "src/new.c"}
    assert Listing(top / "src").versions == {"checkout": Version("v1.0")}


def test_a_folder_in_no_repository_is_copied_without_what_tools_made(top, tmp_path):
    made = {"venv/pyvenv.cfg": "", "target/CACHEDIR.TAG": "", "out/CMakeCache.txt": "", ".hg/hgrc": ""}
    for folder in (tmp_path / "release", top / "build/release"):
        write(folder, FILES | made | {"third_party/.git": "gitdir: ../gone", "third_party/c": ""})
        write(repository(folder / "inner", {".gitignore": "*.o"}), {"a.o": ""})
        assert copied(folder).keys() == {*FILES, "third_party/c", "inner/.gitignore"}


def test_submodules_and_worktrees(top, tmp_path):
    library = repository(tmp_path / "library", {".gitignore": "*.log", "l.c": ""}, "2.0")
    git(top, "submodule", "add", library, "ext/l")
    git(top, "commit", "--message=Second")
    write(top, {"ext/l/a.log": "", "ext/l/new.c": ""})
    assert copied(top).keys() == {*FILES, ".gitmodules", "ext/l/.gitignore", "ext/l/l.c", "ext/l/new.c"}
    assert Listing(top).versions == {"checkout": Version("v1.0", True), "checkout/ext/l": Version("2.0")}
    git(top, "worktree", "add", other := tmp_path / "other")
    assert copied(write(other, {"a.o": ""})).keys() == {*FILES, ".gitmodules"}
    shutil.rmtree(top)
    with pytest.raises(UsageError, match="names a repository that is not there"):
        Listing(other)


def test_links_are_never_followed(top, tmp_path):
    write(tmp_path, {"private/b.c": "secret"})
    shutil.rmtree(top / "src")
    links = {"src": tmp_path / "private", "near": "a.c", "whole": top / "a.c", "round": "../top/a.c"}
    for name, target in (links | {"out": "../../../x"}).items():
        (top / name).symlink_to(target)
    found = copied(top)
    assert "src/b.c" not in found
    assert [found[name].linkname for name in links] == [str(tmp_path / "private"), "a.c", "a.c", "a.c"]
    assert found["out"].linkname == "/outside-the-checkout/x"


def test_modes_and_times(top):
    (top / "a.c").chmod(0o4500)
    (top / "kept.o").chmod(0o400)
    os.utime(top / "a.c", (0, 1e9 + 0.25))
    found = copied(top)
    assert (found["a.c"].mode, found["kept.o"].mode, found["a.c"].mtime) == (0o755, 0o644, 1e9 + 0.25)


@pytest.mark.parametrize("in_git", [True, False])
def test_rolecasts_own_files_are_left_out(top, monkeypatch, in_git):
    if not in_git:
        shutil.rmtree(top / ".git")
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(top / "cache"))
    image = Image("linux/amd64", 0).with_layer(Blob("sha256:" + "0" * 64, 1 << 20), "")
    vendored = place_in(top / "vendor", Artifact("url", "a.zip", "", "1" * 64, "a.zip"))
    write(top, {"image.tar": b"".join(image_archive(image, ["a:1"], lambda blob: [bytes(blob.size)]))})
    write(top, {"cache/blobs/a": "", "out/oci-layout": "", "out/blobs/a": "", vendored: ""})
    write(top, {"data.tar": bytes(1 << 20), "vendor/crate.rs": ""})
    assert copied(top).keys() == {*FILES, "data.tar", "vendor/crate.rs"}


def test_git_runs_nothing_of_the_checkouts_and_writes_nothing(top, tmp_path, monkeypatch):
    write(top, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (hook := top / ".git/hooks/post-index-change").chmod(0o755)
    for key in ("core.fsmonitor", "filter.x.clean", "core.pager"):
        git(top, "config", key, hook)
    write(top, {".gitattributes": "* filter=x", "a.c": "z"})
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "another"))
    before = {path: path.stat().st_mtime_ns for path in top.rglob("*")}
    assert copied(top).keys() == {*FILES, ".gitattributes"}
    assert not (tmp_path / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in top.rglob("*")} == before


def test_without_an_answer_from_git_nothing_is_copied(top, monkeypatch):
    write(top, {".git/index": "damaged"})
    with pytest.raises(UsageError, match="git cannot list the files"):
        Listing(top)
    monkeypatch.setenv("PATH", "/nonexistent")
    with pytest.raises(SurroundingsError, match="no git"):
        Listing(top)


def test_a_large_file_is_not_held_in_memory(top):
    os.truncate(top / "a.c", 64 << 20)
    tracemalloc.start()
    size = sum(map(len, Archive(Listing(top), 0, 0).chunks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size > 64 << 20 and peak < 16 << 20


def same_size_and_time(top):
    status = (top / "a.c").stat()
    write(top, {"a.c": "z"})
    os.utime(top / "a.c", ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    ("edit", "counts"),
    [
        (same_size_and_time, True),
        (lambda top: write(top, {"new.c": ""}), True),
        (lambda top: (top / "a.c").unlink(), True),
        (lambda top: (top / "a.c").rename(top / "z.c"), True),
        (lambda top: (top / "a.c").chmod(0o755), True),
        (lambda top: (top / "link").symlink_to("a.c"), True),
        (lambda top: git(top, "tag", "--delete", "v1.0"), True),
        (lambda top: write(top, {"build/a": ""}), False),
        (lambda top: (top / "a.c").touch(), False),
        (lambda top: git(top, "remote", "add", "origin", "/elsewhere"), False),
    ],
)
def test_the_digest_follows_what_a_command_can_read(top, monkeypatch, edit, counts):
    monkeypatch.setattr(digest, "_RECENT", 0)
    before = checkout_digest(top)
    git(top, "status")  # lets the clock move on
    edit(top)
    assert (checkout_digest(top) != before) == counts


def test_an_unchanged_file_is_not_read_again(top, monkeypatch):
    monkeypatch.setattr(digest, "_RECENT", 0)
    before = checkout_digest(top)
    monkeypatch.delattr(digest, "_hash")
    assert checkout_digest(top) == before


def test_a_clone_has_the_same_digest(top, tmp_path):
    git(tmp_path, "clone", top, "clone")
    assert checkout_digest(tmp_path / "clone") == checkout_digest(top)


def test_the_order_of_autotools_files_counts(top):
    def digest_with(source, generated):
        os.utime(top / "Makefile.am", (0, source))
        os.utime(top / "Makefile.in", (0, generated))
        return checkout_digest(top)

    write(top, {"Makefile.am": "", "Makefile.in": ""})
    assert digest_with(1, 2) == digest_with(3, 4) != digest_with(4, 3)
