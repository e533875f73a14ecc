"""What the checks' results do to the causes that a log suggests."""

import io
import re
from pathlib import Path

import pytest

from rolecast import api
from rolecast.explain.causes import causes
from rolecast.verify import Check, Report, cross_check
from rolecast.verify.options import selects

NO_LIBSTDCXX = "/usr/bin/ld: cannot find -lstdc++: No such file or directory"
OWN = "a.c:3:5: error: expected ';'"


def explain(log, *checks):
    def verify(options):
        chosen = [check for check in checks if any(selects(name, check.id) for name in options.only)]
        return Report("a", {}, tuple(chosen))

    return cross_check.cross_check(api.explain(io.BytesIO(log.encode())), verify)


def statuses(explanation):
    return [(finding.id, finding.status) for finding in [*explanation.findings, *explanation.dropped]]


def test_a_check_with_the_same_cause_confirms_it_and_gives_the_fix():
    check = Check("compile.hello[clang++]", "fail", "No library.", "Install g++-14.", output=NO_LIBSTDCXX)
    [finding] = explain(NO_LIBSTDCXX, Check("compile.hello[g++]", "pass"), check).findings
    assert (finding.status, finding.checks, finding.fix) == ("confirmed", (check.id,), check.fix)


@pytest.mark.parametrize(
    ("check", "status"),
    [
        (Check("compile.hello[g++]", "pass"), "dropped"),
        (Check("compile.hello[g++]", "skip"), "unchecked"),
        (Check("tools.start", "pass"), "unchecked"),
    ],
)
def test_only_a_deciding_check_that_passes_drops_a_cause(check, status):
    assert statuses(explain(NO_LIBSTDCXX, check)) == [("missing-libstdcxx", status)]


def test_a_check_that_fails_for_another_reason_confirms_nothing():
    check = Check("compile.hello[g++]", "fail", "g++ fails.", output="g++: error: strange")
    assert statuses(explain(NO_LIBSTDCXX, check)) == [(check.id, "found"), ("missing-libstdcxx", "unchecked")]


def test_only_faults_that_bear_on_the_error_are_added():
    checks = [Check("python.starts", "fail"), Check("link.static[CC]", "warn"), Check("link.linker", "fail")]
    assert statuses(explain(OWN, *checks)) == [("link.linker", "found")]
    assert statuses(explain("it stopped", *checks)) == [("python.starts", "found"), ("link.linker", "found")]


def test_the_tables_name_causes_and_checks_that_exist():
    assert cross_check._DECIDED_BY.keys() <= {cause.id for cause in causes()}
    known = [
        f"{file.stem.removeprefix('test_')}.{name.replace('_', '-')}"
        for file in Path(cross_check.__file__).with_name("checks").glob("test_*.py")
        for name in re.findall(r"(?m)^def test_(\w+)", file.read_text())
    ]
    groups = [cross_check._ALWAYS, *cross_check._TOPICS.values(), *cross_check._DECIDED_BY.values()]
    assert [name for group in groups for name in group if not any(selects(name, one) for one in known)] == []


@pytest.mark.parametrize("where", [{"image": "a", "host": True}, {"runtime": "native"}])
def test_options_that_do_not_go_together(where):
    with pytest.raises(api.UsageError):
        api.explain(io.BytesIO(), **where)
