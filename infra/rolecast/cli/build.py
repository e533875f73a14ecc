"""rolecast build"""

import argparse
from pathlib import Path

from rolecast import api
from rolecast.cli import build_options
from rolecast.cli.display import Display, columns, in_units
from rolecast.cli.outcome import Outcome

EXAMPLE = "rolecast build site.yml --base debian:trixie --tags tools -e stage=dev"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build_options.add_arguments(parser)
    checking = parser.add_mutually_exclusive_group()
    checking.add_argument("--no-verify", action="store_true", help="tag without verifying")
    checking.add_argument("--strict", action="store_true", help="let a warning fail the verification")
    parser.add_argument("--locked", action="store_true", help="refuse a missing or outdated lock")
    parser.add_argument(
        "--offline",
        type=Path,
        metavar="DIR",
        help="build from this folder of `lock --vendor`, with no network",
    )
    parser.add_argument(
        "--output",
        action="append",
        default=[],
        metavar="KIND:PATH",
        help="also write the image to oci:DIR, oci-archive:FILE or docker-archive:FILE; repeatable",
    )
    parser.add_argument("--push", action="store_true", help="publish the verified image under its names")
    parser.add_argument(
        "--attest", action="store_true", help="with --push: attach the SBOM, provenance and report"
    )
    parser.add_argument(
        "--per-platform", action="store_true", help="add -ARCH to each tag, for `rolecast join` to find"
    )
    parser.add_argument(
        "--cache-to",
        action="append",
        default=[],
        metavar="REF",
        help="keep steps in this repository of a registry",
    )


def run(args: argparse.Namespace) -> Outcome:
    with Display(args.quiet) as display:
        results = api.build(args.target, build_options.read(args), display)
        for built, progress in zip(results, display.images, strict=True):
            if built.size and not built.error:
                progress.say(columns("image", "", f"{in_units(built.size):>8}"))
    return build_options.outcome(
        results, "\n".join(ref for built in results if not built.error for ref in built.refs)
    )
