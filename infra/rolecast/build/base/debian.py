"""A Debian base that is made from the mirror's packages."""

import time

from rolecast import credentials
from rolecast.build.image_build import ImageBuild
from rolecast.build.progress import Status, StepResult
from rolecast.cache import keys
from rolecast.cache.keys import Key
from rolecast.cache.records import Record
from rolecast.cache.results import DebianBase
from rolecast.net.urls import tokens_in, without_secrets
from rolecast.oci.image import Image, Layer
from rolecast.packages.apt.mirror import Mirror

_SOURCES = "/etc/apt/sources.list.d/debian.sources"


class MirrorBase:
    """Reuses or bootstraps a Debian base.

    One that follows a lock is recorded under a key of its own, so that no other project gets it.
    """

    def __init__(self, build: ImageBuild, suite: str, mirror: Mirror) -> None:
        builder, pins = build.builder, build.pins
        self._build, self._cache, self._suite, self._mirror = build, build.cache, suite, mirror
        if any(tokens_in(without_secrets(url)) for url in (mirror.url, mirror.security_url)):
            credentials.refuse(
                "the Debian mirror's address", [_SOURCES], build.variant.target.spec.verify.waive
            )
        self._key = keys.debian_base(suite, mirror.key, builder.platform, builder.epoch)
        #: The lock's packages, unless some of them are being updated.
        self._locked = pins.files("base") if pins.is_whole("base") else []
        self._afresh = not self._locked and (
            builder.options.pull or pins.update == () or not pins.is_whole("base")
        )

    def reuse(self) -> bool:
        pins = self._build.pins
        if pins.locked and self._locked:
            wanted = keys.locked_base(self._key, self._locked, pins.locked.suites)
            return self._reuse_from(wanted, wanted) or self._reuse_from(self._key, wanted)
        return not pins.files("base") and self._reuse_from(self._key, None)

    def why_stale(self) -> str:
        if self._locked and self._cache.local_records(self._key):
            return "the lock has other packages"
        return "--no-cache" if self._cache.no_cache else "updating it" if self._afresh else "not built before"

    def make(self) -> None:
        build, why = self._build, self.why_stale()
        with self._cache.locked(self._key.digest, build.builder.cancelled):
            if self.reuse():  # another build has made it meanwhile
                return
            build.progress.step_started("base", why)
            started = time.monotonic()
            try:
                base = self._bootstrap()
            except Exception:
                build.report(StepResult("base", [], "failed", why, None, time.monotonic() - started))
                raise
            key = self._locked_key(base) if build.pins.files("base") else self._key
            self._start(key, Record({}, base), "built", why, time.monotonic() - started)

    def _locked_key(self, base: DebianBase) -> Key[DebianBase]:
        return keys.locked_base(self._key, base.artifacts, base.suites)

    def _reuse_from(self, key: Key[DebianBase], wanted: Key[DebianBase] | None) -> bool:
        """Starts on a record of `key`. With `wanted`, only one that has that key's packages will do."""
        cache = self._cache
        for record in cache.local_records(key) if self._afresh else cache.all_records(key):
            is_recent = not self._afresh or record.made >= cache.started
            if (
                is_recent
                and wanted in (None, self._locked_key(record.result))
                and cache.has_blobs(record.result)
            ):
                self._start(key, record, record.status)
                return True
        return False

    def _start(
        self,
        key: Key[DebianBase],
        record: Record[DebianBase],
        status: Status,
        why: str = "",
        seconds: float = 0,
    ) -> None:
        build, base = self._build, record.result
        image = Image(
            build.builder.platform, build.builder.epoch, (Layer(base.layer, base.made_by),), base.config
        )
        build.state.records.append(self._cache.keep(key, record))
        build.state.start(image, self._locked or base.artifacts, base.suites)
        build.report(StepResult.of("base", [], status, why, base.layer, seconds))

    def _bootstrap(self) -> DebianBase:
        from rolecast.lock.debian_base import choose
        from rolecast.packages.apt.bootstrap import install

        build, builder, mirror = self._build, self._build.builder, self._mirror

        progress = build.progress.task_started
        selection, artifacts = choose(mirror, self._suite, builder.platform, build.pins, progress)
        image = install(
            builder.runtime, self._cache.store, mirror, selection, builder.platform, builder.epoch, progress
        )
        [layer] = image.layers
        return DebianBase(layer.blob, layer.made_by, image.config, selection.suites, artifacts)
