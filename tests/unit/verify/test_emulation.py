"""Checks that emulation defeats are skipped with that reason."""

import warnings
from types import SimpleNamespace

import pytest

from rolecast.verify.harness.bazel import run_bazel
from rolecast.verify.harness.emulation import is_emulated

with warnings.catch_warnings(action="ignore"):  # Their marks are registered only in a verification.
    from rolecast.verify.checks import test_assist, test_runtime

IMAGE = SimpleNamespace(emulated=True, info=SimpleNamespace(platform="linux/arm64"))
COMPILER = SimpleNamespace(image=IMAGE)


def test_only_another_processor_is_emulated():
    images = ("linux/amd64", "linux/386", "linux/arm64/v8")
    assert [is_emulated(image, "linux/amd64") for image in images] == [False, False, True]


@pytest.mark.parametrize(
    "check",
    [
        lambda: test_runtime.test_address_sanitizer(COMPILER),
        lambda: test_runtime.test_thread_sanitizer(COMPILER),
        lambda: test_assist.test_gdb(IMAGE, COMPILER),
        lambda: run_bazel(IMAGE, "", "build"),
    ],
)
def test_the_check_is_skipped(check):
    with pytest.raises(pytest.skip.Exception, match="this host emulates linux/arm64"):
        check()
