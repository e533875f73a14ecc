"""Takes each variant of a spec through a build or a plan, several at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from rolecast.build.builder import Builder
from rolecast.build.image_build import ImageBuild
from rolecast.build.pipeline import CachedFolderError
from rolecast.build.progress import Progress
from rolecast.build.result import ImageResult
from rolecast.errors import RolecastError, SurroundingsError, from_system
from rolecast.masking import Secrets
from rolecast.oci.store import DamagedBlobError
from rolecast.spec import Variant

Stages = Callable[[ImageBuild], None]

#: Seconds that the variants get to clear up after an interruption. The next build sweeps what they leave.
_TIME_TO_STOP = 10


def run_variants(
    stages: Stages,
    builder: Builder,
    variants: Sequence[Variant],
    progress: Sequence[Progress],
    read_secrets: Callable[[Variant], Secrets],
) -> list[ImageResult]:
    """Returns a result for each variant. One variant's failure does not stop the others."""
    secrets = read_secrets(variants[0]) if variants else Secrets({})
    calls = [(stages, builder, *pair, secrets) for pair in zip(variants, progress, strict=True)]
    if len(variants) == 1 or builder.options.jobs == 1:
        return [_run_variant(*call) for call in calls]
    pool, futures = ThreadPoolExecutor(builder.options.jobs), []
    try:
        futures += [pool.submit(_run_variant, *call) for call in calls]
        return [future.result() for future in futures]
    except BaseException:
        builder.cancelled.set()
        wait([future for future in futures if not future.cancel()], _TIME_TO_STOP)
        raise
    finally:
        pool.shutdown(wait=False)


def _run_variant(
    stages: Stages, builder: Builder, variant: Variant, progress: Progress, secrets: Secrets
) -> ImageResult:
    """Runs the stages, and runs them again if the cache was at fault."""
    damaged: set[str] = set()
    while True:
        result = ImageResult(variant, refs=variant.refs)
        try:
            build = ImageBuild(builder, result, progress, secrets, builder.pins_for(variant))
            with build.pool:
                stages(build)
        except CachedFolderError:
            progress.say("a folder of a cached layer cannot be renamed; running the earlier steps again")
            builder = replace(builder, cache=replace(builder.cache, no_cache=True))
            continue
        except RolecastError as error:
            result.error = error
        except OSError as error:
            result.error = from_system(error)
        except DamagedBlobError as error:
            if str(error) not in damaged:
                damaged.add(str(error))
                progress.say(f"the cached layer {str(error)[:19]} is damaged; building it again")
                continue
            result.error = SurroundingsError(
                f"the cache in {builder.cache.folder} does not keep what is written to it"
            )
        return result
