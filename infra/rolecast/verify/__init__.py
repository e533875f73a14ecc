"""Proves the toolchain in an image, or on this machine.

Importing this is light: pytest and testinfra are loaded only by the process that runs the checks.
"""

from rolecast.verify.options import Options
from rolecast.verify.report import Check, Report
from rolecast.verify.run import verify, verify_host
from rolecast.verify.size import unpacked_size
from rolecast.verify.sources import checks_digest

__all__ = ["Check", "Options", "Report", "checks_digest", "unpacked_size", "verify", "verify_host"]
