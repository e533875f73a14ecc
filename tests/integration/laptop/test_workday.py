"""A day in `rolecast shell` on each runtime, for someone who is not root."""

import shutil
import signal
import subprocess
import sys
from functools import partial

import pytest

from support import docker
from terminals import Terminal, read_until

_PACKAGE = "Package: mine\\nVersion: 1\\nArchitecture: all\\nMaintainer: a <a@b>\\nDescription: mine\\n"
INSTALL = f"""mkdir -p /tmp/p/DEBIAN; printf '{_PACKAGE}' > /tmp/p/DEBIAN/control
dpkg-deb -b /tmp/p /tmp/p.deb > /dev/null; sudo /usr/bin/apt-get install -qq /tmp/p.deb > /dev/null"""


def test_two_terminals_share_a_shell_with_a_prompt_and_job_control(anyone):
    prompt = rf"\({anyone.name}:latest\) [^\n]*[$#] "
    start = partial(anyone.start, "shell", env={"TERM": "xterm"})
    with Terminal(start) as first:
        first.type("", prompt)
        first.resize(40, 260)
        first.type("until stty size | grep '40 260'; do sleep .1; done\r", r"40 260\S*\r\n")
        first.type("sh -c 'echo slee\"\"ping; exec sleep 600'\r", "sleeping")
        first.type("\x1a", "Stopped")
        first.type("bg; echo left > /tmp/file; fg; echo status $?\r", r"(?s)sleep 600' &.*sleep 600'\r\n")
        with Terminal(start) as second:
            second.type("", prompt)
            first.type("\x03", prompt)
            first.type("exit 5\r", "exit")
            assert first.process.wait(timeout=300) == 5
            second.type("cat /tmp/file\r", r"left\r\n")
            second.type("\x10", "cat /tmp/file")
    # The second terminal was closed on its shell.
    anyone.inside("[ ! -e /tmp/file ]; grep 'stty size' ~/.bash_history")


def test_signals_reach_the_command_and_a_killed_shell_leaves_nothing(anyone):
    script = "trap 'exit 7' TERM; touch /tmp/file; echo ready; sleep 600 & wait"
    with anyone.start("shell", "--", "bash", "-c", script) as first:
        read_until(first, "ready\n")
        assert "is running" in anyone.call("shell", "--reset", "--", "true", status=2)[1]
        script = "cat /tmp/file && sh -c 'echo ready; exec sleep 600'; echo went on"
        with anyone.start("shell", "--device=/dev/zero:/dev/lent", "--", "bash", "-c", script) as second:
            read_until(second, "ready\n")
            second.send_signal(signal.SIGINT)
            assert second.wait(timeout=300) == 130
            assert "lacks /dev/zero:/dev/lent" in second.stderr.read()
        first.send_signal(signal.SIGTERM)
        assert first.wait(timeout=300) == 7
    anyone.write(run={"cap_add": "SYS_PTRACE"})
    script = "set -e; [ -c /dev/lent ]; setpriv -d | grep -q sys_ptrace; >/tmp/file; echo ready; sleep 600"
    with anyone.start("shell", "--device=/dev/zero:/dev/lent", "--", "sh", "-c", script) as killed:
        read_until(killed, "ready\n")
        killed.kill()
        assert killed.stdout.read() == ""
    anyone.inside("[ ! -e /tmp/file ]")


def test_the_home_is_kept_and_sudo_is_lent_and_a_broken_spec_locks_nobody_out(anyone):
    def write(**files):
        copies = [
            {"src": name, "dest": [f"/etc/skel/.{name}", f"/root/.{name}"][n]}
            for name in files
            for n in (0, 1)
        ]
        anyone.write(files, copy=copies)

    write(edited="1\n", plain="1\n")
    script = f"sudo -u nobody id -un; echo mine > ~/.edited; touch made; {INSTALL}"
    out, err = anyone.call("shell", "--", "bash", "-ec", script)
    assert out == "nobody\n" and err.endswith("tasks:\n  - apt: {update_cache: true, name: [mine]}\n")
    assert (anyone.folder / "made").stat().st_uid == anyone.uid
    if anyone.name != "native":
        untouched = f"! command -v sudo && ! getent passwd {anyone.uid} && [ ! -e /opt/rolecast-shell ]"
        docker("run", "--rm", "--pull=never", "--network=none", anyone.name, "sh", "-c", untouched)

    write(edited="2\n", plain="2\n")
    out, err = anyone.call("shell", "--", "sh", "-c", "cat ~/.edited ~/.plain")
    assert out == "mine\n2\n" and "the image has a new ~/.edited" in err and "~/.plain" not in err

    anyone.write({"rolecast.yaml": "roles: ["})
    hint = f"to enter the last good image: rolecast shell {anyone.name}:latest"
    assert hint in anyone.call("shell", "--", "true", status=2)[1]
    with Terminal(partial(anyone.start, "shell")) as terminal:
        terminal.type("", r"Enter the last good image, \S+ \[Y/n\] ")
        terminal.type("\r", r"[$#] ")
        terminal.type("cat ~/.edited; exit\r", r"mine\r\n")
    assert anyone.inside("cat ~/.edited", anyone.name, "--reset") == "2\n"


@pytest.mark.slow
def test_pip_and_git_work_in_a_subfolder_of_a_worktree(developer, dev_image):
    def git(*words):
        subprocess.run(["git", "-c", "safe.directory=*", "-C", main, *words], check=True, env=identity)

    main, identity = developer.folder, {"HOME": str(developer.home)}
    settings = "[user]\nname = Ann\nemail = ann@example.org\n[alias]\nlast = log -1 --format=%an\n"
    (developer.home / ".gitconfig").write_text(settings + "[credential]\nhelper = store\n")
    files = {"sub/setup.py": "from setuptools import setup; setup(name='mine')", "sub/mine.py": "print(1)"}
    developer.write(files, base=dev_image)
    for words in (["init"], ["add", "."], ["commit", "-m", "First"], ["worktree", "add", "../other"]):
        git(*words)
    developer.own_home()
    there = {"cwd": developer.home / "other/sub", "env": identity}
    script = """pip install -q --use-pep517 --no-build-isolation -e .; echo 'print(2)' > mine.py
git commit -qam Second; git last; ! git config credential.helper"""
    assert developer.inside(script, "--network=none", **there) == "Ann\n"
    assert developer.inside("cd /; python -c 'import mine'", "--network=none", **there) == "2\n"


@pytest.mark.slow
def test_prune_takes_a_home_only_once_its_project_is_gone(anyone):
    def listed():
        command = [sys.executable, "-m", "rolecast", "prune", "--shell-caches", "--dry-run", "-v"]
        with anyone.spawn(command, cwd=anyone.home) as prune:
            return prune.communicate()[0]

    anyone.inside("true")
    assert "-ccache" in (before := listed()) and "-home" not in before
    shutil.rmtree(anyone.folder)
    assert listed().count("-home") == 1


@pytest.mark.slow
def test_the_images_own_sudo_is_opened(developer):
    developer.write(tasks=[{"apt": {"name": "sudo", "update_cache": True}}])
    out, err = developer.call("shell", "--", "sh", "-ec", "command -v sudo; KEPT=yes sudo printenv KEPT USER")
    assert out == "/usr/bin/sudo\nyes\nroot\n" and "sudo:" not in err
