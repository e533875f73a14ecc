"""Tests the causes that a log suggests against the checks of an image or a machine."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace

from rolecast.explain.findings import Explanation, Finding, explain_text
from rolecast.verify.options import Options, selects
from rolecast.verify.report import Check, Report

#: A broken tool or variable can cause any error, so these always run.
_ALWAYS = ("tools", "environment.harmful", "environment.search-paths", "environment.location", "loader")
#: The checks that bear on an error, by the words in it. If nothing points to a check, all of these run.
_TOPICS = {
    r"\.(?:c|cc|cpp|cxx|h|hpp|[oa])\b|\bg?cc\b|[gc]\+\+|clang|compil|\bld\b|link": ("compile", "link"),
    r"saniti[sz]|[atm]san\b|ubsan|openmp|omp\b|gcov|profile": ("runtime", "companion"),
    r"make|ninja|meson|configure|pkg-config|ccache|\bgit\b": ("build", "companion", "compile.hello"),
    r"python|\bpip|\.py\b|wheel|setuptools|(?:import|notfound|attribute)error": ("python", "wheel"),
    r"torch|jax|triton|xla": ("framework", "python.imports"),
    r"cuda|nvcc|\.cuh?\b|cudnn|nccl": ("cuda",),
    r"sycl|icp?x|oneapi": ("sycl",),
    r"bazel|external/|inclusion": ("bazel", "bare", "compile.real-path"),
    r"\bhip|rocm|rust|cargo|\bc?go\b|\bnode\b|\bnpm\b": ("language",),
    r"mpi|fortran|protoc": ("companion",),
    r"locale|codec|certificate|time ?zone": ("system",),
    r"permission denied|writ(?:e|able)|\bapt|dpkg": ("permissions", "packages"),
}
#: For each cause, the checks that cannot pass in an image that has it. No other cause is ever dropped.
_DECIDED_BY = {
    "missing-libstdcxx": ("compile.hello", "compile.standard-library"),
    "missing-libcxx": ("compile.libcxx",),
    "missing-compiler-headers": ("compile.hello", "compile.standard-library"),
    "missing-openmp": ("runtime.openmp",),
    "missing-sanitizer-runtime": ("runtime.*-sanitizer",),
    "missing-lto-plugin": ("link.lto",),
    "missing-python-headers": ("python.extension",),
    "missing-ensurepip": ("python.venv",),
    "bazel-symlinked-clang": ("compile.real-path",),
    "cuda-glibc-clash": ("cuda.kernel",),
    "sycl-runtime-not-found": ("sycl.jit",),
}
#: What `--expect` accepts as a command's name.
_COMMAND = re.compile(r"\w[\w.+-]*")


def cross_check(explanation: Explanation, verify: Callable[[Options], Report]) -> Explanation:
    """Runs the checks that bear on a log's errors, and returns the explanation with what they show.

    Confirmed causes come first, then the faults that only the checks found, then the unchecked causes.
    """
    lines = [f"{finding.text}\n{finding.cause}" for finding in explanation.findings]
    errors = "\n".join([*lines, explanation.first_error.text if explanation.first_error else ""])
    only = [name for words, names in _TOPICS.items() if re.search(words, errors, re.I) for name in names]
    only += [name for finding in explanation.findings for name in _deciding_checks(finding)]
    only = [*_ALWAYS, *(only or itertools.chain(*_TOPICS.values()))]
    programs = {program: "" for finding in explanation.findings if (program := _missing_program(finding))}
    checks = verify(Options(expect=programs, only=tuple(dict.fromkeys(only)), only_if_present=True)).checks

    tested = [_test(finding, checks) for finding in explanation.findings]
    confirming = {name for finding in tested for name in finding.checks}
    found = [
        Finding(check.id, 0, check.cause, check.fix, check.command, status="found", checks=(check.id,))
        for check in checks
        if check.id not in confirming and _may_cause(check, errors)
    ]
    confirmed, unchecked, dropped = (
        [finding for finding in tested if finding.status == status]
        for status in ("confirmed", "unchecked", "dropped")
    )
    return replace(explanation, findings=[*confirmed, *found, *unchecked], dropped=dropped)


def _missing_program(finding: Finding) -> str:
    """Returns the command that a finding says is not on PATH, or "" if it says something else."""
    return finding.file if finding.id == "missing-program" and _COMMAND.fullmatch(finding.file) else ""


def _deciding_checks(finding: Finding) -> tuple[str, ...]:
    program = _missing_program(finding)
    return (f"tools.expected[{program}]",) if program else _DECIDED_BY.get(finding.id, ())


def _test(finding: Finding, checks: tuple[Check, ...]) -> Finding:
    """Returns the finding as confirmed if a check shows its cause, or dropped if the checks rule it out."""
    deciding = [one for one in checks if any(selects(name, one.id) for name in _deciding_checks(finding))]
    if showing := [one for one in checks if one.is_finding and _shows(one, finding, one in deciding)]:
        confirmed = replace(finding, status="confirmed", checks=tuple(check.id for check in showing))
        if _missing_program(finding):  # The catalogue names the package, and the check does not.
            return confirmed
        return replace(confirmed, cause=showing[0].cause, fix=showing[0].fix)  # It knows the real versions.
    if deciding and all(check.status == "pass" for check in deciding):
        return replace(finding, status="dropped", checks=tuple(check.id for check in deciding))
    return finding


def _shows(check: Check, finding: Finding, decides: bool) -> bool:
    """Returns whether a failed check has the finding's cause.

    A deciding check that ran no failing command, as when it finds a symlink, has it by failing at all.
    """
    seen = {(one.id, one.file) for one in explain_text(check.output)}
    if decides and not seen:
        return not re.search(r"(?i)\b(?:error|fatal)\b", check.output)
    return any(name == finding.id and (decides or file == finding.file) for name, file in seen)


def _may_cause(check: Check, errors: str) -> bool:
    """Returns whether to report a check.

    A warning counts only if it is about a variable, or the errors name it.
    """
    if check.status != "warn":
        return check.status == "fail"
    subject = check.id.partition("[")[2].removesuffix("]")
    is_named = len(subject) > 2 and re.search(rf"(?<![\w.+-]){re.escape(subject)}(?![\w+-])", errors)
    # A warning about one compiler, such as a missing sanitizer, does not explain all that it prints.
    is_compiler = check.id.startswith(("compile.", "link.", "runtime.", "companion."))
    return check.id.startswith("environment.") or bool(is_named and not is_compiler)
