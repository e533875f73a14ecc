"""Every user of stacked layers agrees with a plain model of the OCI rules."""

import io
import tarfile
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from rolecast.inventory.filesystem import read_filesystem
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import Store
from rolecast.oci.streams import read_stored_layers
from rolecast.oci.tree import FileTree, merged
from rolecast.verify.reuse.layer_diff import LayerDiff

FOLDER, LINK = "folder", "link"
RUNTIME = SimpleNamespace(
    read_layers=lambda store, image, read: read_stored_layers(store, image.layers, read)
)


def folders(depth):
    """Nested mappings: a name has a file's text, LINK for a hard link, or a folder's own mapping."""
    leaves = st.sampled_from(["one", "two", LINK])
    names = st.dictionaries(
        st.sampled_from(["a", "ab", "b"]), leaves | folders(depth - 1) if depth else leaves
    )
    whiteouts = st.lists(st.sampled_from([".wh.a", ".wh.b", ".wh..wh..opq"]), max_size=1)
    return st.builds(
        lambda first, named, last: dict.fromkeys(first, "") | named | dict.fromkeys(last, ""),
        whiteouts,
        names,
        whiteouts,
    )


def members(folder, above=""):
    for name, content in folder.items():
        yield f"{above}/{name}", FOLDER if isinstance(content, dict) else content
        if isinstance(content, dict):
            yield from members(content, f"{above}/{name}")


def store_layer(store, folder):
    """Returns the layer and what its paths hold. A hard link names the last file before it."""
    data, held, last = io.BytesIO(), {}, None
    with tarfile.open(fileobj=data, mode="w") as tar:
        for path, content in members(folder):
            header = tarfile.TarInfo(path[1:])
            if content == FOLDER:
                header.type = tarfile.DIRTYPE
            elif content == LINK and last:
                header.type, header.linkname, content = tarfile.LNKTYPE, last[1:], held[last]
            elif content:
                header.size, last = len(content), path
            held[path] = content
            tar.addfile(header, io.BytesIO(content.encode()))
    return store.add([data.getvalue()]), held


def model(layers):
    files = {}
    for _, held in layers:
        for path, content in held.items():
            gone = path.removesuffix("/.wh..wh..opq").replace("/.wh.", "/")
            if content != FOLDER:
                files = {p: old for p, old in files.items() if not f"{p}/".startswith(f"{gone}/")}
        files |= {path: content for path, content in held.items() if "/.wh." not in path}
    return files


def seen_in(tree):
    def walk(file, path):
        for name, child in file.children.items():
            yield f"{path}/{name}", FOLDER if child.header.isdir() else tree.text(f"{path}/{name}")
            yield from walk(child, f"{path}/{name}")

    return dict(walk(tree.get("/"), ""))


def image_of(layers):
    return ImageInfo("", tuple(blob.digest for blob, _ in layers), {}, "linux/amd64", 0)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(folders(2), min_size=2, max_size=4), st.integers(0, 2), folders(2))
def test_all_readers_see_the_files_of_the_model(tmp_path_factory, contents, cut, other_top):
    store = Store(cache := tmp_path_factory.mktemp("cache"))
    layers = [store_layer(store, folder) for folder in contents]
    blobs, expected = [blob for blob, _ in layers], model(layers)

    assert seen_in(FileTree(store, blobs)) == expected
    assert seen_in(FileTree(store, [*blobs[:cut], store.add(merged(store, blobs[cut:]))])) == expected
    assert read_filesystem(RUNTIME, store, image_of(layers), hashes=False).keys() == expected.keys()

    earlier = [*layers[:-1], store_layer(store, other_top)]
    before, changes = (
        model(earlier),
        LayerDiff(RUNTIME, cache, image_of(layers)).since(image_of(earlier).layers),
    )
    assert (changes.added, changes.removed) == (expected.keys() - before, before.keys() - expected)
    assert changes.altered == {path for path in before.keys() & expected if before[path] != expected[path]}


def test_a_hard_link_may_name_a_lower_file_but_no_folder(tmp_path):
    store, links = Store(tmp_path), [tarfile.TarInfo("copy"), tarfile.TarInfo("a/loop")]
    for header, target in zip(links, ["a/b", "a"], strict=True):
        header.type, header.linkname = tarfile.LNKTYPE, target
    upper = store.add([*(header.tobuf() for header in links), bytes(1024)])
    tree = FileTree(store, [store_layer(store, {"a": {"b": "one"}})[0], upper])
    assert tree.get("/copy") == tree.get("/a/b")
    assert seen_in(tree) == {"/a": FOLDER, "/a/b": "one", "/a/loop": "", "/copy": "one"}
