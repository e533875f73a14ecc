"""rolecast's commands as functions. docs/reference/api.md describes them.

Each function imports what it needs when it is called, so that none pays for another's start.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rolecast.build.options import BuildOptions
from rolecast.build.progress import ImageResult, Reporter, StepResult
from rolecast.errors import Cancelled, CheckError, RolecastError, StepError, SurroundingsError, UsageError
from rolecast.explain.findings import Explanation, Finding, explain_log
from rolecast.spec import find_target
from rolecast.verify import Check, Report
from rolecast.verify import Options as VerifyOptions

if TYPE_CHECKING:
    from rolecast.build.locking import LockResult

__all__ = [
    "BuildOptions",
    "Cancelled",
    "Check",
    "CheckError",
    "Explanation",
    "Finding",
    "ImageResult",
    "Report",
    "Reporter",
    "RolecastError",
    "StepError",
    "StepResult",
    "SurroundingsError",
    "UsageError",
    "VerifyOptions",
    "build",
    "explain",
    "lock",
    "plan",
    "verify",
]

#: A shipped image's name, or the path of a spec, a playbook or a folder. None is ./rolecast.yaml.
TargetName = str | os.PathLike[str] | None


def build(
    target: TargetName = None, options: BuildOptions | None = None, reporter: Reporter | None = None
) -> list[ImageResult]:
    """Builds, verifies and tags each variant of a target. A variant's failure is its result's `error`."""
    from rolecast.build.commands import build_target

    return build_target(find_target(target), options or BuildOptions(), reporter or Reporter())


def plan(
    target: TargetName = None, options: BuildOptions | None = None, reporter: Reporter | None = None
) -> list[ImageResult]:
    """Returns, for each variant, which steps `build` would run and why. It changes nothing."""
    from rolecast.build.commands import plan_target

    return plan_target(find_target(target), options or BuildOptions(), reporter or Reporter())


def lock(
    target: TargetName = None,
    options: BuildOptions | None = None,
    reporter: Reporter | None = None,
    *,
    check: bool = False,
    patch: bool = False,
    vendor: Path | None = None,
) -> "LockResult":
    """Pins what a target takes from the network. With `check` it only finds the updates."""
    from rolecast.build.locking import lock_target
    from rolecast.runtime import open_runtime

    options, reporter = options or BuildOptions(), reporter or Reporter()
    found = find_target(target)
    options = replace(options, runtime=open_runtime(options.runtime, needs_engine=False).name)
    return lock_target(found, options, reporter, check=check, patch=patch, vendor=vendor)


def verify(
    image: str | None = None,
    options: VerifyOptions | None = None,
    *,
    host: bool = False,
    runtime: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """Runs the checks on any image, or with `host` on this machine. A failed check is no exception."""
    from rolecast import verify as checks

    options = options or VerifyOptions()
    if host == (image is not None):
        raise UsageError("give either an image or --host", "--host checks the machine that rolecast runs on.")
    if image is None:
        if runtime:
            raise UsageError("--host uses no runtime", "leave out --runtime.")
        return checks.verify_host(options, progress=progress)

    from rolecast.runtime.given_image import runnable, runtime_for

    with runnable(chosen := runtime_for(runtime, image), image) as ref:
        return replace(checks.verify(chosen, ref, options, progress=progress), image=image)


def explain(
    log: str | os.PathLike[str] | BinaryIO,
    *,
    image: str | None = None,
    host: bool = False,
    runtime: str | None = None,
) -> Explanation:
    """Names the toolchain faults in a failed build's log, given as a path or a binary stream.

    With `image` or `host`, the checks that bear on the error run there, and confirm, drop or add causes.
    """
    if host and image is not None:
        raise UsageError("give either --image or --host", "name the place where the build ran.")
    if runtime and image is None:
        raise UsageError("--runtime says where the checks of an image run", "give --image too.")
    explanation = _read_log(log)
    if image is None and not host:
        return explanation

    from rolecast.verify.cross_check import cross_check

    return cross_check(explanation, lambda options: verify(image, options, host=host, runtime=runtime))


def _read_log(log: str | os.PathLike[str] | BinaryIO) -> Explanation:
    if not isinstance(log, str | os.PathLike):
        return explain_log(log)
    try:
        with open(log, "rb") as stream:
            return explain_log(stream)
    except OSError as error:
        raise UsageError(f"cannot read {log}: {error.strerror or error}") from error
