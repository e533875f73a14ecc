"""The tools that are looked for in any image, and how they give their versions."""

import re
import shlex
from dataclasses import dataclass

from rolecast.verify.harness.executor import Run

C_COMPILERS = ("gcc", "clang", "cc")
CXX_COMPILERS = ("g++", "clang++", "c++")
LINKERS = ("ld.bfd", "ld.gold", "ld.lld", "ld.mold")
KNOWN = (
    *C_COMPILERS,
    *CXX_COMPILERS,
    *LINKERS,
    *("ld", "as", "ar", "ranlib", "nm", "strip", "objcopy", "objdump"),
    *("python", "python3", "pip", "pip3"),
    *("make", "cmake", "ninja", "ccache", "bazel", "pkg-config", "git"),
    *("gdb", "lldb", "llvm-symbolizer", "clang-format", "clang-tidy", "clangd"),
    *("nvcc", "icx", "icpx", "hipcc", "rustc", "cargo", "go", "node"),
)
#: Programs that builds also run. Only the checks that use one ask for its version.
HELPERS = (
    *("gcov", "gcc-ar", "llvm-cov", "llvm-profdata", "llvm-ar", "llvm-config", "cpp", "gfortran"),
    *("ctest", "meson", "autoconf", "autoreconf", "automake", "libtoolize", "m4", "bison", "flex"),
    *("mpicc", "mpicxx", "mpirun", "protoc", "nasm", "patchelf", "sccache", "npm"),
    *("python3-config", "cython", "uv", "virtualenv", "wheel", "auditwheel", "pytest", "conda", "conan"),
    *("perl", "curl", "wget", "git-lfs", "patch", "tar", "xz", "zstd", "valgrind"),
)
#: Compilers and build tools that no check builds anything with, as patterns of their names.
UNCHECKED = """
    *-*-gcc *-*-g++ *-*-clang *-*-clang++ *-*-gfortran gfortran-[0-9]* flang flang-[0-9n]* ifx ifort icc icpc
    nvc nvc++ nvfortran amdclang acpp tcc emcc gccgo gdc ldc2 dmd gnatmake zig swiftc ghc ocamlopt nim julia
    javac kotlinc scalac dotnet tsc deno bun tinygo nasm yasm bison flex swig cython libtoolize mpifort
    mvn gradle ant sbt scons gn buck2 xmake qmake premake5 cabal stack dune yarn pnpm maturin
    conan vcpkg spack conda uv poetry distcc icecc
"""
#: How to ask those that have no --version.
_VERSION_OPTIONS = {
    "go": "version",
    "wheel": "version",
    "python3-config": "--prefix",
    "nasm": "-v",
    "llvm-profdata": "merge --help",
}
#: What any other command is asked, in this order, if --version gives no version.
OTHER_VERSION_OPTIONS = ("-version", "version", "-V", "-v")
#: Variables whose value is a command, perhaps with a launcher before it and options after it.
COMMAND_VARIABLES = ("CC", "CXX")
LAUNCHERS = ("ccache", "sccache", "distcc", "icecc")


@dataclass(frozen=True)
class Tool:
    name: str
    #: Where root finds it, and the file that this resolves to.
    path: str
    real: str
    is_link: bool
    #: The result of running it with --version.
    answer: Run
    #: It is there only because the user expects it, in any version. It need not have one.
    may_be_silent: bool = False

    @property
    def version(self) -> str:
        return (
            version_in(self.answer.stdout or self.answer.stderr) if self.answer.ok or self._is_busybox else ""
        )

    @property
    def works(self) -> bool:
        """Whether it starts."""
        started = self.answer.status not in (126, 127) and self.answer.status < 128
        return self.answer.ok or self._is_busybox or (self.may_be_silent and started)

    @property
    def _is_busybox(self) -> bool:
        """BusyBox's applets have no --version, and name it in their usage text."""
        return "BusyBox v" in self.answer.output


def version_question(name: str, path: str) -> str:
    return f"{shlex.quote(path)} {_VERSION_OPTIONS.get(name, '--version')}"


def version_in(text: str) -> str:
    """Returns a tool's own version: not a packager's in parentheses, nor a number in the tool's name."""
    bare = re.sub(r"\([^()\n]*\)", "", text)
    found = re.search(r"\bV(\d+(?:\.\d+)+)", bare) or re.search(r"(?<![\w./-])v?(\d+(?:\.\d+)+)", bare)
    # As in go1.24.4, jq-1.7, "perl 5 (v5.40.1)" and "less 668".
    first = text.strip().partition("\n")[0]
    found = (
        found or re.search(r"(\d+(?:\.\d+)+)", first) or re.match(r"(?:\S+ )?(?:version )?(\d+)(?!\S)", first)
    )
    return found[1] if found else ""


def satisfies(version: str, wanted: str) -> bool:
    """Returns whether `wanted` is a dotted prefix of a version: 17 accepts 17.0.6, and not 170.1."""
    return not wanted or f"{version}.".startswith(f"{wanted}.")


def program_in(command: str) -> str:
    """Returns the compiler in a value such as "ccache clang -m64"."""
    words = command.split()
    return next((word for word in words if word.rpartition("/")[2] not in LAUNCHERS), "".join(words[:1]))
