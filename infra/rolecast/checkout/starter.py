"""Chooses the roles, versions and packages that fit a checkout, for `init --project`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rolecast.checkout import bazel, cuda, offers
from rolecast.checkout.bazelrc import Setting
from rolecast.checkout.draft import Draft, printable
from rolecast.checkout.files import Found
from rolecast.checkout.project import Project
from rolecast.checkout.requirements import is_installable
from rolecast.checkout.versions import clang_in, gcc_in, minor, numbers
from rolecast.errors import UsageError

#: The roles in order: those that change most often go last.
_ROLE_ORDER = (
    *("install_deps_tools", "clang-17", "bazel", "cuda", "oneAPI"),
    *("install_deps_packages", "install_deps_pip", "configure_env"),
)
_DEFAULT_CLANG = "17"
#: The Debian package with which `find_package(NAME)` succeeds.
_DEBIAN_PACKAGES = {
    "absl": "libabsl-dev",
    "benchmark": "libbenchmark-dev",
    "BISON": "bison",
    "BLAS": "libopenblas-dev",
    "Boost": "libboost-all-dev",
    "BZip2": "libbz2-dev",
    "Catch2": "libcatch2-dev",
    "CURL": "libcurl4-openssl-dev",
    "Doxygen": "doxygen",
    "Eigen3": "libeigen3-dev",
    "EXPAT": "libexpat1-dev",
    "FLEX": "flex",
    "fmt": "libfmt-dev",
    "gflags": "libgflags-dev",
    "GTest": "libgmock-dev",
    "JPEG": "libjpeg-dev",
    "LAPACK": "libopenblas-dev",
    "LibXml2": "libxml2-dev",
    "MPI": "libopenmpi-dev",
    "nlohmann_json": "nlohmann-json3-dev",
    "OpenSSL": "libssl-dev",
    "PNG": "libpng-dev",
    "Protobuf": "libprotobuf-dev protobuf-compiler",
    "pybind11": "pybind11-dev",
    "spdlog": "libspdlog-dev",
    "SQLite3": "libsqlite3-dev",
    "TBB": "libtbb-dev",
    "ZLIB": "zlib1g-dev",
}
#: The roles bring these.
_FROM_ROLES = (
    *("CUDA", "CUDAToolkit", "Git", "IntelSYCL", "OpenMP", "PkgConfig", "Threads"),
    *("Python", "Python3", "PythonInterp", "PythonLibs"),
)


def spec_for(root: Path, configs: Sequence[str] = ()) -> tuple[str, list[str]]:
    """Returns the text of a spec for the current folder that fits a checkout, and notes for the user."""
    project = Project(root)
    if not project.files.found_any:
        raise UsageError(
            f"{root} has none of the files that say what a project needs",
            "give the folder that holds .bazelversion, CMakeLists.txt, pyproject.toml or requirements.txt.",
        )
    folder = os.path.relpath(project.files.root)
    draft = _Starter(project, configs).draft
    _add_packages(project, folder, draft)
    for package in ("nano", "bash-completion"):
        draft.add("install_deps_interactive", package, "for `rolecast shell`")
    return draft.as_yaml(folder), [printable(note) for note in draft.notes]


class _Starter:
    def __init__(self, project: Project, configs: Sequence[str]) -> None:
        self._project, self._rc = project, project.bazelrc_for(None)
        self._architecture = offers.architecture()
        self._rc.require([config for config in configs if not config.startswith("rolecast_")])
        self.draft = draft = Draft(configs=dict.fromkeys(configs, "given with --config"))
        draft.roles = {
            "install_deps_tools": "GCC, CMake and Python, in every image",
            "clang-17": "clang, of the version below",
            "install_deps_packages": "the list of that name, if any",
            "install_deps_pip": "pip's packages, if any",
            "configure_env": "the user and the environment, in every image",
        }
        self._choose_bazel()
        self._choose_cuda()
        self._choose_compilers()
        self._choose_python()
        self._choose_oneapi()
        draft.roles = {role: draft.roles[role] for role in _ROLE_ORDER if role in draft.roles}
        draft.notes += [
            f"{problem.place}: {problem.text}. {problem.fix}"
            for problem in self._rc.problems(list(draft.configs))
        ]

    @property
    def _variables(self) -> dict[str, Setting]:
        return self._rc.variables(list(self.draft.configs))

    def _choose_bazel(self) -> None:
        wanted, draft = self._project.bazel_version, self.draft
        if not wanted:
            if file := self._project.workspace_file:
                draft.roles["bazel"] = f"{file}; no version is named, so it is the role's default"
            return
        draft.roles["bazel"] = wanted.place
        fork, _, version = wanted.value.rpartition("/")
        is_release = re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+(rc[0-9]+)?", version)
        series = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(?:\.[x*])?|latest", version)
        if is_release and re.fullmatch(r"[A-Za-z0-9-]+", fork) and fork != "bazelbuild":
            draft.set("bazel_version", version, wanted.place)
            draft.set("bazel_source", "release", f"{wanted.place} names the fork {fork}")
            draft.set("bazel_release_url", f"https://github.com/{fork}/bazel/releases/download", wanted.place)
            return
        if not (is_release or series):
            hint = offers.ask_conda("bazel", "==0").refusal
            raise _cannot_be_had("Bazel", wanted, f"name a release, such as 7.7.1. {hint}")
        constraint = f"={series[1]}" if series and series[1] else "" if series else f"=={version}"
        answer = self._ask_conda("bazel", constraint)
        if is_release:
            draft.set("bazel_version", version, wanted.place)
            if answer.refusal:
                draft.set("bazel_source", "release", f"conda-forge lacks {version}")
                draft.notes.append(
                    f"Bazel {version} is the release binary, since conda-forge lacks it. {answer.refusal}"
                )
        elif answer.refusal:
            raise _cannot_be_had("Bazel", wanted, f"name a release in full, for its binary. {answer.refusal}")
        elif chosen := answer.version or constraint.lstrip("="):
            draft.set(
                "bazel_version", chosen, f"{wanted.place} says {version}; conda-forge's newest that fits"
            )

    def _choose_compilers(self) -> None:
        """Takes the clang that the build names, or else one that another config for this machine names."""
        cmake = self._project.cmake.variables
        needed = _compilers(self._rc.settings(list(self.draft.configs)))
        needed += [cmake[name] for name in ("CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER") if name in cmake]
        optional = _compilers(bazel.optional_settings(self._rc, self._architecture))
        if llvm := self._variables.get("LLVM_VERSION"):
            optional.insert(0, Found(f"clang-{llvm.value}", llvm.source))
        usable = [each for each in optional if int(clang_in(each.value) or 0) >= offers.OLDEST_CLANG]
        named = next((each for each in [*needed, *usable] if clang_in(each.value)), None)
        version = clang_in(named.value) if named else _DEFAULT_CLANG
        self.draft.set(
            "clang_version", version, named.place if named else "the default; the checkout names none"
        )
        if named and version not in offers.BASE_CLANGS:
            if int(version) < offers.OLDEST_CLANG:
                hint = (
                    f"clang {offers.OLDEST_CLANG} and later can; Debian has {', '.join(offers.BASE_CLANGS)}."
                )
                raise _cannot_be_had("clang", Found(version, named.place), hint)
            if named.value.startswith("/usr/") and named in needed:
                self.draft.set(
                    "clang_source", "llvm", f"Debian lacks it, and LLVM's packages have {named.value}"
                )
            elif refusal := self._ask_conda("clang", f"={version}").refusal:
                raise _cannot_be_had("clang", Found(version, named.place), refusal)
            else:
                self.draft.set("clang_source", "conda", f"Debian lacks clang {version}")
        for each in needed:
            if (gcc := gcc_in(each.value)) in offers.BASE_GCCS:
                self.draft.add("install_deps_packages", f"g++-{gcc}", each.place)
            elif gcc:
                raise _cannot_be_had(
                    "GCC", Found(gcc, each.place), f"Debian has {', '.join(offers.BASE_GCCS)}."
                )
        if reason := bazel.downloaded_compiler(self._variables, self._project.registered_toolchain):
            self.draft.notes.append(
                f"{reason.place}: Bazel will download its own C++ compiler, and leave the image's unused."
            )

    def _choose_python(self) -> None:
        needs, draft = self._project.python, self.draft
        hermetic = self._variables.get("HERMETIC_PYTHON_VERSION")
        in_rc = [Found(minor(hermetic.value), hermetic.source)] if hermetic and minor(hermetic.value) else []
        draft.notes += [
            f'{each.place}: "{each.value}" is no version of CPython, and is left out.'
            for each in needs.others
        ]
        limits = "; ".join(f"{limit.place} allows {limit.text}" for limit in needs.limits)
        pinned = [each for each in needs.pinned or in_rc if each.value != "3"]
        if pinned:
            for limit in needs.limits:
                if not limit.allows(pinned[0].value):
                    raise UsageError(
                        f"{pinned[0].place} asks for Python {pinned[0].value}, "
                        f"and {limit.place} for {limit.text}",
                        "change one of them.",
                    )
            draft.set("install_deps_python", *self._installable_python(pinned[0]))
            for each in pinned[1:]:
                if numbers(each.value) < (3, 8):
                    draft.notes.append(
                        f"{each.place}: Python {each.value} is older than 3.8, and is left out."
                    )
                elif minor(each.value) != minor(pinned[0].value):
                    draft.add("install_deps_extra_pythons", minor(each.value), each.place)
        elif fitting := [v for v in offers.PYTHONS if all(limit.allows(v) for limit in needs.limits)]:
            draft.set("install_deps_python", fitting[0], limits or "Debian's; the checkout names none")
        elif exact := next(filter(None, (limit.exact_version for limit in needs.limits)), None):
            draft.set("install_deps_python", *self._installable_python(exact))
        else:
            raise UsageError(f"no Python that can be had fits: {limits}", _pythons_hint())

    def _installable_python(self, wanted: Found) -> tuple[str, str]:
        """Returns the version to ask the role for, and the comment."""
        if numbers(wanted.value) < (3, 8):
            raise _cannot_be_had("Python", wanted, _pythons_hint())
        if wanted.value == offers.BASE_PYTHON or not self._ask_conda("python", f"={wanted.value}").refusal:
            return wanted.value, wanted.place
        if refusal := self._ask_conda("python", f"={minor(wanted.value)}").refusal:
            raise _cannot_be_had("Python", wanted, refusal)
        return minor(wanted.value), f"{wanted.place} says {wanted.value}, which conda-forge lacks"

    def _choose_cuda(self) -> None:
        draft, wheels = self.draft, cuda.of_wheels(self._project.requirements)
        need = cuda.from_bazel(self._variables) or cuda.from_cmake(self._project.cmake)
        if not need and not draft.configs:
            need = self._optional_cuda()
        if wheels and not offers.has_cuda(wheels.value):
            draft.notes.append(
                f"{wheels.place}: the wheels are for CUDA {wheels.value}. {offers.cuda_hint()}"
            )
        elif wheels and not need:
            need = cuda.CudaNeed(wheels.place, wheels)
        elif wheels and need and cuda.accepts(need, wheels.value) and (need.or_later or not need.version):
            need = cuda.CudaNeed(need.place, wheels, downloads=need.downloads, capabilities=need.capabilities)
        if not need:
            return
        draft.roles["cuda"] = need.place
        if not (version := offers.cuda_for(need)):
            assert need.version
            raise _cannot_be_had("CUDA", need.version, offers.cuda_hint())
        why = need.version.place if need.version else "the default; the checkout names none"
        if need.version and version != need.version.value:
            why += f" says {need.version.value}{' or later' * need.or_later}"
        draft.set("cuda_version", version, why)
        if need.downloads:
            draft.set("cuda_source", "hermetic", f"{need.place}: Bazel downloads CUDA, so none is installed")
            for library in ("cudnn", "nccl"):
                setting = self._variables.get(f"HERMETIC_{library.upper()}_VERSION")
                if setting and offers.cuda_takes(version, library, setting.value):
                    draft.set(f"cuda_{library}_version", setting.value, setting.source)
        elif self._ask_conda("cuda-nvcc-impl", f"={minor(version)}").refusal:
            draft.set("cuda_source", "redist", f"conda-forge lacks {minor(version)}, so it comes from NVIDIA")
        if listed := need.capabilities:
            for name in re.findall(r"[^\s,;]+", listed.value):
                if offers.cuda_compiles_for(version, name):
                    draft.add("cuda_compute_capabilities", name, listed.place)
                else:
                    draft.notes.append(
                        f"{listed.place}: CUDA {version} cannot compile for {name}, which is left out."
                    )

    def _optional_cuda(self) -> cuda.CudaNeed | None:
        """Returns what the plainest config for CUDA needs. It gates the tag if it needs nothing installed."""
        local = sorted(bazel.local_configs(self._rc, self._architecture), key=lambda c: (c != "cuda", len(c)))
        needs = {c: need for c in local if (need := cuda.from_bazel(self._rc.variables([c])))}
        for config, need in needs.items():
            if need.version and offers.cuda_for(need):
                if need.downloads and re.fullmatch(r"[\w.+-]+", config):
                    self.draft.configs[config] = f"{need.place}; `init --config NAME` takes another"
                return need
        for config, need in list(needs.items())[:1]:
            asks = f"CUDA {need.version.value}" if need.version else "CUDA, and names no version"
            self.draft.notes.append(
                f"--config={config} needs {asks}, so it is left out. {offers.cuda_hint()}"
            )
        return None

    def _choose_oneapi(self) -> None:
        variables = self._variables
        if package := self._project.cmake.packages.get("IntelSYCL"):
            self.draft.roles["oneAPI"] = package.place
        elif bazel.is_on(variables, "SYCL_BUILD_HERMETIC"):
            place = variables["SYCL_BUILD_HERMETIC"].source
            self.draft.notes.append(f"{place}: Bazel downloads oneAPI, so none is installed.")
        elif bazel.is_on(variables, "TF_NEED_SYCL"):
            self.draft.roles["oneAPI"] = variables["TF_NEED_SYCL"].source

    def _ask_conda(self, package: str, constraint: str) -> offers.CondaAnswer:
        answer = offers.ask_conda(package, constraint)
        if answer.error:
            self.draft.notes.append(
                f"conda-forge could not be asked for {package}{constraint}: {answer.error}"
            )
        return answer


def _compilers(settings: Sequence[Setting]) -> list[Found]:
    return [Found(each.value, each.source) for each in settings if bazel.COMPILERS.fullmatch(each.name)]


def _cannot_be_had(tool: str, wanted: Found, hint: str) -> UsageError:
    return UsageError(
        f"{wanted.place} asks for {tool} {printable(wanted.value[:80])}, which cannot be had", hint.strip()
    )


def _pythons_hint() -> str:
    return f"these can be had: {', '.join(sorted(offers.PYTHONS, key=numbers))}."


def _add_packages(project: Project, folder: str, draft: Draft) -> None:
    """Adds the packages to a draft. `folder` is the checkout's path from the spec."""
    _add_for_cmake(project, draft)
    hashed = [file.name for file in project.requirements if file.has_hashes and not file.local]
    for file in project.requirements:
        if hashed and not file.has_hashes:
            draft.notes.append(f"{file.name} is left out: {hashed[0]} has hashes, so pip wants them for all.")
        elif file.local:
            for package in file.packages:
                _add_for_pip(package, draft)
            draft.notes += [
                f'{line.place}: "{line.value}" is left out, since {file.name} needs the checkout and was not '
                "taken whole."
                for line in [*file.local, *file.options]
            ]
        else:
            path = os.path.normpath(os.path.join(folder, file.name))
            draft.add("install_deps_pip_requirements", path, "in the checkout")
    if hashed and project.python.packages:
        draft.notes.append(
            f"pyproject.toml's packages are left out: {hashed[0]} has hashes, and they have none."
        )
    else:
        for package in project.python.packages:
            _add_for_pip(package, draft)


def _add_for_cmake(project: Project, draft: Draft) -> None:
    cmake = project.cmake
    if cmake.version and (oldest := numbers(cmake.version.value)) > numbers(offers.BASE_CMAKE):
        wanted = ".".join(map(str, oldest))
        draft.add(
            "install_deps_conda", f"cmake>={wanted}", f"{cmake.version.place}; Debian has {offers.BASE_CMAKE}"
        )
    if place := cmake.languages.get("Fortran"):
        draft.add("install_deps_packages", "gfortran", place)
    for name, package in cmake.packages.items():
        for each in _DEBIAN_PACKAGES.get(name, "").split():
            draft.add("install_deps_packages", each, f"{package.place} finds {name}")
        if name not in _DEBIAN_PACKAGES and name not in _FROM_ROLES:
            draft.notes.append(f"{package.place} requires {name}: add its package to install_deps_packages.")


def _add_for_pip(package: Found, draft: Draft) -> None:
    if not is_installable(package.value):
        draft.notes.append(
            f'{package.place}: pip cannot install "{package.value}" by itself, so it is left out.'
        )
    elif "@" in package.value.partition("://")[2].partition("/")[0].removeprefix("git@"):
        draft.notes.append(f"{package.place}: a URL with a login is left out.")
    else:
        draft.add("install_deps_pip", package.value, package.place)
