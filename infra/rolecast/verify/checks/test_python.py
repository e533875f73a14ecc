"""Python, its extensions, virtual environments and pip."""

import re
import shlex
from dataclasses import replace
from functools import partial

import pytest

from rolecast.verify.harness.compiler import chosen, chosen_cc
from rolecast.verify.harness.executables import DRIVERS
from rolecast.verify.harness.executor import ROOT, SAMPLES, UNKNOWN_UID, Run, RunContext
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault, optional, raise_all
from rolecast.verify.harness.fixtures import each, when
from rolecast.verify.harness.gpu import has_gpu
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.interpreter import MODULES, about, describe, promised, python, wheel_of
from rolecast.verify.harness.tools import program_in

#: The build settings that setuptools runs as commands.
BUILD_TOOLS = ("CC", "CXX", "LDSHARED", "LDCXXSHARED", "AR", "RANLIB")
#: pip's settings that should not reach every install, and what they do.
HARMFUL_SETTINGS = {
    "user": "makes every install in a virtual environment fail",
    "target": "sends every install to one folder, whatever the environment",
    "prefix": "sends every install to one folder, whatever the environment",
    "root": "sends every install to one folder, whatever the environment",
    "ignore-installed": "makes pip overwrite installed packages without removing their files",
    "force-reinstall": "makes pip replace every dependency at each install",
    "no-deps": "makes pip leave out dependencies",
    "dry-run": "makes pip install nothing",
}

pytestmark = when(python)
#: A Python with neither pip nor a compiler beside it is only there to run scripts.
for_developers = when(lambda image: chosen(image, "c") or {"pip", "pip3"} & {*image.tools} or promised(image))


def test_starts(image: ImageUnderTest) -> None:
    """Python runs a script. --version alone works even without the standard library."""
    prefix = about(image)["prefix"]
    run = describe(image)
    if complaint := re.search(r"(?m)^Error (in \w+customize|processing line).*", run.stderr):
        cause = f"Python complains at every start: {complaint[0]}"
        raise Fault(cause, "Correct or remove that sitecustomize or .pth file.", run, optional=True)
    if promised(image) not in ("", prefix):
        cause = f"A role promises the environment {promised(image)}, and {python(image)} is that of {prefix}."
        raise Fault(cause, f"Put {promised(image)}/bin first on PATH.", image.tools[python(image)].answer)


@when(chosen_cc)
def test_name(image: ImageUnderTest) -> None:
    """There is a `python`, which build scripts and Bazel's older rules ask for."""
    if "python" not in image.tools:
        cause = "There is python3, but no command named python."
        raise Fault(cause, f"{image.advice('python-is-python3')}.", Run("command -v python"), optional=True)


@for_developers
def test_modules(image: ImageUnderTest) -> None:
    """ssl and the like import. A build from source omits each module whose headers are missing."""
    raise_all(
        Fault(
            f"Python cannot import {name}: {error}",
            "Reinstall Python and the library that it names; "
            f"for one built from source, the headers must come first. {image.advice(MODULES[name])}.",
            Run(f"{python(image)} -c 'import {name}'", 1, stderr=error),
            optional=True,
            subject=name,
        )
        for name, error in about(image)["broken"].items()
    )


@when(lambda image: image.search_path("PYTHONPATH"))
def test_path(image: ImageUnderTest) -> None:
    """PYTHONPATH hides no standard module, and names no folder of another Python version."""
    facts = about(image)
    wrong = [f"{file} shadows a module of the standard library" for file in facts["shadows"]]
    wrong += [
        f"{folder} is for Python {found[1]}, not {facts['version']}"
        for folder in image.search_path("PYTHONPATH")
        if (found := re.search(r"python(\d\.\d+)", folder)) and found[1] != facts["version"]
    ]
    if wrong:
        run = Run("printenv PYTHONPATH", stdout=image.env["PYTHONPATH"])
        raise Fault(
            f"On PYTHONPATH, {wrong[0]}.", "Take that folder off PYTHONPATH.", run, True, "PYTHONPATH"
        )


@when(chosen_cc)
@each("context", lambda image: image.contexts)
def test_extension(image: ImageUnderTest, context: RunContext) -> None:
    """An extension builds against the headers that Python names, and imports."""
    for needed in (ROOT, context):
        image.once(("extension", needed), partial(build_extension, image, needed))


def build_extension(image: ImageUnderTest, context: RunContext) -> None:
    facts, compiler = about(image), chosen_cc(image)[0]
    compiler.prove()
    includes = shlex.join(f"-I{folder}" for folder in facts["include"])
    build = f"{compiler.command} -shared -fPIC {includes} {SAMPLES}/extension/greeting.c -o greeting.so"
    script = f"{build} && PYTHONPATH=. {python(image)} -c 'import greeting; print(greeting.greet())'"
    with optional(unless=promised(image)):
        require(
            image, script, context, prints="hello\n", facts={"python": facts["version"], **compiler.facts}
        )


@when(chosen_cc)
def test_setuptools(image: ImageUnderTest) -> None:
    """setuptools mixes CC and the image's flags with the compiler and flags that Python was built with."""
    if not about(image)["setuptools"]:
        pytest.skip("setuptools is not installed; pip fetches it when a build needs it.")
    test_extension(image, ROOT)
    script = f"{python(image)} {SAMPLES}/extension/setup.py -q build_ext --build-lib . --build-temp objects"
    with optional():
        require(image, script, timeout_factor=2)


@when(chosen_cc)
def test_build_tools(image: ImageUnderTest) -> None:
    """The tools in Python's build settings exist. They are those of the machine that built that Python."""
    settings = about(image)["settings"]
    named = {name: program_in(settings[name]) for name in BUILD_TOOLS if settings[name].strip()}
    # setuptools prefers a variable, and links with the variable's compiler if it linked with the setting's.
    replaced = {program for name, program in named.items() if name in ("CC", "CXX") and image.env.get(name)}
    needed = {n: p for n, p in named.items() if not image.env.get(n) and p not in replaced and p != ":"}
    if not chosen(image, "c++"):
        needed = {name: program for name, program in needed.items() if "CXX" not in name}
    looks = {name: f'test -x "$(command -v {shlex.quote(program)})"' for name, program in needed.items()}
    runs = image.run_all(looks.values())
    raise_all(
        Fault(
            f"Python's build settings (sysconfig) name {needed[name]} as {name}, and there is no such "
            "program, so source packages that need it do not build.",
            f"Install {needed[name]}, or set {name} in {image.env_source} to a program that exists.",
            runs[look],
            optional=True,
            subject=needed[name],
        )
        for name, look in looks.items()
        if not runs[look].ok
    )


@when(chosen_cc)
def test_embedding(image: ImageUnderTest) -> None:
    """A program links libpython from where Python says it is, as CMake's FindPython and PyO3 do."""
    test_extension(image, ROOT)
    facts, compiler = about(image), chosen_cc(image)[0]
    settings = facts["settings"]
    if settings["Py_ENABLE_SHARED"]:
        flags = [f"-I{folder}" for folder in facts["include"]]
        flags += [f"-L{settings['LIBDIR']}", f"-Wl,-rpath,{settings['LIBDIR']}"]
        with optional():
            compiler.run("embed.c", shlex.join([*flags, f"-lpython{settings['LDVERSION']}"]))


@when(lambda image: "python3-config" in image.helpers)
def test_config(image: ImageUnderTest) -> None:
    """python3-config describes `python`. Makefiles ask it where the headers are."""
    facts = about(image)
    with optional():
        run = require(image, "python3-config --extension-suffix")
    if run.stdout.strip() != facts["settings"]["EXT_SUFFIX"]:
        raise Fault(
            f"{image.helpers['python3-config']} belongs to another Python: it builds for "
            f"{run.stdout.strip()}, and {python(image)} is version {facts['version']}.",
            f"Put a link to python{facts['version']}-config first on PATH, under the name python3-config.",
            run,
            optional=True,
        )


@pytest.mark.slow
def test_imports(image: ImageUnderTest) -> None:
    """Well-known packages with native code import. pip does not see whether their binary parts fit."""
    faults = []
    for name in about(image)["packages"]:
        try:
            require(image, f"{python(image)} -c 'import {name}'", timeout_factor=3)
        except Fault as fault:
            if fault.run and DRIVERS.search(fault.run.output) and not has_gpu(image):
                continue
            cause = f"The Python package {name} does not import. {fault.cause}"
            known = fault.cause_id or fault.subject
            fix = (
                fault.fix if known else f"Reinstall {name} with pip, and the packages that the output names."
            )
            faults.append(replace(fault, cause=cause, fix=fix, optional=True, subject=name))
    raise_all(faults)


@for_developers
def test_pip(image: ImageUnderTest) -> None:
    """`pip install` puts packages where `python` looks."""
    about(image)
    name = python(image)
    module = image.run(f"{name} -m pip --version")
    for pip in (image.tools[pip] for pip in ("pip", "pip3") if image.has(pip)):
        if pip.answer.stdout.strip() != module.stdout.strip():
            raise Fault(
                f"{pip.path} is the pip of another Python: what it installs, "
                f"{image.tools[name].path} does not see.",
                f"Give that Python its own pip (`{name} -m ensurepip --default-pip`), "
                "and put it first on PATH.",
                Run(
                    f"{pip.name} --version; {module.command}", stdout=f"{pip.answer.output}\n{module.output}"
                ),
                subject=pip.path,
            )
    with optional(unless=promised(image)):
        if not module.ok:
            require(image, module.command)


@when(lambda image: image.has("pip"))
def test_pip_settings(image: ImageUnderTest) -> None:
    """No setting that was meant for one install stayed behind in a PIP_* variable or a pip.conf."""
    run = image.run("pip config list")
    faults = []
    for section, name, value in re.findall(r"(?m)^(:env:|global|install)\.([\w-]+)='(.*)'$", run.stdout):
        if name in HARMFUL_SETTINGS and value.lower() not in ("", "0", "false", "no", "off"):
            source = f"PIP_{name.upper().replace('-', '_')}" if section == ":env:" else f"pip.conf's {name}"
            cause = f"{source} is {value}, which {HARMFUL_SETTINGS[name]}."
            fix = f"Remove it, and give --{name} to the pip command that needs it."
            faults.append(Fault(cause, fix, run, optional=True, subject=source))
    raise_all(faults)


@pytest.mark.slow
@when(lambda image: image.has("pip"))
def test_requirements(image: ImageUnderTest) -> None:
    """No installed versions conflict, as they may after several pip calls."""
    about(image)
    run = image.run("pip --disable-pip-version-check check", timeout_factor=2)
    # A package that is absent altogether may have been left out on purpose, with --no-deps.
    if conflict := re.search(r"(?m)^\S+ \S+ has requirement .*", run.stdout):
        cause = f"Python packages conflict, says `pip check`: {conflict[0]}"
        raise Fault(
            cause, "Install them in one pip call, so that it resolves them together.", run, optional=True
        )


@pytest.mark.slow
@for_developers
def test_venv(image: ImageUnderTest) -> None:
    """Any user makes a virtual environment, and installs a wheel in it with its pip."""
    version = about(image)["version"]
    wheel = wheel_of("greeting", 'print("hello")\n')
    path = f"{image.folder(files=wheel)}/*.whl"
    steps = [
        f"{python(image)} -m venv env",
        f"env/bin/pip --disable-pip-version-check install -q --no-index --no-cache-dir {path}",
        "env/bin/python -m greeting",
    ]
    with optional(unless=promised(image)):
        require(
            image,
            " && ".join(steps),
            UNKNOWN_UID,
            prints="hello\n",
            facts={"python": version},
            timeout_factor=3,
        )
