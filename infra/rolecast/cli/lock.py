"""`rolecast lock`: writes, updates, patches, checks or vendors a spec's lock."""

import argparse
from pathlib import Path

from rolecast import api
from rolecast.cli import build_options, option_group
from rolecast.cli.display import Display
from rolecast.cli.outcome import Outcome
from rolecast.spec.reader import shown

EXAMPLE = "rolecast lock --update numpy --vendor vendor"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    locking = option_group(parser, "locking")
    build_options.add_arguments(parser)
    locking.add_argument(
        "--update",
        action="append",
        nargs="?",
        const="",
        metavar="PACKAGE",
        help="move this package, or all, to the newest version; repeatable",
    )
    locking.add_argument(
        "--patch", action="store_true", help="take the updates of system packages as one layer on top"
    )
    writing = locking.add_mutually_exclusive_group()
    writing.add_argument(
        "--check", action="store_true", help="list the updates, and exit with 1 if there are any"
    )
    writing.add_argument("--vendor", type=Path, metavar="DIR", help="save every locked file in this folder")


def run(args: argparse.Namespace) -> Outcome:
    update = () if "" in (args.update or ()) else args.update
    with Display(args.quiet) as display:
        options = build_options.read(args, update=update)
        result = api.lock(
            args.target, options, display, check=args.check, patch=args.patch, vendor=args.vendor
        )
    if any(image.error for image in result.images):
        return build_options.outcome(result.images, "")
    changes = result.changes
    lines = [f"{name}: {change}" if len(result.images) > 1 else str(change) for name, change in changes]
    document = {
        "lock": str(result.path),
        "changes": [{"section": name, **c.to_json()} for name, c in changes],
    }
    if args.check:
        return Outcome(int(bool(changes)), document, "\n".join(lines) or "no updates")
    return Outcome(0, document, "\n".join([*lines, f"{shown(result.path)} holds {result.files} files"]))
