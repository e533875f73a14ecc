"""Images in OCI layouts and archives: written whole or not at all, and read with their digests checked."""

import gzip
import json
import os
import tarfile
from pathlib import Path

import pytest

from rolecast.errors import UsageError
from rolecast.oci.file_reader import read_image
from rolecast.oci.file_writer import check_writable, staged_image
from rolecast.oci.files import TRANSPORTS, ImageFile
from rolecast.oci.image import Image
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.oci.tars import tar_of

AMD64 = "linux/amd64"


@pytest.fixture
def store(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return Store(tmp_path / "cache")


def written(store, text, word="one", ref="team/dev:1"):
    image = Image(AMD64, 0, config={"Env": ["A=b"]}).with_layer(store.add([tar_of({word: b""})]), word)
    with staged_image(ImageFile.parse(text), image, [ref], store.read):
        pass
    return image


def read(text):
    return read_image(ImageFile.parse(text), Store(Path("../other")), AMD64)


def test_spellings():
    assert ImageFile.parse("ubuntu:24.04") is None and ImageFile.parse("oci") is None
    assert ImageFile.parse("docker-archive:a b.tar:x/y:1") == ImageFile(
        "docker-archive", Path("a b.tar"), "x/y:1"
    )
    assert ImageFile.parse("oci:out", Path("/spec")).path == Path("/spec/out")
    with pytest.raises(UsageError, match="names no path"):
        ImageFile.parse("oci:")


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_what_is_written_is_read_back(store, transport):
    written(store, f"{transport}:out", "old")
    image = written(store, f"{transport}:out")
    assert read(f"{transport}:out") == image.describe()
    assert Store(Path("../other")).has(image.layers[0].blob)
    assert os.listdir() == ["out"]


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_failure_leaves_the_old_image_and_nothing_else(store, transport):
    old = written(store, f"{transport}:out")
    before = sorted(Path().rglob("*"))
    new = Image(AMD64, 0).with_layer(blob := store.add([b"layer"]), "new")
    for name in ("out", "fresh"):
        store.path(blob.digest).write_bytes(b"wrong")
        with (
            pytest.raises(DamagedBlobError),
            staged_image(ImageFile(transport, Path(name)), new, ["team/dev:1"], store.read),
        ):
            pass
    assert sorted(Path().rglob("*")) == before
    assert read(f"{transport}:out").id == old.digest


def test_an_archive_lists_each_folder_before_its_files(store):
    written(store, "oci-archive:out")
    with tarfile.open("out") as tar:
        names = tar.getnames()
    assert all(os.path.dirname(name) in ["", *names[:place]] for place, name in enumerate(names))


def test_a_layout_holds_several_images(store):
    one, two = written(store, "oci:out"), written(store, "oci:out:second", "two")
    assert (read("oci:out:1").id, read("oci:out:second").id) == (one.digest, two.digest)
    with pytest.raises(UsageError, match="several images") as refusal:
        read("oci:out")
    assert "1, second" in refusal.value.hint
    with pytest.raises(UsageError, match='no image "third"'):
        read("oci:out:third")


def test_compressed_archives_and_layers(store):
    image = written(store, "docker-archive:out:other")
    Path("out.gz").write_bytes(gzip.compress(Path("out").read_bytes()))
    assert read("docker-archive:out.gz:docker.io/library/other").id == image.digest
    layer = Path("layout/blobs/sha256", written(store, "oci:layout", "two").diff_ids[0][7:])
    layer.write_bytes(gzip.compress(layer.read_bytes()))
    assert read("oci:layout").size == 1536


@pytest.mark.parametrize(
    ("index", "said"),
    [
        ("[]", "Expected `object`"),
        ("{", "truncated"),
        pytest.param('{"x":' + "[" * 100_000, "nested too deeply", id="deep"),
        ('{"manifests": []}', "holds no image"),
        (json.dumps({"manifests": [{"digest": "sha256:../../secret"}]}), "matching regex"),
        (json.dumps({"manifests": [{"digest": "sha256:" + "0" * 64}]}), "No such file"),
    ],
)
def test_a_damaged_layout(store, index, said):
    written(store, "oci:out")
    Path("out/index.json").write_text(index)
    with pytest.raises(UsageError, match=said):
        read("oci:out")


def test_an_altered_layer_and_a_file_that_is_no_archive(store):
    Path("out/blobs/sha256", written(store, "oci:out").diff_ids[0][7:]).write_bytes(tar_of({"other": b""}))
    with pytest.raises(UsageError, match="does not match its digest"):
        read("oci:out")
    for path in ("out", "out/index.json"):
        with pytest.raises(UsageError, match="not a tar archive"):
            read(f"oci-archive:{path}")


@pytest.mark.parametrize(
    "text",
    ["oci:.", "oci:notes", "oci-archive:.", "oci-archive:absent/x", "oci:x:a b", "docker-archive:x:UPPER"],
)
def test_a_place_that_cannot_take_an_image_is_refused(store, text):
    Path("notes").write_text("mine")
    with pytest.raises(UsageError):
        check_writable(ImageFile.parse(text))
