"""An engine holds 125 layers. An image may have more steps."""

import pytest

from rolecast.build.squash import MAX_LAYERS

COUNT = 130


@pytest.mark.slow
def test_more_steps_than_an_engine_has_layers(project, engine):
    task = {"raw": "mkdir -p /out; cd /out; echo {{ n }} >> log; rm -f last-*; touch last-{{ n }}"}
    roles = [{"role": "a", "n": n} for n in range(COUNT - 1)] + [{"role": "a", "n": "{{ end }}"}]
    project.write(
        roles={"a": [task]}, files={"site.yml": [{"hosts": "all", "gather_facts": False, "roles": roles}]}
    )
    project.build("site.yml", "-e", "end=one")
    build = project.build("site.yml", "-e", "end=two")

    assert [step["status"] for step in build.image["steps"]] == ["cached"] * (COUNT - 1) + ["built"]
    assert len(engine.inspect(project.image).layers) <= MAX_LAYERS
    assert project.inside("cat /out/log; ls /out").split() == [
        *map(str, range(COUNT - 1)),
        "two",
        "last-two",
        "log",
    ]
    assert project.build("site.yml", "-e", "end=two", command="plan").image["digest"] == build.image["digest"]
