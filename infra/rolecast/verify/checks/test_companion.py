"""Tools that must match their compiler, or that wrap one."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from rolecast.verify.harness.compiler import Compiler, c_compilers, chosen_cc, chosen_compilers
from rolecast.verify.harness.executor import SAMPLES, UNKNOWN_UID
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional
from rolecast.verify.harness.fixtures import each, needs, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import version_in

#: What each kind of MPI says in `mpirun --version`.
LAUNCHERS = {"Open MPI": r"Open ?(MPI|RTE)", "MPICH": r"HYDRA|Intel\(R\) MPI"}


def default(image: ImageUnderTest, family: str) -> list[Compiler]:
    """Returns the C compiler of a family that a tool with no number in its name has to match, if any."""
    found = [c for c in (*chosen_cc(image), *c_compilers(image)) if c.family == family]
    return sorted(found, key=lambda compiler: compiler.id != family)[:1]


def llvm_tool(compiler: Compiler, name: str) -> str:
    """Returns the LLVM tool that is on PATH, or else the one beside clang. It is empty if there is none."""
    beside = posixpath.join(posixpath.dirname(compiler.tool.real), name)
    found = compiler.image.once(beside, lambda: compiler.image.run(f"test -x {shlex.quote(beside)}").ok)
    return compiler.image.helpers.get(name) or (beside if found else "")


@contextmanager
def matching(compiler: Compiler, *tools: str) -> Iterator[None]:
    """Makes a fault a warning, and blames the first of the tools that is of another version."""
    try:
        yield
    except Fault as fault:
        for tool in tools:
            version = version_in(compiler.image.run(f"{shlex.quote(tool)} --version").stdout)
            if version and version.partition(".")[0] != str(compiler.major):
                name = posixpath.basename(tool)
                raise Fault(
                    f"{tool} is version {version}, and cannot read what {compiler.tool.path}, "
                    f"version {compiler.tool.version}, writes.",
                    f"Make {name} the one of version {compiler.major}, such as {name}-{compiler.major}; "
                    "see update-alternatives and PATH.",
                    fault.run,
                    optional=True,
                    subject=tool,
                ) from None
        raise replace(fault, optional=True) from None


@when(lambda image: "gcov" in image.helpers)
@each("compiler", lambda image: default(image, "gcc"))
def test_gcov(image: ImageUnderTest, compiler: Compiler) -> None:
    """gcov reads the coverage data of gcc. It is often forgotten when gcc is switched to another version."""
    compiler.prove()
    cc = f"{compiler.command} --coverage"
    script = f"{cc} -c {SAMPLES}/hello.c && {cc} hello.o && ./a.out && LC_ALL=C gcov hello.gcda"
    with matching(compiler, image.helpers["gcov"]):
        require(
            image,
            script,
            prints="executed:100",
            accept=lambda run: run.ok and "prefer" not in run.stderr,
            facts=compiler.facts,
        )


@each("compiler", lambda image: [c for c in default(image, "clang") if llvm_tool(c, "llvm-cov")])
def test_llvm_cov(compiler: Compiler) -> None:
    """llvm-profdata and llvm-cov read the profile that clang's programs write."""
    merge, report = llvm_tool(compiler, "llvm-profdata") or "llvm-profdata", llvm_tool(compiler, "llvm-cov")
    launch = f"LLVM_PROFILE_FILE=raw ./program && {shlex.quote(merge)} merge raw -o merged"
    launch += f" && {shlex.quote(report)} report program -instr-profile=merged"
    with matching(compiler, merge, report):
        compiler.run(
            "hello.c", "-fprofile-instr-generate -fcoverage-mapping", prints="100.00%", launch=launch
        )


@each(
    "archiver",
    lambda image: [
        name
        for name, family in (("gcc-ar", "gcc"), ("llvm-ar", "clang"))
        if name in image.helpers and default(image, family)
    ],
)
def test_archiver(image: ImageUnderTest, archiver: str) -> None:
    """The archiver indexes its compiler's LTO objects, and lld links clang's."""
    [compiler] = default(image, "gcc" if archiver == "gcc-ar" else "clang")
    compiler.prove()
    lld = [image.tools["ld.lld"].path] if archiver == "llvm-ar" and image.has("ld.lld") else []
    cc = f"{compiler.command} -flto"
    steps = [
        f"{cc} -c {SAMPLES}/greeting.c {SAMPLES}/greet.c",
        f"{archiver} rcs greeting.a greeting.o",
        f"{cc} {'-fuse-ld=lld ' if lld else ''}greet.o greeting.a && ./a.out",
    ]
    with matching(compiler, image.helpers[archiver], *lld):
        require(image, " && ".join(steps), prints="hello\n", facts=compiler.facts)


@when(lambda image: "llvm-config" in image.helpers)
@each("compiler", lambda image: default(image, "clang"))
def test_llvm_config(image: ImageUnderTest, compiler: Compiler) -> None:
    """llvm-config describes the LLVM of clang. Builds take their headers and tools from it."""
    with optional():
        run = require(image, "llvm-config --version")
    if run.stdout.partition(".")[0] != str(compiler.major):
        raise Fault(
            f"{image.helpers['llvm-config']} is version {run.stdout.strip()}, "
            f"and {compiler.tool.path} is version {compiler.tool.version}.",
            f"Make llvm-config the one of version {compiler.major}; see update-alternatives and PATH.",
            run,
            optional=True,
        )


@each("wrapper", lambda image: [name for name in ("mpicc", "mpicxx") if name in image.helpers])
def test_mpi(image: ImageUnderTest, wrapper: str) -> None:
    """MPI's wrapper finds its compiler and library, and mpirun is of the same MPI."""
    script = f"cp {SAMPLES}/mpi.c main.{'c' if wrapper == 'mpicc' else 'cc'} && {wrapper} main.* && ./a.out"
    try:
        built = require(image, script, prints="MPI").stdout.strip()
    except Fault as fault:
        cause = f"MPI's wrapper {image.helpers[wrapper]} cannot build a program. {fault.cause}"
        fix = f"{fault.fix} `{wrapper} -show` names the compiler that it runs."
        raise replace(fault, cause=cause, fix=fix, optional=True) from None
    run = image.run("mpirun --version")
    other = next((name for name, sign in LAUNCHERS.items() if re.search(sign, run.output)), built)
    if built in LAUNCHERS and other != built:
        raise Fault(
            f"{wrapper} builds for {built}, and mpirun is that of {other}, so every process gets rank 0.",
            "Keep one MPI, or choose the same one for both: see update-alternatives for mpi and mpirun.",
            run,
            optional=True,
            subject="mpirun",
        )


@when(lambda image: "gfortran" in image.helpers)
def test_gfortran(image: ImageUnderTest) -> None:
    with optional():
        require(image, f"gfortran {SAMPLES}/hello.f90 && ./a.out", prints="hello\n")


@when(lambda image: "protoc" in image.helpers and len(chosen_compilers(image)) == 2)
def test_protoc(image: ImageUnderTest) -> None:
    """protoc's code fits the installed headers of protobuf, if there are any."""
    cxx = chosen_compilers(image)[1]
    cxx.prove()
    steps = [f"protoc -I{SAMPLES} --cpp_out=. {SAMPLES}/greeting.proto"]
    has_headers = (
        f"echo '#include <google/protobuf/stubs/common.h>' | {cxx.command} -std=c++17 -E -xc++ - >/dev/null"
    )
    if image.run(has_headers).ok:
        steps.append(f"{cxx.command} -std=c++17 -fsyntax-only greeting.pb.cc")
    with optional():
        require(image, " && ".join(steps), facts=cxx.facts)


@needs("cmake", "ninja")
@when(lambda image: len(chosen_compilers(image)) == 2)
def test_cmake(image: ImageUnderTest) -> None:
    """CMake finds the compiler's own tools: the scanner that C++20 needs, and the archiver for LTO."""
    cxx = chosen_compilers(image)[1]
    cxx.prove()
    script = f"HOME=$PWD; cmake -G Ninja {SAMPLES}/cmake-companions && ninja"
    with optional():
        require(image, script, UNKNOWN_UID, facts=cxx.facts, folder=image.folder(), timeout_factor=3)
