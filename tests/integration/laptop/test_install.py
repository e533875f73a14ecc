"""rolecast as a stranger gets it: installed outside the checkout, and used by someone who is not root."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from rolecast import settings
from support import ROOT


def run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_of(source, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    [wheel] = folder.iterdir()
    return wheel


def content(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {entry.filename: entry.CRC for entry in archive.infolist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return wheel_of(ROOT, tmp_path_factory.mktemp("wheel"))


def test_a_git_address_gives_the_same_wheel(wheel, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    git = ["git", "-C", copy, "-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
    for words in (["init"], ["add", "--all"], ["commit", "--message=All"]):
        run(*git, *words)
    assert content(wheel_of(f"git+{copy.as_uri()}", tmp_path / "wheel")) == content(wheel)


def test_the_readmes_commands_from_the_wheel(wheel, developer, dev_image):
    venv = developer.home / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile"]
    run(*pip, "--constraint", ROOT / "constraints.txt", wheel)
    # The checkout's steps are found only if the wheel's roles are the same.
    for folder in ("records", "blobs"):
        shutil.copytree(
            settings.cache_dir() / folder, developer.home / "cache" / folder, copy_function=os.symlink
        )
    developer.folder = developer.home / developer.name
    developer.folder.mkdir()
    developer.own_home()
    run("chown", "-hR", developer.uid, developer.home / "cache")
    env = {
        "PATH": f"{venv}/bin:{os.defpath}:{Path(shutil.which('docker')).parent}",
        "PYTHONDONTWRITEBYTECODE": "",
    }

    def as_developer(script, stdin=""):
        with developer.spawn(["bash", "-ec", script], env=env) as process:
            out, err = process.communicate(stdin)
        assert process.returncode == 0, out + err
        return out

    [block] = re.findall(r"^```sh\n(rolecast init .*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    assert "clang version 17" in as_developer(block, stdin="$CXX --version\n")
    changed = """-e '{"configure_env_vars": {"FROM": "wheel"}}'"""
    printed = as_developer(f"rolecast build dev --no-verify --json --image {developer.name}:other {changed}")
    steps = json.loads(printed)["images"][0]["steps"]
    assert [step["name"] for step in steps if step["status"] != "cached"] == ["configure_env"]
    assert as_developer("python -c 'import rolecast; print(rolecast.__file__)'").startswith(str(venv))
