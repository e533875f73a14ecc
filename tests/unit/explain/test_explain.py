"""`rolecast explain`, and the causes that it shares with `verify`."""

import gzip
import io
import itertools
import json
import lzma
import re
import string
import tracemalloc
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rolecast.explain import text as logtext
from rolecast.explain.causes import FOLDER, Cause, causes, table
from rolecast.explain.findings import explain_log, explain_text
from rolecast.explain.literals import literals
from rolecast.explain.search import compiled
from support import rolecast

HERE = Path(__file__).parent
EXCERPTS = yaml.safe_load((HERE / "causes.yaml").read_text())
#: Real output of failed builds, with the cause of each and words that it must say.
LOGS = {
    "bazel-home-not-writable": ("bazel-home-not-writable", "/.cache/bazel/_bazel_dev"),
    "bazel-install-base-mtime-clamped": ("bazel-install-base-times", "A-server.jar"),
    "bazel-no-user": ("bazel-no-user", "USER"),
    "bazel6-clang-symlink-undeclared-inclusion": ("bazel-symlinked-clang", "/usr/lib/llvm-17/bin/clang"),
    "bazel7-clang-symlink-absolute-path-inclusion": ("bazel-symlinked-clang", "/usr/lib/llvm-17/bin/clang"),
    "bazel9-cc-binary-removed": ("bazel-rule-removed", "rules_cc"),
    "cuda-clang-cannot-find-libdevice": ("cuda-not-found-by-clang", "--cuda-path"),
    "cuda-clang17-libstdcxx14-float128": ("cuda-clang-float128", "nvcc"),
    "cuda-glibc241-cospi-clash": ("cuda-glibc-clash", "noexcept"),
    "cuda-unsupported-gnu-version": ("cuda-unsupported-gcc", "g++-12"),
    "oneapi-aot-gen-ocloc-missing": ("sycl-no-ocloc", "ocloc"),
    "oneapi-libsycl-not-found-no-rpath": ("sycl-runtime-not-found", "libsycl.so.8"),
    "avx2-not-enabled": ("instruction-set-not-enabled", "-mavx2"),
    "isystem-usr-include": ("include-order-broken", "-isystem"),
    "m32-without-multilib": ("missing-multilib", "g++-multilib"),
    "apt-html-as-deb": ("package-file-damaged", "error page"),
    "apt-unknown-release": ("apt-no-such-release", "bookworm-backports"),
    "pip-index-refuses": ("network-unreachable", "proxy"),
    "pip-cc-names-absent-gcc": ("named-compiler-missing", "gcc-9"),
    "c23-bool": ("c23-default", "gnu17"),
}
HARMLESS = [
    "",
    "clang: warning: argument unused during compilation: "
    "'--cuda-path=/usr/local/cuda' [-Wunused-command-line-argument]",
    "icpx: warning: ocloc tool could not be found and is required for AOT compilation.",
    "W0000 dso_loader.cc:64] Could not load 'libcuda.so.1'; dlerror: libcuda.so.1: "
    "cannot open shared object file: No such",
    "a.py:13: UserWarning: Failed to load an extension: libjpeg.so.9: cannot open shared object file: "
    "No such file",
    "WARNING: Remote Cache: Failed to query remote execution capabilities",
    "-- Could NOT find OpenMP_C (missing: OpenMP_C_FLAGS OpenMP_C_LIB_NAMES)",
    "bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8)",
    "fatal: detected dubious ownership in repository at '/src'\nINFO: Build completed successfully, "
    "4 total actions\n",
    # Faults of the project, not of the toolchain.
    "a.cc:1:10: fatal error: 'widget.h' file not found",
    "a.cc:3:5: error: use of undeclared identifier 'x'\n/usr/bin/ld: cannot find -lwidget",
    "a.cc:1:16: error: unused variable 'n' [-Werror=unused-variable]",
    "a.c:3:5: error: implicit declaration of function 'helper' [-Wimplicit-function-declaration]",
    "a.cc:(.text+0x3e): undefined reference to `name(std::__cxx11::basic_string<char> const&)'",
    "a.cc:9:7: error: 'class Widget' has no member named 'size'",
    "ImportError: ./widget.so: undefined symbol: _Z6helperv",
    "ModuleNotFoundError: No module named 'widget'",
    "CMake Warning at CMakeLists.txt:4 (find_package):\n  Could NOT find Git (missing: GIT_EXECUTABLE)",
    "CMake Error at CMakeLists.txt:9 (message):\n  In-source builds are not allowed.",
    'Target "app" links to:\n  widget::core\nbut the target was not found.',
    'CMake Error: The source directory "/src/build" does not appear to contain CMakeLists.txt.',
    "Cannot find source file:\n  src/widget.cc",
    'File "/src/tools/generate.py", line 3\n  def f(:\nSyntaxError: invalid syntax',
    'File "setup.py", line 9, in version\nRuntimeError: Unable to find version string.',
    "fatal: not a git repository (or any of the parent directories): .git\na.c:1:1: error: expected ';'",
    "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\na.c:1:1: error: expected ';'",
    "widget: not found",
    "CMake Error at CMakeLists.txt:9 (message):\n  No sources found",
    "CMake Error at CMakeLists.txt:9 (message):\n  Version string not found in version.h",
    "a.c:3:5: error: array subscript 5 is above array bounds of 'int[3]' [-Werror=array-bounds]",
    "a.c:3:5: error: passing argument 1 of 'f' from incompatible pointer type [-Wincompatible-pointer-types]",
    'File "setup.py", line 3\nValueError: substring not found',
    "FAILED tests/test_http.py::test_retry - HTTPError: HTTP Error 500: Internal Server Error",
    "a.cc:(.text+0x1): undefined reference to `llvm::WidgetPass::run()'",
    "File \"/v/site-packages/widget/core.py\", line 4\nModuleNotFoundError: No module named 'widget.parts'",
]
QUOTED = "café\ngcc: error: unrecognized command-line option \u2018-fno-such\u2019\n"


def read(name):
    return (HERE / "logs" / f"{name}.log").read_text()


def ids(findings):
    return [finding.id for finding in findings]


@pytest.mark.parametrize("name", LOGS)
def test_real_logs(name):
    [finding] = explain_text(read(name))
    assert finding.id == LOGS[name][0]
    assert LOGS[name][1] in f"{finding.cause} {finding.fix}"
    assert finding.text in logtext.clean(read(name)).splitlines()[finding.line - 1]


@pytest.mark.parametrize("key", EXCERPTS)
def test_an_excerpt_has_its_cause_and_no_other(key):
    name, _, words = key.partition(", ")
    findings = explain_text(EXCERPTS[key])
    assert set(ids(findings)) == {name}
    assert words in f"{findings[0].cause} {findings[0].fix}"


def test_every_cause_has_a_log(monkeypatch):
    describe, seen = Cause.describe, []

    def recording(cause, *arguments):
        if described := describe(cause, *arguments):
            seen.append(cause)
        return described

    monkeypatch.setattr(Cause, "describe", recording)
    for log in [*EXCERPTS.values(), *map(read, LOGS)]:
        explain_text(log)
    # The causes in these files are tested with the checks that they were written for.
    files = [file for file in FOLDER.glob("*.yaml") if file.stem in ("sycl", "checks")]
    elsewhere = {entry["id"] for file in files for entry in yaml.safe_load(file.read_text())}
    assert [cause.id for cause in causes() if cause not in seen and cause.id not in elsewhere] == []


def test_every_cause_is_well_formed():
    """A mistake in a rarely matched pattern or table row would otherwise crash only on a user's log."""
    known_ids = {cause.id for cause in causes()}
    for cause in causes():
        assert set(cause.hides) <= known_ids - {cause.id}, cause.id
        conditions = [*cause.near, *cause.before, *cause.then]
        shared = {name for pattern in conditions for name in compiled(pattern).groupindex}
        shared |= {"llvm", "gcc", "python", "package", "qualified", "Install", "install"}
        rows = [row for name in cause.lookup.values() for _, row in table(name)] or [{}]
        for pattern, row in itertools.product(cause.match, rows):
            assert all(len(literal.longest) >= 3 for literal in literals(pattern)), f"{pattern} is slow"
            texts = " ".join([cause.cause, cause.fix, *row.values()])
            used = {name for _, name, _, _ in string.Formatter().parse(texts) if name} | set(cause.lookup)
            assert used <= {*shared, *row, *compiled(pattern).groupindex}, (cause.id, pattern)
        assert all(map(compiled, cause.unless))


@pytest.mark.parametrize("log", HARMLESS)
def test_warnings_and_faults_of_the_project_are_no_findings(log):
    assert explain_text(log) == []


@pytest.mark.parametrize("path", sorted(HERE.glob("logs/own-*.log")), ids=lambda path: path.stem)
def test_real_faults_of_the_project_have_a_first_error_and_no_finding(path):
    explanation = explain_log(io.BytesIO(path.read_bytes()))
    assert explanation.findings == []
    assert re.search("(?i)error|undefined reference|multiple definition", explanation.first_error.text)


def test_a_fallback_counts_only_for_the_first_error_and_alone():
    in_dependency = "/usr/include/zlib/a.h:3:5: error: expected ';' before 'int'\n"
    assert ids(explain_text(in_dependency)) == ["dependency-does-not-compile"]
    assert explain_text("a.c:1:1: error: no 'x'\n" + "[1 / 2] Compiling\n" * 9 + in_dependency) == []
    assert ids(explain_text(in_dependency + read("bazel-no-user"))) == ["bazel-no-user"]


def test_a_later_success_does_not_hide_a_failed_build():
    log = read("bazel9-cc-binary-removed") + "INFO: Build completed successfully, 1 total action\n"
    assert ids(explain_text(log)) == ["bazel-rule-removed"]


@pytest.mark.parametrize(
    "dress",
    [
        "2025-03-01T10:00:00.1234567Z {}\r\n".format,
        "[2025-03-01T10:00:00.123Z] \x1b[31m\x1b[1m{}\x1b[0m\x1b[K\n".format,
        "#12 34.56 {}\n".format,
        "build\tRun bazel\t2025-03-01T10:00:00.1Z ^[[32m{}^[[0m\n".format,
        "[3 / 9] Compiling\r\x1b[1A\x1b[K{}\n".format,
        lambda line: json.dumps({"log": f"\x1b[1m{line}\n"}) + "\n",
    ],
)
def test_what_ci_adds_changes_nothing(dress):
    for log in [*map(read, LOGS), *(text for name, text in EXCERPTS.items() if name.startswith("bazel-un"))]:
        plain, dressed = explain_text(log), explain_text("".join(map(dress, log.splitlines())))
        assert [(f.id, f.line, f.cause) for f in dressed] == [(f.id, f.line, f.cause) for f in plain]


@pytest.mark.parametrize(
    "data",
    [
        *(
            QUOTED.encode(f"utf-{form}")
            for form in ("8", "8-sig", "16", "16-le", "16-be", "32", "32-le", "32-be")
        ),
        QUOTED.encode("cp1252"),
        b"\xff\x81\x00" + QUOTED.encode(),
        gzip.compress(QUOTED.encode()[:9]) + gzip.compress(QUOTED.encode()[9:]),
        gzip.compress(QUOTED.encode("utf-16")),
        lzma.compress(QUOTED.encode()),
    ],
)
def test_any_encoding(data):
    [finding] = explain_log(io.BytesIO(data)).findings
    assert (finding.id, finding.line) == ("unknown-flag", 2)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(200, 1500), st.integers(0, 300))
def test_where_the_blocks_end_changes_nothing(size, padding):
    log = "\n" * padding + read("bazel7-clang-symlink-absolute-path-inclusion") + read("bazel-no-user")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logtext, "BLOCK_SIZE", size)
        assert explain_log(io.BytesIO(log.encode())).findings == explain_text(log)


@pytest.mark.parametrize("filler", [b"[12 / 900] Compiling xla/service/a.cc\n", b"x" * 38])
def test_memory_does_not_grow_with_the_log(filler):
    log = io.BytesIO(
        gzip.compress(filler * 27000) * 30 + gzip.compress(b" " + read("bazel-no-user").encode())
    )
    explain_log(io.BytesIO())  # Loads the causes and the libraries.
    tracemalloc.start()
    [finding] = explain_log(log).findings
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.line == filler.count(b"\n") * 27000 * 30 + 1
    assert peak < 24 << 20


def test_a_repeated_fault_is_reported_once_and_secrets_are_hidden():
    line = (
        "fatal: unable to access 'https://me:hunter22@git.invalid/': server certificate verification failed\n"
    )
    [finding] = explain_text(line * 50)
    assert "hunter22" not in finding.text


def test_the_command(tmp_path):
    done = rolecast("explain", HERE / "logs" / "bazel-no-user.log")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "bazel-no-user, line 1")
    done = rolecast("explain", "-", "--json", stdin="all is well\n")
    assert (done.returncode, json.loads(done.stdout)) == (1, {"ok": False, "findings": []})
    done = rolecast("explain", tmp_path / "absent.log")
    assert (done.returncode, "cannot read" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("log", "line", "text"),
    [
        (
            "g++ -Werror -c error.cc\na.cc:1:2: warning: x\na.cc:3:5: error: no 'x'\nb.cc:1:1: error: y\n",
            3,
            "no 'x'",
        ),
        (
            "ERROR: BUILD:1:1: Compiling a.cc failed: (Exit 1): gcc failed\na.cc:3:5: error: x",
            2,
            "x",
        ),
        (
            "error: subprocess-exited-with-error\n  except OSError: pass\n  KeyError: 'name'\n",
            3,
            "KeyError: 'name'",
        ),
        ("a.o: undefined reference to `f()'\ncollect2: error: ld returned 1 exit status\n", 1, "`f()'"),
        (
            "-- Detecting\nCMake Error at CMakeLists.txt:4 (message):\n  No widgets.\n",
            2,
            "(message): No widgets.",
        ),
        ("./generate\nmake: *** [Makefile:2: all] Error 3\n", 2, "Error 3"),
        ("fatal: cannot use https://me:hunter22@git.invalid/a\n", 1, "https://***@git.invalid/a"),
    ],
)
def test_without_a_finding_the_first_real_error_is_shown(log, line, text):
    explanation = explain_log(io.BytesIO(log.encode()))
    assert (explanation.findings, explanation.first_error.line) == ([], line)
    assert explanation.first_error.text.endswith(text)


def test_the_command_keeps_the_first_error_apart_from_findings():
    log = "g++ -c a.cc\na.cc:3:5: error: expected ';'\n"
    done = rolecast("explain", "-", "--json", stdin=log)
    first = {"line": 2, "text": "a.cc:3:5: error: expected ';'"}
    assert (done.returncode, json.loads(done.stdout)) == (
        1,
        {"ok": False, "findings": [], "first_error": first},
    )
    done = rolecast("explain", "-", stdin=log)
    assert done.stdout.splitlines()[0] == "first error, line 2"
    assert "no toolchain fault that rolecast knows" in done.stderr


def test_a_damaged_archive_is_named(tmp_path):
    (tmp_path / "log").write_bytes(gzip.compress(QUOTED.encode())[:30])
    done = rolecast("explain", tmp_path / "log")
    assert (done.returncode, "damaged or cut short" in done.stderr) == (2, True)
