"""Which record of a Debian base a project gets, when several projects share one cache."""

from threading import Event
from types import SimpleNamespace

import pytest

from rolecast.build.base.debian import MirrorBase
from rolecast.build.options import BuildOptions
from rolecast.build.progress import Reporter
from rolecast.build.state import ImageState
from rolecast.cache.build_cache import BuildCache
from rolecast.cache.results import DebianBase
from rolecast.lock.file import LockedImage
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact
from rolecast.packages.apt.mirror import Mirror

OLD, NEWEST = (Artifact("apt", "bash", version, version * 64, "pool/bash.deb", "trixie") for version in "12")


@pytest.fixture
def lay(tmp_path, monkeypatch):
    """Lays the base of a project with this lock. Returns its packages, and whether it was reused."""

    def bootstrap(base):
        packages = base._build.pins.files("base") or [NEWEST]
        return DebianBase(
            base._cache.store.add([repr(packages).encode()]), "debian", {}, ["trixie"], packages
        )

    def lay(*locked):
        builder = SimpleNamespace(platform="linux/amd64", epoch=0, options=BuildOptions(), cancelled=Event())
        build = SimpleNamespace(
            builder=builder,
            cache=BuildCache(tmp_path, None, False),
            pins=Pins(LockedImage("debian:trixie", ["trixie"], {"base": locked}) if locked else None),
            state=ImageState(),
            progress=Reporter(),
            report=lambda step: None,
        )
        base = MirrorBase(build, "trixie", Mirror("http://mirror.example/debian"))
        if not (reused := base.reuse()):
            base.make()
        return build.state.artifacts["base"], reused

    monkeypatch.setattr(MirrorBase, "_bootstrap", bootstrap)
    return lay


def test_one_projects_lock_does_not_decide_anothers_base(lay):
    assert lay(OLD) == ([OLD], False)
    assert lay() == ([NEWEST], False)
    assert [lay(OLD), lay()] == [([OLD], True), ([NEWEST], True)]


def test_a_lock_reuses_the_newest_base_only_if_it_has_the_same_packages(lay):
    lay()
    assert [lay(NEWEST), lay(OLD)] == [([NEWEST], True), ([OLD], False)]
