"""The C and C++ compilers of an image."""

import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rolecast.verify.harness.executor import ROOT, SAMPLES, Run, RunContext
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import C_COMPILERS, CXX_COMPILERS, Tool, program_in

Language = Literal["c", "c++"]
VARIABLES: dict[Language, str] = {"c": "CC", "c++": "CXX"}
HELLO: dict[Language, str] = {"c": "hello.c", "c++": "hello.cc"}


@dataclass(frozen=True)
class Compiler:
    """A compiler of the image, which can build and run the samples."""

    image: ImageUnderTest
    #: Its name on PATH, or CC or CXX.
    id: str
    #: How a script calls it.
    command: str
    language: Language
    tool: Tool

    @property
    def family(self) -> str:
        """Either "clang" or "gcc"; empty for any other."""
        said = self.tool.answer.stdout
        return "clang" if "clang version" in said else "gcc" if "Free Software Foundation" in said else ""

    @property
    def major(self) -> int:
        return int(self.tool.version.partition(".")[0] or 0)

    @property
    def facts(self) -> dict[str, str]:
        """The versions that a cause's text may name. For clang, "gcc" is the GCC whose libraries it uses."""
        if self.family != "clang":
            return {"gcc": str(self.major)}
        said = self.image.once(("gcc of", self.id), lambda: self.image.run(f"{self.command} -v")).output
        selected = re.search(r"Selected GCC installation: .*/(\d+)", said)
        return {"llvm": str(self.major)} | ({"gcc": selected[1]} if selected else {})

    def promises(self, feature: str) -> bool:
        """Returns whether this is the clang of a role that promises the feature."""
        promised = self.image.promised.get("clang", {}).get("version", "").partition(".")[0]
        mine = self.family == "clang" and promised in ("", str(self.major))
        return mine and bool(self.image.features("clang").get(feature))

    def run(
        self,
        sample: str,
        flags: str = "",
        context: RunContext = ROOT,
        *,
        prints: str = "hello\n",
        accept: Callable[[Run], bool] = lambda run: run.ok,
        launch: str = "./program",
    ) -> Run:
        """Compiles, links and runs a sample. Raises a Fault if that, or `prove`, fails."""
        self.prove()
        script = self._script(sample, flags, launch)
        return require(self.image, script, context, prints=prints, accept=accept, facts=self.facts)

    def prove(self) -> None:
        """Raises a Fault unless root can build and run the simplest program of its language."""
        self.image.once(("prove", self.id), self._prove)

    def prove_real_path(self) -> None:
        """Raises a Fault if this is a clang that loses its own headers under -no-canonical-prefixes."""
        if self.family != "clang":
            return
        ask = f"{self.command} -print-resource-dir"
        run = self.image.run(f"{ask} && {ask} -no-canonical-prefixes")
        if len({posixpath.normpath(line) for line in run.stdout.splitlines()}) == 2:
            declared, used = run.stdout.splitlines()
            real = re.sub(r"/lib(64)?/clang/.*", "/bin/clang", declared)
            raise Fault(
                f"{self.id} names {self.tool.path}, a symlink to clang. Under -no-canonical-prefixes it "
                f"takes its own headers from {used}, not {declared}, and Bazel rejects these inclusions.",
                f"Name the real path: {real}, and {real}++ for C++.",
                run,
                subject="symlink to clang",
            )

    def _prove(self) -> None:
        script = self._script(HELLO[self.language], "", "./program")
        try:
            require(self.image, script, prints="hello\n", facts=self.facts)
        except Fault as fault:
            raise self._wrong_driver(fault) or fault from None

    def _script(self, sample: str, flags: str, launch: str) -> str:
        words = [self.command, shlex.quote(f"{SAMPLES}/{sample}"), flags, "-o program &&", launch]
        return " ".join(filter(None, words))

    def _wrong_driver(self, fault: Fault) -> Fault | None:
        assert fault.run
        tool = self.tool
        named = f"{self.id} ({tool.path}{f', a link to {tool.real}' if tool.is_link else ''})"
        if self.language == "c" and "compiled as C++" in fault.run.output:
            fix = f"Make {self.id} the C driver, gcc or clang, not g++ or clang++; see update-alternatives."
            return Fault(f"{named} compiles C as C++.", fix, fault.run, subject=tool.path)
        if self.language == "c++" and re.search(r"undefined (reference|symbol).*std::", fault.run.output):
            linked = self.image.run(self._script(HELLO["c++"], "-lstdc++", "./program"))
            if linked.ok:
                cause = f"{named} is a C driver: it does not link the C++ library, libstdc++."
                return Fault(
                    cause, f"Make {self.id} the C++ driver, g++ or clang++.", fault.run, subject=tool.path
                )
        return None


def chosen(image: ImageUnderTest, language: Language) -> Compiler | None:
    """Returns the compiler that a build system uses: $CC or $CXX, or else the first of the usual names."""
    variable = VARIABLES[language]
    if image.env.get(variable, "").strip():
        program = program_in(image.env[variable])
        if not image.has(program):
            return None
        return Compiler(image, variable, f"${variable}", language, image.tools[program])
    usual = ("cc", "gcc", "clang") if language == "c" else ("c++", "g++", "clang++")
    return next((Compiler(image, n, n, language, image.tools[n]) for n in usual if image.has(n)), None)


def compilers(image: ImageUnderTest, *languages: Language) -> list[Compiler]:
    """Returns each distinct compiler once, however many names it has."""
    distinct: dict[object, Compiler] = {}
    for language in languages or ("c", "c++"):
        usual = C_COMPILERS if language == "c" else CXX_COMPILERS
        numbered = [name for name in image.tools if re.sub(r"-[\d.]+$", "", name) in usual]
        named = [Compiler(image, n, n, language, image.tools[n]) for n in numbered if image.has(n)]
        for compiler in filter(None, [*named, chosen(image, language)]):
            distinct.setdefault((language, compiler.tool.real, compiler.tool.version), compiler)
    return list(distinct.values())


def chosen_cc(image: ImageUnderTest) -> list[Compiler]:
    """Returns a list of the chosen C compiler, which is empty if there is none."""
    return [compiler for compiler in chosen_compilers(image) if compiler.language == "c"]


def c_compilers(image: ImageUnderTest) -> list[Compiler]:
    return compilers(image, "c")


def cxx_compilers(image: ImageUnderTest) -> list[Compiler]:
    return compilers(image, "c++")


def chosen_compilers(image: ImageUnderTest) -> list[Compiler]:
    return [compiler for language in VARIABLES if (compiler := chosen(image, language))]
