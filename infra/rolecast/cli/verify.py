"""`rolecast verify`: checks any image, whoever built it, or this machine."""

import argparse
import sys
from pathlib import Path

from rolecast import api
from rolecast.cli import add_runtime_argument, published
from rolecast.cli.outcome import Outcome
from rolecast.errors import UsageError
from rolecast.spec.sizes import size_limit
from rolecast.verify import Options, formats

EXAMPLE = "rolecast verify my-ci-image:latest --expect clang=17 --project . --strict"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "image",
        nargs="?",
        metavar="IMAGE",
        help="a reference, oci:DIR, oci-archive:FILE or docker-archive:FILE",
    )
    add("--host", action="store_true", help="check this machine, or the container that rolecast runs in")
    add_runtime_argument(parser)
    add("--expect", action="append", default=[], metavar="TOOL[=VERSION]", help="a tool that must be on PATH")
    add("--project", type=Path, metavar="DIR", help="check that the image fits this checkout")
    add("--config", action="append", default=[], metavar="NAME", help="a Bazel config that the build uses")
    add(
        "--run",
        action="append",
        default=[],
        metavar="COMMAND",
        dest="commands",
        help="must succeed on a copy of the checkout",
    )
    add("--max-size", metavar="SIZE", help="the most that the image may be unpacked, such as 2GB")
    add("--test", action="append", default=[], type=Path, metavar="PATH", help="also run these pytest tests")
    add("--check", action="append", default=[], metavar="CHECK", help="run only these checks")
    add("--waive", action="append", default=[], metavar="CHECK=REASON", help="accept a check's finding")
    add("--gpus", action="store_true", help="require the NVIDIA GPUs, and compute on them")
    add("--device", action="append", default=[], metavar="PATH", help="give them a device, such as /dev/dri")
    add("--strict", action="store_true", help="fail on warnings too")
    add(
        "--timeout", type=float, default=Options.timeout, metavar="SECONDS", help="when a tool counts as hung"
    )
    add("--junit", type=Path, metavar="FILE", help="also write the result as JUnit XML")
    add("--report", action="store_true", help="print a Markdown account for a bug report")


def run(args: argparse.Namespace) -> Outcome:
    if args.report and args.json:
        raise UsageError("--report and --json both take standard output", "give one of them.")
    if args.junit and (args.junit.is_dir() or not args.junit.parent.is_dir()):
        raise UsageError(f"cannot write {args.junit}", "give --junit a file in a folder that exists.")
    options = Options(
        expect=dict(word.partition("=")[::2] for word in args.expect),
        waive=dict(word.partition("=")[::2] for word in args.waive),
        tests=tuple(args.test),
        strict=args.strict,
        gpus=args.gpus,
        devices=tuple(args.device),
        project=args.project,
        configs=tuple(args.config),
        only=tuple(args.check),
        timeout=args.timeout,
        run=tuple(args.commands),
        max_size=None if args.max_size is None else size_limit(args.max_size, "--max-size"),
    )
    live = sys.stderr.isatty() and not args.quiet

    def show(text: str) -> None:
        if live:
            print(f"\r\x1b[K{text[:70]}", end="", file=sys.stderr, flush=True)

    try:
        report = api.verify(args.image, options, host=args.host, runtime=args.runtime, progress=show)
    finally:
        show("")
    if args.junit:
        args.junit.write_bytes(formats.junit(report))
    text = formats.markdown(report) if args.report else formats.table(report, every_check=args.verbose > 0)
    if proof := None if args.host else published.look_up(args.image, args.runtime):
        text += f"\n\n{published.described(proof)}"
    return Outcome(0 if report.ok else 1, report.to_json() | {"published": proof}, text)
