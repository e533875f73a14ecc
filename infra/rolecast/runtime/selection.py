"""Chooses the runtime."""

import os
import sys

from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.link import is_configured
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.runtime.interface import Runtime

RUNTIMES = ("auto", "docker", "native")


def chosen_runtime(name: str | None = None) -> str:
    """Returns `name`, or else ROLECAST_RUNTIME, or else "auto"."""
    chosen = name or os.environ.get("ROLECAST_RUNTIME") or "auto"
    if chosen not in RUNTIMES:
        where = "the runtime" if name else "ROLECAST_RUNTIME"
        raise UsageError(f'{where} is "{chosen}"', 'give "auto", "docker" or "native".')
    return chosen


def open_runtime(name: str | None = None, *, needs_engine: bool = True) -> Runtime:
    """Returns the runtime of this name. "auto" is the engine, or the native runtime if there is none.

    An engine that is configured and does not answer is an error, since its tags would go stale or unseen.
    Without `needs_engine`, for work that neither sets nor reads them, the native runtime stands in.
    """
    chosen, no_engine = chosen_runtime(name), None
    if chosen != "native":
        try:
            return DockerRuntime()
        except SurroundingsError as error:
            if chosen == "docker" or sys.platform != "linux":
                raise
            if needs_engine and is_configured():
                hint = f"{error.hint} To go on without it, give --runtime native."
                raise SurroundingsError(error.message, hint.strip()) from error
            no_engine = error
    if sys.platform != "linux":
        raise UsageError("the native runtime needs Linux", "use an engine, with --runtime docker.")
    from rolecast.runtime.native.runtime import NativeRuntime

    return NativeRuntime(no_engine)
