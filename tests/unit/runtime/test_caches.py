"""What the agent does with a spec's caches, on a folder that stands for the image."""

import os

import pytest

from rolecast.runtime.agent import caches
from rolecast.runtime.agent.caches import Caches


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the caches of a new container. `root` is its image."""
    monkeypatch.setattr(caches, "_HOMES", str(tmp_path / "root/home"))
    (tmp_path / "volume").mkdir()

    def opened(*paths, pins=(), fresh_since=0, guarded=False):
        (new := Caches()).open(
            str(tmp_path / "volume"), [str(tmp_path / "root" / p) for p in paths], list(pins), fresh_since
        )
        new.link(guarded)
        return new

    return opened


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root/home").mkdir(parents=True)
    return tmp_path / "root"


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_only_what_the_step_made_stays_in_the_image(start, root):
    step = start("a/b/cache", "used/cache", "changed/cache", "replaced")
    (root / "a/b/cache/kept").touch()
    (root / "used/file").touch()
    (root / "changed").chmod(0o700)
    (root / "replaced").unlink()
    (root / "replaced/deep").mkdir(parents=True)
    step.unlink()
    assert names(root) == ["changed", "home", "used", "used/file"]
    start("a/b/cache")
    assert names(root / "a/b/cache") == ["kept"]


def test_a_home_is_left_for_useradd_to_make(start, root):
    step = start("home/dev/.cache/tool")
    assert names(root) == ["home"]
    (root / "home/dev").mkdir()
    step.link(False)
    assert (root / "home/dev/.cache/tool").is_dir()


def test_a_cache_below_a_file_is_refused(start, root):
    (root / "file").touch()
    with pytest.raises(ValueError, match="lies below a file"):
        start("file/cache")


@pytest.mark.parametrize(
    "later, is_kept",
    [
        ({"pins": ["a", "b"]}, True),
        ({"pins": ["b"]}, False),
        ({"pins": ["a"], "fresh_since": 5}, True),
        ({"pins": ["a"], "fresh_since": 6}, False),
    ],
)
def test_it_is_emptied_for_a_lock_that_dropped_a_pin_and_once_for_no_cache(start, root, later, is_kept):
    start("cache", pins=["a"], fresh_since=5)
    (root / "cache/file").touch()
    start("cache", **later)
    assert (root / "cache/file").exists() == is_kept


@pytest.mark.parametrize("ending", ["clean", "read a secret", "holds a secret", "killed"])
def test_a_cache_that_may_hold_a_secret_is_emptied_and_the_others_stay(start, root, ending):
    start("written", "other")
    for name in ("written", "other"):
        (root / name / "old").touch()
    step = start("written", "other", guarded=True)
    (root / "written/new").write_bytes(bytes(caches.CHUNK - 3) + b"hunter2")
    if ending != "killed":
        step.unlink()
        needle = b"hunter2" if ending == "holds a secret" else b"another"
        assert step.settle(ending != "read a secret", [needle.hex()])["emptied"] == (ending != "clean")
    start("written", "other")
    assert names(root / "written") == (["new", "old"] if ending == "clean" else [])
    assert names(root / "other") == ["old"]


def test_a_cache_above_the_limit_is_emptied(start, root):
    step = start("large", "small")
    for name, size in (("large", 300_000), ("small", 10)):
        (root / name / "file").write_bytes(os.urandom(size))
    assert step.bound(100_000)["emptied"]
    start("large", "small")
    assert (names(root / "large"), names(root / "small")) == ([], ["file"])


def test_a_damaged_note_empties_the_volume(start, root, tmp_path):
    start("cache")
    (root / "cache/file").touch()
    (tmp_path / "volume/.note").write_text('{"since"')
    start("cache")
    assert names(root / "cache") == []
