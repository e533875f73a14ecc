"""A machine for `verify --host` whose tools and Python packages are stand-ins."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from unittest import mock

from rolecast import api

#: The real programs that it has. There is no compiler unless a test adds one.
_BORROWED = ("sh", "cat", "cp", "grep", "readlink", "od", "sleep", "touch", "mkdir", "setsid", "echo")


class FakeMachine:
    def __init__(self, root: Path):
        self.root, self.bin, self.site = root, root / "bin", root / "site"
        self.home, self.tmp = root / "home", root / "tmp"
        for folder in (self.bin, self.site, self.home, self.tmp):
            folder.mkdir()
        self.borrow(*_BORROWED)
        self.env = {"PATH": str(self.bin), "HOME": str(self.home), "TMPDIR": str(self.tmp)}
        self.env |= {
            name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONPATH") if name in os.environ
        }

    def borrow(self, *names):
        for name in names:
            (self.bin / name).symlink_to(shutil.which(name))

    def tool(self, name, script="", version="1.0"):
        """Adds a program that answers --version, and otherwise runs the script."""
        answer = f'case $1 in --version | version) echo "{name} {version}"; exit; esac'
        (self.bin / name).write_text(f"#!/bin/sh\n{answer}\n{script}\n")
        (self.bin / name).chmod(0o755)

    def python(self, modules):
        """Adds a Python that has only the standard library and these modules, given by their paths."""
        for name, text in modules.items():
            (self.site / name).parent.mkdir(parents=True, exist_ok=True)
            (self.site / name).write_text(text)
        self.tool(
            "python3", f'PYTHONPATH={self.site} exec {sys.executable} -S "$@"', sysconfig.get_python_version()
        )

    def verify(self, *only, env=None, **options):
        with mock.patch.dict(os.environ, self.env | (env or {}), clear=True):
            return api.verify(options=api.VerifyOptions(only=only, **options), host=True)

    def findings(self, *only, env=None, **options):
        """Returns the status, cause and fix of each finding, as one text."""
        checks = self.verify(*only, env=env, **options).checks
        return {
            check.id: f"{check.status}: {check.cause} {check.fix}" for check in checks if check.is_finding
        }

    def run(self, *arguments, env=None):
        """Runs Python with these arguments in the machine's environment."""
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env | (env or {}), cwd=self.root, capture_output=True, text=True
        )
