"""The rule that says which checks an edit cannot break. docs/reference/verification.md states it."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from rolecast.verify.harness.tools import HELPERS, KNOWN
from rolecast.verify.options import selects
from rolecast.verify.reuse.layer_diff import FileChanges

Kind = Literal["variables", "system packages", "python packages"]

_C_AND_CXX = (
    "compile",
    "link",
    "runtime",
    "build",
    "bazel",
    "cuda",
    "sycl",
    "companion",
    "assist.clang-tidy",
)
#: Slow groups, each with the variables that only its own tools read. Many are names that the tool puts
#: together, which no search of the files would find.
_SLOW = {
    "framework": re.compile(
        r"(\w*TORCH|AOT|INDUCTOR|ATEN|C10|TRITON|MLIR|JAX|XLA|TF_|TPU|PJRT"
        r"|CU|DNNL|ONEDNN|HIP|ROC|HSA)\w*|MAX_JOBS"
    ),
    "language": re.compile(r"(GO|CGO|NODE|(?i:npm)_|HIP|HCC|ROC|HSA|AMD|DEVICE_LIB)\w*"),
}
_PYTHON = ("python", "wheel", "bare", "assist.gdb", "assist.gdb-string")
_INSPECTIONS = ("tools", "loader", "permissions", "system", "packages")
#: What the user expects or a role promises. They always run.
_DEMANDS = ("tools.expected", "tools.promised", "tools.start")
#: The checks that each kind of edit leaves untouched. Any other check always runs.
_UNTOUCHED: dict[Kind, tuple[str, ...]] = {
    "variables": (*_C_AND_CXX, *_SLOW, *_PYTHON, *_INSPECTIONS),
    "system packages": (*_C_AND_CXX, *_SLOW, *_PYTHON),
    "python packages": (*_C_AND_CXX, *_SLOW, "packages", "system"),
}

#: The variables that the C library, a shell or a tool under check reads. Any other is searched for.
_TOOL_VARIABLES = re.compile(
    r"""
    _*( LD|GLIBC|MALLOC|GCONV|LOC|LANG|LC_|NLS|TZ|TMP|TEMP|XDG_|BASH|ZDOT|POSIX|SSL|OPENSSL|CURL|PERL|TAR_|XZ_
      | CC|CXX|CPP|C_|CPLUS|OBJC|GCC|GXX|GCOV|GFORTRAN|GNU|COLLECT_|COMPILER|CLANG|LLVM|LLD|MOLD|BFD|RC_
      | [A-Z]*SAN_|[GK]?OMP|LIB|MAKE|CMAKE|CTEST|NINJA|MESON|PKG_?CONF|AUTO|ACLOCAL|CONFIG_|M4|S?CCACHE|DISTCC
      | ICECC|BAZEL|USE_BAZEL|TEST_TMPDIR|JAVA|JDK|GIT|GDB|DEBUGINFOD|PY|PIP|UV_|SETUPTOOLS|DISTUTILS
      | VIRTUAL_?ENV|CONDA|AUDITWHEEL|NPY|OPENBLAS|CUDA|CUDNN|NCCL|NV|PTXAS|HERMETIC|SYCL|ONEAPI|OCL|ZE_|UR_
      | TORCH_CUDA|MKL|TBB|INTEL|IC[PX]|IGC|CL_|I_MPI|O?MPI|OPAL|RUST|CARGO|CONAN|ROLECAST|QEMU ).*
    | .*PATH | [A-Z]*FLAGS | .*_(?i:proxy) | .*DEPENDENCIES.* | .*_DEPLOYMENT_TARGET | .*[^\w].*
    | AR|AS|FC|F77|F90|NM|RANLIB|STRIP|OBJDUMP|RM|LOADLIBES|TARGET_(ARCH|MACH)|OUTPUT_OPTION|DESTDIR
    | (SDK|SYS)ROOT|SOURCE_DATE_EPOCH|HOME|USER|LOGNAME|SHELL|SHELLOPTS|ENV|IFS
    """,
    re.VERBOSE,
)
#: Where the role rolecast_provide writes the variables down.
_VARIABLE_FILES = re.compile(r"/etc/rolecast/[^/]+\.json|/etc/profile\.d/rolecast\.sh")
_SITE_PACKAGES = re.compile(r".*?/lib(64)?/python[\d.]+t?/(site|dist)-packages(?=/)")
#: The entries of site-packages that act on the frameworks without being imported by name: start-up hooks,
#: and the packages that hold their libraries, headers, plugins and build tools.
_ALWAYS_LOADED = re.compile(
    r".*\.(pth|egg|egg-link)|(site|user)customize.*"
    r"|(nvidia|cuda|.*torch|.*triton|jax|intel|mkl|ninja|pybind11).*",
    re.IGNORECASE,
)
_RECORDS_AND_MANUALS = re.compile(
    r"/var/(log|lib/(dpkg|apt|rpm|dnf)|cache/(apt|debconf|ldconfig|dnf|man))(/.*)?|.*/share/(doc|man|info)(/.*)?"
)
#: Folders in which programs look files up by name, and which they do not scan.
_SEARCHED_BY_NAME = re.compile(
    r"""
    .*/(s?bin|games|libexec) | .*/(include|lib|lib64)(/\w+-linux-\w+)?(/pkgconfig|/cmake)? | /etc/alternatives
    | .*/share(/(pkgconfig|lintian/overrides|bug|menu|doc-base|(locale|bash-completion|zsh|fish)(/.*)?))?
    """,
    re.VERBOSE,
)
_PROGRAM_FOLDERS = ("/bin", "/sbin", "/games")
#: As on Linux.
_MOST_LINKS = 40
_TOOL_NAMES = (*KNOWN, *HELPERS, "gmake", "lld", "mold", "llvm", "dwp", "addr2line", "cuda")
#: Names that a tool uses as soon as they appear.
_PROBED_NAMES = re.compile(
    rf"(.*-)?({'|'.join(map(re.escape, _TOOL_NAMES))})([-.\d].*)?"
    r"|.*-linux-.*|.*\.cfg|bfd-plugins|glibc-hwcaps|gconv|locale|LLVM.*"
    r"|lib(cud|cub|cuf|cus|cup|cur(?!l)|nv|nccl|amd|hip|hsa|roc|mkl|[gi]?omp).*|rocm.*|hip.*|amdgcn"
)


@dataclass(frozen=True)
class Edit:
    """A change to an image's files that leaves some checks untouched."""

    kinds: frozenset[Kind]
    #: The outermost new paths that tools may look up, and the site-packages folders that changed.
    places: frozenset[str]
    #: The other paths that changed, which no tool looks up unless a variable names them.
    others: frozenset[str]
    #: The files and folders directly in site-packages that changed, or in which something did.
    packages: frozenset[str] = frozenset()

    @property
    def only_variables(self) -> bool:
        return self.kinds == {"variables"}

    @property
    def new_programs(self) -> list[str]:
        return [
            name for folder, name in map(posixpath.split, self.places) if folder.endswith(_PROGRAM_FOLDERS)
        ]

    def affects(self, variable: str, path: str) -> bool:
        """Returns whether something changed on, above or inside a path that a variable names."""
        changed = self.places | self.others
        if any(f"{path}/".startswith(f"{each}/") for each in changed):
            return True
        if variable == "PATH" and path.endswith(_PROGRAM_FOLDERS):
            return False  # Programs are found by name, and new names are judged one by one.
        if variable == "VIRTUAL_ENV" and "python packages" in self.kinds:
            return False  # The checks of Python run anyway.
        return any(each.startswith(f"{path}/") for each in changed)

    def touches_modules(self, imports: Collection[str]) -> bool:
        """Returns whether a changed Python package is one of these top-level modules, or needs no import."""
        known = {name.lower() for name in imports}
        names = [posixpath.basename(path) for path in self.packages]
        return any(_ALWAYS_LOADED.fullmatch(n) or re.split("[.-]", n)[0].lower() in known for n in names)

    def untouched(self, check_ids: Iterable[str]) -> list[str]:
        """Returns those of the checks that this edit cannot break."""
        tables = [_UNTOUCHED[kind] for kind in self.kinds]
        reusable = (name for name in check_ids if not any(selects(p, name) for p in _DEMANDS))
        return [name for name in reusable if all(any(selects(p, name) for p in table) for table in tables)]


def is_tool_variable(name: str) -> bool:
    return _TOOL_VARIABLES.fullmatch(name) is not None


def slow_groups_reading(variables: Collection[str]) -> set[str]:
    """Returns the slow groups of checks whose tools read one of the variables."""
    return {group for group, names in _SLOW.items() if any(map(names.fullmatch, variables))}


def paths_in(value: str) -> set[str]:
    """Returns the absolute paths in a variable's value, be it a list, a command or options such as -I/x.

    A path with a wildcard or a variable in it stands for the folder before that. The root does not count.
    """
    found = re.findall(r"""/[^\s:;,="']*""", value) + re.findall(r"(?:^|[:;])(/[^:;]*)", value)
    return {"/" + re.sub(r"[^/]*[*?\[$].*", "", path, flags=re.DOTALL).strip("/") for path in found} - {"/"}


def classify(changes: FileChanges) -> Edit | None:
    """Returns the edit that the changes amount to, or None if any of them is of no known kind."""
    kinds: set[Kind] = {"variables"}
    places: set[str] = set()
    others: set[str] = set()
    packages: set[str] = set()
    taken = _names(changes.earlier) if changes.added else set()
    new_library = any(".so" in posixpath.basename(path) for path in changes.added)
    for path in (*changes.added, *changes.altered, *changes.removed):
        if _VARIABLE_FILES.fullmatch(path):
            continue
        if site := _SITE_PACKAGES.match(path):
            kinds.add("python packages")
            places.add(site[0])
            entry = path[site.end() + 1 :].removeprefix("__pycache__").lstrip("/").partition("/")[0]
            packages.update([f"{site[0]}/{entry}"] if entry else [])
            continue
        kinds.add("system packages")
        if posixpath.dirname(path) not in changes.added:
            others.add(path)
        if _RECORDS_AND_MANUALS.fullmatch(path):
            continue
        if path == "/etc/ld.so.cache" and path in changes.altered and new_library:
            continue
        if path not in changes.added:
            return None
        folder, name = posixpath.split(path)
        if folder in changes.added or name == "share":
            continue  # Only the outermost new folder can be found by its name.
        if not _SEARCHED_BY_NAME.fullmatch(folder) or _PROBED_NAMES.fullmatch(name) or _name(path) in taken:
            return None
        places.add(path)
    old_links = (link for link in changes.links if places and link not in changes.added)
    if any(not places.isdisjoint(_route(link, changes.links)) for link in old_links):
        return None
    return Edit(frozenset(kinds), frozenset(places), frozenset(others - places), frozenset(packages))


def _route(link: str, links: Mapping[str, str]) -> Iterator[str]:
    """Yields each path that the kernel looks up as it follows a link, apart from the link's own folders."""
    here, ahead, followed = posixpath.dirname(link), [posixpath.basename(link)], 0
    while ahead and followed < _MOST_LINKS:
        path = posixpath.normpath(posixpath.join(here, ahead.pop(0)))
        yield path
        if target := links.get(path):
            here, ahead = "/" if target.startswith("/") else here, target.split("/") + ahead
            followed += 1
        else:
            here = path


def _names(paths: Collection[str]) -> set[tuple[str, str]]:
    """Returns the names of the programs, libraries and headers that a new file could hide."""
    elsewhere = re.compile(r"/(var|etc)/|.*/(share|lib/python[\d.]+)/")
    return {_name(path) for path in paths if not elsewhere.match(path)}


def _name(path: str) -> tuple[str, str]:
    """Returns a file's kind and name. To a linker, libx.so and libx.a are one name."""
    folder, _, name = path.rpartition("/")
    is_program = folder.endswith(_PROGRAM_FOLDERS) or "/libexec/" in path
    kind = "header" if "/include/" in path else "program" if is_program else "library"
    return kind, name.removesuffix(".so").removesuffix(".a")
