"""A machine that is set up badly gives a message and the right status, and leaves the tag where it was."""

import json

import pytest

from rolecast import api
from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.container import Container


@pytest.mark.parametrize(
    "mount, message",
    [
        (
            "mount -t tmpfs -o size=4k none $TMPDIR; head -c 4096 /dev/zero > $TMPDIR/full",
            "space|full|temporary",
        ),
        ("mount --bind -o ro ../cache ../cache", "cannot write to the cache"),
    ],
    ids=["full TMPDIR", "read-only cache"],
)
def test_a_folder_that_cannot_be_written(tagged, mount, message):
    build = "rolecast build --no-verify --base $BASE --image $IMAGE -e word=new --json 2>&1 > ../result"
    tagged.project.write(files={"build.sh": f"{mount}\n{build}\necho status $?"})
    said = tagged.project.outside("unshare --mount sh build.sh")
    document = json.loads((tagged.project.folder.parent / "result").read_text())
    assert "Traceback" not in said and "a bug in rolecast" not in said
    if document["ok"]:  # Python goes on to the next folder for temporary files that has room
        assert "TMPDIR" in mount and tagged.project.inside("cat /second") == "new"
    else:
        assert "status 4" in said and any(word in said for word in message.split("|")) and tagged.tag_stands()


def test_a_container_that_cannot_be_removed_stops_the_build_before_the_tag_moves(tagged, monkeypatch):
    def refuse(_):
        raise SurroundingsError("the engine could not remove a container")

    project = tagged.project
    monkeypatch.setattr(Container, "_remove", refuse)
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tagged.cache))
    options = api.BuildOptions(
        base=project.base, image=[project.image], extra_vars=["word=new"], verify=False
    )
    [result] = api.build(project.folder, options)
    assert "could not remove" in result.error.message and tagged.tag_stands()
