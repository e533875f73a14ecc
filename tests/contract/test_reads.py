"""A step runs again when something that it read has changed, and only then."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

IMPORTS_HELPER = """
import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))
import helper
"""
FILTER = IMPORTS_HELPER + "class FilterModule:\n  def filters(self): return {'word': lambda _: helper.WORD}"
LOOKUP = IMPORTS_HELPER + (
    "from ansible.plugins.lookup import LookupBase\n"
    "class LookupModule(LookupBase):\n  def run(self, *_, **__): return [helper.WORD]"
)
HELPER = "import pathlib\nWORD = pathlib.Path(__file__).with_name('word').read_text()\n"


def says(expression):
    return [{"debug": {"msg": f"{{{{ {expression} }}}}"}}]


def test_each_kind_of_read(runner, monkeypatch):
    with tempfile.NamedTemporaryFile("w", dir="/dev/shm", buffering=1) as shared:
        reads = {
            "variable": says("table[1] | default('none')"),
            "file": says("lookup('file', playbook_dir ~ '/file')"),
            "environment": says("lookup('env', 'CONTRACT_WORD')"),
            "expanded": [{"copy": {"src": "/$CONTRACT_FOLDER/file", "dest": "./copied"}}],
            "shared_memory": says(f"lookup('file', '{shared.name}')"),
            "setting": says("lookup('config', 'DEFAULT_TIMEOUT')"),
        }
        runner.roles(reads | {"unrelated": says("1 | default(2)")})
        for number, key in enumerate(["1", "'1'"]):
            runner.write({"file": key, f"../{number}/file": "same", "extra.yml": f"table: {{{key}: x}}"})
            print(key, file=shared)
            monkeypatch.setenv("CONTRACT_WORD", key)
            monkeypatch.setenv("CONTRACT_FOLDER", str(runner.project.parent / str(number)))
            monkeypatch.setenv("ANSIBLE_TIMEOUT", f"2{number}")
            ran = runner.run(f"--extra-vars=@{runner.project}/extra.yml").ran
        assert list(ran) == list(reads)
        assert not runner.run(f"--extra-vars=@{runner.project}/extra.yml").ran


def test_what_plugins_read_and_import_while_they_load(runner):
    runner.write({"filter_plugins/f.py": FILTER, "lookup_plugins/word.py": LOOKUP})
    runner.write({"lib/helper.py": HELPER, "lib/word": "one"})
    # A task's name is templated in the main process, which then keeps the helper for every later step.
    named = [{"name": "{{ 0 | word }}", "debug": {}}]
    users = {"named": named, "filter": says("0 | word"), "lookup": says("lookup('word')")}
    runner.roles(users | {"unrelated": says("1 | default(2)")})
    runner.run()
    for edit in ({"lib/word": "two"}, {"lib/helper.py": HELPER + "WORD += '!'"}):
        runner.write(edit)
        outcome = runner.run()
        assert list(outcome.ran) == list(users)
        assert outcome.last.inputs.keys() >= {"file:./lib/helper.py", "file:./lib/word"}
    assert outcome.said.count("two!") == 2


def test_only_a_step_that_uses_the_folders_name_is_tied_to_the_checkout(runner):
    tied = {
        "by_filter": says("root | basename"),
        "by_method": says("paths.root.split('/') | last"),
        "by_slice": says("root[-3:]"),
        "by_test": [{"debug": {}, "when": "'other' in root"}],
        "by_command": [{"command": "basename '{{ root }}'"}],
    }
    free = {
        "copies": [{"copy": {"src": "{{ root }}/file", "dest": "./out"}, "when": "(root ~ '/file') is file"}],
        "globs": [{"debug": {"msg": "{{ item | basename }}"}, "with_fileglob": "{{ root }}/f*"}],
    }
    runner.write({"file": "x"})
    runner.roles(tied | free, vars={"root": "{{ playbook_dir }}", "paths": {"root": "{{ root }}"}})
    runner.run()
    runner.project = Path(shutil.move(runner.project, runner.project.with_name("other")))
    assert list(runner.run().ran) == list(tied)


def test_work_on_the_controller_is_never_cached(runner):
    runner.roles(
        {"pipe": says("lookup('pipe', 'true')"), "local": [{"ping": {}, "delegate_to": "localhost"}]}
    )
    outcome = runner.run()
    assert [(bool(step.rerun), step.state) for step in outcome.ran.values()] == [(True, "")] * 2
    assert outcome.last.inputs is None


def test_a_vaulted_value_cannot_be_guessed_from_its_fingerprint(runner):
    def fingerprint(password):
        runner.write({"pass": password, "vars.yml": "pin: 4711"})
        command = [
            sys.executable,
            "-m",
            "ansible",
            "vault",
            "encrypt",
            "--vault-password-file=pass",
            "vars.yml",
        ]
        subprocess.run(command, cwd=runner.project, check=True, input=b"", capture_output=True)
        runner.roles({"use": [{"command": "echo {{ pin }}"}]}, vars_files=["vars.yml"])
        runner.records.clear()
        return runner.run(f"--vault-password-file={runner.project}/pass").ran["use"].inputs["var:pin"]

    assert fingerprint("one") == fingerprint("one") != fingerprint("two")
