"""Sets up a build or a plan of a whole target."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolecast.build.builder import Builder, open_builder
from rolecast.build.matrix import run_variants
from rolecast.build.options import BuildOptions
from rolecast.build.pipeline import build_image, plan_image
from rolecast.build.progress import ImageResult, Reporter
from rolecast.cache import scratch, usage
from rolecast.cache.build_cache import ReadOnlyCache
from rolecast.errors import UsageError
from rolecast.runtime import Runtime
from rolecast.spec import Target, Variant, variants_of


def build_target(target: Target, options: BuildOptions, reporter: Reporter) -> list[ImageResult]:
    if options.push and not options.verify:
        hint = "leave out --no-verify, or waive a check in the spec."
        raise UsageError("--push publishes verified images only", hint)
    if options.attest and not options.push:
        raise UsageError("--attest attaches to a published image", "give --push too.")
    variants = variants_of(target, options.overrides)
    if options.output or options.compression:
        from rolecast.publish.output import check_compression, check_outputs

        check_compression(options.compression, options.output, options.push)
        check_outputs(options.output, variants)
    with building(target, options, reporter) as builder:
        return run_variants(build_image, builder, _named(variants, builder), reporter)


def plan_target(target: Target, options: BuildOptions, reporter: Reporter) -> list[ImageResult]:
    variants = variants_of(target, options.overrides)
    builder = open_builder(target, options, reporter, ReadOnlyCache)
    return run_variants(plan_image, builder, _named(variants, builder), reporter)


@contextmanager
def building(target: Target, options: BuildOptions, reporter: Reporter) -> Iterator[Builder]:
    """Clears what killed builds left, and yields a builder whose cache is safe from `prune`."""
    builder = open_builder(target, options, reporter)
    sweep_leftovers(builder.runtime, builder.cache.folder)
    with usage.in_use(builder.cache.folder, lambda: reporter.say("waiting for `rolecast prune`")):
        yield builder


def sweep_leftovers(runtime: Runtime, cache: Path) -> None:
    """Removes what killed commands left behind."""
    scratch.clear_abandoned()
    usage.clear_half_written(cache)
    runtime.sweep()


def _named(variants: list[Variant], builder: Builder) -> list[Variant]:
    """Returns the variants under the names that they are to get."""
    if not builder.options.per_platform:
        return variants
    from rolecast.publish.publisher import for_platform

    return [for_platform(variant, builder.platform) for variant in variants]
