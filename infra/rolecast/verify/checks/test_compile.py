"""C and C++ programs compile, link and run."""

import re

import pytest

from rolecast.verify.harness.compiler import (
    HELLO,
    Compiler,
    c_compilers,
    chosen_compilers,
    compilers,
    cxx_compilers,
)
from rolecast.verify.harness.executor import ROOT, SAMPLES, Run, RunContext
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional, raise_all
from rolecast.verify.harness.fixtures import each, when
from rolecast.verify.harness.image import ImageUnderTest

#: Options that should never reach every build, and what they do.
HARMFUL_FLAGS = {
    r"-m(arch|cpu)=native|-xHost": "ties programs to the processor that built them",
    r"-std=(c|gnu)\+\+(98|03)": "is older than any current C++ project allows",
    r"-ffast-math|-Ofast": "changes the results of floating-point code, even in programs that load it",
    r"(?<!\S)-(fpie|fPIE|pie)\b": "is for programs only, and can keep shared libraries from linking",
}


def flags_of(image: ImageUnderTest) -> dict[str, str]:
    return {
        name: image.env[name] for name in ("CPPFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS") if name in image.env
    }


def older_clangs(image: ImageUnderTest) -> list[Compiler]:
    """Returns the clangs with C++20 that came out well before the newest GCC. GCC 13 goes with clang 16."""
    gcc = max((compiler.major for compiler in compilers(image) if compiler.family == "gcc"), default=0)
    return [c for c in cxx_compilers(image) if c.family == "clang" and 10 <= c.major < gcc + 3]


@each("compiler", compilers)
def test_hello(compiler: Compiler) -> None:
    """A first program builds. clang takes the newest GCC's libstdc++, which may not be installed."""
    compiler.prove()


@each("context", lambda image: image.contexts)
@each("compiler", chosen_compilers)
def test_chosen(compiler: Compiler, context: RunContext) -> None:
    """The compilers that a build system takes work for everyone, in every kind of shell."""
    compiler.prove()
    if context != ROOT:
        compiler.run(HELLO[compiler.language], context=context)


@each("compiler", lambda image: [c for c in chosen_compilers(image) if c.id in ("CC", "CXX")])
def test_real_path(compiler: Compiler) -> None:
    """CC and CXX are no symlinks that move clang's headers under -no-canonical-prefixes, as XLA passes."""
    compiler.prove_real_path()


@each("compiler", compilers)
def test_arguments(image: ImageUnderTest, compiler: Compiler) -> None:
    """An argument with a space reaches the compiler whole. A wrapper script may split it."""
    compiler.prove()
    run = image.run(f"echo WORDS > words.c && {compiler.command} '-DWORDS=two words' -E -P words.c")
    if "two words" not in run.stdout:
        raise Fault(
            f"{compiler.tool.path} does not pass on an argument that has a space in it.",
            'If it is a wrapper script, write "$@" there, with the quotes, in place of $@ or $*.',
            run,
            subject=compiler.tool.path,
        )


@each("compiler", cxx_compilers)
def test_standard_library(compiler: Compiler) -> None:
    """Streams, threads and mathematics work. They need more of the libraries than `hello` does."""
    compiler.run("library.cc", "-pthread")


@pytest.mark.slow
@each("compiler", older_clangs)
def test_cxx20(compiler: Compiler) -> None:
    """clang understands the C++20 headers of the libstdc++ that it picks, which may be too new for it."""
    compiler.prove()
    script = f"{compiler.command} -std=c++20 -fsyntax-only {SAMPLES}/modern.cc"
    with optional():
        require(compiler.image, script, facts=compiler.facts)


@each("compiler", c_compilers)
def test_system_libraries(compiler: Compiler) -> None:
    """The kernel's and the compiler's own headers are there, and libm, libdl, librt and libatomic link."""
    with optional():
        compiler.run("system.c", "-w -std=gnu11 -lm -ldl -lrt -latomic")


@each("compiler", lambda image: [c for c in cxx_compilers(image) if c.family == "clang"])
def test_libcxx(compiler: Compiler) -> None:
    """A program built with libc++ runs. The linker may find the library where the loader does not."""
    with optional(unless=compiler.promises("libcxx")):
        compiler.run("library.cc", "-stdlib=libc++ -pthread")


@each("compiler", chosen_compilers)
def test_werror(image: ImageUnderTest, compiler: Compiler) -> None:
    """The image's flags cause no warning, which would stop every project that uses -Werror."""
    compiler.prove()
    build = f"{compiler.command} ${'CFLAGS' if compiler.language == 'c' else 'CXXFLAGS'} -Werror"
    script = (
        f"{build} $CPPFLAGS -c {SAMPLES}/{HELLO[compiler.language]} && {build} hello.o $LDFLAGS && ./a.out"
    )
    require(image, script, prints="hello\n", facts=compiler.facts)


@when(flags_of)
def test_portable_flags(image: ImageUnderTest) -> None:
    raise_all(
        Fault(
            f"{name} has {found[0]}, which {harm}.",
            f"Remove {found[0]} from {name}, and let the projects that want it ask.",
            Run(f"echo ${name}", stdout=value),
            optional=True,
            subject=found[0],
        )
        for name, value in flags_of(image).items()
        for flag, harm in HARMFUL_FLAGS.items()
        if (found := re.search(flag, value))
    )
