"""No test counts as passed unless pytest ran it to its end."""

import json
import subprocess
import sys

import pytest

#: pytest cannot run inside pytest without sharing its modules, so each case has a process.
DRIVER = """
import json, pathlib, sys, types
from rolecast.errors import RolecastError
from rolecast.verify import Options
from rolecast.verify.harness import scheduler
from rolecast.verify.harness.user_tests import run_user_tests
from rolecast.verify.harness.outcomes import conclude

class NoImage:
    image = types.SimpleNamespace(options=Options())
    runtime = types.SimpleNamespace(info={})
    def applies(self, item):
        return True

request = json.loads(sys.argv[1])
options = Options(tests=tuple(pathlib.Path(p).resolve() for p in request["paths"]), only=request["only"])
try:
    if request["shipped"]:
        scheduler.CHECKS = pathlib.Path.cwd()
        (checks := scheduler.Scheduler(NoImage(), print)).start()
        outcomes = checks.finish()
    else:
        outcomes = run_user_tests(options, NoImage(), print)
    answer = {check.id: f"{check.status} {check.cause}".strip() for check in conclude(outcomes, options)}
except RolecastError as error:
    answer = f"{type(error).__name__}: {error.message}"
print("\\n" + json.dumps(answer))
"""
TWO = "def test_a(): pass\ndef test_b(): assert False\n"
HIDDEN_FAILURES = """
import unittest, pytest

class TestCase(unittest.TestCase):
    def test_subtest(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 2)

    def test_subtest_then_skip(self):
        with self.subTest():
            self.fail("first")
        self.skipTest("later")

    @unittest.expectedFailure
    def test_unexpected_success(self):
        pass

def test_subtests(subtests):
    for n in (1, 2):
        with subtests.test(n=n):
            assert n == 2

@pytest.fixture
def bad_teardown():
    yield
    raise OSError("left a mess")

@pytest.fixture
def skipping_teardown():
    yield
    pytest.skip("too late")

def test_teardown(bad_teardown):
    pass

def test_failure_then_skip(skipping_teardown):
    assert False

@pytest.mark.xfail(strict=True)
def test_strict_xfail():
    pass

def test_system_exit():
    raise SystemExit(0)
"""


@pytest.fixture
def run(tmp_path):
    def run(files, *paths, only=(), shipped=False):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        request = json.dumps({"paths": paths or ["."], "only": only, "shipped": shipped})
        done = subprocess.run(
            [sys.executable, "-c", DRIVER, request], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_a_failure_in_any_phase_or_subtest_fails_the_test(run):
    found = run({"test_x.py": HIDDEN_FAILURES})
    assert [text.split()[0] for text in found.values()] == ["fail"] * HIDDEN_FAILURES.count("def test_")
    assert "1 != 2" in found["test_x.py::TestCase::test_subtest"]
    assert "in its teardown: OSError: left a mess" in found["test_x.py::test_teardown"]


def test_passes_and_skips_stay_what_they_are(run):
    tests = (
        "import pytest\n"
        "def test_a(subtests):\n    with subtests.test(): pytest.skip('one part')\n"
        "@pytest.mark.xfail\ndef test_b(): assert False\n"
    )
    whole = "import pytest\npytest.skip('no GPU', allow_module_level=True)"
    assert run({"test_x.py": tests, "test_y.py": whole}, "test_x.py", "test_y.py") == {
        "test_x.py::test_a": "pass",
        "test_x.py::test_b": "skip It is expected to fail.",
        "test_y.py": "skip no GPU",
    }


@pytest.mark.parametrize(
    ("conftest", "reason"),
    [
        ("def pytest_runtest_teardown(): pytest.exit('enough', returncode=0)", "stopped it: enough"),
        ("def pytest_runtest_call(): raise KeyboardInterrupt", "stopped it: KeyboardInterrupt"),
        ("def pytest_runtest_call(item): item.session.shouldfail = 'x'", "did not run test_x.py::test_b"),
        ("def pytest_runtestloop(): return True", "did not run test_x.py::test_a"),
        ("def pytest_cmdline_main(): return 0", "did not finish collecting"),
        ("def pytest_configure(config): config.option.setuponly = True", "did not call test_x.py::test_a"),
        ("def pytest_collection_modifyitems(): 1 / 0", "internal error: ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit(0)"),
        ("import no_such_module", "No module named 'no_such_module'"),
    ],
)
def test_a_run_that_stops_early_is_an_error(run, conftest, reason):
    said = run({"test_x.py": TWO, "conftest.py": f"import pytest\n{conftest}"}, only=["test_x.py"])
    assert said.startswith("UsageError: pytest did not complete") and reason in said


def test_a_failure_that_a_hook_reports_is_not_lost(run):
    conftest = "def pytest_sessionfinish(session): session.exitstatus = 1"
    assert "belongs to no test" in run({"test_x.py": "def test_a(): pass", "conftest.py": conftest})


def test_a_deselected_test_is_a_warning(run):
    conftest = "def pytest_collection_modifyitems(items): del items[1:]"
    found = run({"test_x.py": TWO, "conftest.py": conftest})
    assert [text.split()[0] for text in found.values()] == ["pass", "warn"]


def test_each_path_must_have_a_test(run):
    said = run({"test_x.py": TWO, "more/check_y.py": TWO}, "test_x.py", "more", only=["test_x.py"])
    assert "found no test in" in said and said.endswith("/more")


def test_the_projects_settings_are_not_read(run):
    found = run({"test_x.py": TWO, "pytest.ini": "[pytest]\naddopts = -k test_a"})
    assert found["test_x.py::test_b"].startswith("fail")


def test_a_file_that_cannot_be_imported_fails_and_the_others_run(run):
    found = run({"test_x.py": "def test_a(): pass", "test_y.py": "import gone"}, "test_x.py", "test_y.py")
    assert found["test_x.py::test_a"] == "pass"
    assert found["test_y.py"].startswith("fail pytest cannot collect test_y.py: ModuleNotFoundError")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"test_x.py": "import gone"}, "cannot collect rolecast's own checks"),
        ({"test_x.py": TWO, "conftest.py": "def pytest_collection_modifyitems(): 1 / 0"}, "internal error"),
        ({"test_x.py": "from rolecast.errors import *\nraise SurroundingsError('no engine')"}, ": no engine"),
        ({}, "holds none"),
    ],
)
def test_shipped_checks_that_cannot_start_are_an_error(run, files, reason):
    said = run(files, shipped=True)
    assert said.startswith("SurroundingsError") and reason in said
