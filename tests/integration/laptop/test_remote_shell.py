"""A remote engine mounts the folders of its own machine, which must be the project's."""

import pytest

from rolecast.errors import UsageError
from rolecast.runtime.docker import terminal
from rolecast.shell.on_engine import OnEngine


def test_a_remote_engine_must_see_the_project(engine, base_image, tmp_path, monkeypatch):
    place, mount_option = OnEngine(engine), terminal.mount_option
    place.remote = True
    for name in ("project", "namesake"):
        (tmp_path / name).mkdir()
    place.check_mounts(base_image, [tmp_path / "project"])
    for name in ("namesake", "absent"):  # what the engine's machine has at that path
        monkeypatch.setattr(
            terminal, "mount_option", lambda _, *rest, n=name: mount_option(tmp_path / n, *rest)
        )
        with pytest.raises(UsageError, match="does not see this machine's"):
            place.check_mounts(base_image, [tmp_path / "project"])
