"""What every stage of one image's build may read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rolecast.build.builder import Builder
from rolecast.build.progress import StepLog
from rolecast.build.secrets import read_secrets, secret_names
from rolecast.build.steps.caches import Caches
from rolecast.build.steps.pool import ContainerPool
from rolecast.cache.build_cache import BuildCache
from rolecast.cache.keys import Key, R
from rolecast.cache.work import CachedWork
from rolecast.lock.pins import Pins
from rolecast.masking import Secrets
from rolecast.spec import Variant


@dataclass(frozen=True)
class Build:
    """The image itself is no part of it: a stage takes an `ImageState` and returns the next."""

    builder: Builder
    variant: Variant
    secrets: Secrets
    pins: Pins
    log: StepLog
    pool: ContainerPool

    @property
    def cache(self) -> BuildCache:
        return self.builder.cache

    @property
    def mounts(self) -> list[str]:
        """Names what steps get besides the image: secrets and caches. For `lock`, the caches are empty."""
        state = " (empty)" * self.builder.rewrites_lock
        return [*self.secrets.values, *(folder + state for folder in self.variant.caches)]

    def work(self, key: Key[R]) -> CachedWork[R]:
        return CachedWork(self.cache, key, self.builder.cancelled, self.log.records)


@contextmanager
def open_build(builder: Builder, variant: Variant, log: StepLog) -> Iterator[Build]:
    """Yields a build, and removes its containers afterwards. A step that raises is logged as failed."""
    secrets, pins = (secret_names if builder.is_plan else read_secrets)(variant), builder.pins_for(variant)
    caches = Caches(builder, variant, secrets, pins, log.progress.say)
    with ContainerPool(builder, secrets, pins, caches) as pool:
        try:
            yield Build(builder, variant, secrets, pins, log, pool)
        except Exception:
            log.fail()
            raise
