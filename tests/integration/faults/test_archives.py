"""An archive that names a path outside its folder writes nothing there."""

import hashlib
import io
import json
import os
import runpy
import tarfile

import pytest

from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.packages.apt.seed import seed_layer
from rolecast.runtime.docker.export import export_layers
from rolecast.runtime.docker.load import loaded
from rolecast.settings import SHIPPED
from support import make_conda_prefix, rolecast

WAYS = ["climbing", "absolute", "through a link"]


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "outside").mkdir()
    yield folder
    assert not list(folder.iterdir())


def entries(way, outside):
    """Each name with the target of its link, or None for a file."""
    return {
        "climbing": {"../" * 20 + f"{outside}/file".lstrip("/"): None},
        "absolute": {f"{outside}/file": None},
        "through a link": {"link": str(outside), "link/file": None},
    }[way]


def archive(links, files=None, compression=""):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as tar:
        for name, target in links.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = (tarfile.SYMTYPE, target) if target else (tarfile.REGTYPE, "")
            tar.addfile(entry)
        for name, text in (files or {}).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def install_conda(site, tmp_path, *packages):
    """Each package is the entries of its archive, and the paths that it lists."""
    records = {}
    for number, (held, listed) in enumerate(packages):
        index = {
            "name": f"bad{number}",
            "version": "1",
            "build": "0",
            "build_number": 0,
            "subdir": "linux-64",
        }
        paths = [
            {"_path": name, "path_type": "softlink" if held.get(name) else "hardlink"} for name in listed
        ]
        info = {"index": index, "paths": {"paths": paths, "paths_version": 1}}
        package = archive(held, {f"info/{key}.json": json.dumps(info[key]) for key in info}, "bz2")
        site.publish(f"own/linux-64/bad{number}-1-0.tar.bz2", package)
        records[f"bad{number}-1-0.tar.bz2"] = index | {"sha256": hashlib.sha256(package).hexdigest()}
    site.publish("own/linux-64/repodata.json", json.dumps({"packages": records}).encode())
    site.publish("own/noarch/repodata.json", b'{"packages": {}}')
    names = [record["name"] for record in records.values()]
    return make_conda_prefix(tmp_path, f"{site.url}/own", names)


@pytest.mark.parametrize("way", WAYS)
def test_a_conda_archive(site, tmp_path, outside, way):
    refusal = install_conda(site, tmp_path, (entries(way, outside), entries(way, outside)))
    assert isinstance(refusal, str)


def test_a_conda_package_that_lists_a_path_outside(site, tmp_path):
    package = {"file": None}, ["../../linux-64/bad0-1-0/file"]
    assert "leads out of the prefix" in install_conda(site, tmp_path, package)
    assert len(list(tmp_path.rglob("file"))) == 1


@pytest.mark.parametrize("inside", [True, False])
def test_a_conda_package_that_writes_through_anothers_link(site, tmp_path, outside, inside):
    links = {"lib/near": "../far", "far": "lib" if inside else str(outside)}
    answer = install_conda(site, tmp_path, (links, links), ({"lib/near/file": None}, ["lib/near/file"]))
    assert ("leads out of the prefix" in answer) != inside


@pytest.mark.parametrize("way", WAYS)
def test_a_debian_package(tmp_path, outside, way):
    data = archive(listed := entries(way, outside))
    header = f"{'data.tar':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    (tmp_path / "bad.deb").write_bytes(b"!<arch>\n" + header.encode() + data)
    with tarfile.open(fileobj=io.BytesIO(b"".join(seed_layer([tmp_path / "bad.deb"])))) as seed:
        assert seed.getnames() == list(listed), "the engine unpacks them, in its own root"


@pytest.mark.parametrize("way", [WAYS[0], WAYS[2]])
def test_an_archive_of_nvidias(tmp_path, outside, way):
    module = runpy.run_path(str(SHIPPED / "roles/cuda_files/library/cuda_redist.py"))
    listed = {f"top/{name}": link for name, link in entries(way, outside).items()}
    (tmp_path / "bad.tar").write_bytes(archive(listed))
    with pytest.raises(ValueError, match="leads out of"):
        module["unpack"](module["Archive"]("bad", "url", ""), tmp_path / "bad.tar", tmp_path / "prefix")


@pytest.mark.parametrize("way", WAYS[1:])
def test_an_images_layer(engine, base_image, tmp_path, outside, way):
    """The engine refuses one that climbs."""
    store, folders = Store(tmp_path), io.BytesIO()
    with tarfile.open(fileobj=folders, mode="w") as tar:
        tar.add(outside)
    image = Image.of(engine.inspect(base_image), 0).with_layer(store.add([folders.getvalue()]), "test")
    names = {str(outside)[1:] + "/keep": None} | entries(way, outside)
    image = image.with_layer(layer := store.add([archive(names)]), "test")
    with loaded(engine, store, image) as ref:
        env = {"ROLECAST_CACHE_DIR": str(tmp_path / "empty")}
        assert rolecast("sbom", ref, env=env, cwd=tmp_path).returncode == 0
        export_layers(engine, exported := Store(tmp_path / "exported"), ref, [layer.digest])
    assert os.listdir(exported.folder) == [layer.digest.removeprefix("sha256:")]
