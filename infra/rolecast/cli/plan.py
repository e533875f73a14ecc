"""`rolecast plan`: says which steps a build would run, or prints the jobs for CI."""

import argparse
import sys
from dataclasses import asdict, replace

from rolecast import api
from rolecast.cli import build_options, option_group
from rolecast.cli.build_options import CACHE_AND_LOCK, COMPRESSIONS, REPEATABLE
from rolecast.cli.display import Display
from rolecast.cli.outcome import Outcome, show_warning, wrapped
from rolecast.errors import UsageError
from rolecast.spec import find_target

EXAMPLE = "rolecast plan xla --only accelerator=cuda"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build_options.add_arguments(parser)
    add = option_group(parser, CACHE_AND_LOCK).add_argument
    add("--locked", action="store_true", help="refuse a missing or outdated lock")
    add = option_group(parser, "jobs for CI").add_argument
    add("--ci", choices=["github", "gitlab"], help="print a job for each variant that is not yet published")
    add(
        "--cache-to",
        **REPEATABLE,
        metavar="REF",
        help="where the jobs keep steps (default: their first cache)",
    )
    add("--attest", action="store_true", help="the jobs attach the SBOM, provenance and report")
    add("--compression", choices=COMPRESSIONS, help="of the layers that the jobs push (default: gzip)")
    add("--strict", action="store_true", help="the jobs let a warning fail the verification")


def run(args: argparse.Namespace) -> Outcome:
    if args.ci:
        return _jobs(args)
    if args.cache_to or args.strict or args.attest or args.compression:
        raise UsageError("--cache-to, --compression, --strict and --attest are for the jobs that --ci prints")
    with Display(args.quiet, show_steps=False) as display:
        results = api.plan(args.target, build_options.read(args), display)
    text = "\n".join(row for image in display.images for row in image.rows)
    return build_options.outcome(results, wrapped(text, sys.stdout))


def _jobs(args: argparse.Namespace) -> Outcome:
    from rolecast.cli.jobs import SYSTEMS, CiJob, job_for

    args.cache_from = list(dict.fromkeys([*args.cache_from, *args.cache_to]))
    args.cache_to = args.cache_to or [*args.cache_from, *find_target(args.target).spec.cache_from][:1]
    if not args.cache_to:
        show_warning("with no cache, a new runner finds every variant stale; give --cache-to")
    platforms = list(dict.fromkeys(args.platform))
    several = len(platforms) > 1
    results: list[api.ImageResult] = []
    jobs: list[CiJob] = []
    for platform in platforms or [None]:
        options = build_options.read(args, platform=platform, push=True, per_platform=several, cache_to=())
        with Display(args.quiet, show_steps=False) as display:
            planned = api.plan(args.target, options, display)
        jobs += [job_for(built.variant, args, platform, several) for built in planned if not built.published]
        results += planned
    outcome = build_options.outcome(results, "")
    if outcome.status:
        return outcome
    for built in results:
        print(f"{built.refs[0]}  {_state_of(built)}", file=sys.stderr)
    return replace(
        outcome, document={**outcome.document, "jobs": [*map(asdict, jobs)]}, text=SYSTEMS[args.ci](jobs)
    )


def _state_of(built: api.ImageResult) -> str:
    if stale := built.first_stale:
        return f"{stale.name}: {stale.why}"
    return "published" if built.published else "its tag is not this image, verified"
