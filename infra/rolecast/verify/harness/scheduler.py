"""Runs the shipped checks in parallel.

pytest collects them and sets up their fixtures, one after another. Their bodies, which only wait for the
container, run in threads. So a check's fixtures must have no teardown.
"""

import inspect
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import pytest

from rolecast.errors import RolecastError, SurroundingsError
from rolecast.verify.harness.fixtures import Fixtures
from rolecast.verify.harness.outcomes import CheckOutcome
from rolecast.verify.harness.pytest_run import IncompleteRunError, run_pytest

CHECKS = Path(__file__).parent.with_name("checks")


class Scheduler:
    """A pytest plugin that hands the body of each check to a pool of threads."""

    def __init__(
        self, fixtures: Fixtures, progress: Callable[[str], None], reused: Collection[str] = ()
    ) -> None:
        """The checks in `reused` pass without being run."""
        self._reused = set(reused)
        self._fixtures = fixtures
        self._progress = progress
        self._pool = ThreadPoolExecutor(min(16, 2 + int(fixtures.runtime.info.get("NCPU") or 1)))
        self._running: dict[str, Future[CheckOutcome]] = {}
        self._order: list[str] = []
        self._broken: list[str] = []
        self._collected = False

    def start(self) -> None:
        """Collects the checks and starts them. Raises SurroundingsError if any cannot be started."""
        try:
            run_pytest(
                [CHECKS], CHECKS, [self._fixtures, self], "--disable-plugin-autoload", "--assert=plain"
            )
        except IncompleteRunError as error:
            raise SurroundingsError(f"pytest did not start all of rolecast's checks: {error}") from error
        if not self._collected:
            self._broken.append(f"{CHECKS} holds none")
        if self._broken:
            raise SurroundingsError(
                "pytest cannot collect rolecast's own checks:\n" + "\n".join(self._broken)
            )

    def finish(self) -> list[CheckOutcome]:
        """Waits for the checks, and returns their outcomes in the order of their files."""
        for count, future in enumerate(as_completed(self._running.values()), 1):
            outcome = future.result()
            if isinstance(outcome.error, RolecastError):
                raise outcome.error
            self._progress(f"{count}/{len(self._running)} {outcome.id}")
        return [self._running[name].result() for name in self._order]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "slow: started before the other checks")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._broken.append(report.longreprtext)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._collected = bool(items)
        items[:] = [item for item in items if self._fixtures.image.options.chooses(_id(item))]
        self._order = [_id(item) for item in items]
        for name in self._reused.intersection(self._order):
            self._running[name] = Future()
            self._running[name].set_result(CheckOutcome(name, reused=True))
        items[:] = [item for item in items if _id(item) not in self._reused]
        items.sort(key=lambda item: item.get_closest_marker("slow") is None)

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.when == "setup" and call.excinfo:
            self._running[_id(item)] = self._pool.submit(CheckOutcome, _id(item), call.excinfo.value)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
        self._running[_id(pyfuncitem)] = self._pool.submit(_call, _id(pyfuncitem), pyfuncitem.obj, arguments)
        return True


def _id(item: pytest.Item) -> str:
    """Returns a check's id: link.lto[gcc] for test_link.py::test_lto[gcc]. Underscores become hyphens."""
    function, bracket, cases = item.name.partition("[")
    name = f"{item.path.stem.removeprefix('test_')}.{function.removeprefix('test_')}"
    return name.replace("_", "-") + bracket + cases


def _call(check_id: str, check: Callable[..., None], arguments: dict[str, Any]) -> CheckOutcome:
    started, error = time.monotonic(), None
    try:
        check(**arguments)
    except (Exception, pytest.skip.Exception, pytest.fail.Exception) as raised:
        error = raised
    return CheckOutcome(check_id, error, time.monotonic() - started)
