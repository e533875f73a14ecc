"""How a play is cut into steps, and how the runner ends."""

import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rolecast.provision import messages
from rolecast.settings import SHIPPED

DEBUG = [{"debug": {}}]
STANDALONE = {"version": 1, "standalone": ["/opt/tool"]}


def test_a_play_is_cut_at_its_roles(runner):
    runner.write({f"roles/{name}/tasks/main.yml": DEBUG for name in ("tool", "common", "included")})
    runner.write({"roles/tool/meta/rolecast.yml": STANDALONE})
    runner.write({"roles/a/meta/main.yml": {"dependencies": ["tool", "common"]}})
    tasks = [*DEBUG, {"include_role": {"name": "included"}}, {"meta": "end_host"}]
    runner.roles({"a": DEBUG}, pre_tasks=DEBUG, tasks=tasks, post_tasks=DEBUG)
    assert [(step.name, step.roles, step.prefixes) for step in runner.run().reached] == [
        ("pre_tasks", [], []),
        ("tool", ["tool"], ["/opt/tool"]),
        ("a", ["common", "a"], []),
        ("tasks", [], []),
        ("included", ["included"], []),
        ("tasks", [], []),
    ]


def test_end_role_also_skips_a_standalone_step_when_it_is_restored(runner):
    runner.write({"roles/tool/tasks/main.yml": DEBUG, "roles/tool/meta/rolecast.yml": STANDALONE})
    runner.roles({"a": [{"meta": "end_role"}, {"import_role": {"name": "tool"}}], "b": DEBUG})
    for ran in (["a", "b"], []):
        outcome = runner.run()
        assert ([step.name for step in outcome.reached], list(outcome.ran)) == (["a", "b"], ran)


@pytest.mark.parametrize("connection", ["mitogen", "plain"])
def test_a_download_is_noted_and_a_failure_is_located(runner, site, connection):
    site.folder.mkdir()
    (site.folder / "tool").write_text("content")
    download = [{"get_url": {"url": f"{site.url}/tool", "dest": "./tool", "use_proxy": False}}]
    runner.connection = connection
    runner.roles(
        {"fetch": download, "fail": [{"name": "Try", "shell": "{{ item }}", "loop": ["echo no; false"]}]}
    )
    outcome = runner.run(ends=messages.StepFailed)
    assert [each["sha256"] for each in outcome.ran["fetch"].downloads] == [
        hashlib.sha256(b"content").hexdigest()
    ]
    assert (outcome.last.task, outcome.last.line) == ("Try", 1)
    assert (outcome.last.command, "no" in outcome.last.output.split()) == ("echo no; false", True)


@pytest.mark.parametrize("connection", ["mitogen", "plain"])
def test_every_task_starts_in_the_working_folder(runner, connection):
    runner.connection = connection
    tasks = [{"command": "touch a"}, {"command": "true", "args": {"chdir": "/"}}, {"command": "touch b"}]
    runner.roles({"a": [*tasks, {"raw": "touch c"}]})
    runner.run()
    assert sorted(os.listdir(runner.image)) == ["a", "b", "c"]


def test_long_output_is_cut_only_if_no_task_reads_it(runner):
    count = [
        {"command": "seq 100000", "register": "n"},
        {"debug": {"msg": "{{ n.stdout_lines | length }} lines"}},
    ]
    runner.roles({"unread": [{"command": "seq 100000"}], "read": count})
    said = "\n".join(runner.run().said)
    assert (said.count("bytes left out"), said.count("\n100000 lines")) == (1, 1)


def test_any_locale_will_do_and_a_task_sees_it(runner, monkeypatch):
    monkeypatch.setenv("LC_ALL", "xx_YY.missing")
    runner.roles({"a": [{"debug": {"msg": "ü {{ lookup('env', 'LC_ALL') }}"}}]})
    assert "ü xx_YY.missing" in runner.run().said


@pytest.mark.parametrize(
    ("file", "text"), [("ansible.cfg", "[defaults]\nforks = many"), ("extra.yml", "a: [b")]
)
def test_a_broken_file_is_named(runner, file, text):
    runner.roles({"a": DEBUG})
    runner.write({"extra.yml": "a: b", file: text})
    outcome = runner.run(f"--extra-vars=@{runner.project}/extra.yml", ends=messages.Refused)
    assert file in f"{outcome.last.file} {outcome.last.message}"
    assert "Traceback" not in "".join(outcome.said)


def test_no_process_outlives_a_killed_rolecast(runner, tmp_path):
    note = runner.project.parent / "pids"
    runner.roles(
        {"a": [{"debug": {"msg": f"{{{{ lookup('pipe', 'echo $$ $PPID > {note}; exec sleep 60') }}}}"}}]}
    )
    (other := tmp_path / "other").mkdir()
    script = (
        "import conftest, pathlib, sys; r = conftest.Runner(pathlib.Path(sys.argv[1]));"
        "r.project = pathlib.Path(sys.argv[2]); r.run()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, other, runner.project], cwd=Path(__file__).parent
    ) as rolecast:
        while not (note.exists() and note.read_text()):
            assert rolecast.poll() is None
            time.sleep(0.05)
        pids = note.read_text().split()
        group = os.getpgid(int(pids[0]))
        rolecast.kill()

    def alive():
        rows = subprocess.check_output(["ps", "-eo", "pid=,pgid=,stat="], text=True).splitlines()
        return [
            p for p, g, state in map(str.split, rows) if (p in pids or int(g) == group) and state[0] != "Z"
        ]

    deadline = time.monotonic() + 20
    while alive() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert alive() == []


def test_a_standalone_role_is_one_step_with_its_dependencies(runner):
    runner.write({f"roles/{name}/tasks/main.yml": DEBUG for name in ("tool", "probe")})
    runner.write({"roles/tool/meta/rolecast.yml": STANDALONE})
    runner.write({"roles/tool/meta/main.yml": {"dependencies": ["probe"]}})
    runner.write({"roles/a/meta/main.yml": {"dependencies": ["tool"]}})
    runner.roles({"a": DEBUG})
    steps = [(step.name, step.roles) for step in runner.run().reached if step.roles]
    assert steps == [("tool", ["probe", "tool"]), ("a", ["a"])]


def test_only_tasks_that_run_are_announced_and_a_loop_only_once(runner):
    tasks = [
        {"name": "Skipped", "debug": {}, "when": False},
        {"name": "Loop", "debug": {}, "loop": [1, 2, 3], "when": "item > 1"},
        {"name": "Empty loop", "debug": {}, "loop": []},
        {"name": "Hidden", "debug": {}, "no_log": True},
    ]
    runner.roles({"a": tasks})
    assert runner.run().started == [
        messages.TaskStarted("Loop"),
        messages.TaskStarted("Hidden", sensitive=True),
    ]


def test_hiding_a_shipped_role_is_reported_only_if_a_shipped_one_asks_for_it(runner):
    runner.roles({"rolecast_provide": [{"debug": {}}]})
    runner.run()
    runner.write({"site.yml": [{"import_playbook": str(SHIPPED / "playbooks/toolchain.yml")}]})
    runner.write({"roles/bazel/tasks/main.yml": []})
    assert runner.run(ends=messages.RoleShadowed).last.role == "bazel"
