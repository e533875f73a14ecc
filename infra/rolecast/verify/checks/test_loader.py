"""The dynamic loader finds the libraries that are installed, and the right ones."""

import posixpath
import re

import pytest

from rolecast.verify.harness.executables import DRIVERS
from rolecast.verify.harness.executor import ROOT, Run
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, needs
from rolecast.verify.harness.image import ImageUnderTest

LDCONFIG = "PATH=$PATH:/sbin:/usr/sbin LC_ALL=C ldconfig"


def cached(image: ImageUnderTest) -> dict[str, str]:
    """Returns the first path of each name in the loader's cache."""
    run = image.once("loader cache", lambda: image.run(f"{LDCONFIG} -p"))
    return dict(reversed(re.findall(r"(?m)^\t(\S+) \(.*\) => (.+)$", run.stdout)))


def test_preload(image: ImageUnderTest) -> None:
    """Preloaded libraries load. Otherwise the loader complains at the start of every program."""
    run = image.view(ROOT).run
    if found := re.search(r"object '(.+)' from (\S+) cannot be preloaded", run.stderr):
        raise Fault(
            f"{found[2]} names {found[1]}, which cannot be loaded.",
            f"Install that library, or take it out of {found[2]}.",
            Run("/bin/sh -c true", stderr=found[0]),
            subject=found[2],
        )


def test_cache(image: ImageUnderTest) -> None:
    """The loader's cache is current. A library that was copied in loads only after ldconfig."""
    run = image.run(f"{LDCONFIG} -N -X -v")
    if not run.ok:
        pytest.skip("There is no glibc ldconfig.")
    by_variable = image.search_path("LD_LIBRARY_PATH")
    lost, folder = [], ""
    for new_folder, name in re.findall(r"(?m)^(/[^:\n]*):|^\t(\S+) ->", run.stdout):
        folder = new_folder or folder
        always_searched = re.fullmatch(r"(/usr)?/lib(64|/[\w]+-linux-\w+)?", folder) or folder in by_variable
        if name and name not in cached(image) and not always_searched:
            lost.append(f"{folder}/{name}")
    if lost:
        cause = f"The loader's cache, /etc/ld.so.cache, is stale: it lacks {', '.join(lost[:3])}."
        raise Fault(cause, "Run ldconfig after installing libraries.", Run("ldconfig -p"), subject="ldconfig")


@each("folder", lambda image: dict.fromkeys(f for role in image.provisions for f in role.library_path))
def test_promised(image: ImageUnderTest, folder: str) -> None:
    """A role's library folder is one that the loader searches."""
    if not image.host.file(folder).is_directory:
        pytest.skip(f"{folder} does not exist yet.")
    listed = re.findall(r"(?m)^(/[^:\n]*):", image.run(f"{LDCONFIG} -N -X -v").stdout)
    real = image.resolve(folder, *listed)
    if real[folder] not in (real[path] for path in listed):
        cause = f"A role promises libraries in {folder}, and the loader does not search it."
        fix = "Restore the role's file in /etc/ld.so.conf.d, and run ldconfig."
        raise Fault(cause, fix, Run("ldconfig -N -X -v", stdout="\n".join(listed)), subject=folder)


def test_dependencies(image: ImageUnderTest) -> None:
    """What was installed by hand, or copied from another stage, has the libraries that it needs."""
    files = "/usr/local/bin/* /usr/local/lib/*.so*"
    run = image.run(f'for file in {files}; do [ -L "$file" ] || {{ echo "$file:"; ldd "$file"; }}; done')
    needed_by, file = {}, ""
    for new_file, name in re.findall(r"(?m)^(/.*):$|^\t(\S+) => not found", run.stdout):
        file = new_file or file
        if name and not DRIVERS.match(name):
            needed_by[name] = file
    raise_all(
        Fault(
            f"{file} needs the shared library {name}, which the loader does not find.",
            f"Install {name}; if it is there, add its folder to /etc/ld.so.conf.d and run ldconfig.",
            Run(f"ldd {file}", stdout=f"{name} => not found"),
            optional=True,
            subject=name,
            is_evidence=True,
        )
        for name, file in needed_by.items()
    )


def test_stubs(image: ImageUnderTest) -> None:
    """The loader does not find CUDA's stub of the driver, which would hide the real one."""
    places = dict.fromkeys(image.search_path("LD_LIBRARY_PATH"), "LD_LIBRARY_PATH")
    places |= {posixpath.dirname(path): "/etc/ld.so.conf.d" for path in cached(image).values()}
    raise_all(
        Fault(
            f"{source} has {folder}, whose stubs of libcuda hide the real driver from programs.",
            f"Take the stubs folder out of {source}; pass it to the linker alone, with -L or LIBRARY_PATH.",
            Run("printenv LD_LIBRARY_PATH; ldconfig -p", stdout=folder),
            optional=True,
            subject=folder,
        )
        for folder, source in places.items()
        if folder.rstrip("/").endswith("/stubs")
    )


@needs("g++")
def test_libstdcxx(image: ImageUnderTest) -> None:
    """No older libstdc++, such as conda's, is loaded first. Only larger programs would show that."""
    run = image.run("echo 'int main() {}' | g++ -Wl,--no-as-needed -xc++ - && ldd a.out")
    if not (loaded := re.search(r"libstdc\+\+\.so\.6 => (/\S+)", run.stdout)):
        pytest.skip("g++ links no shared libstdc++.")
    linked = image.run("g++ -print-file-name=libstdc++.so").stdout.strip()
    real = image.resolve(linked, loaded[1])
    if real[linked] != real[loaded[1]] and (wanted := glibcxx(image, real[linked])) > glibcxx(
        image, real[loaded[1]]
    ):
        by_variable = posixpath.dirname(loaded[1]) in image.search_path("LD_LIBRARY_PATH")
        source = "LD_LIBRARY_PATH" if by_variable else "the loader's path"
        raise Fault(
            f"Programs load {loaded[1]}, through {source}. It shadows {real[linked]}, which g++ links to, "
            f"and is older: it lacks GLIBCXX_3.4.{wanted}.",
            f"Remove that libstdc++, or take its folder off {source}.",
            run,
            subject=source,
        )


def glibcxx(image: ImageUnderTest, library: str) -> int:
    return max(map(int, re.findall(rb"GLIBCXX_3\.4\.(\d+)", image.read(library) or b"")), default=0)
