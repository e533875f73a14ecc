"""Frees the cache, and clears what rolecast left on the engine."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rolecast.build.failed import FAILED_REPOSITORY
from rolecast.cache import eviction, usage
from rolecast.errors import SurroundingsError
from rolecast.oci.image import FORMAT_LABEL, Image
from rolecast.oci.store import Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.identity import store_of
from rolecast.runtime.docker.leftovers import Leftovers
from rolecast.runtime.native.eviction import held_folders, incomplete_images
from rolecast.runtime.native.images import Entry, Images, is_id
from rolecast.runtime.native.launcher import Launcher, top_folder
from rolecast.runtime.native.runtime import is_superseded
from rolecast.runtime.paths import CACHES_VOLUME, DOWNLOADS_VOLUME
from rolecast.shell.volumes import disposable_pattern

_CONTENT_TAG = re.compile(r"(?P<name>.+:[^/]+)-(?P<digest>[0-9a-f]{12})")


@dataclass(frozen=True)
class Removed:
    kind: str
    name: str
    #: In bytes. Images have none, since they share their layers.
    size: int | None = None


def prune_cache(
    cache: Path,
    keep: int,
    dry_run: bool,
    waiting: Callable[[], None],
    content_tags: bool = False,
    native_images: bool = False,
    shell_caches: bool = False,
) -> tuple[list[Removed], int]:
    """Frees the cache down to `keep` bytes. Returns what went, and how many bytes stay.

    The layers of tagged images that no engine has stay whatever their size, unless `native_images` is set.
    """
    if not cache.exists():
        return [], 0
    with usage.alone(cache, waiting):
        entries = eviction.entries(cache)
        images = Images(top_folder(cache))
        tags = {path: entry for path, entry in images.all().items() if entry and not is_id(entry.ref)}
        unwanted = _unwanted_tags(tags, content_tags, native_images)
        incomplete = incomplete_images(images, Store(cache))
        needed = _sole_layers([tags[path] for path in tags.keys() - unwanted.keys() - incomplete.keys()])
        spared = {e for e in entries if e.kind == "layers" and f"sha256:{e.path.name}" in needed}
        room = max(0, keep - sum(entry.size for entry in spared))
        evicted = eviction.to_evict([entry for entry in entries if entry not in spared], room)
        for entry in [] if dry_run else evicted:
            eviction.remove(entry)
        removed = [Removed(entry.kind, str(entry.path.relative_to(cache)), entry.size) for entry in evicted]
        kept = sum(entry.size for entry in entries) - sum(entry.size for entry in evicted)
        folders = Launcher(cache).folders
        for held in held_folders(folders, Store(cache), keep - kept):
            kept += 0 if held.goes else held.size
            removed += [Removed(held.kind, str(held.path.relative_to(cache)), held.size)] if held.goes else []
            if held.goes and not dry_run:
                folders.remove(held.path)
        if shell_caches and not folders.in_use():
            paths = [path for path in folders.kept.glob("*") if re.fullmatch(disposable_pattern(), path.name)]
            for path, size in zip(paths, folders.sizes(paths), strict=True):
                removed.append(Removed("volumes", path.name, size))
                if not dry_run:
                    folders.remove(path)
        going = incomplete_images(images, Store(cache)) | unwanted
        for path in () if dry_run else going:
            path.unlink(missing_ok=True)
        removed += [Removed("images", ref) for ref in going.values() if ref and not is_id(ref)]
    return removed, kept


def prune_engine(
    engine: Engine, room: int, shell_caches: bool, dry_run: bool, content_tags: bool = False
) -> Iterator[Removed]:
    """Removes our leftovers from the engine. Downloads and specs' caches stay as far as they fit in `room`.

    Builds with other caches may be running here. Their scratch images name them, the engine refuses to give
    up what their containers use, and a build that finds the volume gone makes a new one.
    """
    leftovers = Leftovers(engine)
    for container in leftovers.stopped_containers():
        if dry_run or leftovers.remove_container(container):
            yield Removed("containers", container[:12])
    refs = [*leftovers.abandoned_images(), *leftovers.tags(FAILED_REPOSITORY, FORMAT_LABEL)]
    for image_id, tags in leftovers.tagged(FORMAT_LABEL).items() if content_tags else ():
        refs += old_content_tags(tags, "" if store_of(engine) == "containerd" else image_id)
    for ref in dict.fromkeys(refs):
        if dry_run or leftovers.remove_image(ref):
            yield Removed("images", ref)
    for name, size in leftovers.idle_volumes().items():
        if re.fullmatch(f"{DOWNLOADS_VOLUME}|{CACHES_VOLUME}[0-9a-f]{{24}}", name):
            goes = room <= 0 or size is None or size > room
            room -= 0 if goes else size or 0
        else:
            goes = shell_caches and bool(re.fullmatch(disposable_pattern(), name))
        if goes and (dry_run or leftovers.remove_volume(name)):
            yield Removed("volumes", name, size)


def old_content_tags(tags: Collection[str], digest: str) -> list[str]:
    """Returns an image's tags if all are content tags, which means that its names have moved on.

    `digest` is that of its configuration, or empty if the engine does not tell it.
    """
    matches = [_CONTENT_TAG.fullmatch(tag) for tag in tags]
    endings = {match and match["digest"] for match in matches}
    is_old = len(endings) == 1 and None not in endings and (not digest or endings == {digest[7:19]})
    return sorted(tags) if is_old else []


def _unwanted_tags(tags: Mapping[Path, Entry], content_tags: bool, every: bool) -> dict[Path, str]:
    """Returns the files of the native runtime's tags that are to go, each with its tag."""
    names = defaultdict(list)
    for entry in tags.values():
        names[entry.info.id].append(entry.ref)
    return {
        path: entry.ref
        for path, entry in tags.items()
        if every
        or entry.ref.startswith(f"{FAILED_REPOSITORY}:")
        or (content_tags and old_content_tags(names[entry.info.id], entry.info.id))
    }


def _sole_layers(tags: Sequence[Entry]) -> set[str]:
    """Returns the layers of those tagged images for which the engine has neither a copy nor a successor."""

    def is_held(engine: Engine, entry: Entry) -> bool:
        if not (info := engine.inspect(entry.ref)):
            return False
        return Image.of(info, 0) == Image.of(entry.info, 0) or bool(is_superseded(entry, info, engine))

    if tags:
        with suppress(SurroundingsError):
            engine = Engine()
            tags = [entry for entry in tags if not is_held(engine, entry)]
    return {layer for entry in tags for layer in entry.info.layers}
