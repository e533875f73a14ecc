"""Fixtures that every folder of tests shares. Without Docker they fail; they never skip."""

import os
import threading
from pathlib import Path

import pytest

from loopback import Site
from project import Project
from rolecast.runtime.docker.runtime import DockerRuntime
from support import built

pytest_plugins = ["stand_ins"]


@pytest.fixture(autouse=True)
def no_engine_for_unit_tests(request, monkeypatch):
    """Keeps the tests of unit/ and contract/ honest."""
    if request.path.relative_to(Path(__file__).parent).parts[0] in ("unit", "contract"):
        monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")


@pytest.fixture(scope="session")
def engine():
    return DockerRuntime()


@pytest.fixture(scope="session")
def base_image():
    """The shipped `base`: Debian 13 with Python and working apt sources."""
    return os.environ.get("ROLECAST_TEST_BASE") or built("base")


@pytest.fixture(scope="session")
def dev_image():
    """The shipped `dev`, verified."""
    return os.environ.get("ROLECAST_TEST_DEV") or built("dev")


@pytest.fixture
def project(tmp_path, base_image):
    project = Project(tmp_path, base_image)
    yield project
    project.remove_images()


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
