"""Bazel builds and runs a cc_binary. Starting it is costly, so each check tries one context."""

import posixpath
import re

import pytest

from rolecast.verify.harness.bazel import major_version, run_bazel
from rolecast.verify.harness.compiler import Compiler, chosen_compilers
from rolecast.verify.harness.fixtures import needs, when
from rolecast.verify.harness.image import ImageUnderTest

pytestmark = [needs("bazel"), when(lambda image: len(chosen_compilers(image)) == 2), pytest.mark.slow]


def proven_cc(image: ImageUnderTest) -> Compiler:
    """Returns the C compiler, once both compilers work. Bazel compiles C++ with the C driver."""
    cc, cxx = chosen_compilers(image)
    cc.prove()
    cxx.prove()
    return cc


def need_cc_rules(image: ImageUnderTest) -> None:
    if major_version(image) >= 8:
        pytest.skip("From version 8, Bazel builds a cc_binary only after downloading rules_cc.")


def test_detected_toolchain(image: ImageUnderTest) -> None:
    """The toolchain that Bazel detects works, as root with no shell."""
    need_cc_rules(image)
    proven_cc(image)
    run_bazel(image, image.folder("bazel"), "run //:hello", prints="hello from Bazel")


def test_written_toolchain(image: ImageUnderTest) -> None:
    """A toolchain that passes -no-canonical-prefixes works, in an unknown uid's login shell."""
    need_cc_rules(image)
    cc = proven_cc(image)
    if cc.id == "CC":
        cc.prove_real_path()
    path = cc.tool.path if cc.id == "CC" or cc.family != "clang" else cc.tool.real
    listing = image.run(f"LC_ALL=C {cc.command} -E -v -x c++ /dev/null").stderr
    folders = re.findall(r"(?m)^ (/\S+)$", listing.partition("#include <...>")[2])
    settings = {
        "COMPILER": path,
        "FLAGS": [
            "-no-canonical-prefixes",
            *(["-fno-canonical-system-headers"] if cc.family == "gcc" else []),
        ],
        "INCLUDE_FOLDERS": [posixpath.normpath(folder) for folder in folders],
    }
    text = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    workspace = image.folder("bazel", files={"toolchain/settings.bzl": text})
    command = "run --incompatible_enable_cc_toolchain_resolution --extra_toolchains=//toolchain"
    command += " --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1 --copt=-DEXPECT_WRITTEN_TOOLCHAIN //:hello"
    run_bazel(image, workspace, command, image.contexts[-1], prints="hello from Bazel")


@when(lambda image: image.has("bazel") and major_version(image) >= 8)
def test_action(image: ImageUnderTest) -> None:
    """A Starlark rule compiles a program. From version 8, that is all Bazel can do offline."""
    files = {"settings.bzl": f"COMPILER = {proven_cc(image).tool.path!r}\n"}
    workspace = image.folder("bazel", "bazel-action", files=files)
    run_bazel(image, workspace, "run //:hello", image.contexts[-1], prints="hello from Bazel")
