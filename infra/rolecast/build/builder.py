"""The runtime, cache and registries that the images of one command share."""

from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING

from rolecast import settings
from rolecast.build.options import BuildOptions
from rolecast.build.progress import Reporter
from rolecast.cache.build_cache import BuildCache, ReadOnlyCache
from rolecast.lock.pins import Pins
from rolecast.lock.sections import pins_for
from rolecast.runtime import Runtime, open_runtime
from rolecast.spec import Target, Variant

if TYPE_CHECKING:
    from rolecast.publish.registries import Registries


@dataclass(frozen=True)
class Builder:
    runtime: Runtime
    cache: BuildCache
    epoch: int
    options: BuildOptions
    #: None for a command that has no business with a registry.
    registries: "Registries | None" = None
    #: Set to stop every thread that works for this command.
    cancelled: Event = field(default_factory=Event)
    #: Whether the command is `lock`.
    rewrites_lock: bool = False

    @property
    def is_plan(self) -> bool:
        """Whether stale work is only reported."""
        return self.cache.writable_folder is None

    def pins_for(self, variant: Variant) -> Pins:
        options = self.options
        wishes = Pins(None, options.locked or options.offline is not None, options.offline, options.update)
        return pins_for(variant, self.platform, wishes, self.rewrites_lock)

    @property
    def platform(self) -> str:
        return self.options.platform or self.runtime.platform


def open_builder(
    target: Target,
    options: BuildOptions,
    reporter: Reporter,
    cache_type: type[BuildCache] = BuildCache,
) -> Builder:
    """Returns the builder for these options and the environment's settings."""
    epoch, folder = settings.epoch(), settings.cache_dir()
    only_tags = not (options.push or options.output or issubclass(cache_type, ReadOnlyCache))
    runtime = open_runtime(options.runtime, needs_engine=only_tags)
    cache_from, cancelled, registries = [*options.cache_from, *target.spec.cache_from], Event(), None
    if options.push or options.platform or cache_from or options.cache_to:
        from rolecast.publish.registries import Registries

        registries = Registries(
            runtime,
            folder,
            cache_from,
            options.cache_to,
            reporter.say,
            reporter.warn,
            cancelled,
            options.compression or "gzip",
        )
    cache = cache_type(folder, registries, options.no_cache)
    return Builder(runtime, cache, epoch, options, registries, cancelled)
