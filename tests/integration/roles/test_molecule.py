"""Runs every role's Molecule scenarios: plain Ansible, with no part of rolecast."""

import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support import ROOT, docker

SCENARIOS = [file.parent for file in sorted(ROOT.glob("roles/*/molecule/*/molecule.yml"))]
#: Each of these installs a whole toolchain. The shipped images run the same roles.
SLOW = ("bazel", "clang-17", "conda_env", "cuda", "oneAPI")


@pytest.mark.parametrize(
    "scenario",
    [pytest.param(each, marks=[pytest.mark.slow] * (each.parents[1].name in SLOW)) for each in SCENARIOS],
    ids=lambda folder: f"{folder.parents[1].name}-{folder.name}",
)
def test_scenario(scenario, base_image, tmp_path):
    container = f"molecule-{uuid.uuid4().hex[:12]}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "ANSIBLE_HOME": str(tmp_path / "ansible"),
        "MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path / "molecule"),
        "NO_COLOR": "1",
        "ROLECAST_MOLECULE_CONTAINER": container,
        "ROLECAST_MOLECULE_IMAGE": base_image,
    }
    try:
        done = subprocess.run(
            ["molecule", "--base-config", ROOT / ".config/molecule/config.yml", "test", "-s", scenario.name],
            cwd=scenario.parents[1],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    finally:
        docker("rm", "--force", container, check=False)
    print(done.stdout)
    assert done.returncode == 0
    assert re.search(r"\d+ passed", done.stdout), "Molecule is content with a scenario that has no tests"
