"""--output with --compression."""

import json
import tarfile
import threading

import pytest

from rolecast.errors import UsageError
from rolecast.oci.file_reader import read_image
from rolecast.oci.files import TRANSPORTS, ImageFile
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.oci.tars import tar_of
from rolecast.publish.output import check_compression, staged_outputs


@pytest.mark.parametrize("compression", ["gzip", "zstd"])
def test_layouts_are_compressed_and_hold_the_same_image(tmp_path, compression):
    store = Store(tmp_path / "cache")
    blob = store.add([tar_of({"zeros": bytes(1 << 20)})])
    image = Image("linux/amd64", 0).with_layer(blob, "one").with_layer(blob, "again")
    outputs = [f"{transport}:{tmp_path / transport}" for transport in TRANSPORTS]
    with staged_outputs(outputs, image, ["team/dev:1"], store, threading.Event(), compression):
        pass

    for number, output in enumerate(outputs):
        other = Store(tmp_path / f"other{number}")
        assert read_image(ImageFile.parse(output), other, image.platform) == image.describe()
    layout = Store(tmp_path / "oci")
    [entry] = json.loads((tmp_path / "oci/index.json").read_bytes())["manifests"]
    for layer in json.loads(layout.path(entry["digest"]).read_bytes())["layers"]:
        assert layer["mediaType"] == f"application/vnd.oci.image.layer.v1.tar+{compression}"
        assert layer["size"] == layout.find(layer["digest"]).size < blob.size / 10
    for name, size in [("oci-archive", layer["size"]), ("docker-archive", blob.size)]:
        with tarfile.open(tmp_path / name) as tar:
            assert size in [member.size for member in tar]
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["blobs"]


@pytest.mark.parametrize("outputs", [[], ["docker-archive:a.tar"]])
def test_a_compression_that_applies_to_nothing_is_refused(outputs):
    check_compression("zstd", outputs, push=True)
    with pytest.raises(UsageError, match="applies to a pushed image"):
        check_compression("zstd", outputs, push=False)
