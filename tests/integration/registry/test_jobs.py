"""The jobs of `plan --ci`, and the join of their images."""

import json
import os
import subprocess
from contextlib import ExitStack

import pytest
import requests
import yaml

from private_engine import private_engine
from rolecast.oci.image import Image
from rolecast.registry.manifests import CONFIG, INDEX, Descriptor, Manifest
from rolecast.registry.repository import Repository
from support import docker, rolecast

ROLES = {
    "shared": [{"shell": "date +%N > /shared"}],
    "own": [{"copy": {"dest": "/own", "content": "{{ word }} {{ more }}"}}],
}


def plan(project, system, *words, env=None):
    done = rolecast("plan", "--ci", system, *words, cwd=project.folder, env=project.env | (env or {}))
    assert done.returncode == 0, done.stderr
    if system == "github":
        assert done.stdout.count("\n") == 1
        return [job["command"] for job in json.loads(done.stdout)["include"]]
    return [line for job in yaml.safe_load(done.stdout).values() if "script" in job for line in job["script"]]


@pytest.mark.slow
def test_jobs_on_two_engines_publish_every_variant(project, front, server, tmp_path):
    base, image = f"{front.host}/{project.name}/base:13", f"{front.host}/{project.name}"
    docker("tag", project.base, direct := base.replace(front.host, server))
    docker("push", direct)
    spec = {"base": base, "image": image + ":{{ word }}", "matrix": {"word": ["one", "it's two"]}}
    project.write(spec | {"roles": list(ROLES)}, ROLES)
    options = ["--cache-to", f"{image}/cache", "-e", '{"more": "$HOME; `x`"}']
    jobs = plan(project, "github", *options)
    assert len(jobs) == 2 and plan(project, "gitlab", *options) == jobs

    with ExitStack() as engines:
        logs = []
        for number, job in enumerate(jobs):
            runner = {"DOCKER_HOST": engines.enter_context(private_engine())}
            runner["ROLECAST_CACHE_DIR"] = str(tmp_path / f"runner-{number}")
            environment = os.environ | project.env | runner
            done = subprocess.run(
                job, shell=True, cwd=project.folder, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            logs.append(" ".join(done.stderr.split()))
            assert len(plan(project, "github", *options)) == 1 - number
    assert "shared pulled" not in logs[0] and "shared pulled" in logs[1]

    front.requests.clear()
    assert plan(project, "gitlab", *options) == []
    project.outside(jobs[0])
    assert not front.layers_fetched and docker("inspect", base, check=False).returncode
    assert len(plan(project, "github", *options, "--strict")) == 2
    project.write(spec | {"roles": list(ROLES), "verify": {"expect": {"python3": 3}}})
    assert len(plan(project, "github", *options)) == 2

    for tag, content in {"one": "one", "it-s-two": "it's two"}.items():
        docker("pull", f"{image}:{tag}")
        assert project.inside("cat /own", f"{image}:{tag}") == f"{content} $HOME; `x`"


def test_platforms_have_their_own_keys_jobs_and_tags(project, front, base_cache, engine):
    image, native = f"{front.host}/{project.name}:dev", engine.platform
    foreign = "linux/arm64" if native == "linux/amd64" else "linux/amd64"
    project.write({"base": {"debian": "trixie"}, "image": image, "cache_from": f"{front.host}/{base_cache}"})
    both = ["--platform", f"{native},{foreign}"]
    jobs = plan(project, "github", *both)
    project.outside(jobs[0])
    assert plan(project, "github", *both) == jobs[1:]
    assert project.call("plan", "--platform", foreign).image["steps"][0]["status"] == "stale"

    missing = project.call("join", *both)
    assert missing.status == 1 and f"{image}-{foreign[6:]} is not published" in missing.said

    # No engine here can run the other platform, so its image is a stand-in without layers.
    repository = Repository(front.host, project.name)
    [own, _] = repository.manifest(f"dev-{native[6:]}")
    for platform, marks, said in [
        (native, own.annotations, f"is an image for {native}"),
        (foreign, None, "was not verified"),
        (foreign, own.annotations, ""),
    ]:
        assert repository.manifest("dev") is None
        config = Descriptor.of(CONFIG, repository.write(Image(platform, 0).document()))
        repository.put_manifest(f"dev-{foreign[6:]}", Manifest(config=config, layers=[], annotations=marks))
        joined = project.call("join", *both)
        assert joined.status == bool(said) and said in joined.said

    index = requests.get(f"http://{front.host}/v2/{project.name}/manifests/dev", headers={"Accept": INDEX})
    assert [entry["platform"]["architecture"] for entry in index.json()["manifests"]] == ["amd64", "arm64"]
    assert joined.document["joined"][0]["index"] == index.headers["Docker-Content-Digest"]
    docker("pull", image)
    assert project.inside("python3 -c 'print(6 * 7)'", image) == "42\n"


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_a_registry_that_cannot_be_asked_is_no_empty_plan(project, front, system):
    project.write({"base": project.base, "image": f"{front.host}/{project.name}"})
    front.tamper = lambda request, answer: (400, {}, b"<html>") if "manifests" in request.path else answer()
    done = rolecast("plan", "--ci", system, cwd=project.folder, env=project.env)
    assert (done.returncode, done.stdout) == (4, "")
