"""Both runtimes tell an image that does not exist from a pull that failed."""

from types import SimpleNamespace

import pytest

from rolecast.errors import ImageNotFoundError, SurroundingsError
from rolecast.oci.store import Store
from rolecast.registry.errors import DeniedError
from rolecast.registry.pull import pull
from rolecast.registry.repository import Repository
from rolecast.runtime.docker.client import Engine

ANSWERS = [("manifest unknown", True), ("project team not found", True), ("too many requests", False)]


@pytest.mark.parametrize(("answer", "is_missing"), ANSWERS)
def test_the_engine(answer, is_missing):
    engine = SimpleNamespace(
        link=SimpleNamespace(sdk=SimpleNamespace(pull=lambda *_, **__: [{"error": answer}]))
    )
    with pytest.raises(SurroundingsError, match=answer) as raised:
        Engine.pull(engine, "team/app")
    assert isinstance(raised.value, ImageNotFoundError) == is_missing


@pytest.mark.parametrize(("answer", "is_missing"), [*ANSWERS, (None, True)])
def test_the_native_runtime(tmp_path, monkeypatch, answer, is_missing):
    def manifest(*_):
        if answer:
            raise DeniedError(answer)

    monkeypatch.setattr(Repository, "manifest", manifest)
    with pytest.raises(SurroundingsError) as raised:
        pull(Store(tmp_path), "127.0.0.1:1/team/app", "linux/amd64")
    assert isinstance(raised.value, ImageNotFoundError) == is_missing
