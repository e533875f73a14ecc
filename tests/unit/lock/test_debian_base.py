"""Which record of a Debian base a project gets, when several projects share one cache."""

from types import SimpleNamespace

import pytest

from rolecast.build.base import debian
from rolecast.build.builder import Builder
from rolecast.build.context import Build
from rolecast.build.options import BuildOptions
from rolecast.build.progress import Reporter, StepLog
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

    def bootstrap(build, *_):
        packages = build.pins.files("base") or [NEWEST]
        return DebianBase(
            build.cache.store.add([repr(packages).encode()]), "debian", {}, ["trixie"], packages
        )

    def lay(*locked):
        builder = Builder(SimpleNamespace(platform="linux/amd64"), BuildCache(tmp_path), 0, BuildOptions())
        pins = Pins(LockedImage("debian:trixie", ["trixie"], {"base": locked}) if locked else None)
        build = Build(builder, SimpleNamespace(slim=True), None, pins, StepLog(Reporter()), None)
        state = debian.debian_base(build, "trixie", Mirror("http://mirror.example/debian"), lambda: None)
        return list(state.artifacts["base"]), build.log.steps[0].status == "cached"

    monkeypatch.setattr(debian, "_bootstrap", bootstrap)
    return lay


def test_one_projects_lock_does_not_decide_anothers_base(lay):
    assert lay(OLD) == ([OLD], False)
    assert lay() == ([NEWEST], False)
    assert [lay(OLD), lay()] == [([OLD], True), ([NEWEST], True)]


def test_a_lock_reuses_the_newest_base_only_if_it_has_the_same_packages(lay):
    lay()
    assert [lay(NEWEST), lay(OLD)] == [([NEWEST], True), ([OLD], False)]
