"""From what checks raise to what is reported."""

import pytest

from rolecast.errors import UsageError
from rolecast.masking import hide
from rolecast.verify import Options, Report
from rolecast.verify.harness.executor import UNKNOWN_UID, Run
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.outcomes import CheckOutcome, conclude
from rolecast.verify.harness.tools import satisfies, version_in
from rolecast.verify.options import selects


def report(errors, **options):
    outcomes = [CheckOutcome(name, error) for name, error in errors.items()]
    return Report("image", {}, tuple(conclude(outcomes, Options(**options))))


def statuses(report):
    return [check.status for check in report.checks]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        *((pattern, True) for pattern in ("link", "link.lto", "link.lto[g++]", "*[g++]", "l*.lto", "*")),
        *((pattern, False) for pattern in ("lin", "link.lt", "link.lto[g]", "link.lto[g+]", "lto", "")),
    ],
)
def test_patterns(pattern, matches):
    assert selects(pattern, "link.lto[g++]") == matches


def test_a_finding_shows_command_output_cause_and_fix():
    found = report({"a.b": Fault("Why.", "How.", Run("cc x.c", 1, stderr="one\ntwo\n", context=UNKNOWN_UID))})
    assert found.findings() == (
        "FAILED a.b\n  command: cc x.c  # for a uid with no passwd entry\n"
        "  output:  one\n           two\n  cause:   Why.\n  fix:     How."
    )


def test_warnings_fail_only_when_strict():
    errors = {"a.b": Fault("Why.", "How.", optional=True), "a.c": None}
    assert (report(errors).ok, report(errors).summary()) == (True, "2 checks, 1 warning")
    assert not report(errors, strict=True).ok


def test_of_findings_with_one_cause_the_gravest_stays():
    errors = {
        "a.b": Fault("Why.", "How.", optional=True),
        "a.c": Fault("Why.", "How."),
        "a.d": Fault("Else.", ""),
    }
    assert statuses(report(errors)) == ["skip", "fail", "fail"]


def test_two_files_of_one_package_are_one_cause():
    errors = {
        "a.b": Fault("No errno.h.", "Install libc6-dev.", cause_id="missing-header"),
        "a.c": Fault("No crt1.o.", "Install libc6-dev.", cause_id="missing-library"),
    }
    assert statuses(report(errors)) == ["fail", "skip"]


def test_evidence_joins_the_finding_that_names_it():
    errors = {
        "a.b": Fault("No omp.h.", "Install libomp-dev."),
        "c.d": Fault("dpkg misses it.", "", subject="libomp-dev", is_evidence=True),
        "c.e": Fault("dpkg misses another.", "", subject="libomp", is_evidence=True),
    }
    found = report(errors)
    assert statuses(found) == ["fail", "skip", "fail"]
    assert found.checks[0].cause == "No omp.h. dpkg misses it."


def test_a_waiver_accepts_a_failure_and_is_always_shown():
    found = report(
        {"a.b": Fault("Why.", "How."), "c.d": None}, waive={"a": "known", "c.d": "old"}, strict=True
    )
    assert (found.ok, found.summary()) == (True, "2 checks, 1 waived")
    assert "waiver:  known" in found.findings()
    assert "old (not needed" in found.findings()


@pytest.mark.parametrize("other", [Fault("Why.", "How."), Fault("Else.", "So.", subject="gcc")])
def test_a_waiver_accepts_no_other_failure_with_the_same_root(other):
    errors = {"a.b": Fault("Why.", "How.", subject="gcc"), "c.d": other}
    assert statuses(report(errors)) == ["fail", "skip"]
    assert statuses(report(errors, waive={"a.b": "known"})) == ["skip", "fail"]
    assert statuses(report(errors, waive={"c.d": "known"})) == ["fail", "skip"]
    assert report(errors, waive={"a.b": "known", "c.d": "known"}).ok


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *((pattern, ["fail", "fail"]) for pattern in ("a", "a.b", "*", "a.*", "*[/one]")),
        ("a.b[/one]", ["skip", "fail"]),
        ("a.b[/t*]", ["fail", "skip"]),
    ],
)
def test_some_findings_are_waived_only_by_name_and_never_merged(pattern, expected):
    keys = [Fault("A key.", "Remove it.", subject=path, needs_named_waiver=True) for path in ("/one", "/two")]
    assert statuses(report({"a.b": ExceptionGroup("", keys)}, waive={pattern: "known"})) == expected
    assert statuses(report({"a.b": keys[0]}, waive={pattern: "known"}))[0] == expected[0]


def test_a_waiver_that_matches_nothing_is_a_warning():
    found = report({"link.lto[gcc]": None}, waive={"link.lot": "typo"})
    assert statuses(found) == ["pass", "warn"]
    assert 'did you mean "link.lto"' in found.findings()


def test_selecting_no_check_is_an_error():
    with pytest.raises(UsageError, match='no check "cuda"'):
        report({"a.b": None}, only=("cuda",))


def test_a_check_that_crashes_fails():
    assert statuses(report({"a.b": KeyError("x"), "a.c": KeyError("x")})) == ["fail", "fail"]


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("gcc-14 (Debian 14.2.0-19) 14.2.0", "14.2.0"),
        ("x86_64-linux-gnu-gcc-4.9 (Ubuntu 4.9.3-13ubuntu2) 4.9.3", "4.9.3"),
        ("Debian clang version 17.0.6 (22+b2)", "17.0.6"),
        ("bazel 7.7.1- (@non-git)", "7.7.1"),
        ("Built on Tue\nCuda compilation tools, release 12.9, V12.9.86\nBuild cuda_12.9.r12.9", "12.9.86"),
        ("Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.20260112)", "2025.3.2"),
        ("bazel no_version", ""),
    ],
)
def test_versions(text, version):
    assert version_in(text) == version


def test_a_wanted_version_is_a_dotted_prefix():
    assert [satisfies("17.0.6", wanted) for wanted in ("", "17", "17.0.6", "1", "17.1")] == [True] * 3 + [
        False
    ] * 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:p@ss@mirror.invalid/a@b", "https://***@mirror.invalid/a@b"),
        ("https://mirror.invalid/?sig=abc&page=2", "https://mirror.invalid/?sig=***&page=2"),
        ("--remote_header=Authorization=Bearer abcdef12", "--remote_header=Authorization=Bearer ***"),
        ("ssh://git@example.com/a", "ssh://git@example.com/a"),
        ("handle_sigill=1", "handle_sigill=1"),
    ],
)
def test_only_credentials_are_hidden(text, shown):
    assert hide(text) == shown
