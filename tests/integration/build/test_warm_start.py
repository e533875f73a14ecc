"""The container of the first stale step starts while Ansible does."""

import pytest

from rolecast.build.steps.pool import ContainerPool
from rolecast.cli import main


def writes(name):
    return [{"copy": {"dest": f"/{name}", "content": f"{{{{ {name} | default('') }}}}"}}]


@pytest.fixture
def build(project, engine, monkeypatch):
    """Gives the number of steps below each container that was started ahead, and below each that started."""
    guessed, started = [], []
    base = len(engine.inspect(project.base).layers)

    def note(name, seen):
        original = getattr(ContainerPool, name)
        monkeypatch.setattr(
            ContainerPool, name, lambda *args: seen.append(len(args[1].layers) - base) or original(*args)
        )

    def call(*words):
        guessed.clear()
        started.clear()
        options = ["--base", project.base, "--image", project.image, "--no-verify"]
        assert main(["build", str(project.folder), *options, *words]) == 0
        return guessed, started

    note("warm_up", guessed)
    note("start", started)
    monkeypatch.setenv("ROLECAST_CACHE_DIR", project.env["ROLECAST_CACHE_DIR"])
    return call


def test_guesses(project, build):
    project.write({"roles": list("abc")}, {name: writes(name) for name in "abc"})
    assert build() == ([], [0]), "the container that looked for Python serves the steps too"
    assert build("-e", "c=1") == ([2], [2])
    project.write(roles={"b": [*writes("b"), {"command": "touch /more"}]})
    assert build("-e", "c=1") == ([1], [1])
    project.write(files={"group_vars/all.yml": {"a": "unseen"}})
    assert build("-e", "c=1") == ([1], [1, 0]), "a wrong guess costs a container"
    assert project.inside("cat /a /c") == "unseen1"
