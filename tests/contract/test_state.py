"""A restored step leaves in Ansible what it left when it ran, and its record holds nothing private."""

import json
import socket
import subprocess
import sys

VALUES = """
table: {12: a, '12': b, 1.5: c, false: d, ~: e, 2024-01-02: f, z: 0, __rolecast_type: 1}
others: [2024-01-02T03:04:05Z, !!binary AP8=, !!set {a}, !!pairs [a: 1], !unsafe '{{ 1 }}', '{{ 1 + 1 }}']
"""
SHOW = "{{ [table, table | map('type_debug'), others, others | map('type_debug'), heard, bad.msg] | string }}"


def test_values_keep_their_types_and_order(runner):
    runner.write({"values.yml": VALUES, "roles/learn/handlers/main.yml": [{"name": "h", "debug": {}}]})
    learn = [
        {"include_vars": "values.yml"},
        {"shell": "seq 2", "register": "heard", "notify": "h"},
        {"fail": {}, "register": "bad", "ignore_errors": True},
    ]
    shown = []
    for name in ("cold", "cached"):
        runner.roles({"learn": learn, name: [{"debug": {"msg": SHOW}}]})
        outcome = runner.run()
        assert "handlers" in [step.name for step in outcome.reached]
        shown += [line for line in outcome.said if "'12'" in line]
    assert "learn" not in outcome.ran
    assert shown[0] == shown[1]
    assert "{12: 'a', '12': 'b', 1.5: 'c', False: 'd', None: 'e'" in shown[1]
    assert "'{{ 1 }}', 2]" in shown[1]
    assert {type(entry) for entry in json.loads(runner.records[0][1].state)} == {list}


def test_no_log_and_vaulted_values_are_not_stored(runner):
    runner.write({"password": "open sesame", "vault.yml": "locked: hunter2"})
    password = f"--vault-password-file={runner.project}/password"
    encrypt = [sys.executable, "-m", "ansible", "vault", "encrypt", password, runner.project / "vault.yml"]
    subprocess.run(encrypt, check=True, input=b"", capture_output=True)
    private = {
        "no_log": [{"set_fact": {"quiet": "hunter2"}, "no_log": True}],
        "derived": [{"set_fact": {"copied": "{{ quiet }}"}}],
        "vault": [{"set_fact": {"opened": "{{ locked }}"}}],
    }
    runner.roles(private | {"open": [{"set_fact": {"word": "public"}}]}, vars_files=["vault.yml"])
    ran = runner.run(password).ran
    assert [name for name, step in ran.items() if step.rerun] == list(private)
    assert "hunter2" not in repr(ran) and "public" in ran["open"].state


def test_facts_of_the_host_are_not_stored_and_can_still_be_read(runner):
    look = [{"setup": {"gather_subset": ["!all", "network"]}, "register": "seen"}]
    host = "{{ [ansible_facts.dns, ansible_facts.interfaces | sort, ansible_facts.lo.mtu] | string }}"
    read = [
        {"debug": {"msg": "host " + host}},
        {"debug": {"msg": "{{ seen.ansible_facts.ansible_env.ftp_proxy }}"}},
    ]
    shown = []
    for name in ("cold", "cached"):
        runner.host_env = {"ftp_proxy": f"http://{name}.invalid"}
        runner.roles({"look": look, name: read})
        outcome = runner.run()
        assert f"http://{name}.invalid" in outcome.said
        shown += [line for line in outcome.said if line.startswith("host ")]
    assert list(outcome.ran) == ["cached"]
    assert shown[0].partition("}, ")[0] == shown[1].partition("}, ")[0] and "'lo'" in shown[1]
    private = [".invalid", "nameservers", "macaddress", *(f'"ansible_{n}"' for _, n in socket.if_nameindex())]
    assert [word for word in private if word in runner.records[0][1].state] == []
