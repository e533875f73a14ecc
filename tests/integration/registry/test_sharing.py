"""Steps and images go from one machine to another. A machine is a cache, and an engine without the image."""

import base64
import json
import shutil

import pytest

from registry_servers import PASSWORD, USER, free_port, registry_server
from support import docker

#: No two runs of this step give the same layer, so an equal digest shows that it did not run.
ROLES = {
    "a": [{"shell": "date +%N | tee /a", "register": "stamp"}],
    "b": [{"copy": {"dest": "/b", "content": "{{ word }} {{ stamp.stdout }}"}}],
}
SPEC = {"base": {"debian": "trixie"}, "vars": {"word": "one"}, "roles": ["a", "b"]}


def new_machine(project):
    """It also has its checkout elsewhere, and another environment."""
    project.remove_images()
    shutil.rmtree(project.env["ROLECAST_CACHE_DIR"])
    project.folder = project.folder.rename(f"{project.folder}+")
    project.env |= {"HOME": str(project.folder.parent), "RUNNER": project.folder.name}


def call(project, *words, status=0):
    done = project.call(*words)
    assert done.status == status, done.said
    return done


def test_one_machine_pushes_and_the_next_runs_only_what_changed(project, front, base_cache):
    image, cache = f"{front.host}/{project.name}:dev", f"{front.host}/{project.name}/cache"
    project.write(SPEC | {"image": image, "cache_from": [cache, f"{front.host}/{base_cache}"]}, ROLES)
    first = call(project, "build", "--push", "--cache-to", cache)
    assert (first.image["steps"][0]["status"], first.statuses) == ("pulled", {"a": "built", "b": "built"})
    assert first.image["verified"] and first.image["published"] and "warning" not in first.said
    assert len(front.layers_sent) == 2, "the base and the image's layers are mounted"
    stamp = project.inside("cat /a", image).strip()

    front.requests.clear()
    assert call(project, "build").statuses == {"a": "cached", "b": "cached"}
    assert not front.requests
    call(project, "build", "--push", "--cache-to", cache)
    assert not front.seen("^PUT")

    new_machine(project)
    plan = call(project, "plan")
    assert (plan.statuses, plan.image["digest"]) == ({"a": "pulled", "b": "pulled"}, first.image["digest"])
    assert not (project.folder.parent / "cache").exists()
    assert call(project, "plan", "-e", "word=two").reasons["b"] == "variable word changed"
    again = call(project, "build", "--push", "--cache-to", cache, "--image", image, "--image", f"{image}-too")
    assert (again.image["digest"], again.image["verified"]) == (first.image["digest"], True)
    assert not front.layers_fetched and not front.layers_sent
    docker("pull", f"{image}-too")
    assert project.inside("cat /b", f"{image}-too") == f"one {stamp}"
    docker("pull", first.image["refs"][1])

    new_machine(project)
    second = call(project, "build", "--no-verify")
    assert (second.statuses, second.image["digest"]) == (plan.statuses, first.image["digest"])
    assert call(project, "build", "--no-verify", "-e", "word=two").statuses == {"a": "pulled", "b": "built"}
    assert project.inside("cat /b", image) == f"two {stamp}"

    project.write(
        SPEC | {"image": image, "cache_from": cache, "verify": {"tests": "test_no.py"}},
        files={"test_no.py": "def test_no(host):\n    assert host.file('/missing').exists\n"},
    )
    front.requests.clear()
    assert not call(project, "build", "--push", status=1).image["published"]
    assert not front.seen("^PUT")


@pytest.mark.slow
def test_a_cache_that_fails_only_costs_time(project, front):
    cache = f"{front.host}/{project.name}:main"
    project.write(SPEC, ROLES)
    nowhere = f"127.0.0.1:{free_port()}/cache"
    first = project.build("--cache-from", nowhere, "--cache-to", nowhere)
    assert first.said.count(f"warning: taking no steps from {nowhere}") == 1
    assert first.said.count(f"warning: keeping no more steps in {nowhere}") == 1
    project.build("--cache-to", cache)
    assert len(front.layers_sent) == 2, "steps that were built earlier are shared, and not the engine's base"

    def spoil_layers(request, answer):
        status, headers, body = answer()
        return status, headers, body[:-1] + b"!" if body.startswith(b"\x1f\x8b") else body

    new_machine(project)
    assert project.build("--cache-from", f"{cache}-other", command="plan").statuses["a"] == "stale"
    assert project.build("--cache-from", cache, "--no-cache", command="plan").statuses["a"] == "stale"
    assert project.build("--cache-from", cache, "-e", "word=two", command="plan").statuses["a"] == "pulled"
    front.tamper = spoil_layers
    second = project.build("--cache-from", cache)
    assert second.statuses == {"a": "built", "b": "built"}
    assert "does not match its digest" in second.said


def test_a_registry_with_a_password(project, tmp_path):
    project.write(SPEC, ROLES)
    logins = tmp_path / "docker"
    logins.mkdir()
    project.env["DOCKER_CONFIG"] = str(logins)
    with registry_server(password=True) as host:
        image, cache = f"{host}/{project.name}:dev", f"{host}/{project.name}/cache"
        push = ["--image", image, "--push", "--cache-to", cache]
        refused = project.build(*push, verify=True, status=4)
        assert f"docker login {host}" in refused.said and not refused.image["steps"]

        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        (logins / "config.json").write_text(json.dumps({"auths": {host: {"auth": login}}}))
        first = project.build(*push, verify=True)
        new_machine(project)
        docker("--config", logins, "pull", image)
        assert project.inside("cat /b", image).startswith("one ")

        helper = logins / "docker-credential-test"
        helper.write_text(f"#!/bin/sh\necho '{json.dumps({'Username': USER, 'Secret': PASSWORD})}'\n")
        helper.chmod(0o755)
        (logins / "config.json").write_text(json.dumps({"credHelpers": {host: "test"}}))
        second = project.build("--cache-from", cache, env={"PATH": f"{logins}:{project.env['PATH']}"})
    assert (second.statuses, second.image["digest"]) == (
        {"a": "pulled", "b": "pulled"},
        first.image["digest"],
    )


@pytest.mark.parametrize(
    "words, said",
    [
        ("build --push --no-verify", "verified images only"),
        ("build --attest", "give --push too"),
        ("build --push --image dev", '"dev:latest" names no registry'),
        ("build --cache-to type=registry,ref=127.0.0.1:1/cache", "not a name in a registry"),
        ("build --platform windows/amd64", "none of linux/amd64"),
        ("build --platform amd64,arm64", "one platform at a time"),
        ("join --image 127.0.0.1:1/dev", "needs the platforms"),
    ],
)
def test_wrong_calls(project, words, said):
    project.write({"base": project.base})
    assert said in call(project, *words.split(), status=2).said


def test_a_build_without_a_registry_loads_none_of_this(project):
    project.write({})
    said = project.build(env={"PYTHONPROFILEIMPORTTIME": "1"}).said
    assert "rolecast.runtime.docker.load" in said
    assert "rolecast.registry.client" not in said
