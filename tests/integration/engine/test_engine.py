"""Requests that go to the engine without Docker's SDK."""

import pytest

from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.link import api_version


@pytest.mark.parametrize(
    ("oldest", "newest", "spoken"),
    [("1.12", "1.41", "1.41"), ("1.44", "1.53", "1.47"), ("1.100", "1.101", "1.100")],
)
def test_the_version_of_the_api(oldest, newest, spoken):
    assert api_version({"MinAPIVersion": oldest, "ApiVersion": newest}) == spoken


@pytest.mark.parametrize("ref", ["Upper", "a//b", "a b", "a?b=c", "../info"])
def test_a_wrong_name_is_no_other_request(engine, ref):
    with pytest.raises(UsageError, match="not an image reference"):
        engine.inspect(ref)


def test_the_current_context_is_followed(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"currentContext": "far"}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    for name in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SurroundingsError, match='no context "far"'):
        Engine()
