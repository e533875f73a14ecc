"""`rolecast prune`, always with a cache and an engine of its own."""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentTypeError

import pytest

from private_engine import private_engine
from rolecast.cache import eviction, keys
from rolecast.cache.records import Record, Records
from rolecast.cache.results import SingleLayer
from rolecast.cache.usage import in_use
from rolecast.cli.prune import size
from rolecast.oci.store import Store
from rolecast.prune import prune_cache
from rolecast.runtime.docker import owner
from support import docker, rolecast

HASH = "a" * 64
OURS = [
    *(f"{folder}/{HASH}" for folder in ("blobs/sha256", "downloads", "hashes", "locks")),
    *(f"{folder}/partial-ab_12345" for folder in ("blobs/sha256", f"records/v1/{HASH}")),
    *(f"{folder}partial-ab_12345/file" for folder in ("", "downloads/", "galaxy/")),
    *(f"conda/packages/linux-64/{name}" for name in ("zlib-1.3-h0_1/lib/libz.so", "zlib-1.3-h0_1.lock")),
    *(
        "conda/repodata/3018e552.json",
        "conda/staging/tmpab_12345/prefix/file",
        f"galaxy/{HASH[:32]}/roles/file",
    ),
    *(f"records/v1/{HASH}/{HASH}.json", f"verified/{HASH}.json", "verified/tmpab_12345.tmp"),
]
THEIRS = [
    "notes.txt",
    "downloads/thesis.pdf",
    "partial-results.csv",
    "galaxy/m31.jpg",
    "conda/envs/mine/file",
]
WAITS = [{"shell": "touch /started; until [ -e /go ]; do sleep 0.1; done"}, {"command": "true"}]


@pytest.fixture(scope="module")
def host(base_image):
    with private_engine(base_image) as host:
        yield host


@pytest.fixture
def there(host):
    return lambda *words: docker("--host", host, *words).stdout.split()


@pytest.fixture
def prune(host, tmp_path):
    def call(*words, host=host, status=0):
        env = {"DOCKER_HOST": host, "ROLECAST_CACHE_DIR": str(tmp_path / "pruned")}
        done = rolecast("prune", "--json", *words, env=env)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return call


def fill(cache, names):
    for name in names:
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_text("0123456789")


def files(cache):
    return {str(path.relative_to(cache)) for path in cache.rglob("*") if path.is_file()} - {"in-use.lock"}


def test_only_rolecasts_files_go_even_without_an_engine(tmp_path, prune):
    cache, no_engine = tmp_path / "pruned", f"unix://{tmp_path}/no-engine"
    fill(cache, [*OURS, *THEIRS])
    (cache / "conda/packages/linux-64/zlib-1.3-h0_1/lib").chmod(0o500)
    assert prune("--dry-run")["freed"] >= 10 * len(OURS)
    assert files(cache) == {*OURS, *THEIRS}
    (cache / f"galaxy/{HASH[:32]}/link").symlink_to(cache / "conda/envs")
    assert prune("--runtime=docker", host=no_engine, status=4)["kept"] == 0
    assert prune(host=no_engine)["removed"] == []
    assert files(cache) == set(THEIRS)


def test_what_was_used_last_is_kept(tmp_path):
    """The oldest layer is in use, which only its record shows."""
    blobs = [Store(tmp_path).add([bytes([n]) * 10_000]) for n in range(3)]
    Records(tmp_path).add(keys.merged(blobs), Record({}, SingleLayer(blobs[0])))
    fill(tmp_path, ["partial-ab_12345"])
    for days, blob in zip((30, 20, 10), blobs, strict=True):
        os.utime(Store(tmp_path).path(blob.digest), (time.time() - days * 86400,) * 2)
    [record] = tmp_path.glob("records/*/*/*")
    os.utime(record, (read := time.time() - 86400 * 2, read - 86400 * 28))

    removed, kept = prune_cache(tmp_path, 25_000, False, pytest.fail)
    assert [each.kind for each in removed] == ["leftovers", "layers"] and 20_000 < kept <= 25_000
    assert [Store(tmp_path).has(blob) for blob in blobs] == [True, False, True]
    assert record.stat().st_atime == pytest.approx(read, abs=1)
    prune_cache(tmp_path, 5_000, False, pytest.fail)
    assert [entry.path for entry in eviction.entries(tmp_path)] == [record]


def test_prune_waits_for_those_who_use_the_cache(tmp_path, host):
    fill(tmp_path, OURS)
    env = os.environ | {"DOCKER_HOST": host, "ROLECAST_CACHE_DIR": str(tmp_path)}
    with in_use(tmp_path, pytest.fail), in_use(tmp_path, pytest.fail):
        command = [sys.executable, "-m", "rolecast", "prune"]
        pruning = subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert "waiting for" in pruning.stderr.readline()
        assert files(tmp_path) == set(OURS)
    assert "the cache keeps 0 bytes" in pruning.communicate()[0]
    assert not files(tmp_path)


def test_only_rolecasts_leftovers_leave_the_engine(prune, there, base_image):
    script = "from rolecast.runtime.docker.owner import owned_name; print(owned_name(), end='')"
    dead, living = subprocess.check_output([sys.executable, "-c", script], text=True), owner.owned_name()
    gone = [f"rolecast-scratch:{dead}", "rolecast-failed:mine-latest"]
    staying = [f"rolecast-scratch:{living}", "rolecast-failed-too:1", "team/rolecast-failed:1"]
    for ref in [*gone, *staying]:
        there("tag", base_image, ref)
    for name, label in (("ours", "rolecast.scratch"), ("theirs", "other")):
        there("run", f"--name={name}", f"--label={label}", "--network=none", base_image, "true")
    there("create", "--name=never-started", "--label=rolecast.scratch", base_image, "true")
    shell, others = (f"rolecast-shell-{uid}-0123456789ab-pip" for uid in (os.getuid(), os.getuid() + 1))
    names = ["rolecast-downloads", "rolecast-downloads-2", shell, others, f"rolecast-caches-{HASH[:24]}"]
    volumes = [f"--volume={name}:/{name}" for name in names]
    there("run", "--rm", "--network=none", *volumes, base_image, "cp", "/bin/bash", "/rolecast-downloads")
    there("run", "--rm", "--network=none", *volumes, base_image, "cp", "/bin/bash", f"/{names[-1]}")

    assert [each["kind"] for each in prune("--keep=1GB")["removed"]] == ["containers"] * 2 + ["images"] * 2
    assert there("ps", "--all", "--format={{.Names}}") == ["theirs"]
    assert set(there("images", "--format={{.Repository}}:{{.Tag}}")) == {base_image, *staying}
    assert prune("--keep=1kB")["freed"] > 100_000
    assert set(there("volume", "ls", "-q")) == {"rolecast-downloads-2", shell, others}
    prune("--shell-caches")
    assert set(there("volume", "ls", "-q")) == {"rolecast-downloads-2", others}


def test_a_build_with_another_cache_goes_on_and_its_cache_can_be_emptied(project, host, prune, there):
    project.env["DOCKER_HOST"] = host
    project.write({"roles": ["waits"]}, {"waits": WAITS})
    with project.start() as build:
        container = started(host, build)
        held = set(there("images", "rolecast-scratch", "--format={{.Tag}}"))
        assert prune()["removed"] == []
        assert set(there("images", "rolecast-scratch", "--format={{.Tag}}")) == held
        there("exec", container, "touch", "/go")
        said = build.communicate()[1]
    assert build.returncode == 0, said

    cache = project.folder.parent / "cache"
    assert files(cache)
    assert rolecast("prune", env=project.env).returncode == 0
    assert not files(cache)
    assert there("run", "--rm", "--network=none", project.image, "ls", "/go") == ["/go"]


def test_a_build_with_the_same_cache_finishes_first(project, host, there):
    project.env["DOCKER_HOST"] = host
    project.write({"roles": ["waits"]}, {"waits": WAITS})
    command = [sys.executable, "-m", "rolecast", "prune"]
    with project.start() as build:
        container = started(host, build)
        with subprocess.Popen(command, env=os.environ | project.env, stderr=subprocess.PIPE) as pruning:
            try:
                assert b"waiting for" in pruning.stderr.readline()
            finally:
                there("exec", container, "touch", "/go")
        assert (build.wait(), pruning.returncode) == (0, 0)
    assert not files(project.folder.parent / "cache")
    assert there("run", "--rm", "--network=none", project.image, "ls", "/go") == ["/go"]


def started(host, build):
    while build.poll() is None:
        for container in docker("--host", host, "ps", "-q").stdout.split():
            if not docker(
                "--host", host, "exec", container, "test", "-e", "/started", check=False
            ).returncode:
                return container
        time.sleep(1)
    pytest.fail(build.stderr.read())


def test_an_owner_on_another_machine_gets_a_day():
    def made(seconds_ago):
        return f"1-{'0' * 12}-1-{int(time.time()) - seconds_ago}-abc"

    assert [*map(owner.is_abandoned, [made(3600), made(25 * 3600), "latest"])] == [False, True, False]


def test_sizes():
    assert [*map(size, ["0", "12", "1.5k", "10GB", "2 MiB"])] == [0, 12, 1500, 10**10, 2 << 20]


@pytest.mark.parametrize("text", ["", "-1G", "1,5G", "10%", "1e3", "much"])
def test_what_is_no_size_is_refused(text):
    with pytest.raises(ArgumentTypeError, match="is not a size"):
        size(text)
