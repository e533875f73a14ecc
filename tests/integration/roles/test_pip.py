"""How install_deps runs pip. Its module runs on this machine, in a temporary folder."""

import json
import os
import subprocess
import sys
import tarfile

import pytest

from support import ROOT

#: Builds a wheel that holds the folders in which it was built, as debug information does.
BACKEND = """
import os, zipfile
def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/built-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("built.py", f"print({os.getcwd()!r}, {os.environ['PYTHONPATH']!r})")
        wheel.writestr("built-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: built\\nVersion: 1\\n")
        wheel.writestr("built-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("built-1.dist-info/RECORD", "")
    return "built-1-py3-none-any.whl"
"""


@pytest.fixture
def install(tmp_path):
    def run(name, packages, python=sys.executable, **env):
        arguments = {"path": str(tmp_path / name), "create": {"python": str(python)}}
        done = subprocess.run(
            [sys.executable, ROOT / "roles/install_deps_common/library/install_deps_venv.py"],
            input=json.dumps({"ANSIBLE_MODULE_ARGS": arguments | {"wanted": {"packages": packages}}}),
            env=os.environ | {"TMPDIR": str(tmp_path), "PIP_NO_CACHE_DIR": "1"} | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return lambda *words: subprocess.check_output([tmp_path / name / "bin/python", *words], text=True)

    return run


def test_a_source_package_is_built_in_the_same_folders_each_time(install, tmp_path):
    (source := tmp_path / "built-1").mkdir()
    (source / "backend.py").write_text(BACKEND)
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    (source / "pyproject.toml").write_text(project)
    with tarfile.open(tmp_path / "built-1.tar.gz", "w:gz") as tar:
        tar.add(source, source.name)
    index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}

    first, second = (install(name, ["built"], **index)("-m", "built") for name in ("a", "b"))

    assert "pip-install-" in first and first == second


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="that pip needs distutils")
def test_the_pip_of_ubuntu_22_04_is_replaced_by_one_that_reports_itself(install, tmp_path):
    (python := tmp_path / "old-python").write_text(
        f'#!/bin/sh -e\n"{sys.executable}" "$@"\n"$4/bin/python" -m pip install -q --no-compile pip==22.0.2\n'
        f'rm -f "$PIP_REPORT"\n'
    )
    python.chmod(0o755)

    run = install("venv", [], python, PIP_REPORT=str(tmp_path / "report"))

    (reported,) = json.loads((tmp_path / "report").read_text())["install"]
    assert run("-m", "pip", "--version").split()[:2] == ["pip", reported["metadata"]["version"]]
