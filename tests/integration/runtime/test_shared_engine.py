"""Docker removes an image with its last tag, even if another command tags it at that moment."""

from dataclasses import replace

from rolecast.cli import main
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.runtime import DockerRuntime
from support import docker


def test_no_two_builds_run_their_steps_in_one_image(project, monkeypatch):
    started, start = [], Engine.start

    def note(engine, ref, **options):
        started.append(engine.require(ref).id)
        return start(engine, ref, **options)

    monkeypatch.setattr(Engine, "start", note)
    monkeypatch.setenv("ROLECAST_CACHE_DIR", project.env["ROLECAST_CACHE_DIR"])
    project.write({"roles": ["one"]}, {"one": [{"command": "touch /one"}]})
    options = ["--base", project.base, "--image", project.image, "--no-verify", "--no-cache"]
    for _ in range(2):
        assert main(["build", str(project.folder), *options]) == 0
    assert len(set(started)) == len(started) >= 2


def test_an_image_that_goes_as_it_is_loaded_is_loaded_again(base_image, tmp_path, monkeypatch):
    engine, label = DockerRuntime(), f"lost={tmp_path}"

    def load_and_lose(archive):
        monkeypatch.undo()
        engine.load(archive)
        docker("rmi", "--force", *docker("images", "--quiet", f"--filter=label={label}").stdout.split())

    monkeypatch.setattr(engine, "load", load_and_lose)
    image = replace(Image.of(engine.require(base_image), 0), config={"Labels": {"lost": str(tmp_path)}})
    with engine.loaded(Store(tmp_path), image) as ref:
        assert engine.require(ref).layers == image.diff_ids
