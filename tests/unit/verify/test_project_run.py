"""`verify.run` and `verify.max_size`: the spec, the proof, and commands on this machine."""

import os
import sys
import threading

import pytest

from checkouts import write
from fake_machine import FakeMachine
from git_checkouts import git, repository
from rolecast import api
from rolecast.errors import Cancelled, UsageError
from rolecast.publish import proof
from rolecast.registry.manifests import Manifest
from rolecast.runtime.host.runtime import HOST, HostRuntime
from rolecast.spec import Overrides, find_target, variants_of
from rolecast.verify import Options, Report
from rolecast.verify.project_run.commands import FailedCommand, copy_of, run_on_checkout


@pytest.fixture
def top(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    return repository(tmp_path / "top", {"a.c": "a", "sub/b.c": "b"}, "v1.2")


def run(project, *commands, stop=None):
    return run_on_checkout(HostRuntime(os.environ), HOST, project, commands, stop or threading.Event())


def variants(folder, verify, more=""):
    write(folder, {"rolecast.yaml": f"base: a\nverify: {verify}\n{more}"})
    return variants_of(find_target(folder), Overrides())


def test_commands_share_one_copy_and_stop_at_the_first_failure(top):
    failing = "cat a.c; echo out; echo error >&2; read -r line; exit 3"
    assert run(top, "echo more >> a.c; cd sub", failing, "exit 4") == FailedCommand(
        failing, 3, "amore\nout\nerror\n"
    )
    assert git(top, "status", "--porcelain") == ""


def test_the_last_megabyte_of_output_is_kept(top):
    failed = run(top, "head -c 3000000 /dev/zero; echo end; false")
    assert (len(failed.output), failed.output[-4:]) == (1_000_000, "end\n")


def test_git_gives_the_version_and_nothing_of_the_checkouts_settings(top):
    git(top, "remote", "add", "origin", "https://ada:hunter2hunter2@example.org/a")
    describe = "git describe --dirty; git ls-files; grep -r hunter2 $(git rev-parse --git-dir); false"
    assert run(top, describe).output == "v1.2\na.c\nsub/b.c\n"
    git(top, "commit", "--allow-empty", "--message=Second")
    version, files = run(top / "sub", describe).output.splitlines()
    assert (version[:8], files) == ("v1.2-1-g", "b.c")


def test_it_can_be_stopped(top):
    threading.Timer(0.5, (stop := threading.Event()).set).start()
    with pytest.raises(Cancelled):
        run(top, "sleep 600", stop=stop)


def test_an_idle_command_is_stopped_and_a_busy_one_is_not(top):
    spin = "import time\nend = time.monotonic() + 2.5\nwhile time.monotonic() < end: pass"
    with copy_of(HostRuntime(os.environ), HOST, Options(project=top, timeout=1)) as copy:
        assert copy.run(f"cd / && {sys.executable} -c '{spin}'") is None
        failed = copy.run("echo waiting; sleep 600")
    assert (failed.status, failed.output) == (124, "waiting\n")
    assert "no processor time for 1 s" in failed.stopped


def test_the_report_has_each_command_and_the_cause(top, tmp_path):
    error = "a.c:1:10: fatal error: zlib.h: No such file or directory"
    commands = ("echo", "echo", "API_KEY=hunter2hunter2 cat log; exit 2", "echo last")
    (machine := FakeMachine(tmp_path)).borrow("git")
    report = machine.verify("project", project=write(top, {"log": error}), run=commands)
    checks = {check.id: check for check in report.checks if check.id.startswith("project.run")}
    assert {name: check.status for name, check in checks.items()} == {
        "project.run[echo]": "pass",
        "project.run[echo #2]": "pass",
        "project.run[cat log; exit 2]": "fail",
        "project.run[echo last]": "skip",
    }
    failed = checks["project.run[cat log; exit 2]"]
    assert (failed.command, failed.output) == ("API_KEY=*** cat log; exit 2", error)
    assert "status 2" in failed.cause and "zlib" in failed.fix
    assert [check for check in report.checks if check.is_finding] == [failed]
    assert "not tried" not in report.summary()


def test_a_project_with_no_commands_is_not_called_a_fit(top, tmp_path):
    report = FakeMachine(tmp_path).verify("project", project=top)
    assert "building the checkout was not tried" in report.summary()


def test_commands_and_the_limit_follow_the_matrix(tmp_path):
    verify = '{run: ["make {{ goal }}", "{{ goal }}"], max_size: "{{ 2 if goal else 1.5 }}GB"}'
    found = variants(tmp_path, verify, 'matrix: {goal: ["", check]}')
    assert [(each.checkout, each.commands, each.max_size) for each in found] == [
        (tmp_path, ("make ",), 1_500_000_000),
        (tmp_path, ("make check", "check"), 2_000_000_000),
    ]


@pytest.mark.parametrize("size", ["big", "0", "-1GB", "2 GB or so", "true", '""', "1e9x", "[1GB]"])
def test_a_size_that_is_none_is_refused_at_its_line(tmp_path, size):
    with pytest.raises(UsageError, match=r"rolecast\.yaml:3: .*(not a size|single value)"):
        variants(tmp_path, f"\n  max_size: {size}")


@pytest.mark.parametrize("commands", ['[" "]', '["a\\0"]', "[{make: all}]"])
def test_a_command_that_is_none_is_refused_at_its_line(tmp_path, commands):
    with pytest.raises(UsageError, match=r"rolecast\.yaml:3: verify\.run"):
        variants(tmp_path, f"\n  run: {commands}")


@pytest.mark.parametrize("options", [{"run": "make"}, {"run": (" ",)}, {"max_size": "2GB"}, {"max_size": 1}])
def test_refused_options(top, options):
    with pytest.raises(UsageError):
        api.verify(options=Options(project=top, **options), host=True)


def test_the_current_folder_is_the_checkout_unless_it_is_the_home(top, monkeypatch):
    monkeypatch.chdir(top)
    assert Options(run=("make",)).project == top
    monkeypatch.setenv("HOME", str(top))
    with pytest.raises(UsageError, match="would copy all of"):
        Options(run=("make",))


def test_a_proof_holds_for_the_files_that_the_commands_ran_on(top):
    def variant(verify):
        return variants(top.parent, verify.replace("{", "{project: top, "))[0]

    def is_proved(verify):
        return proof.satisfies(manifest, proof.annotations_for(variant(verify), False), variant(verify))

    at_start = proof.annotations_for(first := variant("{run: make}"), False)
    write(top, {"rolecast.lock": "written by the build"})
    report = Report("a", {}, (), checkout_digest=Options(project=top, run=("make",)).checkout_digest())
    manifest = Manifest(annotations=at_start | proof.annotations_of_files(first, report))
    assert is_proved("{run: make}")
    assert not is_proved("{run: make check}") and not is_proved("{run: make, max_size: 1GB}")
    (top / "rolecast.lock").unlink()
    assert not is_proved("{run: make}")
