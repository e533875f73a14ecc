"""The options and the JSON of the commands that build or plan."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from rolecast.api import BuildOptions, ImageResult
from rolecast.cli import add_runtime_argument, option_group
from rolecast.cli.outcome import Outcome, show_error
from rolecast.errors import UsageError
from rolecast.oci.download import download_json

REPEATABLE: dict[str, Any] = {"action": "append", "default": []}
CACHE_AND_LOCK = "cache and lock"
COMPRESSIONS = ("gzip", "zstd")
_ARCHITECTURES = {"x86_64": "amd64", "amd64/v1": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"}
_KNOWN = ("amd64", "arm64", "ppc64le", "riscv64", "s390x")


def add_naming_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that decide which variants there are, and their names."""
    parser.usage = "%(prog)s [TARGET] [options]"
    add = option_group(parser, "what to build").add_argument
    add(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a shipped image, a spec or a playbook (default: ./rolecast.yaml)",
    )
    add("--base", metavar="REF", help="build on this image, not on the spec's base")
    add("--image", **REPEATABLE, metavar="REF", help="the name to tag, in place of the spec's; repeatable")
    add("--only", **REPEATABLE, metavar="K=V", help="only these variants of the matrix; repeatable")
    add(
        "--platform",
        type=_platforms,
        action="extend",
        default=[],
        metavar="OS/ARCH",
        help="such as linux/arm64 (default: the engine's); `plan --ci` and `join` take several",
    )
    add = option_group(parser, "as for ansible-playbook").add_argument
    add("-e", "--extra-vars", **REPEATABLE, metavar="K=V", help="variables, or @FILE")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_naming_arguments(parser)
    add = option_group(parser, "as for ansible-playbook").add_argument
    add("-t", "--tags", **REPEATABLE, metavar="A,B", help="run only the tasks with these tags")
    add("--skip-tags", **REPEATABLE, metavar="A,B", help="leave out the tasks with these tags")
    add("--vault-password-file", **REPEATABLE, metavar="FILE", help="holds the vault's password")
    add = option_group(parser, CACHE_AND_LOCK).add_argument
    add("--pull", action="store_true", help="take the base afresh")
    add("--no-cache", action="store_true", help="run every step and check, whatever the cache has")
    add("--cache-from", **REPEATABLE, metavar="REF", help="take steps from this repository; repeatable")
    running = option_group(parser, "where it runs")
    add_runtime_argument(running)
    running.add_argument(
        "-j",
        "--jobs",
        type=_positive,
        default=BuildOptions.jobs,
        metavar="N",
        help="variants to work on at once; 1 also runs standalone steps in turn (default: %(default)s)",
    )


def read(args: argparse.Namespace, **changes: Any) -> BuildOptions:
    """Returns the options that the command line gives, with these changes."""
    given = {each.name: getattr(args, each.name) for each in fields(BuildOptions) if each.name in args}
    if "platform" not in changes and len(set(args.platform)) > 1:
        hint = "`rolecast join` puts them under one tag."
        raise UsageError("an image is built for one platform at a time", hint)
    given |= {"platform": next(iter(args.platform), None), "verify": not getattr(args, "no_verify", False)}
    return BuildOptions(**given | changes)


def outcome(results: Sequence[ImageResult], text: str) -> Outcome:
    """Shows the errors, and returns the highest exit status with the JSON of every image."""
    errors = [(built, built.error) for built in results if built.error]
    for built, error in errors:
        show_error(
            f"{built.variant.refs[0]}: {error.message}" if len(results) > 1 else error.message, error.hint
        )
    document: dict[str, object] = {"images": [_image(built) for built in results]}
    if not errors:
        return Outcome(0, document, text)
    worst = max((error for _, error in errors), key=lambda error: error.exit_status)
    return Outcome(worst.exit_status, document | {"error": worst.to_json()}, text)


def _image(built: ImageResult) -> dict[str, object]:
    return {
        "name": built.variant.target.name,
        "variant": built.variant.values,
        "refs": built.refs,
        "digest": built.digest,
        "size": built.size,
        "verified": built.published or bool(built.report and built.report.ok),
        "published": built.published,
        "manifest": built.manifest,
        **download_json(built.download),
        "unpinned": built.unpinned,
        "steps": [asdict(step) | {"seconds": round(step.seconds, 2)} for step in built.steps],
        "checks": built.report.to_json()["checks"] if built.report else [],
        "checks_reused": built.report.checks_reused if built.report else 0,
        "error": built.error and built.error.to_json(),
    }


def _platforms(text: str) -> list[str]:
    spelled = [word.strip().removeprefix("linux/") for word in text.split(",")]
    architectures = [_ARCHITECTURES.get(word, word) for word in spelled]
    if not set(architectures) <= set(_KNOWN):
        raise argparse.ArgumentTypeError(f'"{text}" is none of linux/{", linux/".join(_KNOWN)}')
    return [f"linux/{architecture}" for architecture in architectures]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a number from 1 up')
    return int(text)
