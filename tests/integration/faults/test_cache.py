"""The cache's disk fills up, its files are damaged, or two builds use it at once."""

import json
import re
import time

import pytest

from support import docker

ON_BOTH = pytest.mark.parametrize("runtime", ["docker", "native"])
NATIVE_OUTSIDE_CI = pytest.mark.parametrize(
    "runtime", ["docker", pytest.param("native", marks=pytest.mark.slow)]
)

_ON_A_SMALL_DISK = """
mv ../cache ../saved; mkdir ../cache; mount -t tmpfs none ../cache; cp -a ../saved/. ../cache
mount -o remount,size=$(($(df -k --output=used ../cache | tail -1) + 12288))k ../cache
rolecast build --base "$BASE" --image "$IMAGE" --no-verify --json -e word=new || test $? = 4
cp -a ../cache ../after
"""


@ON_BOTH
def test_a_full_disk(tagged):
    project = tagged.project
    project.write(
        {"roles": ["first", "second", "large"]}, {"large": [{"shell": "head -c 16M /dev/zero > /large"}]}
    )
    project.write(files={"small-disk.sh": _ON_A_SMALL_DISK})
    printed = project.outside("unshare --mount sh -e small-disk.sh; rmdir ../cache; mv ../after ../cache")
    document = json.loads(printed)
    assert "the disk is full" in document["error"]["message"]
    assert [step["status"] for step in document["images"][0]["steps"][-2:]] == ["built", "failed"]
    assert not list(tagged.cache.rglob("partial-*"))
    assert project.build("-e", "word=new", command="plan").statuses["second"] == "cached"
    tagged.assert_next_build_is_right()


def altered(data):
    """One digit, so that JSON and tar archives can still be read. A fraction's last may change no value."""
    place = [match.start() for match in re.finditer(rb"\.\d+|[1-8]", data) if len(match[0]) == 1][-1]
    return data[:place] + bytes([data[place] + 1]) + data[place + 1 :]


@NATIVE_OUTSIDE_CI
def test_damaged_files_are_noticed_and_made_again(tagged):
    project = tagged.project
    good = project.build().image["digest"]
    project.remove_images()
    assert set(project.build().statuses.values()) == {"cached"}
    for folder in ("blobs", "records"):
        for damage in (lambda data: data[: len(data) // 2], altered):
            project.remove_images()
            for path in filter(lambda path: path.is_file(), (tagged.cache / folder).rglob("*")):
                path.write_bytes(damage(path.read_bytes()))
            build = project.build()
            assert build.image["digest"] == good
            assert build.statuses == {"first": "built", "second": "built"}, (folder, damage)
            assert ("is damaged" in build.said) == (folder == "blobs" and damage is altered)
            assert project.inside("cat /first /second") == project.name + "old"


def test_an_altered_verification_is_done_again(tagged):
    project = tagged.project
    project.build(verify=True)
    assert re.search(r"verified +cached", project.build(verify=True).said)
    [path] = (tagged.cache / "verified").iterdir()
    path.write_text(path.read_text().replace('"pass"', '"skip"'))
    assert not re.search(r"verified +cached", project.build(verify=True).said)


@NATIVE_OUTSIDE_CI
def test_two_builds_at_once_share_a_step(tagged, site):
    project = tagged.project
    waits = [{"uri": {"url": f"{site.url}/begun", "status_code": 404}}]
    waits += [{"uri": {"url": f"{site.url}/go"}, "retries": 120, "delay": 1}, {"shell": "date +%N > /stamp"}]
    project.write({"roles": ["first", "waits"]}, {"waits": waits})
    with project.start() as one, project.start("--image", f"{project.name}:other") as other:
        for build in (one, other):
            next(line for line in build.stderr if line.startswith("first "))
        while "/begun" not in site.requests:
            time.sleep(0.1)
        site.publish("go", b"")
        assert (one.wait(), other.wait()) == (0, 0)
    assert site.requests.count("/begun") == 1
    ids = docker("inspect", "--format={{.Id}}", project.image, f"{project.name}:other").stdout.split()
    assert ids[0] == ids[1]
