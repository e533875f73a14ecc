"""What a check makes of a failed command's output."""

from types import SimpleNamespace

import pytest

from rolecast.verify.harness import bazel
from rolecast.verify.harness import failures as diagnosis
from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import Fault

NO_HEADER = "library.cc:1:10: fatal error: 'atomic' file not found\n1 error generated.\n"


@pytest.fixture
def image(monkeypatch):
    monkeypatch.setattr(diagnosis, "obstacle_for", lambda *_: None)
    monkeypatch.setattr(bazel, "skip_if_emulated", lambda *_: None)
    tools = {"bazel": SimpleNamespace(version="7.7.1", path="/usr/bin/bazel")}
    return SimpleNamespace(env={"CXX": "clang++ -stdlib=libc++"}, tools=tools, family=None, is_host=False)


@pytest.mark.parametrize(
    ("command", "package"),
    [
        ("clang++ library.cc -stdlib=libc++", "libc++-17-dev"),
        ("$CXX library.cc", "libc++-17-dev"),
        ("clang++ library.cc", "libstdc++-14-dev"),
    ],
)
def test_a_missing_header_is_of_the_library_that_the_command_asks_for(image, command, package):
    run = Run(command, status=1, stderr=NO_HEADER)
    assert package in diagnosis.diagnose(image, run, {"llvm": "17", "gcc": "14"}).fix


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        ("cannot load '@@rules_cc//cc:cc_binary.bzl': no such file", pytest.skip.Exception),
        ("no such package '@@rules_cc//cc/compiler': BUILD file not found", pytest.skip.Exception),
        ("no such target '@@rules_java_builtin//toolchains:all'", pytest.skip.Exception),
        ("file '@rules_cc//cc:defs.bzl' does not contain symbol 'cc_import'", pytest.skip.Exception),
        ("Compiling hello.cc failed, in the macro of @rules_cc//cc:defs.bzl", Fault),
        ("no such package '@@local_config_cc//', referenced by '@@rules_cc//cc:toolchain'", Fault),
    ],
)
def test_bazel_is_excused_only_by_a_gap_in_a_stand_in(image, error, outcome):
    image.run = lambda script, *_, **__: Run(script, status=1, stderr=f"ERROR: {error}\n")
    with pytest.raises((Fault, pytest.skip.Exception)) as raised:
        bazel.run_bazel(image, "/work", "run //:hello")
    assert raised.type is outcome
