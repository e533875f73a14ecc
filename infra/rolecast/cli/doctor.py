"""`rolecast doctor`: says which runtime is in use, and what is wrong with the surroundings."""

import argparse
import textwrap
from dataclasses import asdict, replace

from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome
from rolecast.doctor import Finding
from rolecast.doctor.engine import examine_engine
from rolecast.doctor.machine import examine_certificates, examine_disks, examine_settings
from rolecast.doctor.mirrors import examine_mirrors
from rolecast.doctor.native import examine_native
from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.link import is_configured
from rolecast.runtime.selection import chosen_runtime

EXAMPLE = "rolecast doctor --json"
_ENGINE_KEYS = ("kind", "version", "store", "driver", "platform", "address", "remote", "rootless")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=float, default=30, metavar="SECONDS", help="for engine and mirrors (default: 30)"
    )
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    if not 0 < args.timeout <= 3600:
        raise UsageError("--timeout takes a number of seconds above 0, up to 3600")
    chosen = chosen_runtime(args.runtime)
    engine, of_engine = examine_engine(args.timeout)
    runtime = chosen if chosen != "auto" else "docker" if engine or is_configured() else "native"
    of_native = [] if chosen == "docker" else examine_native()
    if runtime == "docker":
        of_native = _unused(of_native)
    elif chosen == "native" or all(finding.status != "fail" for finding in of_native):
        of_engine = _unused(of_engine)
    findings = [*of_engine, *of_native]
    findings += [*examine_settings(), *examine_certificates()]
    findings += [*examine_mirrors(args.timeout), *examine_disks(engine)]
    document = {
        "runtime": runtime,
        "engine": engine and {key: getattr(engine, key) for key in _ENGINE_KEYS},
        "checks": [*map(asdict, findings)],
    }
    failed = any(finding.status == "fail" for finding in findings)
    return Outcome(SurroundingsError.exit_status if failed else 0, document, "\n".join(map(_lines, findings)))


def _unused(findings: list[Finding]) -> list[Finding]:
    """Returns the findings on a runtime that a build would not use, where a fault is no failure."""
    return [replace(each, status="skip") if each.status in ("warn", "fail") else each for each in findings]


def _lines(finding: Finding) -> str:
    start = f"{finding.status}  {finding.id:<15} "
    fix = [textwrap.indent(f"fix: {finding.fix}", " " * len(start))] if finding.fix else []
    return "\n".join([start + finding.cause, *fix])
