"""Which part of a log counts, and which of two causes is reported."""

import io

import pytest

from rolecast.explain import text as logtext
from rolecast.explain.findings import explain_log, explain_text

NOISE = "a.c:1:10: fatal error: zlib.h: No such file or directory"
FAULT = "/bin/sh: 1: ninja: not found"
OWN = "a.c:3:5: error: expected ';'"
#: Logs in which a step prints NOISE and succeeds, and another prints {} and fails.
LOGS = {
    "docker": f"Step 1/3 : FROM a\nStep 2/3 : RUN a\n{NOISE}\n ---> 0123456789ab\nStep 3/3 : RUN b\n{{}}\n"
    "The command '/bin/sh -c b' returned a non-zero code: 2\n",
    "docker, cut short": f"Step 2/3 : RUN a\n{NOISE}\nStep 3/3 : RUN b\n{{}}\n",
    "docker, stderr first": "The command '/bin/sh -c b' returned a non-zero code: 2\n"
    f"Step 1/2 : RUN a\n{NOISE}\nStep 2/2 : RUN b\n{{}}\n",
    "after docker": f"Step 1/1 : RUN a\n{NOISE}\nSuccessfully built 0123456789ab\n{{}}\n",
    "podman": f"[1/2] STEP 2/3: RUN a\n{NOISE}\n[1/2] STEP 3/3: RUN b\n{{}}\n"
    'Error: building at STEP "RUN b": exit status 2\n',
    "buildkit": f"#5 [a 2/2] RUN a\n#6 [b 2/2] RUN b\n#7 [c 2/2] RUN c\n#5 0.1 {NOISE}\n#6 0.2 {{}}\n"
    f"#7 0.3 {NOISE}\n#5 DONE 0.4s\n#6 ERROR: exit code: 2\n#7 CANCELED\nERROR: failed to solve\n",
    "github": f"##[group]Run a\n{NOISE}\n##[group]Run b\n{{}}\n##[error]Process completed with exit code 2.\n"
    f"##[group]Run c\n{NOISE}\n",
    "azure": f"##[section]Starting: a\n{NOISE}\n##[section]Starting: b\n{{}}\n##[error]Bash exited.\n",
    "one step": f"{NOISE}\nSuccessfully installed a-1.0\n{{}}\n",
}


def explain(log):
    return explain_log(io.BytesIO(log.encode()))


def ids(log):
    return [finding.id for finding in explain_text(log)]


@pytest.mark.parametrize("prefix", ["", "2025-03-01T10:00:00.1234567Z ", 'Step #0 - "build": '])
@pytest.mark.parametrize("name", LOGS)
def test_only_the_failed_step_counts(name, prefix):
    log = "".join(prefix + line for line in LOGS[name].splitlines(keepends=True))
    line = log[: log.index("{}")].count("\n") + 1
    [finding] = explain(log.format(FAULT)).findings
    assert (finding.id, finding.line) == ("missing-program", line)
    explanation = explain(log.format(OWN))
    assert (explanation.findings, explanation.first_error.line) == ([], line)


@pytest.mark.parametrize("name", ["docker", "buildkit"])
def test_a_step_may_span_blocks(name, monkeypatch):
    monkeypatch.setattr(logtext, "BLOCK_SIZE", 5000)
    padding = (
        "compiling\n" + ("#6 0.2 compiling\n#5 0.2 compiling\n" * 2000) + "#6 0.2 " * (name == "buildkit")
    )
    log = LOGS[name].format(padding + FAULT)
    [finding] = explain(log).findings
    assert finding.line == log[: log.index(FAULT)].count("\n") + 1


def test_backtraces_and_the_headings_of_a_script_are_no_steps():
    assert ids(f"Step 1: configure\n{FAULT}\nStep 2: build\n{OWN}\n") == ["missing-program"]
    assert ids(f"#0 0x1 in f\n#1 0x2 in main\n{FAULT}\n") == ["missing-program"]


def test_an_error_counts_if_none_follows_the_command_that_finished():
    assert ids(f"{FAULT}\nSuccessfully installed a-1.0\nexit code 2\n") == ["missing-program"]


def test_one_cause_is_reported_once():
    log = "".join(f"c++: error: unrecognized command-line option '--offload-arch=gfx{n}'\n" for n in (1, 2))
    assert ids(log) == ["unknown-flag"]
    assert ids(f"#6 [b 2/2] RUN b\n#6 0.2 {FAULT}\n#6 ERROR: 2\n0.2 {FAULT}\nERROR: failed to solve\n") == [
        "missing-program"
    ]


def test_a_warning_just_before_the_error_beats_a_general_cause():
    warning = "WARNING: Retrying after 'Temporary failure in name resolution'\nERROR: no download\n"
    assert ids(warning + FAULT) == ["network-no-dns"]
    assert ids(warning + "compiling\n" * 20 + FAULT) == ["network-no-dns", "missing-program"]


@pytest.mark.parametrize(
    "log",
    [
        "debconf: (Can't locate Term/ReadLine.pm in @INC (you may need to install it))\nmake: *** Error 1",
        "external/a/b.cc:7:2: error: use of undeclared identifier 'Cutoff'",
        "third_party/a/b.cc:7:2: error: use of undeclared identifier 'Cutoff'",
        f"{OWN}\ncc1plus: error: unrecognized command line option '-Wno-cast-function-type' [-Werror]",
        "/bin/sh: 1: /src/venv/bin/pip: not found",
        "No match for argument: /tmp/a.rpm",
        "dial tcp 127.0.0.1:5432: connect: connection refused\nERROR: a test failed",
    ],
)
def test_these_are_no_evidence(log):
    assert ids(log) == []


def test_a_key_that_apt_does_without_is_no_cause():
    log = "W: GPG error: http://a.invalid trusty InRelease: NO_PUBKEY 0123\nE: Unable to locate package a\n"
    assert ids(log) == ["apt-package-not-found"]
