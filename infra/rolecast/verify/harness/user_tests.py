"""Runs a user's own tests, one after another, and turns pytest's reports into outcomes."""

import sys
from collections.abc import Callable

import pytest

from rolecast.errors import UsageError
from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.fixtures import Fixtures
from rolecast.verify.harness.outcomes import CheckOutcome
from rolecast.verify.harness.pytest_run import IncompleteRunError, run_pytest
from rolecast.verify.options import Options, selects

_HINT = "run pytest on them, with --rolecast-image IMAGE or --rolecast-host, to see more."


def run_user_tests(
    options: Options, fixtures: Fixtures, progress: Callable[[str], None]
) -> list[CheckOutcome]:
    """Returns an outcome for each test. Raises UsageError if a path has no test, or the run stops early."""
    if not options.tests:
        return []
    sys.dont_write_bytecode = True
    root, recorder = options.tests_root, _Recorder(options, fixtures, progress)
    try:
        status = run_pytest(options.tests, root, [recorder], "-p", "no:xdist")
        outcomes = recorder.outcomes()
        if status == pytest.ExitCode.TESTS_FAILED and not recorder.saw_failure:
            raise IncompleteRunError("it reports a failure that belongs to no test")
    except IncompleteRunError as error:
        paths = ", ".join(map(str, options.tests))
        raise UsageError(f"pytest did not complete {paths}: {error}", _HINT) from error
    found = [item.path for item in recorder.items] + [root / name for name in recorder.uncollected]
    for path in options.tests:
        if not any(other.is_relative_to(path) or path.is_relative_to(other) for other in found):
            raise UsageError(f"pytest found no test in {path}", _HINT)
    return outcomes


class _Recorder:
    """A pytest plugin that keeps every report. One test has several: its phases' and its subtests'."""

    def __init__(self, options: Options, fixtures: Fixtures, progress: Callable[[str], None]) -> None:
        self._options = options
        self._fixtures = fixtures
        self._progress = progress
        self._reports: dict[str, list[pytest.CollectReport | pytest.TestReport]] = {}
        #: Every test that was collected, before anything deselects it.
        self.items: list[pytest.Item] = []
        #: The files and folders that were skipped whole or could not be imported.
        self.uncollected: list[str] = []

    @property
    def saw_failure(self) -> bool:
        return any(report.failed for reports in self._reports.values() for report in reports)

    def outcomes(self) -> list[CheckOutcome]:
        names = [*self._reports, *(item.nodeid for item in self.items if self._is_wanted(item))]
        return [self._outcome(name) for name in dict.fromkeys(names)]

    def pytest_configure(self, config: pytest.Config) -> None:
        # Registered this late, our `host` replaces testinfra's.
        config.pluginmanager.register(self._fixtures)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = filter(self._is_wanted, items)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.uncollected.append(report.nodeid.partition("::")[0])
            self._reports.setdefault(report.nodeid, []).append(report)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._progress(nodeid)
        self._reports.setdefault(nodeid, [])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.setdefault(report.nodeid, []).append(report)

    def _is_wanted(self, item: pytest.Item) -> bool:
        patterns = self._options.only or ("*",)
        return any(selects(pattern, item.nodeid) for pattern in patterns) and self._fixtures.applies(item)

    def _outcome(self, name: str) -> CheckOutcome:
        if name not in self._reports:
            cause = f"The test {name} did not run: a conftest.py or a plugin deselected it."
            return CheckOutcome(name, Fault(cause, "Let it run, or mark it as skipped.", optional=True))
        reports = self._reports[name]
        # The reports of subtests come before the test's own.
        calls = [report for report in reports if report.when == "call"]
        seconds = calls[-1].duration if calls else 0
        if failed := next((report for report in reports if report.failed), None):
            return CheckOutcome(name, _fault(failed), seconds)
        if calls and calls[-1].passed:
            return CheckOutcome(name, None, seconds)
        if skipped := next((report for report in reversed(reports) if report.skipped), None):
            reason = skipped.longrepr[2] if isinstance(skipped.longrepr, tuple) else "It is expected to fail."
            return CheckOutcome(name, pytest.skip.Exception(reason.removeprefix("Skipped: ")), seconds)
        raise IncompleteRunError(f"it did not call {name}")


def _fault(report: pytest.CollectReport | pytest.TestReport) -> Fault:
    text = report.longreprtext
    error = next((line[1:].strip() for line in text.splitlines() if line.startswith("E ")), text)
    run = Run(f"pytest {report.nodeid}", 1, text)
    if report.when == "collect":
        return Fault(f"pytest cannot collect {report.nodeid}: {error}", "Correct that file.", run)
    phase = "" if report.when == "call" else f" in its {report.when}"
    return Fault(
        f"The test {report.nodeid} failed{phase}: {error}", "Correct what it tests, or the test.", run
    )
