"""The options and the JSON of the commands that build or plan."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import partial
from typing import Any

from rolecast.api import BuildOptions, ImageResult
from rolecast.cli.outcome import Outcome, show_error
from rolecast.cli.runtime_option import add_runtime_argument
from rolecast.errors import UsageError

_ARCHITECTURES = {"x86_64": "amd64", "amd64/v1": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"}
_KNOWN = ("amd64", "arm64", "ppc64le", "riscv64", "s390x")


def add_naming_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that decide which variants there are, and their names."""
    repeatable = partial(parser.add_argument, action="append", default=[])
    parser.add_argument(
        "target", nargs="?", metavar="TARGET", help="a shipped image, a spec or a playbook; ./rolecast.yaml"
    )
    parser.add_argument("--base", metavar="REF", help="build on this image, not on the spec's base")
    repeatable("--image", metavar="REF", help="the name to tag, in place of the spec's; repeatable")
    repeatable("-e", "--extra-vars", metavar="K=V", help="variables, or @FILE, as for ansible-playbook")
    repeatable("--only", metavar="K=V", help="only these variants of the matrix; repeatable")
    parser.add_argument(
        "--platform",
        type=_platforms,
        action="extend",
        default=[],
        metavar="OS/ARCH",
        help="such as linux/arm64 (default: the engine's); `plan --ci` and `join` take several",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_naming_arguments(parser)
    repeatable = partial(parser.add_argument, action="append", default=[])
    repeatable("-t", "--tags", metavar="A,B", help="run only the tasks with these tags")
    repeatable("--skip-tags", metavar="A,B", help="leave out the tasks with these tags")
    repeatable("--vault-password-file", metavar="FILE", help="holds the password of vaulted variables")
    repeatable(
        "--cache-from", metavar="REF", help="take steps from this repository of a registry; repeatable"
    )
    add_runtime_argument(parser)
    parser.add_argument("--pull", action="store_true", help="take the base afresh")
    parser.add_argument(
        "--no-cache", action="store_true", help="run every step and check, whatever the cache has"
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=_positive,
        default=BuildOptions.jobs,
        metavar="N",
        help="variants to work on at once; 1 also keeps standalone steps in line (default: %(default)s)",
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
    """Shows the errors, and returns the status of the gravest with the JSON of every image."""
    errors = [(built, built.error) for built in results if built.error]
    for built, error in errors:
        show_error(
            f"{built.variant.refs[0]}: {error.message}" if len(results) > 1 else error.message, error.hint
        )
    document: dict[str, object] = {"images": [_image(built) for built in results]}
    if not errors:
        return Outcome(0, document, text)
    gravest = max((error for _, error in errors), key=lambda error: error.exit_status)
    return Outcome(gravest.exit_status, document | {"error": gravest.to_json()}, text)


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
