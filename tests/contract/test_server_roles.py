"""What roles that were written for servers rely on, and what a failed task reports."""

import pytest

from rolecast.provision import hints, messages

#: Stands in for the apt module: it fails until it has been told to update, and logs each call.
APT = """#!/usr/bin/python
import os
from ansible.module_utils.basic import AnsibleModule
names = "name update_cache cache_valid_time update_cache_retries".split()
module = AnsibleModule({name: {"type": "raw"} for name in names})
name, updates = module.params["name"], module.params["update_cache"] and not module.params["cache_valid_time"]
print(name, bool(updates), file=open("calls", "a"), flush=True)
if updates:
    open("lists", "w").close()
if name == "broken":
    module.fail_json(msg="dpkg was interrupted")
if name == "gone" or not os.path.exists("lists"):
    module.fail_json(msg=f"No package matching '{name}' is available")
module.exit_json(changed=True)
"""


def test_a_package_task_is_retried_only_for_lack_of_lists(runner):
    runner.write({"library/apt.py": APT})
    tasks = [
        {"package": {"use": "apt", **arguments}, "ignore_errors": True}
        for arguments in (
            {"name": "broken"},
            {"name": "first", "update_cache": True, "cache_valid_time": 3600},
            {"name": "second"},
            {"name": "gone", "update_cache": True},
        )
    ]
    runner.roles({"a": tasks})
    runner.run()
    calls = (runner.image / "calls").read_text().splitlines()
    assert calls == ["broken False", "first False", "first True", "second False", "gone True"]


def test_roles_see_that_they_are_in_a_container(runner):
    seen = "{{ ansible_connection }} {{ ansible_virtualization_type }} {{ ansible_virtualization_role }}"
    look = [{"setup": {"gather_subset": ["!all", "!min", "virtual"]}}, {"debug": {"msg": seen}}]
    runner.roles({"a": look}, connection="local")
    assert "docker docker guest" in runner.run().said


def test_only_the_login_flags_start_a_login_shell(runner):
    becomes = [
        {"become_flags": "-i"},
        {"become_method": "su", "become_flags": "-"},
        {"vars": {"ansible_become_flags": "-H --login"}},
        {"become_exe": "sudo su -"},
        {"become_flags": "-H -S -n"},
        {"become_flags": "-i", "become": False},
    ]
    where = [{"shell": f"pwd -P >> {runner.image}/where", "become": True, **each} for each in becomes]
    runner.roles({"a": where})
    runner.run()
    folders = (runner.image / "where").read_text().splitlines()
    assert [folder == str(runner.image) for folder in folders] == [False] * 4 + [True] * 2


def test_only_work_on_the_controller_makes_a_step_always_run_and_its_task_is_named(runner):
    harmless = [{"assert": {"that": [True]}}, {"debug": {}}, {"set_fact": {"word": "one"}}]
    runner.write({"../image/file": "x"})
    causes = {
        "local": {"ping": {}, "delegate_to": "localhost"},
        "pipe": {"debug": {"msg": "{{ lookup('pipe', 'true') }}"}},
        "fetch": {"fetch": {"src": f"{runner.image}/file", "dest": "out/", "flat": True}},
        "quiet": {"set_fact": {"quiet": "x"}, "no_log": True},
        "group": {"group_by": {"key": "x"}},
    }
    runner.roles(
        {"harmless": [task | {"delegate_to": "localhost", "run_once": True} for task in harmless]}
        | {
            name: [{"debug": {}}, {"name": f"Do {name}", **task}, {"debug": {}}]
            for name, task in causes.items()
        }
    )
    ran = runner.run().ran
    assert not ran.pop("harmless").rerun and list(ran) == list(causes)
    assert "harmless" not in runner.run().ran
    for name, step in ran.items():
        assert f'the task "Do {name}" (roles/{name}/tasks/main.yml:2)' in step.rerun


@pytest.mark.parametrize(
    ("task", "command", "sensitive"),
    [
        ({"command": {"argv": ["false", "{{ 'a b' }}"], "chdir": "/"}}, "cd /; false 'a b'", False),
        ({"raw": "exit {{ 1 + 1 }}"}, "exit 2", False),
        ({"raw": "exit 1 # hunter2", "no_log": True}, "", True),
    ],
)
def test_a_failure_gives_its_command(runner, task, command, sensitive):
    runner.roles({"a": [task | {"environment": "{{ {'CC': 'clang'} }}"}]})
    failed = runner.run(ends=messages.StepFailed).last
    assert (failed.command, failed.sensitive, failed.environment) == (command, sensitive, ["CC"])


def test_a_reboot_fails_at_once_and_a_crash_shows_no_traceback(runner):
    crash = "#!/bin/sh\necho 'Traceback (most recent call last):\n  File \"x\"\nKeyError: 1' >&2; exit 1"
    runner.write({"library/crash": crash})
    runner.roles(
        {
            "a": [
                {
                    "block": [{"reboot": {"reboot_command": "true"}, "register": "r"}],
                    "rescue": [{"debug": {"msg": "{{ r.msg }}"}}, {"crash": {}}],
                }
            ]
        }
    )
    outcome = runner.run(ends=messages.StepFailed)
    assert any("no machine to restart" in line for line in outcome.said)
    assert "KeyError: 1" in outcome.last.output and "Traceback" not in outcome.last.output


@pytest.mark.parametrize(
    ("task", "collection"),
    [
        ({"sysctl": {}}, "ansible.posix"),
        ({"debug": {"msg": "{{ [] | json_query('a') }}"}}, "community.general"),
    ],
)
def test_the_collection_of_a_short_name_is_named(runner, monkeypatch, task, collection):
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_SCAN_SYS_PATH", "false")
    runner.roles({"a": [task]})
    outcome = runner.run(ends=messages.Refused | messages.StepFailed)
    message = getattr(outcome.last, "message", None) or outcome.last.output
    assert f"collection {collection}" in hints.for_collection(message), message
    assert "Traceback" not in "".join([message, *outcome.said])


def test_the_removed_include_gets_its_way_out(runner):
    runner.roles({"a": [{"include": "more.yml"}]})
    message = runner.run(ends=messages.Refused).last.message
    assert "import_tasks" in hints.for_collection(message), message
