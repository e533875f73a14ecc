"""`rolecast shell` on the containerd store and on rootless Podman, for someone who is not root."""

import runpy
import sys
from pathlib import Path

import pytest

from developers import Developer
from support import docker

WORKDAY = runpy.run_path(str(Path(__file__).parents[1] / "integration/laptop/test_workday.py"))
#: The owner of the rootless engine.
UID = 4242


@pytest.fixture
def server():
    """Spares starting the registry, which no shell uses."""
    return "127.0.0.1:1"


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["containerd", "rootless-podman"], indirect=True)
def test_a_day_in_the_shell(engine, folder, base_image, monkeypatch):
    (home := folder / "home").mkdir()  # the engine sees no other folder
    folder.chmod(0o755)
    docker("save", "--output", home / "base.tar", base_image)
    monkeypatch.setenv("DOCKER_HOST", engine[1]["DOCKER_HOST"])
    developer = Developer(home, f"docker-archive:{home}/base.tar", UID)
    developer.call("build")

    # Copying the base's layer out of the engine would take a larger file.
    command = ["prlimit", "--fsize=20000000", sys.executable, "-m", "rolecast", "shell", developer.name]
    with developer.spawn([*command, "--", "id", "-u"], env={"ROLECAST_CACHE_DIR": f"{home}/empty"}) as shell:
        out, err = shell.communicate()
    assert out == f"{0 if 'rootless' in engine[0] else UID}\n", err

    for number, test in enumerate(each for each in WORKDAY.values() if _runs_anywhere(each)):
        developer.folder = home / str(number)
        developer.write()
        test(developer)


def _runs_anywhere(test):
    is_test = getattr(test, "__name__", "").startswith("test_")
    return is_test and not hasattr(test, "pytestmark")
