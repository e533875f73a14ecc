"""The tools that are looked for in any image, and how they give their versions."""

import re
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
    *("nvcc", "icx", "icpx"),
)
#: Programs that builds also run. Only the checks that use one ask for its version.
HELPERS = (
    *("gcov", "gcc-ar", "llvm-cov", "llvm-profdata", "llvm-ar", "llvm-config", "cpp", "gfortran"),
    *("ctest", "meson", "autoconf", "autoreconf", "automake", "libtoolize", "m4", "bison", "flex"),
    *("mpicc", "mpicxx", "mpirun", "protoc", "nasm", "patchelf", "sccache", "rustc", "cargo"),
    *("python3-config", "cython", "uv", "virtualenv", "wheel", "auditwheel", "pytest", "conda", "conan"),
    *("perl", "curl", "wget", "git-lfs", "patch", "tar", "xz", "zstd", "valgrind"),
)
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

    @property
    def version(self) -> str:
        return version_in(self.answer.stdout or self.answer.stderr) if self.works else ""

    @property
    def works(self) -> bool:
        """Whether it starts. BusyBox's applets have no --version, so their usage text counts too."""
        return self.answer.ok or "BusyBox v" in self.answer.output


def version_in(text: str) -> str:
    """Returns a tool's own version: not a packager's in parentheses, nor a number in the tool's name."""
    bare = re.sub(r"\([^()\n]*\)", "", text)
    found = re.search(r"\bV(\d+(?:\.\d+)+)", bare) or re.search(r"(?<![\w./-])v?(\d+(?:\.\d+)+)", bare)
    return found[1] if found else ""


def satisfies(version: str, wanted: str) -> bool:
    """Returns whether `wanted` is a dotted prefix of a version: 17 accepts 17.0.6, and not 170.1."""
    return not wanted or f"{version}.".startswith(f"{wanted}.")


def program_in(command: str) -> str:
    """Returns the compiler in a value such as "ccache clang -m64"."""
    words = command.split()
    return next((word for word in words if word.rpartition("/")[2] not in LAUNCHERS), "".join(words[:1]))
