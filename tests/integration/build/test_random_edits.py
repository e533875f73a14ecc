"""After any series of edits, a cached build leaves the files of a cold build and of a plain run."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

ROLES = ["a", "b", "c"]
WORDS = ["x", "y"]
#: More seeds for a longer search: ROLECAST_TEST_SEEDS=100.
SEEDS = range(int(os.environ.get("ROLECAST_TEST_SEEDS", "2")))


PLUGIN = """
import pathlib, sys
LIB = pathlib.Path(__file__).parents[1] / "lib"
sys.path.insert(0, str(LIB))
import helper
WORD = "".join(filter(str.isalnum, (LIB / "word").read_text()))

class FilterModule:
    def filters(self):
        return {"decorated": lambda text: f"{helper.WORD}-{text}-{WORD}"}
"""
LIST = "cd out; grep '' * || true; ls"


def expression(chance):
    word = chance.choice(WORDS)
    return chance.choice(
        [
            f"{word} | default('unset')",
            f"lookup('vars', '{word}', default='unset')",
            f"vars['{word}'] | default('unset')",
            f"lookup('file', lookup('first_found', ['{word}.txt', 'fallback.txt']))",
            "lookup('template', playbook_dir ~ '/shared.j2')",
            "lookup('env', 'EDITED')",
            "heard.stdout | default('silence')",
            "table[1] | default('no number')",
            "table['1'] | default('no text')",
            "'in' | decorated",
        ]
    )


def task(chance, role):
    value, word = f"{{{{ {expression(chance)} }}}}", chance.choice(WORDS)
    return chance.choice(
        [
            {"shell": f"echo {role} {value} >> {{{{ out }}}}/log"},
            {"shell": f"echo {value} > {{{{ out }}}}/{role}", "vars": {word: "task"}},
            {"shell": f"echo {value} > {{{{ out }}}}/{role}", "notify": "publish"},
            {"shell": f"rm -f {{{{ out }}}}/{chance.choice(ROLES)}"},
            {"shell": "cat {{ out }}/* | cksum", "register": "heard"},
            {"set_fact": {word: value}},
            {"set_fact": {"table": {chance.choice([1, "1"]): value}}},
            {"shell": f"echo {value} >> {{{{ out }}}}/source"},
            {"include_vars": "{{ playbook_dir }}/included.yml"},
            {"include_role": {"name": "extra", "public": chance.random() < 0.5}},
            {"meta": "flush_handlers"},
        ]
    )


def edit(chance, order):
    """Returns files to write."""
    role, word, value = chance.choice(ROLES), chance.choice(WORDS), f"v{chance.randrange(3)}"
    play = {"hosts": "all", "gather_facts": False, "roles": ["start", *order, "end"]}
    return chance.choice(
        [
            {f"roles/{role}/tasks/main.yml": [task(chance, role) for _ in range(3)]},
            {f"roles/{role}/{chance.choice(['defaults', 'vars'])}/main.yml": {word: value}},
            {f"roles/{role}/{word}.txt": value},
            {f"roles/{role}/meta/main.yml": {"dependencies": chance.choice([[], ["extra"]])}},
            {
                chance.choice(["group_vars/all.yml", "included.yml", "roles/extra/defaults/main.yml"]): {
                    word: value
                }
            },
            {chance.choice(["lib/helper.py", "lib/word"]): f"WORD = '{value}'"},
            {"shared.j2": f"{value}{{{{ {word} | default('') }}}}"},
            {
                "roles/start/handlers/main.yml": [
                    {"name": "publish", "shell": f"echo {value} >> {{{{ out }}}}/log"}
                ]
            },
            {"site.yml": [play | {"vars": {word: value}}]},
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_cached_build_equals_cold_build_and_plain_run(project, tmp_path, seed):
    chance = random.Random(seed)
    project.write(
        roles={
            "start": [{"shell": "mkdir {{ out }}; cd {{ out }}; touch log source; cp source product"}],
            "end": [{"shell": "cp --update {{ out }}/source {{ out }}/product"}],
            "extra": [{"shell": "echo extra {{ x | default('') }} >> {{ out }}/log"}],
            **{role: [task(chance, role) for _ in range(3)] for role in ROLES},
        },
        files={
            "site.yml": [{"hosts": "all", "gather_facts": False, "roles": ["start", *ROLES, "end"]}],
            "roles/start/handlers/main.yml": [{"name": "publish", "shell": "echo handled >> {{ out }}/log"}],
            "fallback.txt": "fallback",
            "included.yml": {"x": "included"},
            "shared.j2": "shared",
            "filter_plugins/decorated.py": PLUGIN,
            "lib/helper.py": "WORD = 'helper'",
            "lib/word": "word",
        },
    )
    project.build("site.yml", "-e", "out=/out", env={"PYTHONDONTWRITEBYTECODE": "1"})
    for _ in range(2):
        for _ in range(2):
            project.write(files=edit(chance, chance.sample(ROLES, len(ROLES))))
        words = ["site.yml", *chance.choice([[], [], [], ["-e", f"{chance.choice(WORDS)}=v0"]])]
        env = {"EDITED": chance.choice(["same", "same", "other"]), "PYTHONDONTWRITEBYTECODE": "1"}
        cached = project.build(*words, "-e", "out=/out", env=env)
    assert cached.statuses["start"] == "cached"
    cold = project.build(*words, "-e", "out=/out", env=env | {"ROLECAST_CACHE_DIR": str(tmp_path / "empty")})
    assert cached.image["digest"] == cold.image["digest"], cached.said
    assert project.inside(f"export LC_ALL=C; cd /; {LIST}") == plain_run(project, tmp_path, words, env)


def plain_run(project, folder, words, env):
    """Runs ansible-playbook on this machine, and lists what it wrote."""
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", "localhost,", "-c", "local", *words]
    command += ["-e", f"out={folder}/out", "-e", f"ansible_python_interpreter={sys.executable}"]
    env = os.environ | env | {"ANSIBLE_PIPELINING": "true", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=project.folder, env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return project.outside(f"export LC_ALL=C; cd {folder}; {LIST}")
