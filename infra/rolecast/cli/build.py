"""`rolecast build`: builds, verifies and tags each variant of a target."""

import argparse
from pathlib import Path

from rolecast import api
from rolecast.cli import build_options, option_group
from rolecast.cli.build_options import CACHE_AND_LOCK, COMPRESSIONS, REPEATABLE
from rolecast.cli.display import Display, columns
from rolecast.cli.outcome import Outcome
from rolecast.text import in_units

EXAMPLE = "rolecast build site.yml --base debian:trixie --tags tools -e stage=dev"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build_options.add_arguments(parser)
    add = option_group(parser, CACHE_AND_LOCK).add_argument
    add("--cache-to", **REPEATABLE, metavar="REF", help="keep steps in this repository; repeatable")
    add("--locked", action="store_true", help="refuse a missing or outdated lock")
    add("--offline", type=Path, metavar="DIR", help="build with no network, from a folder of `lock --vendor`")
    add = option_group(parser, "verification").add_mutually_exclusive_group().add_argument
    add("--no-verify", action="store_true", help="tag without verifying")
    add("--strict", action="store_true", help="let a warning fail the verification")
    add = option_group(parser, "publishing").add_argument
    add("--push", action="store_true", help="publish the verified image under its names")
    add("--attest", action="store_true", help="with --push: attach the SBOM, provenance and report")
    add("--compression", choices=COMPRESSIONS, help="of the layers; zstd needs Docker 23 (default: gzip)")
    add("--per-platform", action="store_true", help="add -ARCH to each tag, for `rolecast join` to find")
    add(
        "--output",
        **REPEATABLE,
        metavar="KIND:PATH",
        help="also write the image to oci:DIR, oci-archive:FILE or docker-archive:FILE; repeatable",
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
