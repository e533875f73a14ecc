"""The image has what a checkout's files ask for."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

import pytest

from rolecast.checkout import bazel, cuda, offers
from rolecast.checkout.bazelrc import Setting
from rolecast.checkout.versions import clang_in, gcc_in, minor, numbers
from rolecast.verify.harness.compiler import Compiler
from rolecast.verify.harness.failures import diagnose
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.project import ProjectInImage, project_in
from rolecast.verify.harness.tools import Tool, satisfies, version_in

pytestmark = when(lambda image: image.options.project)


@pytest.fixture
def checkout(image: ImageUnderTest) -> ProjectInImage:
    return project_in(image)


def test_bazel_version(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The image has the version of Bazel that the checkout names."""
    files, wanted = checkout.project.files, checkout.project.bazel_version
    if not (files.found_any or image.options.run):
        cause = f"{files.root.name} has no file of Bazel, CMake or Python to compare with {image.noun}."
        raise Fault(cause, "Give the root of the checkout as the project.", optional=True)
    if not wanted:
        pytest.skip("The project names no version of Bazel.")
    number = re.sub(r"\.[x*]$", "", wanted.value.rpartition("/")[2])
    run = image.run("bazel --version", folder=image.folder(files={".bazelversion": wanted.value}))
    if not run.ok and diagnose(image, run).cause_id == "bazelisk-offline":
        fetch = (
            "set bazel_version_file"
            if image.has_role("bazel")
            else "run it once" + " while building the image" * (not image.is_host)
        )
        raise Fault(
            f"{wanted.place} asks for Bazel {wanted.value}, which Bazelisk must download first.",
            f"To work with no network, {fetch}.",
            run,
            optional=True,
        )
    found = version_in(run.stdout) if run.ok else ""
    if not (found and (satisfies(found, version_in(number) or number) or not number[:1].isdigit())):
        version = f'set bazel_version: "{number}"' if numbers(number) else "set bazel_version"
        fix = f"In the spec, {version}" if image.has_role("bazel") else f"Add the role bazel, and {version}"
        raise Fault(
            f"{wanted.place} asks for Bazel {wanted.value}, and {_has(image, 'bazel', 'Bazel')}.",
            _fix(
                image,
                f"Bazel {number}",
                f"{fix}. Where conda-forge lacks a version, bazel_source: release takes Bazel's own binary.",
            ),
            run,
        )


@when(lambda image: project_in(image).project.workspace_file)
def test_bazelrc(checkout: ProjectInImage) -> None:
    """Bazel can read the bazelrc files. If an import is missing, the other checks have not seen it either."""
    raise_all(
        Fault(f"{each.place}: {each.text}.", each.fix, optional=not each.stops_bazel, subject=each.place)
        for each in checkout.rc.problems(checkout.configs)
    )


def test_paths(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The paths in the checkout's bazelrc files exist. `configure` may have run on another machine."""
    rc = checkout.rc
    needed = rc.settings(checkout.configs)
    optional = [] if checkout.configs else bazel.optional_settings(rc, checkout.architecture)
    faults: dict[str, Fault] = {}
    for setting in [*needed, *optional]:
        names_path = bazel.COMPILERS.fullmatch(setting.name) or bazel.PLACES.fullmatch(setting.name)
        if names_path and setting.value not in faults and (fault := _path_fault(image, setting)):
            # What a plain build sets through a config of its own needs no --config from the user.
            where = setting.place if setting in rc.settings() else setting.source
            faults[setting.value] = replace(
                fault, cause=f"{where}: {fault.cause}", optional=setting not in needed, subject=setting.value
            )
    raise_all(faults.values())


@when(lambda image: project_in(image).project.python.pinned or project_in(image).project.python.limits)
def test_python(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The image's Python is one that the checkout takes. A third number in .python-version is ignored."""
    needs = checkout.project.python
    found = image.tools["python3"].version if image.has("python3") else ""
    unmet = [(each.place, each.value) for each in needs.pinned[:1] if not satisfies(found, minor(each.value))]
    unmet += [(limit.place, limit.text) for limit in needs.limits if not (found and limit.allows(found))]
    if unmet:
        asked = [minor(each.value) for each in needs.pinned[:1] if each.value != "3"] or offers.PYTHONS
        fitting = [v for v in asked if v in offers.PYTHONS and all(limit.allows(v) for limit in needs.limits)]
        fix = f"None of the Pythons that can be had fits: {', '.join(sorted(offers.PYTHONS, key=numbers))}."
        asks = ", ".join(f"{place} asks for Python {text}" for place, text in unmet)
        raise Fault(
            f"{asks}, and {_has(image, 'python3', 'Python')}.",
            _fix(
                image,
                "such a Python",
                f'In the spec, set install_deps_python: "{fitting[0]}".' if fitting else fix,
            ),
        )


@when(lambda image: project_in(image).project.cmake.version)
def test_cmake(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The image's CMake takes the checkout's cmake_minimum_required."""
    wanted = checkout.project.cmake.version
    assert wanted
    oldest, _, newest = wanted.value.partition("...")
    found = numbers(image.tools["cmake"].version) if image.has("cmake") else ()
    if found < numbers(oldest):
        asks, package = f"CMake {oldest} or later", f"cmake>={oldest}"
    elif (
        found >= (4,)
        and numbers(newest or oldest) < (3, 5)
        and "CMAKE_POLICY_VERSION_MINIMUM" not in image.env
    ):
        asks, package = f"the behaviour of CMake {newest or oldest}, which CMake 4 has dropped", "cmake<4"
    else:
        return
    raise Fault(
        f"{wanted.place} asks for {asks}, and {_has(image, 'cmake', 'CMake')}.",
        _fix(image, package, f'In the spec, add "{package}" to install_deps_conda.'),
        optional=bool(checkout.project.bazel_version),  # such a project can be built without CMake
    )


@when(lambda image: _cuda_need(project_in(image)))
def test_cuda(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The image has the CUDA that the build needs, or the one that it downloads is the image's choice."""
    need = _cuda_need(checkout)
    assert need
    asks = f"CUDA {need.version.value}{' or later' * need.or_later}" if need.version else "CUDA"
    place = need.version.place if need.version else need.place
    if need.downloads:
        ours = image.features("cuda").get("hermetic", {}).get("HERMETIC_CUDA_VERSION")
        if ours and not cuda.accepts(need, ours):
            config = image.features("cuda").get("bazel_config")
            last = f" To build with {ours}, give --config={config} last." if config else ""
            cause = f"{place} makes Bazel download {asks}, and overrules the image's {ours}."
            raise Fault(cause, _cuda_fix(image, need) + last, optional=True)
    elif not (image.has("nvcc") and cuda.accepts(need, image.tools["nvcc"].version)):
        raise Fault(f"{place} asks for {asks}, and {_has(image, 'nvcc', 'nvcc')}.", _cuda_fix(image, need))


@when(lambda image: project_in(image).project.workspace_file)
def test_downloads(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """The build uses the image's compilers, and does not download others in their place."""
    raise_all(_unused_toolchains(image, checkout))


@when(lambda image: bazel.is_on(project_in(image).variables, "TF_NEED_SYCL"))
def test_sycl(image: ImageUnderTest, checkout: ProjectInImage) -> None:
    """A SYCL build downloads oneAPI, or can take the image's."""
    variables, registered = checkout.variables, checkout.project.registered_toolchain
    if bazel.is_on(variables, "SYCL_BUILD_HERMETIC"):
        return
    place = (variables.get("SYCL_BUILD_HERMETIC") or variables["TF_NEED_SYCL"]).source
    if registered and registered.value == "rules_ml_toolchain":
        raise Fault(
            f"{place} asks for a SYCL build that is not hermetic, which rules_ml_toolchain refuses.",
            f"Give {_option_that_sets(checkout, 'SYCL_BUILD_HERMETIC', '1')} last.",
        )
    if not image.has("icpx"):
        raise Fault(
            f"{place} asks for SYCL, and {image.noun} has no icpx.",
            _fix(image, "oneAPI's icpx", "Add the role oneAPI to the spec."),
        )


def _unused_toolchains(image: ImageUnderTest, checkout: ProjectInImage) -> Iterator[Fault]:
    variables = checkout.variables
    reason = bazel.downloaded_compiler(variables, checkout.project.registered_toolchain)
    if reason and (compiler := next(filter(image.has, ("clang", "gcc")), None)):
        switchable = bazel.HERMETIC_CC in variables or "rules_ml_toolchain" in reason.value
        option = _option_that_sets(checkout, bazel.HERMETIC_CC, "0")
        remedy = f"give {option}" if switchable else "do not register that toolchain"
        yield Fault(
            f"{reason.place}: {reason.value} makes Bazel download its own C++ compiler, "
            f"and leave {image.noun}'s {compiler} {image.tools[compiler].version} unused.",
            f"To build with {image.noun}'s, {remedy}. If the download is what you want, waive this finding.",
            optional=True,
            subject="compiler",
        )
    if (need := cuda.from_bazel(variables)) and need.downloads and image.has("nvcc"):
        yield Fault(
            f"{need.place}: Bazel will download a CUDA of its own, "
            f"and leave {image.noun}'s {image.tools['nvcc'].version} unused.",
            "If nothing else needs nvcc, set cuda_source: hermetic, which installs no toolkit.",
            optional=True,
            subject="cuda",
        )
    if bazel.is_on(variables, "SYCL_BUILD_HERMETIC") and image.has("icpx"):
        yield Fault(
            f"{variables['SYCL_BUILD_HERMETIC'].source}: Bazel will download a oneAPI of its own, "
            f"and leave {image.noun}'s {image.tools['icpx'].version} unused.",
            "If nothing else needs icpx, take the role oneAPI out of the spec.",
            optional=True,
            subject="oneapi",
        )


def _option_that_sets(checkout: ProjectInImage, name: str, value: str) -> str:
    config = bazel.config_that_sets(checkout.rc, checkout.architecture, name, value, checkout.configs)
    return f"--config={config}" if config else f"--repo_env={name}={value}"


def _cuda_need(checkout: ProjectInImage) -> cuda.CudaNeed | None:
    return cuda.from_bazel(checkout.variables) or cuda.from_cmake(checkout.project.cmake)


def _cuda_fix(image: ImageUnderTest, need: cuda.CudaNeed) -> str:
    if image.is_host:
        return "Install that CUDA toolkit, and put its bin folder first on PATH."
    if not (version := offers.cuda_for(need)):
        return f"No cuda_version fits. {offers.cuda_hint()}"
    if not image.has_role("cuda"):
        return f'Add the role cuda to the spec, with cuda_version: "{version}".'
    installs = " and cuda_source: conda" * (not need.downloads and not image.has("nvcc"))
    return f'In the spec, set cuda_version: "{version}"{installs}.'


def _has(image: ImageUnderTest, tool: str, name: str) -> str:
    if image.has(tool):
        return f"{image.noun} has {name} {image.tools[tool].version}"
    if tool in image.tools:
        return f"{image.noun} has {image.tools[tool].path}, which does not start"
    return f"{image.noun} has no {name}"


def _fix(image: ImageUnderTest, wanted: str, in_spec: str) -> str:
    """Returns how to get what is wanted: by the spec for an image, and by hand on the machine itself."""
    return f"Install {wanted}, and put it first on PATH." if image.is_host else in_spec


def _path_fault(image: ImageUnderTest, setting: Setting) -> Fault | None:
    if "%workspace%" in setting.value or (setting.name == "BAZEL_COMPILER" and "/" not in setting.value):
        return None
    value = shlex.quote(setting.value)
    if "/" in setting.value and not setting.value.startswith("/"):
        return None  # in the checkout, which the container does not have
    run = image.run(f"test -e {value} && echo {value}" if "/" in setting.value else f"command -v -- {value}")
    if not run.ok:
        cause = f"{setting.name} is {setting.value}, which does not exist in {image.noun}."
        return Fault(cause, _path_fix(image, setting), run)
    if bazel.COMPILERS.fullmatch(setting.name):
        path = run.stdout.strip()
        tool = Tool(setting.name, path, path, False, image.run(f"{shlex.quote(path)} --version"))
        try:
            Compiler(image, setting.name, shlex.quote(path), "c", tool).prove_real_path()
        except Fault as fault:
            return replace(fault, fix=f"{fault.fix} A line in .bazelrc.user overrules the project's.")
    return None


def _path_fix(image: ImageUnderTest, setting: Setting) -> str:
    """Returns the role variable that brings the path, or the image's own path for that tool."""
    name, value = setting.name, setting.value
    clang, gcc = clang_in(value), gcc_in(value)
    tool = next((t for t in ("clang++", "clang", "g++", "gcc", "python3") if t.rstrip("3") in value), "")
    ours = image.tools[tool] if image.has(tool) else None
    other = f"set {name} to {ours.real if tool == 'clang' else ours.path}" if ours else f"change {name}"
    if image.is_host:
        return f"Install {value}. Or, in the bazelrc, {other}."
    if clang and int(clang) < offers.OLDEST_CLANG:
        return f"clang_version can be {offers.OLDEST_CLANG} or later, not {clang}. In the bazelrc, {other}."
    if clang and not (ours and satisfies(ours.version, clang)):
        # conda-forge's clang is not under /usr.
        source = "" if clang in offers.BASE_CLANGS else " and clang_source: llvm"
        return f"In the spec, set clang_version: {clang}{source}. Or, in the bazelrc, {other}."
    if gcc:
        return f"In the spec, add g++-{gcc} to install_deps_packages. Or, in the bazelrc, {other}."
    if name in ("CUDA_TOOLKIT_PATH", "LOCAL_CUDA_PATH"):
        return f"The role cuda installs its cuda_version in /usr/local/cuda. Set {name} to that."
    if name == "SYCL_TOOLKIT_PATH":
        return f"Add the role oneAPI to the spec, and remove {name} from the bazelrc: the role sets it."
    return f"In the bazelrc, {other}. Or add the package that has this path to install_deps_packages."
