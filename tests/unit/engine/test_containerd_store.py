"""Docker's containerd store, through a stand-in that does what moby's issues 53426 and 49473 describe."""

import gzip
import io
import json
import tarfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from rolecast.errors import SurroundingsError
from rolecast.oci.image import Image
from rolecast.oci.store import Store, digest_of
from rolecast.oci.tars import tar_of
from rolecast.runtime.docker.export import export_layers, read_layers
from rolecast.runtime.docker.failures import RefusedError
from rolecast.runtime.docker.load import loaded

LAYER = tar_of({"file": b"text"})


class ContainerdStore:
    """An image's size includes its snapshots, and an export holds no layer of a pulled image."""

    def __init__(self, *held, refuses=False):
        self.held, self._refuses, self.received = list(held), refuses, []
        self.link = SimpleNamespace(version={})
        self.info = {"DriverStatus": [["driver-type", "io.containerd.snapshotter.v1"]]}

    def images(self, label):
        return self.held

    def require(self, ref):
        return self.held[0]

    def inspect(self, ref):
        return self.received

    def untag(self, ref):
        pass

    def load(self, pieces):
        with tarfile.open(fileobj=io.BytesIO(b"".join(pieces))) as tar:
            self.received = tar.getnames()
            self.last_id = json.load(tar.extractfile("index.json"))["manifests"][0]["digest"]

    def save(self, ref):
        if self._refuses:
            raise RefusedError("export", 404, "content digest sha256:0123: not found")
        yield tar_of({"manifest.json": json.dumps([{"Layers": ["blobs/sha256/absent"]}]).encode()})


def image_in(store):
    return Image("linux/amd64", 0).with_layer(store.add([LAYER]), "test")


def test_a_layer_is_left_out_only_if_we_loaded_it_before(tmp_path):
    image = image_in(store := Store(tmp_path))
    path = f"blobs/sha256/{image.diff_ids[0][7:]}"
    engine = ContainerdStore(replace(image.describe(), id=digest_of(b"compressed manifest"), size=10**9))
    with loaded(engine, store, image):
        assert path in engine.received
    engine.held.append(replace(image.describe(), id=engine.last_id))
    with loaded(engine, store, image.with_layer(store.add([tar_of({"more": b""})]), "more")):
        assert path not in engine.received


@pytest.mark.parametrize("refuses", [False, True])
def test_layers_that_an_export_lacks_come_from_the_registry(tmp_path, site, refuses):
    image = image_in(Store(tmp_path / "theirs"))
    blobs = {"config": image.document(), "layer": gzip.compress(LAYER)}
    config, layer = ({"mediaType": "any", "digest": digest_of(b), "size": len(b)} for b in blobs.values())
    manifest = json.dumps({"config": config, "layers": [layer]}).encode()
    for kind, data in [("manifests", manifest), *(("blobs", data) for data in blobs.values())]:
        site.publish(f"v2/team/base/{kind}/{digest_of(data)}", data)
    source = f"{site.url.removeprefix('http://')}/team/base@{digest_of(manifest)}"
    info = replace(image.describe(), repo_digests=(source,))
    engine = ContainerdStore(info, refuses=refuses)

    export_layers(engine, store := Store(tmp_path / "one"), info.id, info.layers)
    assert store.path(info.layers[0]).read_bytes() == LAYER
    assert read_layers(engine, Store(tmp_path / "two"), info, lambda tar: tar.getnames()) == [["file"]]
    with pytest.raises(SurroundingsError, match="lacks layers"):
        export_layers(ContainerdStore(image.describe()), Store(tmp_path / "three"), info.id, info.layers)
