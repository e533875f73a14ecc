"""Every tool starts, is what it seems, and is what was promised."""

import re
import shlex
from dataclasses import replace

from rolecast.errors import suggest
from rolecast.verify.harness.compiler import chosen_compilers
from rolecast.verify.harness.executables import SYSTEM_FOLDERS, unloadable_files
from rolecast.verify.harness.executor import ROOT, UNKNOWN_UID, Run
from rolecast.verify.harness.failures import diagnose
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, image_only, needs, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import KNOWN, Tool, program_in, satisfies, version_question

#: Variables that build systems take a command from.
COMMAND_VARIABLES = (
    *("CC", "CXX", "CPP", "FC", "AR", "AS", "LD", "NM", "RANLIB", "STRIP", "OBJCOPY"),
    *("CUDACXX", "CUDAHOSTCXX", "CLANG_COMPILER_PATH", "PYTHON_BIN_PATH", "RUSTC_WRAPPER"),
    *("CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"),
)
#: Names that must be one version of one product.
PAIRS = (("gcc", "g++"), ("clang", "clang++"), ("cc", "c++"), ("python", "python3"), ("icx", "icpx"))


def why_broken(image: ImageUnderTest, tool: Tool) -> Fault:
    unfit = unloadable_files(image, [tool.path])
    fault = replace(unfit[0], run=tool.answer) if unfit else diagnose(image, tool.answer)
    # Bazelisk is sound even if it holds no Bazel yet, but then it needs the network.
    return replace(fault, subject=tool.path, optional=fault.cause_id == "bazelisk-offline")


def require_version(image: ImageUnderTest, tool: Tool, wanted: str, source: str) -> None:
    if not tool.works:
        raise why_broken(image, tool)
    if not satisfies(tool.version, wanted):
        raise Fault(
            f"{tool.path} is version {tool.version or 'unknown'}, but {source} {tool.name} {wanted}.",
            f"Install {tool.name} {wanted} and put it first on PATH, or ask for the version that is there.",
            tool.answer,
        )


def test_start(image: ImageUnderTest) -> None:
    """Each tool that is found answers --version."""
    broken = {tool.real: tool for tool in reversed(image.tools.values()) if not tool.works}
    raise_all(why_broken(image, tool) for tool in broken.values())


@when(lambda image: image.helpers)
def test_start_helpers(image: ImageUnderTest) -> None:
    """The other programs that builds run answer --version."""
    questions = {
        name: version_question(name, path) for name, path in image.helpers.items() if name not in image.tools
    }
    answers = image.run_all(questions.values())
    helpers = [Tool(name, image.helpers[name], "", False, answers[ask]) for name, ask in questions.items()]
    raise_all(replace(why_broken(image, tool), optional=True) for tool in helpers if not tool.works)


@when(lambda image: image.tools)
def test_own_libraries(image: ImageUnderTest) -> None:
    """No tool loads another distribution's copy of a library, as happens with conda on LD_LIBRARY_PATH."""
    said = (
        (tool, re.search(r"(/\S+): no version information available", tool.answer.stderr))
        for tool in image.tools.values()
    )
    raise_all(
        Fault(
            f"{tool.path} loads {library}, which is not the build of that library that it was linked to.",
            f"Take {library.rpartition('/')[0]} off LD_LIBRARY_PATH and /etc/ld.so.conf.d.",
            tool.answer,
            optional=True,
            subject=library,
        )
        for library, tool in {found[1]: tool for tool, found in said if found}.items()
    )


@image_only
def test_links(image: ImageUnderTest) -> None:
    """No link among the system's programs and libraries dangles, as after a version was removed."""
    patterns = "/usr/bin/* /usr/lib/*-linux-*/lib*.so* /usr/lib64/lib*.so* /usr/lib/llvm-*/lib/lib*.so*"
    run = image.run(f'for path in {patterns}; do [ -e "$path" ] || [ ! -L "$path" ] || echo "$path"; done')
    faults = unloadable_files(image, run.stdout.splitlines()[:10]) if run.stdout else []
    raise_all(replace(fault, optional=True, is_evidence=True) for fault in faults)


@when(lambda image: any(re.fullmatch(r"(gcc|clang)-[\d.]+", name) for name in image.tools))
def test_plain_names(image: ImageUnderTest) -> None:
    """A numbered compiler can also be called by its plain name, unless CC and CXX name one."""
    numbered = {name.partition("-")[0]: name for name in image.tools if re.fullmatch(r"[\w+]+-[\d.]+", name)}
    raise_all(
        Fault(
            f"There is {name}, but no command named {plain}, which is what builds look for.",
            f"Run `ln -s {image.tools[name].path} /usr/local/bin/{plain}`, or set {variable}.",
            Run(f"command -v {plain}"),
            optional=True,
            subject=plain,
        )
        for plain, variable in (("gcc", "CC"), ("g++", "CXX"), ("clang", "CC"), ("clang++", "CXX"))
        if (name := numbered.get(plain)) and plain not in image.tools
        if not program_in(image.env.get(variable, "")).rpartition("/")[2].startswith(plain)
    )


@needs("gcc")
def test_cc(image: ImageUnderTest) -> None:
    """There is a `cc`, which make, Rust and many scripts call. GCC's own `make install` leaves it out."""
    if "cc" not in image.tools:
        fix = f"Run `ln -s {image.tools['gcc'].path} /usr/local/bin/cc`."
        raise Fault("There is gcc, but no command named cc.", fix, Run("command -v cc"), optional=True)


@image_only
def test_start_for_others(image: ImageUnderTest) -> None:
    """What starts for root also starts for a uid with no passwd entry."""
    tools = {tool.real: tool for tool in image.tools.values() if tool.answer.command and tool.answer.ok}
    answers = image.run_all((tool.answer.command for tool in tools.values()), UNKNOWN_UID)
    faults = {}
    for tool in tools.values():
        if not (run := answers[tool.answer.command]).ok:
            fault = diagnose(image, run)
            # Bazel as released wants USER and a home, which the caller can give it.
            lenient = tool.name == "bazel" and not image.has_role("bazel") and not fault.subject
            faults[fault.cause] = replace(fault, subject=fault.subject or tool.path, optional=lenient)
    raise_all(faults.values())


def test_files(image: ImageUnderTest) -> None:
    """No dangling link, lost interpreter or foreign binary is among the tools, or in an added folder."""
    folders = image.search_path("PATH")
    added = [folder for folder in folders if folder not in SYSTEM_FOLDERS]
    libraries = dict.fromkeys(["/usr/local/lib", *image.search_path("LD_LIBRARY_PATH")])
    paths = [f"{folder}/{name}" for folder in folders if folder not in ("/bin", "/sbin") for name in KNOWN]
    paths += [f"{folder}/*" for folder in added] + [f"{folder}/*.so*" for folder in libraries]
    faults = {fault.subject: fault for fault in unloadable_files(image, paths)}
    raise_all(replace(fault, optional=True, is_evidence=True) for fault in faults.values())


@each("name", lambda image: image.promised)
def test_promised(image: ImageUnderTest, name: str) -> None:
    """A role's tool is at its path, with its version, and no other of that name comes first."""
    path, wanted = image.promised[name]["path"], image.promised[name].get("version", "")
    tool = image.tools.get(name)
    if tool and path in (tool.path, tool.real):
        return require_version(image, tool, wanted, "its role promises")
    look = image.run(f"test -x {shlex.quote(path)}")
    if not look.ok:
        cause = f"A role promises {name} at {path}, and there is no such program."
        raise Fault(cause, "See which later role or layer removes it.", look, subject=path)
    if not tool:
        cause = f"A role promises {name}, and {path} is not on PATH."
        raise Fault(cause, "Do not replace PATH; add to it.", Run(f"command -v {name}"), subject=name)
    if tool.real != image.resolve(path)[path]:
        cause = f"{name} on PATH is {tool.path}, which shadows the promised {path}."
        raise Fault(
            cause, f"Remove {tool.path}, or put its folder later on PATH.", tool.answer, subject=tool.path
        )
    return require_version(image, tool, wanted, "its role promises")


@each("name", lambda image: image.options.expect)
def test_expected(image: ImageUnderTest, name: str) -> None:
    if name not in image.tools:
        fix = f"Install it, or correct the name; {suggest(name, image.tools) or 'it must be a command.'}"
        raise Fault(f"{name} is expected, and is not on PATH.", fix, Run(f"command -v {name}"))
    require_version(image, image.tools[name], image.options.expect[name], "you expect")


@each("name", lambda image: [name for name in COMMAND_VARIABLES if image.env.get(name, "").strip()])
def test_variable(image: ImageUnderTest, name: str) -> None:
    """A variable such as CC names a program that exists."""
    value = image.env[name]
    for program in dict.fromkeys([value.split()[0], program_in(value)]):
        run = image.run(f'test -x "$(command -v {shlex.quote(program)})"')
        if not run.ok:
            near = suggest(program.rpartition("/")[2], image.tools)
            raise Fault(
                f"{name} is {value}, but {program} does not exist or is not executable.",
                f"Install {program}, or set {name} to a program that {image.noun} "
                f"has{f'; {near}' if near else '.'}",
                run,
                subject=name,
            )


@when(lambda image: image.tools)
def test_pairs(image: ImageUnderTest) -> None:
    """Pairs such as gcc and g++ have one version. Objects of two versions do not always link."""
    pairs = [(a, image.tools[a], b, image.tools[b]) for a, b in PAIRS if image.has(a, b)]
    if len(both := chosen_compilers(image)) == 2:
        pairs.insert(0, (both[0].id, both[0].tool, both[1].id, both[1].tool))
    raise_all(
        Fault(
            f"{a} and {b} do not match: {a} is {one.real}, version {one.version}, "
            f"and {b} is {other.real}, version {other.version}.",
            f"Make {a} and {b} the same version of the same toolchain; see update-alternatives and PATH.",
            Run(
                f"{one.path} --version; {other.path} --version",
                stdout=one.answer.output + "\n" + other.answer.output,
            ),
            optional=True,
            subject=a,
        )
        for a, one, b, other in {(pair[1].real, pair[3].real): pair for pair in reversed(pairs)}.values()
        if one.version != other.version
    )


@when(lambda image: any(name.startswith("g++") for name in image.tools))
def test_gcc_has_cxx(image: ImageUnderTest) -> None:
    """Each GCC has its g++, since clang and nvcc may pick any of them."""
    numbers = [found[1] for name in image.tools if (found := re.fullmatch(r"gcc-(\d+)", name))]
    raise_all(
        Fault(
            f"gcc-{number} is installed without its g++.",
            f"{image.advice(f'g++-{number}')}.",
            Run(f"command -v g++-{number}"),
            optional=not image.has_role("install_deps"),
            subject=f"g++-{number}",
        )
        for number in numbers
        if f"g++-{number}" not in image.view(ROOT).commands
    )
