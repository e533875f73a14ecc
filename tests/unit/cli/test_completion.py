"""Completion, in the shells themselves, and every command's help."""

import shlex
import subprocess

import pytest

from rolecast.cli import COMMANDS, main, make_parser
from support import rolecast

CASES = [
    ("rolecast d", {"devcontainer", "diff", "doctor"}),
    ("rolecast shell --ssh", {"--ssh-agent"}),
    ("rolecast build d", {"dev", "dune.yaml"}),
    ("rolecast init c", {"cuda"}),
    ("rolecast completion z", {"zsh"}),
    ("rolecast explain d", {"dune.yaml"}),
]


@pytest.fixture(scope="module")
def bash_script():
    return rolecast("completion", "bash").stdout


@pytest.mark.parametrize(("line", "expected"), CASES)
def test_bash_completes(tmp_path, bash_script, line, expected):
    (tmp_path / "dune.yaml").touch()
    ask = f"""COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; COMP_LINE='{line}'; COMP_POINT={len(line)}
$(complete -p rolecast | sed 's/.*-F //'); printf '%s\\n' "${{COMPREPLY[@]}}" """
    done = subprocess.run(["bash"], input=bash_script + ask, cwd=tmp_path, capture_output=True, text=True)
    assert set(done.stdout.split()) == expected, done.stderr


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_scripts_know_commands_options_and_images(capsys, shell):
    assert main(["completion", shell]) == 0
    script = capsys.readouterr().out
    assert all(word in script for word in [*COMMANDS, "ssh-agent", "shell-caches", "oneapi xla"])


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_an_example_that_parses(capsys, name):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    example = " ".join(capsys.readouterr().out.partition("\nexample:")[2].split())
    call = example[example.index(f"rolecast {name}") :]
    for end in (" -- ", " > ", " | ", ")"):
        call = call.partition(end)[0]
    assert make_parser([name]).parse_args(shlex.split(call)[1:]).run.__module__ == f"rolecast.cli.{name}"


@pytest.mark.parametrize(("words", "same"), [([], []), (["help"], []), (["help", "build"], ["build"])])
def test_help_is_also_a_command_and_the_default(capsys, words, same):
    texts = []
    for each in (words, [*same, "--help"]):
        with pytest.raises(SystemExit, match="0"):
            main(each)
        texts.append(capsys.readouterr().out)
    assert texts[0] == texts[1] != ""
