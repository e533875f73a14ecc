"""`rolecast prune`: frees the cache, and clears what rolecast left on the engine."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict

from rich.filesize import decimal

from rolecast import settings
from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome, show, show_error
from rolecast.errors import SurroundingsError
from rolecast.prune import Removed, prune_cache, prune_engine
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.runtime.selection import chosen_runtime
from rolecast.spec.sizes import bytes_in

EXAMPLE = "rolecast prune --keep 10GB"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--keep", type=size, default=0, metavar="SIZE", help="keep this much of what was used last")
    add("--shell-caches", action="store_true", help="also remove shells' caches, and deleted projects' homes")
    add("--content-tags", action="store_true", help="also remove the images that only content tags name")
    add("--native-images", action="store_true", help="also remove the native runtime's tagged images")
    add("--dry-run", action="store_true", help="say what would go, and remove nothing")
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    cache, needs_engine = settings.cache_dir(), chosen_runtime(args.runtime) == "docker"

    def waiting() -> None:
        show(f"waiting for the commands that use {cache} to end")

    removed, kept = prune_cache(
        cache, args.keep, args.dry_run, waiting, args.content_tags, args.native_images, args.shell_caches
    )
    status, failure = 0, {}
    try:
        if engine := _engine(needs_engine):
            for each in prune_engine(
                engine, args.keep - kept, args.shell_caches, args.dry_run, args.content_tags
            ):
                removed.append(each)
    except SurroundingsError as error:  # what was freed until then is still worth telling
        show_error(error.message, error.hint)
        status, failure = error.exit_status, {"error": error.to_json()}
    freed = sum(each.size or 0 for each in removed)
    total = f"{'would free' if args.dry_run else 'freed'} {decimal(freed)}; the cache keeps {decimal(kept)}"
    lines = [f"{each.kind:<14}{each.name}" for each in removed] if args.verbose else _summary(removed)
    document = {"removed": [*map(asdict, removed)], "freed": freed, "kept": kept, **failure}
    return Outcome(status, document, "\n".join([*lines, total]))


def _engine(is_needed: bool) -> DockerRuntime | None:
    try:
        return DockerRuntime()
    except SurroundingsError:
        if is_needed:
            raise
    show("no engine answers, so only the cache was pruned")
    return None


def size(text: str) -> int:
    if (found := bytes_in(text)) is None:
        raise argparse.ArgumentTypeError(f'"{text}" is not a size, such as 500MB or 10GiB')
    return found


def _summary(removed: Sequence[Removed]) -> list[str]:
    lines = []
    for kind in sorted({each.kind for each in removed}):
        sizes = [each.size or 0 for each in removed if each.kind == kind]
        lines.append(f"{kind:<14}{len(sizes):>6}  {decimal(sum(sizes)) if any(sizes) else ''}".rstrip())
    return lines
