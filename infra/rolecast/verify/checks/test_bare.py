"""Tools work with an empty environment and a bare PATH, as in Bazel's actions, under sudo and in cron."""

import shlex
from collections import defaultdict
from dataclasses import replace
from posixpath import dirname

from rolecast.verify.harness.compiler import HELLO, Compiler, chosen_compilers
from rolecast.verify.harness.executor import ROOT, SAMPLES, Run
from rolecast.verify.harness.failures import diagnose
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.interpreter import MODULES, about, python

#: The PATH of Bazel's actions under --incompatible_strict_action_env.
PATH = "/bin:/usr/bin:/usr/local/bin"
#: What a build's steps run, besides the chosen compilers and Python.
TOOLS = ("gcc", "clang", "ld", "ld.lld", "ar", "strip", "make", "cmake", "ninja", "nvcc", "icpx")
CALLED_BY_NAME = (
    *TOOLS,
    *(
        "cc",
        "c++",
        "g++",
        "clang++",
        "as",
        "ranlib",
        "nm",
        "objcopy",
        "python",
        "pkg-config",
        "git",
        "ccache",
    ),
    *("gfortran", "hipcc", "protoc", "bison", "flex", "m4", "nasm", "perl", "patch", "patchelf", "tar"),
)

pytestmark = when(
    lambda image: image.once("env", lambda: image.run(f"{bare(image)} /bin/sh -c :")).status != 127
)


def bare(image: ImageUnderTest) -> str:
    """Returns the words that start a command in the bare environment."""
    kept = [name for name in ("TMPDIR", "HOME", "PYTHONDONTWRITEBYTECODE") if name in image.redirects]
    return " ".join([f"/usr/bin/env -i PATH={PATH}", *(f"{name}=${name}" for name in kept)])


def fault_of(image: ImageUnderTest, program: str, command: str, run: Run) -> Fault:
    """Returns the fault of a command that failed in the bare environment, with the variable that it needs."""
    tries = {name: f'{bare(image)} {name}="${name}" {command}' for name in image.env if name.isidentifier()}
    needed = next((name for name, script in tries.items() if image.run(script).ok), "")
    found = diagnose(image, replace(run, command=command))
    fixes = {
        "LD_LIBRARY_PATH": "Add the libraries' folder to /etc/ld.so.conf.d, and run ldconfig.",
        "PATH": "Link the programs that it runs into /usr/local/bin, or name them by their full paths.",
        "": found.fix,
    }
    return Fault(
        f"{program} fails with an empty environment and PATH={PATH}, as in Bazel's actions and under sudo"
        f"{f': it needs the variable {needed}' if needed else ''}. {found.cause}",
        fixes.get(needed, f"Install it so that it works without {needed}."),
        run,
        optional=True,
        subject=program,
    )


@when(lambda image: any(map(image.has, TOOLS)))
def test_tools(image: ImageUnderTest) -> None:
    tools = {image.tools[name].real: image.tools[name] for name in TOOLS if image.has(name)}
    commands = {tool.path: tool.answer.command for tool in tools.values() if tool.answer.ok}
    runs = image.run_all(f"{bare(image)} {command}" for command in commands.values())
    raise_all(
        fault_of(image, path, command, run)
        for path, command in commands.items()
        if not (run := runs[f"{bare(image)} {command}"]).ok
    )


@each("compiler", chosen_compilers)
def test_compiler(image: ImageUnderTest, compiler: Compiler) -> None:
    """The compiler finds its assembler, linker and headers, and its program finds its libraries."""
    compiler.prove()
    build = f"{shlex.quote(compiler.tool.path)} {SAMPLES}/{HELLO[compiler.language]} -o program && ./program"
    command = f"/bin/sh -c {shlex.quote(build)}"
    if not (run := image.run(f"{bare(image)} {command}")).ok:
        raise fault_of(image, compiler.tool.path, command, run)


@when(python)
def test_python(image: ImageUnderTest) -> None:
    """Python finds libpython, its standard library and the libraries of its modules."""
    modules = [name for name in MODULES if name not in about(image)["broken"]]
    path = image.tools[python(image)].path
    command = shlex.join([path, "-c", f"import {', '.join(['os', *modules])}"])
    if not (run := image.run(f"{bare(image)} {command}")).ok:
        raise fault_of(image, path, command, run)


@when(python)
@when(lambda image: image.has("bazel") or (chosen_compilers(image) and not image.roles))
def test_python3(image: ImageUnderTest) -> None:
    """`#!/usr/bin/env python3` finds a Python. Bazel starts every py_binary that way."""
    about(image)
    if (run := image.run(f"{bare(image)} python3 -c pass")).status == 127:
        raise Fault(
            f"With the bare PATH of Bazel's actions and sudo ({PATH}), /usr/bin/env starts no python3: "
            f"{run.stderr.strip()}",
            f"Run `ln -s {image.tools[python(image)].real} /usr/local/bin/python3`.",
            run,
            optional=True,
        )


@when(lambda image: not image.is_host or image.has("bazel"))
def test_commands(image: ImageUnderTest) -> None:
    """The commands that a build's steps call by name are on the bare PATH too.

    A folder that a role puts on PATH is the role's business: it links what is needed into /usr/local/bin.
    """
    of_roles = {folder for role in image.provisions for folder in role.path}
    commands = {name: path for name, path in image.view(ROOT).commands.items() if name in CALLED_BY_NAME}
    added = {n: path for n, path in commands.items() if dirname(path) not in {*PATH.split(":"), *of_roles}}
    if not added:
        return
    run = image.run(
        f"PATH={PATH}; for name in {' '.join(added)}; do command -v $name >/dev/null || echo $name; done"
    )
    lost = defaultdict(list)
    for name in run.stdout.split():
        lost[dirname(added[name])].append(name)
    raise_all(
        Fault(
            f"{', '.join(names)} {'are' if names[1:] else 'is'} only in {folder}, which is not on the bare "
            f"PATH of Bazel's actions, sudo and cron ({PATH}).",
            f"Put a link to {'each' if names[1:] else 'it'} in /usr/local/bin. "
            "nvcc and a virtual environment's python need a wrapper script instead.",
            Run(f"env -i PATH={PATH} {names[0]}", 127),
            optional=True,
            subject=folder,
        )
        for folder, names in lost.items()
    )
