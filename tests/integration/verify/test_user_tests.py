"""Users' own tests, under `verify` and under plain pytest, and the reuse of results."""

import hashlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rolecast.errors import RolecastError, UsageError
from rolecast.verify import Options, verify
from support import docker

TESTS = """
import pytest

def test_debian(host):
    assert host.system_info.distribution == "debian"
    assert host.user().name == "nobody"
    assert host.run("ls /sys/class/net").stdout == "lo\\n"

def test_wrong(host):
    assert host.file("/opt/gone").exists, "the SDK is missing"

def test_later():
    pytest.skip("not today")
"""


@pytest.fixture(autouse=True)
def own_cache(base_image, tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def image(base_image, derive):
    return derive(base_image, "", "USER nobody")


def run_pytest(folder, *words):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_they_run_beside_the_checks(engine, image, tmp_path):
    (tmp_path / "test_image.py").write_text(TESTS)
    (tmp_path / "test_broken.py").write_text("import no_such_module")
    report = verify(engine, image, Options(tests=(tmp_path,), only=("test_*", "loader.preload")))
    checks = {check.id: check for check in report.checks}
    assert {name: check.status for name, check in checks.items()} == {
        "loader.preload": "pass",
        "test_broken.py": "fail",
        "test_image.py::test_debian": "pass",
        "test_image.py::test_wrong": "fail",
        "test_image.py::test_later": "skip",
    }
    assert "the SDK is missing" in checks["test_image.py::test_wrong"].cause
    assert checks["test_image.py::test_later"].cause == "not today"


def test_a_file_with_no_test_is_an_error(engine, image, tmp_path):
    (tmp_path / "test_empty.py").touch()
    with pytest.raises(UsageError, match="found no test"):
        verify(engine, image, Options(tests=(tmp_path / "test_empty.py",)))


def test_a_test_that_kills_the_process_is_named_and_nothing_is_left(engine, image, tmp_path):
    (tmp_path / "test_exit.py").write_text("import os\ndef test_exit(host): os._exit(0)")
    with pytest.raises(RolecastError, match=r"no result, at: test_exit\.py::test_exit"):
        verify(engine, image, Options(tests=(tmp_path / "test_exit.py",), only=("test_*",)), reuse=True)
    assert not list(tmp_path.glob("cache/verified/*"))
    deadline = time.monotonic() + 60
    while docker("ps", "--all", "--quiet", "--filter", f"ancestor={image}").stdout:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_hosts_variables_change_no_result(engine, image, tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("def check(): assert False, 'caf\xe9'", encoding="utf-8")
    (tmp_path / "test_x.py").write_text("import helper\ndef test_a(): pass\ndef test_b(): helper.check()")
    for name, value in {"PYTEST_ADDOPTS": "-k test_a", "PYTHONOPTIMIZE": "1", "LC_ALL": "C"}.items():
        monkeypatch.setenv(name, value)
    report = verify(engine, image, Options(tests=(tmp_path / "test_x.py",), only=("test_*",)))
    assert [check.status for check in report.checks] == ["pass", "fail"]
    assert "caf\xe9" in report.checks[1].cause


def test_the_plugin_gives_plain_pytest_a_host(image, tmp_path):
    (tmp_path / "test_image.py").write_text(TESTS)
    done = run_pytest(tmp_path, "--rolecast-image", image)
    assert "1 failed, 1 passed, 1 skipped" in done.stdout, done.stdout + done.stderr


def test_a_pass_is_reused_until_something_changes(engine, base_image, image, tmp_path):
    (tmp_path / "test_image.py").write_text(
        "import pathlib, helper\n"
        "def test_file(host):\n"
        "    assert host.file(helper.FOLDER + pathlib.Path(__file__).with_name('name').read_text()).exists\n"
    )
    (tmp_path / "helper.py").write_text("FOLDER = '/etc/'")
    (tmp_path / "name").write_text("passwd")
    options = Options(tests=(tmp_path / "test_image.py",), only=("test_image.py",))

    def outcome(reference=image, **changes):
        report = verify(engine, reference, replace(options, **changes), reuse=True)
        return "reused" if report.reused else "passed" if report.ok else "failed"

    assert outcome() == "passed"
    assert outcome(engine.inspect(image).id) == "reused"
    with ThreadPoolExecutor() as pool:
        others = [pool.submit(outcome, base_image), pool.submit(outcome, strict=True)]
    assert [other.result() for other in others] == ["passed", "passed"]
    (tmp_path / "helper.py").write_text("FOLDER = '/etc/./'")
    assert outcome() == "passed"
    (tmp_path / "name").write_text("gone")
    assert [outcome(), outcome()] == ["failed", "failed"]
    (tmp_path / "name").write_text("passwd")
    assert outcome() == "reused"
    for record in (tmp_path / "cache" / "verified").iterdir():
        record.write_text("{")
    assert outcome() == "passed"


def test_a_pass_names_what_the_tests_read_and_notices_a_listed_folder(engine, image, tmp_path):
    files = {
        "test_cases.py": "import helper\n"
        "def test_cases(host, tmp_path):\n"
        "    (tmp_path / 'scratch').write_text('x'), (tmp_path / 'scratch').read_text()\n"
        "    assert all(host.file(case.read_text()).exists for case in helper.CASES)\n",
        "helper.py": "import pathlib\nCASES = list(pathlib.Path(__file__).with_name('cases').glob('*'))",
        "cases/one": "/etc/passwd",
    }
    (tmp_path / "cases").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    hashes = {str(tmp_path / name): hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    options = Options(tests=(tmp_path / "test_cases.py",), only=("test_cases.py",))
    first = verify(engine, image, options, reuse=True)
    (tmp_path / "report.json").touch()
    second = verify(engine, image, options, reuse=True)
    assert (first.files_read, second.files_read, second.reused) == (hashes, hashes, True)
    assert "files_read" not in second.to_json()
    (tmp_path / "cases" / "two").write_text("/gone")
    assert not verify(engine, image, options, reuse=True).ok


def test_a_pass_is_not_reused_if_a_test_ran_a_program_on_this_machine(engine, image, tmp_path):
    (tmp_path / "test_x.py").write_text(
        f"import subprocess\ndef test_a(): subprocess.run(['test', '!', '-e', '{tmp_path}/x'], check=True)"
    )
    options = Options(tests=(tmp_path / "test_x.py",), only=("test_x.py",))
    assert verify(engine, image, options, reuse=True).ok
    (tmp_path / "x").touch()
    assert not verify(engine, image, options, reuse=True).ok
