"""A Debian base that is made from the mirror's packages."""

from collections.abc import Callable

from rolecast import credentials
from rolecast.build.context import Build
from rolecast.build.state import ImageState
from rolecast.cache import keys
from rolecast.cache.keys import Key
from rolecast.cache.records import Record
from rolecast.cache.results import DebianBase
from rolecast.net.urls import tokens_in, without_secrets
from rolecast.oci.image import Image, Layer
from rolecast.packages.apt.mirror import Mirror

_SOURCES = "/etc/apt/sources.list.d/debian.sources"


def debian_base(build: Build, suite: str, mirror: Mirror, preflight: Callable[[], None]) -> ImageState | None:
    """Reuses or bootstraps a Debian base. Returns None if a plan finds it stale.

    One that follows a lock is recorded under a key of its own, so that no other project gets it.
    """
    builder, cache, pins = build.builder, build.cache, build.pins
    if any(tokens_in(without_secrets(url)) for url in (mirror.url, mirror.security_url)):
        credentials.refuse("the Debian mirror's address", [_SOURCES], build.variant.target.spec.verify.waive)
    newest = keys.debian_base(suite, mirror.key, builder.platform, builder.epoch, build.variant.slim)
    pinned = pins.files("base")
    key = keys.locked_base(newest, pinned, pins.locked.suites) if pins.locked and pinned else newest
    is_locked = bool(pinned) and pins.is_whole("base")
    is_renewed = not is_locked and (builder.options.pull or not pins.is_whole("base") or pins.updates_all)

    def key_of(base: DebianBase) -> Key[DebianBase]:
        return keys.locked_base(newest, base.artifacts, base.suites)

    def fits(record: Record[DebianBase]) -> bool:
        return key_of(record.result) == key if is_locked else not is_renewed or record.made >= cache.started

    def why() -> str:
        if is_locked and cache.local_records(newest):
            return "the lock has other packages"
        return "--no-cache" if cache.no_cache else "updating it" if is_renewed else "not built before"

    def make() -> DebianBase:
        preflight()
        build.log.start("base", why())
        return _bootstrap(build, suite, mirror)

    if is_locked and not build.work(key).find(fits) and (record := build.work(newest).find(fits)):
        build.work(newest).keep(record)
    elif not (record := build.work(key).get(make, fits)):
        build.log.end("base", "stale", why=why())
        return None
    base = record.result
    if pinned and not is_locked:  # the next build asks for the lock as it is about to be written
        build.work(key_of(base)).keep(record)
    build.log.end("base", record.status, base.layer)
    image = Image(builder.platform, builder.epoch, (Layer(base.layer, base.made_by),), base.config)
    return ImageState(image, artifacts={"base": pinned if is_locked else base.artifacts}, suites=base.suites)


def _bootstrap(build: Build, suite: str, mirror: Mirror) -> DebianBase:
    from rolecast.lock.debian_base import choose
    from rolecast.packages.apt.bootstrap import install

    builder, progress = build.builder, build.log.progress.task_started
    selection, artifacts = choose(mirror, suite, builder.platform, build.pins, progress)
    store, slim = build.cache.store, build.variant.slim
    image = install(
        builder.runtime, store, mirror, selection, builder.platform, builder.epoch, progress, slim
    )
    [layer] = image.layers
    return DebianBase(layer.blob, layer.made_by, image.config, selection.suites, artifacts)
