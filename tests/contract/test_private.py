"""What a step may take from the controller: passwords, which stay there, and no network under a lock."""

import sys

import pytest

from rolecast.provision import messages

CLOSED = {"files": [], "offline": True, "proxies": {}}
FETCH = "import urllib.request as r; print(r.build_opener(r.ProxyHandler({{}})).open('{}').read())"
PLUGIN = """
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        exec(terms[0])
        return []
"""


def test_a_step_that_reads_a_password_is_private_and_so_is_what_it_sets(runner, monkeypatch):
    monkeypatch.setenv("INDEX_TOKEN", "made-up-3")
    private = {
        "extra": [{"set_fact": {"encoded": "{{ db_password | b64encode }}"}}],
        "derived": [{"debug": {"msg": "{{ encoded }}"}}],
        "nested": [{"debug": {"msg": "{{ users[0].password }}"}, "register": "said"}],
        "environment": [{"debug": {"msg": "{{ lookup('env', 'INDEX_TOKEN') }}"}}],
    }
    public = {"public": [{"set_fact": {"word": "{{ default_password }}"}}]}
    runner.write({"roles/public/defaults/main.yml": {"default_password": "published"}})
    runner.roles(private | public, vars={"users": [{"password": "made-up-2"}]})
    ran = runner.run("-e", "db_password=made-up-1 ansible_become_password=made-up-4").ran
    assert [name for name, step in ran.items() if step.private] == list(private)
    assert not ran["extra"].state and not ran["nested"].state and "published" in ran["public"].state
    assert "public" not in runner.run("-e", "db_password=made-up-1 ansible_become_password=other").ran


@pytest.mark.parametrize("how", [{}, {"name": "settings"}])
def test_a_password_that_is_included_is_private_unless_it_is_the_roles_own(runner, how):
    files = {"site/db.yml": {"db_password": "made-up-1"}, "site/plain.yml": {"word": "plain"}}
    runner.write(files | {"roles/own/vars/Debian.yml": {"own_password": "published"}})
    roles = {
        "own": [{"include_vars": "Debian.yml"}],
        "plain": [{"include_vars": "{{ playbook_dir }}/site/plain.yml"}],
        "given": [{"include_vars": {"file": "{{ playbook_dir }}/site/db.yml", **how}}],
        "reader": [{"debug": {"msg": "{{ settings if settings is defined else db_password }}"}}],
    }
    runner.roles(roles)
    ran = runner.run().ran
    assert [name for name, step in ran.items() if step.private] == ["given", "reader"]
    assert not ran["given"].state and "published" in ran["own"].state


@pytest.mark.parametrize("way", ["module", "pipe", "plugin"])
def test_a_closed_step_has_no_network_on_the_controller(runner, site, way):
    fetch = FETCH.format(site.publish("nightly", b"x"))
    runner.write({"fetch.py": fetch, "lookup_plugins/own.py": PLUGIN})
    command = f"{sys.executable} {runner.project}/fetch.py"
    task = {
        "module": {"command": command, "delegate_to": "localhost"},
        "pipe": {"debug": {"msg": "{{ lookup('pipe', command) }}"}},
        "plugin": {"debug": {"msg": "{{ lookup('own', fetch) }}"}},
    }[way]
    quiet = [{"command": "true", "delegate_to": "localhost"}, {"debug": {"msg": "{{ lookup('pipe', ':') }}"}}]
    runner.roles(
        {"quiet": quiet * (way == "module"), "nightly": [task]}, vars={"command": command, "fetch": fetch}
    )
    runner.pins, open_pins = CLOSED, runner.pins
    assert runner.run(ends=messages.StepFailed).reached[-1].name == "nightly"
    assert not site.requests
    runner.pins = open_pins
    runner.run()
    assert site.requests


def test_a_command_is_refused_where_it_cannot_be_kept_offline(runner, monkeypatch, tmp_path):
    stand_in = "import rolecast.runtime.host.confine as confine\nconfine.leave_network = lambda: None"
    (tmp_path / "sitecustomize.py").write_text(stand_in)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    runner.roles({"a": [{"command": f"touch {tmp_path}/ran", "delegate_to": "localhost"}]})
    runner.pins = CLOSED
    assert "cannot be kept offline" in runner.run(ends=messages.StepFailed).last.output
    assert not (tmp_path / "ran").exists()
