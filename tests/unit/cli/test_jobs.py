"""The printed pipeline keeps to the rules in GitLab's lib/gitlab/ci/config/entry."""

from argparse import Namespace

import pytest
import yaml

from rolecast.cli.jobs import SYSTEMS, CiJob, job_for
from rolecast.errors import UsageError
from rolecast.spec import Overrides, find_target, variants_of


def test_gitlab_sees_every_job_and_takes_its_name():
    names = ["127.0.0.1:5000/dev:1", "[::1]:5000/dev:2", f"registry.{'a' * 252}:3"]
    printed = yaml.safe_load(
        SYSTEMS["gitlab"]([CiJob(name, "rolecast build 'a: #b'", "arm64") for name in names])
    )
    stages = printed.pop("stages")
    assert len(printed) == len(names)
    for name, job in printed.items():
        assert len(name) <= 255 and not name.startswith(".")
        assert job["stage"] in stages and job["script"] == ["rolecast build 'a: #b'"]


@pytest.mark.parametrize(
    "word", ["api_token=made-up-1", '{"a": {"password": "made-up-1"}}', "a=x-declared-1"]
)
def test_a_secret_given_by_e_is_not_printed(tmp_path, monkeypatch, word):
    (tmp_path / "rolecast.yaml").write_text("{base: debian, secrets: {one: {env: ONE}}}")
    monkeypatch.setenv("ONE", "declared-1")
    [variant] = variants_of(find_target(str(tmp_path)), Overrides())
    with pytest.raises(UsageError, match="looks like a secret"):
        job_for(variant, Namespace(extra_vars=["version=17", word]), None, False)
