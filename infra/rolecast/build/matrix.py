"""Takes each variant of a spec through a build or a plan, several at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from rolecast.build.builder import Builder
from rolecast.build.context import Build, open_build
from rolecast.build.progress import ImageResult, Progress, Reporter, StepLog
from rolecast.build.secrets import read_secrets
from rolecast.build.steps.playbook import CachedFolderError
from rolecast.errors import RolecastError, SurroundingsError, from_system
from rolecast.oci.store import DamagedBlobError
from rolecast.spec import Variant

#: Takes a build to its end, and fills in its result.
Stages = Callable[[Build, ImageResult], None]

#: Seconds that the variants get to clear up after an interruption. The next build sweeps what they leave.
_TIME_TO_STOP = 10


def run_variants(
    stages: Stages, builder: Builder, variants: Sequence[Variant], reporter: Reporter
) -> list[ImageResult]:
    """Returns a result for each variant. One variant's failure does not stop the others."""
    if variants and not builder.is_plan:
        read_secrets(variants[0])  # one that is missing is the command's error, and not each variant's
    calls = [(stages, builder, *pair) for pair in zip(variants, reporter.follow(variants), strict=True)]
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


def _run_variant(stages: Stages, builder: Builder, variant: Variant, progress: Progress) -> ImageResult:
    """Runs the stages, and runs them again if the cache was at fault."""
    damaged: set[str] = set()
    while True:
        log = StepLog(progress)
        result = ImageResult(variant, log.steps, variant.refs)
        try:
            with open_build(builder, variant, log) as build:
                stages(build, result)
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
