"""Clears what killed builds left behind. Every build does that first."""

from contextlib import suppress
from pathlib import Path

from rolecast.cache import scratch, usage
from rolecast.engine import Engine
from rolecast.engine.failures import RefusedError
from rolecast.engine.leftovers import Leftovers
from rolecast.engine.owner import is_abandoned
from rolecast.oci.image import FORMAT_LABEL
from rolecast.oci.load import SCRATCH_REPOSITORY


def sweep(engine: Engine, cache: Path) -> None:
    scratch.clear_abandoned()
    usage.clear_half_written(cache)
    leftovers = Leftovers(engine)
    with suppress(RefusedError):  # another build may be at it too
        for container in leftovers.abandoned_containers():
            leftovers.remove_container(container)
        for ref in abandoned_images(leftovers):
            leftovers.remove_image(ref)


def abandoned_images(leftovers: Leftovers) -> list[str]:
    refs = leftovers.tags(SCRATCH_REPOSITORY, FORMAT_LABEL)
    return [ref for ref in refs if is_abandoned(ref.rpartition(":")[2])]
