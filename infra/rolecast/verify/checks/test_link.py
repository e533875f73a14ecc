"""Linkers, libraries and link-time optimisation."""

import re
import shlex

from rolecast.verify.harness.compiler import HELLO, Compiler, c_compilers, chosen_cc, chosen_compilers
from rolecast.verify.harness.executor import SAMPLES
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional
from rolecast.verify.harness.fixtures import each, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import LINKERS, version_in

#: Libraries that are often installed twice: the header, the option, and the version as each of them gives it.
LIBRARIES = {
    "zlib": ("zlib.h", "-lz", "ZLIB_VERSION", "zlibVersion()"),
    "openssl": ("openssl/crypto.h", "-lcrypto", "OPENSSL_VERSION_TEXT", "OpenSSL_version(0)"),
    "sqlite": ("sqlite3.h", "-lsqlite3", "SQLITE_VERSION", "sqlite3_libversion()"),
}


def linkers(image: ImageUnderTest) -> list[str]:
    """Returns the linkers on PATH, and lld if there is a clang, since Bazel and XLA ask clang for it."""
    found = [name.removeprefix("ld.") for name in LINKERS if image.has(name)]
    wanted = ["lld"] if any(compiler.family == "clang" for compiler in c_compilers(image)) else []
    return list(dict.fromkeys(found + wanted))


@when(c_compilers)
@each("linker", linkers)
def test_linker(image: ImageUnderTest, linker: str) -> None:
    compiler = max(c_compilers(image), key=lambda compiler: compiler.family == "clang")
    with optional(unless=image.has(f"ld.{linker}")):
        compiler.run(HELLO["c"], f"-fuse-ld={linker}")


@each("compiler", chosen_cc)
def test_libraries(image: ImageUnderTest, compiler: Compiler) -> None:
    """An archive and a stripped shared library are made and used."""
    compiler.prove()
    cc = compiler.command
    steps = [
        f"{cc} -fPIC -c {SAMPLES}/greeting.c {SAMPLES}/greet.c",
        "ar rc libgreeting.a greeting.o && ranlib libgreeting.a",
        f"{cc} greet.o libgreeting.a -o archived && ./archived",
        f"{cc} -shared greeting.o -o libgreeting.so && strip libgreeting.so",
        f"{cc} greet.o -L. -lgreeting -Wl,-rpath,$PWD -o shared && ./shared",
    ]
    require(image, " &&\n".join(steps), prints="hello\nhello\n", facts=compiler.facts)


@each("compiler", lambda image: chosen_compilers(image)[-1:])
def test_static(compiler: Compiler) -> None:
    with optional():
        compiler.run(HELLO[compiler.language], "-static")


@when(chosen_cc)
def test_versions(image: ImageUnderTest) -> None:
    """Where a common library's header is installed, programs link and load that version of the library."""
    [compiler] = chosen_cc(image)
    compiler.prove()
    for name, (header, option, compiled, loaded) in LIBRARIES.items():
        found = image.run(f"echo '#include <{header}>' | {compiler.command} -M -xc -")
        if not (path := re.search(rf"\S*/{re.escape(header)}", found.stdout)):
            continue
        flags = shlex.join(["-include", header, f"-DCOMPILED={compiled}", f"-DLOADED={loaded}", option])
        with optional():
            run = compiler.run("versions.c", flags, prints="")
        of_header, of_library = (version_in(line) for line in run.stdout.splitlines())
        if of_header.split(".")[:2] != of_library.split(".")[:2]:
            raise Fault(
                f"{path[0]} is the header of {name} {of_header}, but programs load version {of_library}.",
                f"Remove the other {name}, or give its header and its library the same place in the search.",
                run,
                optional=True,
            )


@each("compiler", c_compilers)
def test_lto(image: ImageUnderTest, compiler: Compiler) -> None:
    """Link-time optimisation works. The linker needs a plugin for it, and so does `ar`."""
    compiler.prove()
    cc = f"{compiler.command} -O1 {'-flto=thin' if compiler.family == 'clang' else '-flto'}"
    library = "ar rcs greeting.a greeting.o && " if compiler.family == "gcc" else ""
    link = f"{cc} greet.o greeting.{'a' if library else 'o'} && ./a.out"
    with optional():
        script = f"{cc} -c {SAMPLES}/greeting.c {SAMPLES}/greet.c && {library}{link}"
        require(image, script, prints="hello\n", facts=compiler.facts)
