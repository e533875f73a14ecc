"""`rolecast explain`: names the toolchain fault behind a failed build's log."""

import argparse
import sys
import textwrap
from dataclasses import asdict
from typing import Any

from rolecast import api
from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome

EXAMPLE = "bazel build //... 2>&1 | rolecast explain -"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", metavar="LOG", help="a file, or - for standard input")
    add(
        "--image", metavar="IMAGE", help="test the causes with the checks, in the image that the build ran in"
    )
    add("--host", action="store_true", help="test them on this machine")
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    log = sys.stdin.buffer if args.log == "-" else args.log
    explanation = api.explain(log, image=args.image, host=args.host, runtime=args.runtime)
    document: dict[str, Any] = {"findings": [*map(asdict, explanation.findings)]}
    parts = [*map(_format, explanation.findings)]
    if explanation.dropped:
        document["dropped"] = [*map(asdict, explanation.dropped)]
        parts += map(_format_dropped, explanation.dropped)
    if first := explanation.first_error:
        document["first_error"] = asdict(first)
        cause = "" if explanation.findings else "not known"
        parts.insert(0, _section(f"first error, line {first.line}", log=first.text, cause=cause))
    if not explanation.findings and not explanation.dropped:
        print("The log shows no toolchain fault that rolecast knows.", file=sys.stderr)
    return Outcome(0 if explanation.findings else 1, document, "\n\n".join(parts))


def _format(found: api.Finding) -> str:
    if found.status == "found":
        title = f"{found.id}, found by this check and not in the log"
        return _section(title, ran=found.text, cause=found.cause, fix=found.fix)
    title = f"{found.id}, line {found.line}"
    if found.status == "confirmed":
        title += f", confirmed by {', '.join(found.checks)}"
    return _section(title, log=found.text, cause=found.cause, fix=found.fix)


def _format_dropped(found: api.Finding) -> str:
    advice = "See whether the build ran somewhere else, or with other variables or options."
    title = f"{found.id}, line {found.line}, dropped"
    return _section(title, log=found.text, check=f"{', '.join(found.checks)} passed", next=advice)


def _section(title: str, **rows: str) -> str:
    lines = (
        f"  {name + ':':<7}{textwrap.indent(text, ' ' * 9).lstrip()}" for name, text in rows.items() if text
    )
    return "\n".join([title, *lines])
