"""Checkouts under git, for tests."""

import os
import subprocess

from checkouts import write


def git(folder, *words):
    settings = ["user.name=Ada", "user.email=ada@example.org", "protocol.file.allow=always"]
    command = ["git", "-C", folder, *(word for each in settings for word in ("-c", each)), *words]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.strip()


def repository(folder, files, tag=""):
    """Commits these files, ignored or not, to a new repository, and returns its folder."""
    git(write(folder, files), "init")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--message=First")
    if tag:
        git(folder, "tag", tag)
    return folder
