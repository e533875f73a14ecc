"""Runs pytest in this process, and makes sure that the run reached its end."""

import io
import os
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from rolecast.errors import RolecastError

_ORDINARY = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class IncompleteRunError(Exception):
    """pytest stopped before its end, so its results prove nothing. The message says why."""


def run_pytest(paths: Sequence[Path], root: Path, plugins: Sequence[object], *options: str) -> int:
    """Runs pytest with no configuration file, and returns its exit status.

    The status cannot show that all tests ran: `pytest.exit` and any hook may choose it.
    """
    isolated = ["-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}", "-p", "no:cacheprovider"]
    arguments = [*isolated, "-q", "--tb=short", "--color=no", "--continue-on-collection-errors", *options]
    monitor = _Monitor()
    # pytest tells no hook of a conftest.py that it cannot import. It only prints the error.
    with redirect_stderr(io.StringIO()) as stderr:
        try:
            status = pytest.main([*arguments, *map(str, paths)], [*plugins, monitor])
        except (Exception, SystemExit) as error:
            raise IncompleteRunError(f"a plugin or conftest.py raised {error!r}") from error
    if isinstance(monitor.error, RolecastError):
        raise monitor.error
    if monitor.error:
        raise IncompleteRunError(monitor.reason)
    if status not in _ORDINARY:
        raise IncompleteRunError(stderr.getvalue().strip() or f"its exit status is {status}")
    if monitor.unfinished is None:
        raise IncompleteRunError("it did not finish collecting the tests")
    if monitor.unfinished:
        raise IncompleteRunError(f"it did not run {monitor.unfinished[0]}")
    return status


class _Monitor:
    """A pytest plugin that notes what stopped the run, and which tests did not finish."""

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self.reason = ""
        #: None until the tests are collected.
        self.unfinished: list[str] | None = None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.unfinished = [item.nodeid for item in session.items]

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if self.unfinished and nodeid in self.unfinished:
            self.unfinished.remove(nodeid)

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        # Collecting a check may ask the engine, whose failure is no fault of that check's file.
        if call.when == "collect" and call.excinfo and isinstance(call.excinfo.value, RolecastError):
            self.error = call.excinfo.value

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.error, self.reason = excinfo.value, f"it had an internal error: {excinfo.exconly()}"

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.error = excinfo.value
        self.reason = f"a test or conftest.py stopped it: {str(excinfo.value) or excinfo.typename}"
