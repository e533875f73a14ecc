"""Fits any number of steps into the layers that an engine allows. Keys go on naming each step's own layer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rolecast.build.builder import Builder
from rolecast.cache import keys
from rolecast.cache.results import RecordName, SingleLayer
from rolecast.cache.work import CachedWork
from rolecast.oci.image import Image, Layer
from rolecast.oci.tree import merged

#: Docker takes 125. The rest is for `rolecast shell`, and for Dockerfiles that start from the image.
MAX_LAYERS = 120
#: The lowest are the likeliest to be large, and to be shared with other images.
_LEFT_ALONE = 80


def squash(builder: Builder, image: Image, used: list[RecordName]) -> Image | None:
    """Returns the image with at most MAX_LAYERS layers, or None if a plan would have to merge some."""
    layers: list[Layer] = []
    for group in _groups(image):
        if len(group) == 1:
            layers += group
            continue
        work = CachedWork(builder.cache, keys.merged(layer.blob for layer in group), builder.cancelled, used)
        if not (record := work.get(partial(_merge, builder, replace(image, layers=tuple(group))))):
            return None
        layers.append(Layer(record.result.layer, "; ".join(layer.made_by for layer in group)))
    return replace(image, layers=tuple(layers))


def _groups(image: Image) -> list[Sequence[Layer]]:
    """Returns the layers in groups, each of which is to be one layer."""
    layers = image.layers
    if len(layers) <= MAX_LAYERS:
        return [[layer] for layer in layers]
    kept = max([_LEFT_ALONE, *(n + 1 for n, layer in enumerate(layers) if not layer.blob.size)])
    size = 1  # a power of two, so that one more step seldom changes the groups below it
    while len(layers) - kept > size * max(1, MAX_LAYERS - kept):
        size *= 2
    return [
        *([layer] for layer in layers[:kept]),
        *(layers[n : n + size] for n in range(kept, len(layers), size)),
    ]


def _merge(builder: Builder, group: Image) -> SingleLayer:
    if builder.registries:
        builder.registries.fetch(group)
    store = builder.cache.store
    return SingleLayer(store.add(merged(store, [layer.blob for layer in group.layers])))
