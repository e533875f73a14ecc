"""Developers who are not root."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path

import pytest

from developers import Developer, DeveloperWithNoEngine


@pytest.fixture(scope="module", params=["docker", "native"])
def _either(request, base_image):
    if request.param == "native" and os.getuid():
        pytest.skip("making a user with subordinate ids takes root")
    home = Path(tempfile.mkdtemp(prefix="developer-")).resolve()
    developer = (Developer if request.param == "docker" else DeveloperWithNoEngine)(home, base_image)
    yield developer
    developer.clear_engine()
    shutil.rmtree(home)


@pytest.fixture
def anyone(_either):
    """A developer on each runtime, with a new project. Tests share their cache, which spares unpacking."""
    _either.folder = _either.home / f'"project", é {secrets.token_hex(3)}'
    _either.write()
    return _either


@pytest.fixture
def developer(base_image):
    """pytest's own folders are closed to other users."""
    home = Path(tempfile.mkdtemp(prefix="developer-")).resolve()
    developer = Developer(home, base_image)
    yield developer
    developer.clear_engine()
    shutil.rmtree(home)
