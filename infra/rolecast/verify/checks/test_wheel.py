"""A source package becomes a wheel, and is installed."""

import re
import shlex
from dataclasses import replace

import pytest

from rolecast.verify.harness.compiler import chosen_cc
from rolecast.verify.harness.executor import ROOT, SAMPLES, UNKNOWN_UID
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional, raise_all
from rolecast.verify.harness.fixtures import needs, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.interpreter import about, python, wheel_of

pytestmark = pytest.mark.slow

INSTALL = "-m pip --disable-pip-version-check install -q --no-index --no-cache-dir --target site"
#: The programs that build backends take from PATH.
BUILD_TOOLS = ("cmake", "ninja", "meson", "make", "patchelf", "protoc", "pkg-config", "bazel", "ccache")
#: A build backend that hands over the wheel which lies in the source folder.
BACKEND = """import os, shutil
def build_wheel(folder, *_, **__):
    return os.path.basename(shutil.copy("greeting-1-py3-none-any.whl", folder))
"""


@needs("pip")
@when(lambda image: python(image) and chosen_cc(image))
def test_setuptools(image: ImageUnderTest) -> None:
    """pip builds an extension with the installed setuptools, under --no-build-isolation, and installs it."""
    facts = about(image)
    if not facts["setuptools"]:
        pytest.skip("setuptools is not installed; pip fetches it when a build needs it.")
    chosen_cc(image)[0].prove()
    steps = [
        f"cp -R {SAMPLES}/extension source",
        f"{python(image)} {INSTALL} --no-build-isolation ./source",
        f"PYTHONPATH=site {python(image)} -c 'import greeting; print(greeting.greet())'",
    ]
    versions = {"python": facts["version"], **chosen_cc(image)[0].facts}
    with optional():
        require(image, " && ".join(steps), prints="hello\n", facts=versions, timeout_factor=3)


def isolated_install(image: ImageUnderTest, backend: str) -> str:
    """Returns a command that installs a source package whose build backend has this code."""
    source = image.folder("isolated", files=wheel_of("greeting", 'print("hello")\n'))
    wheels = image.folder(files=wheel_of("rolecast_backend", backend))
    return f"{python(image)} {INSTALL} --find-links {wheels} {source}"


@needs("pip")
@when(python)
def test_isolated(image: ImageUnderTest) -> None:
    """pip installs a package's build backend in an environment of its own, and builds with it."""

    def install() -> None:
        script = f"{isolated_install(image, BACKEND)} && PYTHONPATH=site {python(image)} -m greeting"
        require(image, script, prints="hello\n", timeout_factor=3)

    about(image)
    with optional():
        image.once("isolated build", install)


def python_wrappers(image: ImageUnderTest) -> dict[str, str]:
    """Returns the path of each build tool that is a Python script, as most of those from pip are."""

    def search() -> dict[str, str]:
        paths = {name: path for name, path in image.view(ROOT).commands.items() if name in BUILD_TOOLS}
        if not paths:
            return {}
        # A script whose interpreter has a long path starts with /bin/sh, and names Python on its second line.
        listed = image.run(f"grep -lIE '^(#!|.{{3}}exec. ).*python' /dev/null {shlex.join(paths.values())}")
        return {name: path for name, path in paths.items() if path in listed.stdout.splitlines()}

    return image.once("python wrappers", search)


@needs("pip")
@when(lambda image: python(image) and python_wrappers(image))
def test_isolated_tools(image: ImageUnderTest) -> None:
    """A build tool from pip starts inside pip's isolated builds, which hide the packages that it imports."""
    test_isolated(image)
    faults = []
    for name, path in python_wrappers(image).items():
        backend = f"import subprocess\nsubprocess.run([{path!r}, '--version'], check=True)\n{BACKEND}"
        run = image.run(isolated_install(image, backend), timeout_factor=3)
        if not run.ok and image.run(f"{shlex.quote(path)} --version").ok:
            cause = (
                f"{path} is a Python script that fails inside pip's isolated builds, which hide the packages "
                f"that it imports. So no source package that runs {name} installs."
            )
            fix = f"Run `pip uninstall {name}`, and install {name} from the system's packages or conda-forge."
            faults.append(Fault(cause, fix, run, optional=True, subject=path))
    raise_all(faults)


@when(lambda image: "auditwheel" in image.helpers and image.env.get("AUDITWHEEL_PLAT"))
def test_manylinux(image: ImageUnderTest) -> None:
    """auditwheel accepts a C++17 extension with threads and std::filesystem for AUDITWHEEL_PLAT."""
    # PyPA's images keep their Pythons off PATH.
    listed = image.run('for path in /opt/python/cp3*/bin/python; do [ ! -x "$path" ] || echo "$path"; done')
    interpreter = next(iter(listed.stdout.split()), python(image) or "python3")
    steps = [
        f"HOME=$PWD; {interpreter} {SAMPLES}/manylinux/build_wheel.py",
        'auditwheel repair --plat "$AUDITWHEEL_PLAT" -w repaired *.whl',
        f"{interpreter} -m zipfile -e repaired/*.whl site",
        f"cd site && {interpreter} -c 'import greeting; print(greeting.greet())'",
    ]
    try:
        require(
            image, " && ".join(steps), UNKNOWN_UID, prints="hello\n", folder=image.folder(), timeout_factor=3
        )
    except Fault as fault:
        if fault.run and re.search(r"too-recent versioned\s+symbols", fault.run.output):
            raise replace(
                fault,
                cause=f"auditwheel refuses an extension for {image.env['AUDITWHEEL_PLAT']}: the C++ compiler "
                "links it to a newer glibc or libstdc++ than that platform has.",
                fix="Use an older sysroot and a static libstdc++, or correct AUDITWHEEL_PLAT.",
            ) from None
        raise
