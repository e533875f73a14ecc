"""Tags that both the native runtime and an engine have, or only the native runtime."""

import uuid

import pytest

from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.prune import prune_cache
from rolecast.runtime.native.images import Entry
from rolecast.runtime.native.runtime import NativeRuntime


@pytest.fixture
def tag(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path))
    yield (name := f"tags-{uuid.uuid4().hex[:12]}:latest")
    engine.untag(name)


@pytest.fixture
def build(engine, layer, tag, tmp_path):
    """Tags a new image in the engine, or natively with or without it. Returns the image's layers."""

    def make(where):
        store = Store(tmp_path)
        image = Image(engine.platform, 0).with_layer(store.add([layer({"a": uuid.uuid4().hex})]), "test")
        if where == "engine":
            with engine.loaded(store, image) as ref:
                engine.untag(tag)
                engine.tag(ref, tag)
        else:
            native = NativeRuntime(SurroundingsError("no answer") if where == "native alone" else None)
            native.images.put(image.digest, Entry(image.describe(), image))
            native.tag(image.digest, tag)
        return image.diff_ids

    return make


@pytest.mark.parametrize(
    "order",
    [
        ("engine", "native alone"),
        ("native alone", "engine"),
        ("native", "native alone"),
        ("native", "engine"),
    ],
    ids=", then ".join,
)
def test_the_newer_tag_counts(build, tag, order):
    *_, newest = map(build, order)
    assert NativeRuntime().inspect(tag).layers == newest


def test_neither_counts_if_the_engine_kept_no_time(build, tag):
    """Docker's classic store and Podman keep none for a pull or a load."""
    build("native alone"), build("engine")
    native = NativeRuntime()
    ask = native.engine.link.ask
    native.engine.link.ask = lambda *words, **query: ask(*words, **query) | {"Metadata": {}}
    assert native.inspect(tag) is None
    for use in (native.require, native.pull):
        with pytest.raises(UsageError, match="cannot say which is newer"):
            use(tag)
    newest = build("native")
    assert NativeRuntime().inspect(tag).layers == newest


def test_prune_keeps_an_image_that_only_the_cache_has(build, tag, tmp_path):
    def prune(**options):
        prune_cache(tmp_path, 0, False, pytest.fail, **options)
        return {f"sha256:{path.name}" for path in Store(tmp_path).folder.iterdir()}

    build("native")
    assert prune() == set(), "the engine has it"
    build("native alone"), build("engine")
    assert prune() == set(), "the tag has moved on"
    layers = build("native alone")
    assert prune() == set(layers)
    assert NativeRuntime().inspect(tag).layers == layers
    assert prune(native_images=True) == set()
