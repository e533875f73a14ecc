"""What each CUDA accepts, and what follows from the role's settings."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Settings = dict[str, Any]
Version = tuple[int, int]


class Toolkit(NamedTuple):
    update: int  # of the release that "12.9" stands for
    gcc: int  # the newest that nvcc accepts
    clang: int


TOOLKITS = {
    (12, 0): Toolkit(1, 12, 14),
    (12, 1): Toolkit(1, 12, 15),
    (12, 2): Toolkit(2, 12, 16),
    (12, 3): Toolkit(2, 12, 16),
    (12, 4): Toolkit(1, 13, 17),
    (12, 5): Toolkit(1, 13, 17),
    (12, 6): Toolkit(3, 13, 18),
    (12, 8): Toolkit(1, 14, 19),
    (12, 9): Toolkit(1, 14, 19),
    (13, 0): Toolkit(2, 15, 20),
    (13, 1): Toolkit(1, 15, 21),
    (13, 2): Toolkit(0, 15, 21),
    (13, 3): Toolkit(0, 15, 21),
    (13, 4): Toolkit(3, 16, 22),
}
#: From which version to which nvcc compiles for these.
CAPABILITIES = {
    ((12, 0), (12, 9)): "50 52 53 60 61 62 70 72",
    ((12, 0), (13, 99)): "75 80 86 87 89 90 90a",
    ((12, 8), (12, 9)): "101 101a",
    ((12, 8), (13, 99)): "100 100a 120 120a",
    ((12, 9), (12, 9)): "101f",
    ((12, 9), (13, 99)): "100f 103 103a 103f 120f 121 121a 121f",
    ((13, 0), (13, 99)): "88 110 110a 110f",
}
#: By CUDA's major version. Those for 13 are also the first that were built for it.
LIBRARIES = {12: {"cudnn": "9.8.0", "nccl": "2.27.7"}, 13: {"cudnn": "9.12.0", "nccl": "2.27.7"}}
#: The versions of g++ that apt offers, by the release's codename.
APT_GCCS = {
    "bookworm": (11, 12),
    "trixie": (12, 13, 14),
    "jammy": (9, 10, 11, 12),
    "noble": (9, 10, 11, 12, 13, 14),
}
UBUNTU = ("jammy", "noble")
#: The newest GCC that is taken from conda-forge.
CONDA_GCC = 14
EVERYWHERE_GCC = 12


class Capability(NamedTuple):
    number: int
    suffix: str
    ptx: bool

    @classmethod
    def parse(cls, word: str) -> "Capability | None":
        found = re.fullmatch(r"(sm_|compute_)?(\d{1,2})\.?(\d)([af]?)(\+ptx)?", word.lower())
        if not found:
            return None
        return cls(int(found[2] + found[3]), found[4], found[1] == "compute_" or bool(found[5]))

    @property
    def code(self) -> str:
        return f"{self.number}{self.suffix}"

    def for_bazel(self) -> str:
        return f"{'compute' if self.ptx else 'sm'}_{self.code}"

    def for_cmake(self) -> str:
        return self.code + ("" if self.ptx else "-real")

    def for_torch(self) -> str:
        return f"{self.number // 10}.{self.number % 10}{self.suffix}{'+PTX' if self.ptx else ''}"


def numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def capabilities_in(words: list[str]) -> list[Capability]:
    return sorted(filter(None, map(Capability.parse, words)))


def find_toolkit(text: str) -> Toolkit | None:
    """Returns a version's row of TOOLKITS. A CUDA 13 that is newer than the table gets the last row."""
    if not re.fullmatch(r"\d+\.\d+(\.\d+)?", text):
        return None
    version, newest = (numbers(text)[0], numbers(text)[1]), max(TOOLKITS)
    return TOOLKITS[newest]._replace(update=0) if newest < version < (14, 0) else TOOLKITS.get(version)


def toolkit_of(text: str) -> Toolkit:
    if toolkit := find_toolkit(text):
        return toolkit
    raise ValueError(f"there is no CUDA {text}")


def words_in(value: object) -> list[str]:
    parts = value if isinstance(value, list) else [value]
    return [word for part in parts if part is not None for word in re.findall(r"[^\s,;]+", str(part))]


def capability_faults(words: list[str], version: Version) -> Iterator[str]:
    codes = " ".join(codes for (first, last), codes in CAPABILITIES.items() if first <= version <= last)
    known = capabilities_in(codes.split())
    hint = f"CUDA {version[0]}.{version[1]} compiles for {', '.join(c.for_bazel() for c in known)}."
    if not words:
        yield f"cuda_compute_capabilities is empty. {hint}"
    unknown = [word for word in words if not (c := Capability.parse(word)) or c.code not in codes.split()]
    if unknown:
        yield f"cuda_compute_capabilities has {', '.join(unknown)}, but {hint}"


def compiler_faults(compiler: str, cuda: str, codename: str) -> Iterator[str]:
    toolkit = toolkit_of(cuda)
    if not (found := re.fullmatch(r"(g|clang)\+\+-(\d+)", compiler)):
        yield f'cuda_host_compiler is "{compiler}". Give auto, or a name such as g++-12 or clang++-17.'
        return
    major, newest = int(found[2]), toolkit.gcc if found[1] == "g" else toolkit.clang
    offered = APT_GCCS.get(codename)
    if not 7 <= major <= newest:
        yield (
            f"nvcc of CUDA {cuda} does not accept {compiler}, only {found[1]}++-7 to {found[1]}++-{newest}. "
            "Set cuda_host_compiler to one of those or to auto, or change cuda_version."
        )
    elif found[1] == "g" and offered and major not in offered:
        usable = ", ".join(f"g++-{gcc}" for gcc in offered if gcc <= newest)
        yield (
            f"{'Ubuntu' if codename in UBUNTU else 'Debian'} {codename} has no {compiler}. "
            f"Set cuda_host_compiler to auto or one of {usable}."
        )


def library_faults(name: str, wanted: str, major: int) -> Iterator[str]:
    usual = LIBRARIES[major][name]
    if not re.fullmatch(r"\d+(\.\d+){2,3}", wanted):
        yield f'cuda_{name}_version is "{wanted}". Give all three numbers, as in {usual}.'
    elif major == 13 and numbers(wanted) < numbers(usual):
        yield f"cuda_{name}_version is {wanted}, but CUDA 13 needs {usual} or later."


def cuda_faults(settings: Settings, codename: str) -> list[str]:
    """Returns a message for each reason why the settings cannot work."""
    cuda = settings["version"]
    if not find_toolkit(cuda):
        known = ", ".join(f"{major}.{minor}" for major, minor in TOOLKITS)
        return [f'cuda_version is "{cuda}". Give one of {known}.']
    major, minor = numbers(cuda)[:2]
    faults = list(capability_faults(words_in(settings["capabilities"]), (major, minor)))
    if settings["host_compiler"] != "auto" and settings["source"] != "hermetic":
        faults += compiler_faults(settings["host_compiler"], cuda, codename)
    for name in LIBRARIES[major]:
        if wanted := settings[f"{name}_version"]:
            faults += library_faults(name, wanted, major)
    return faults


def cuda_base_faults(settings: Settings, base: dict[str, Any], packages: list[str]) -> list[str]:
    """Returns why the settings do not fit the base's own CUDA, which the module cuda_base describes."""
    source, version = settings["source"], base["version"]
    others = "Choose another base, or set cuda_source to hermetic."
    if source == "hermetic" or not (base["present"] or source == "base"):
        return []
    if not base["present"]:
        return ["The base has no /usr/local/cuda of its own. Set cuda_source to conda."]
    if not version:
        return [f"The base's /usr/local/cuda has no working nvcc, as NVIDIA's devel images do. {others}"]
    if not find_toolkit(version):
        return [f"The base has CUDA {version}, and this role knows 12 and 13. {others}"]
    if source != "base" or not f"{settings['version']}.".startswith(f"{version}."):
        return [f"The base has CUDA {version}. To use it, leave cuda_source and cuda_version unset. {others}"]
    return [
        f"The role adds nothing to the base's CUDA, so it cannot install {name}. Choose a base that has it, "
        "or name NVIDIA's package in install_deps_packages."
        for name in packages
        if name not in base["libraries"]
    ]


def cuda_runtime_env(major: int, base: dict[str, Any]) -> dict[str, str]:
    """Returns the variables for NVIDIA's container runtime, which keep what the base has set.

    A program runs with any driver of its CUDA's major version. Every NVIDIA_REQUIRE_ variable must hold.
    """
    own, inherited = f"cuda>={major}.0", base["requirement"]
    asked = words_in(base["driver_capabilities"])
    capabilities = ["all"] if "all" in asked else dict.fromkeys([*asked, "compute", "utility"])
    env = {"NVIDIA_VISIBLE_DEVICES": "all", "NVIDIA_DRIVER_CAPABILITIES": ",".join(capabilities)}
    if re.fullmatch(r"(cuda>=\d+\.0)?", inherited):  # none, or one that this role set in the base
        return env | {"NVIDIA_REQUIRE_CUDA": own}
    is_enough = any(int(number) >= major for number in re.findall(r"cuda>=(\d+)", inherited))
    return env | {"NVIDIA_REQUIRE_CUDA": inherited} | ({} if is_enough else {"NVIDIA_REQUIRE_HERMETIC": own})


def cuda_plan(settings: Settings) -> dict[str, Any]:
    """Returns valid settings in the forms that the tasks need."""
    toolkit = toolkit_of(settings["version"])
    major, minor, update = (*numbers(settings["version"]), toolkit.update)[:3]
    parsed = capabilities_in(words_in(settings["capabilities"]))
    capabilities = {capability.code: capability for capability in parsed}.values()  # the one with PTX wins
    return {
        "major": major,
        "version": f"{major}.{minor}",
        "release": f"{major}.{minor}.{update}",
        "cudnn_version": settings["cudnn_version"] or LIBRARIES[major]["cudnn"],
        "nccl_version": settings["nccl_version"] or LIBRARIES[major]["nccl"],
        "capabilities": [capability.for_bazel() for capability in capabilities],
        "cmake_architectures": ";".join(capability.for_cmake() for capability in capabilities),
        "torch_architectures": ";".join(capability.for_torch() for capability in capabilities),
    }


def cuda_choose_compiler(settings: Settings, base: dict[str, str], found: dict[str, str]) -> dict[str, str]:
    """Returns the host compiler's `path`, with the `apt` package or the `conda` version of GCC to install.

    `found` maps the paths of the image's C++ compilers to their major versions, the preferred one first.
    auto is the image's g++ if nvcc accepts it, and else the newest that it does accept.
    """
    newest, name = toolkit_of(settings["version"]).gcc, settings["host_compiler"]
    family, _, major = ("g++-" if name == "auto" else name).partition("++-")
    for path, version in found.items():
        fits = version == major if major else version.isdigit() and 7 <= int(version) <= newest
        if fits and path.endswith(f"/{family}++"):
            is_debians = base["manager"] == "apt" and path == "/usr/bin/g++"
            return {"path": f"{path}-{version}" if is_debians else path}
    if family == "clang":
        if base["manager"] != "apt":
            raise ValueError(
                f"{base['name']} has no {name}. Run the role clang-17 first, with clang_version {major}."
            )
        return {"path": f"/usr/lib/llvm-{major}/bin/clang++", "apt": f"clang-{major}"}
    if base["manager"] != "apt":
        return {"path": "/opt/conda-forge/cuda-gcc/bin/g++", "conda": major or str(min(newest, CONDA_GCC))}
    major = major or str(
        max(gcc for gcc in (*APT_GCCS.get(base["codename"], ()), EVERYWHERE_GCC) if gcc <= newest)
    )
    return {"path": f"/usr/bin/g++-{major}", "apt": f"g++-{major}"}


class FilterModule:
    def filters(self) -> dict[str, Any]:
        functions = (cuda_faults, cuda_base_faults, cuda_plan, cuda_runtime_env, cuda_choose_compiler)
        return {function.__name__: function for function in functions}
