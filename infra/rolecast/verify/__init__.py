"""Proves the toolchain in an image, or on this machine.

Importing this is light: pytest and testinfra are loaded only by the process that runs the checks.
"""

from typing import TYPE_CHECKING, Any

from rolecast.verify.options import Options
from rolecast.verify.report import Check, Report
from rolecast.verify.run import verify, verify_host
from rolecast.verify.size import unpacked_size
from rolecast.verify.sources import checks_digest

if TYPE_CHECKING:
    from rolecast.verify.project_run.commands import FailedCommand, run_on_checkout

__all__ = [
    "Check",
    "FailedCommand",
    "Options",
    "Report",
    "checks_digest",
    "run_on_checkout",
    "unpacked_size",
    "verify",
    "verify_host",
]


def __getattr__(name: str) -> Any:
    """Imports `run_on_checkout` at its first use, since a build with nothing to do does not need it."""
    if name not in __all__:
        raise AttributeError(name)
    from rolecast.verify.project_run import commands

    return getattr(commands, name)
