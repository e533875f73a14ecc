import functools
import gzip
import json
import tarfile
import tracemalloc
from types import SimpleNamespace

import pytest
import zstandard

from rolecast.inventory.filesystem import read_filesystem
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import Store
from rolecast.runtime.docker.export import read_layers

FOLDER = {"type": tarfile.DIRTYPE}


@pytest.fixture(params=["store", "export", "damaged store"])
def files_of(request, engine, tmp_path):
    def read(ref):
        store = Store(tmp_path / "empty" if request.param == "export" else tmp_path)
        if request.param == "damaged store":
            for blob in store.folder.iterdir():
                blob.write_bytes(blob.read_bytes().replace(b"new", b"bad"))
        return read_filesystem(engine, store, engine.inspect(ref), hashes=True)

    return read


def test_upper_layers_hide_lower_ones(image, files_of):
    lower = {"gone": FOLDER, "gone/x": "", "gone2": "", "opaque": FOLDER, "opaque/x": "", "file": "old"}
    lower |= {"folder": FOLDER, "folder/x": "", "./reference": "new"}
    upper = {".wh.gone": "", "opaque": FOLDER, "opaque/.wh..wh..opq": "", "opaque/y": "", "folder": ""}
    upper |= {"file": "new", "link": {"type": tarfile.LNKTYPE, "linkname": "file"}}
    files = files_of(image(lower, upper, {}, upper))
    assert sorted(files) == ["/file", "/folder", "/gone2", "/link", "/opaque", "/opaque/y", "/reference"]
    assert files["/file"] == files["/link"] == files["/reference"]


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_reads_the_compressed_layers_of_the_containerd_store(layer, tmp_path, compress):
    manifest = json.dumps([{"Layers": ["blobs/sha256/2", "blobs/sha256/1"]}])
    blobs = [b"{}", compress(layer({".wh.a": "", "c": ""})), compress(layer({"a": "", "b": ""}))]
    export = layer({f"blobs/sha256/{n}": blob for n, blob in enumerate(blobs)} | {"manifest.json": manifest})
    engine = SimpleNamespace(save=lambda _: [export[:700], export[700:]])
    engine.read_layers = functools.partial(read_layers, engine)
    info = ImageInfo("id", ("sha256:2", "sha256:1"), {}, "linux/amd64", 0)
    assert sorted(read_filesystem(engine, Store(tmp_path), info, hashes=True)) == ["/b", "/c"]


def test_memory_does_not_grow_with_a_files_size(engine, image, tmp_path):
    info = engine.inspect(image({"large": bytes(48 << 20)}))
    tracemalloc.start()
    try:
        files = read_filesystem(engine, Store(tmp_path / "empty"), info, hashes=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(files) == ["/large"]
    assert peak < 16 << 20
