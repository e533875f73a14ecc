"""`rolecast shell`: builds if needed, then enters the image as the calling user, in the current folder."""

import argparse
import os
import posixpath
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from rolecast.cache.inputs import digest
from rolecast.cli import shell_options
from rolecast.cli.outcome import Outcome, show_error
from rolecast.cli.shell_options import Choice, ManyVariantsError
from rolecast.errors import RolecastError, UsageError
from rolecast.runtime import open_runtime
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.shell import session
from rolecast.shell.host_login import borrow, find_agent
from rolecast.shell.on_engine import OnEngine
from rolecast.shell.place import Place
from rolecast.shell.project import Project, find_project
from rolecast.shell.setup import prepare, warn
from rolecast.shell.spec_line import line_variables
from rolecast.shell.volumes import kept_prefix
from rolecast.spec.run import RunSettings
from rolecast.spec.target import NoTargetError

EXAMPLE = "rolecast shell dev --ssh-agent -- bazel test //..."


@dataclass(frozen=True)
class _Entry:
    """The image to enter, with the spec that it is an image of, if that can be read."""

    ref: str
    variant: str
    choice: Choice | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shell_options.add_arguments(parser)
    add = parser.add_argument
    add("--env", action="append", default=[], metavar="K[=V]", help="set a variable, or pass on your own")
    add("--network", metavar="NETWORK", help="by default host, or the engine's own if the spec has ports")
    add("--ssh-agent", action="store_true", help="let the container use your ssh agent")
    add("--reset", action="store_true", help="first forget this project's home and what pip installed")
    add("--print", action="store_true", help="print the docker command, and do not run it")
    parser.usage = "%(prog)s [TARGET | IMAGE] [options] [-- COMMAND ...]"


def run(args: argparse.Namespace) -> Outcome:
    if args.ssh_agent:
        find_agent()
    project = find_project(Path.cwd())
    open_place = cache(partial(_open_place, args))
    entry = _find_entry(args, project, open_place)
    place = open_place()
    if args.reset:
        _reset(place, project)
    settings = entry.choice.run if entry.choice else RunSettings()
    login = borrow(ssh_agent=args.ssh_agent, desktop=place.desktop, remote=place.remote)
    wishes = shell_options.wishes(args, place, project, settings, login)
    built = place.runtime.require(entry.ref)
    set_up = partial(prepare, place, project, entry.variant, entry.ref, built, wishes)
    env = login.env | line_variables(entry.choice.variant.target.spec if entry.choice else None)
    env |= settings.env
    if args.print:
        assert isinstance(place, OnEngine)
        with session.locked(project):
            words = [*login.private, *(f"{name}={value}" for name, value in env.items()), *args.env]
            command = place.run_command(set_up(), words, args.after_dashes)
        return Outcome(0, {"command": command}, shlex.join(command))
    for name, is_set, value in (word.partition("=") for word in args.env):
        env |= {name: value if is_set else os.environ[name]} if is_set or name in os.environ else {}
    with session.joined(place, project, entry.variant, set_up) as (running, ran_before):
        lacks = [] if running.image == built.id else [f"the newest {entry.ref}"]
        if ran_before and (lacks := lacks + [each for each in wishes.given if each not in running.given]):
            warn(
                f"joining this project's running shell, which lacks {', '.join(lacks)} until all have left it"
            )
        workdir = posixpath.normpath(f"{running.top}/{Path.cwd().relative_to(project.top)}")
        status = session.run_command(place, running, args.after_dashes, login.private | env, workdir)
    raise SystemExit(status)  # the output is the command's alone


def _open_place(args: argparse.Namespace) -> Place:
    if args.print or args.gpus:
        return shell_options.open_engine("--print" if args.print else "--gpus")
    runtime = open_runtime(args.runtime)
    if isinstance(runtime, DockerRuntime):
        return OnEngine(runtime)
    from rolecast.runtime.native.runtime import NativeRuntime
    from rolecast.shell.on_native import OnNative

    assert isinstance(runtime, NativeRuntime)
    return OnNative(runtime)


def _find_entry(args: argparse.Namespace, project: Project, open_place: Callable[[], Place]) -> _Entry:
    def exists(ref: str) -> bool:
        with suppress(RolecastError):
            return bool(open_place().runtime.inspect(ref))
        return False

    choice = None
    try:
        choice = shell_options.choose(args, args.target or project.spec)
        open_place()
        return _Entry(shell_options.build(args, project, choice), choice.key, choice)
    except NoTargetError as error:
        if not choice and args.target and exists(args.target):
            return _named(args, project, args.target)
        error.hint += " No image has that name either."
        error.hint += "" if args.after_dashes else " A command to run goes after --."
        raise
    except ManyVariantsError:
        raise
    except RolecastError as error:
        entered = [ref for ref, key in project.entered().items() if not choice or key == choice.key]
        candidates = [*(choice.variant.refs[:1] if choice else []), *reversed(entered)]
        if not (ref := next(filter(exists, candidates), None)):
            raise
        if args.after_dashes or args.print or not all(map(os.isatty, (0, 1, 2))):
            runtime = f" --runtime {args.runtime}" if args.runtime else ""
            error.hint = f"{error.hint}\nto enter the last good image: rolecast shell{runtime} {ref}".strip()
            raise
        show_error(error.message, error.hint)
        print(f"Enter the last good image, {ref}? [Y/n] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()) or answer.strip().lower() not in ("", "y", "yes"):
            raise SystemExit(error.exit_status) from None
        return _Entry(ref, choice.key, choice) if choice else _named(args, project, ref)


def _named(args: argparse.Namespace, project: Project, ref: str) -> _Entry:
    """Returns an image that is entered by its name. One of this project keeps its packages and `run:`."""
    spellings, entered = (ref, f"{ref}:latest"), project.entered()
    ref = next((each for each in spellings if each in entered), ref)
    try:
        choice = shell_options.choose(args, project.spec) if project.spec else None
        if choice and not {*spellings}.isdisjoint(choice.variant.refs):
            return _Entry(choice.variant.refs[0], choice.key, choice)
    except UsageError as error:
        if ref in entered:
            warn(f"going on without the spec's run: {error.message}")
    return _Entry(ref, entered.get(ref) or digest(ref)[:8], None)


def _reset(place: Place, project: Project) -> None:
    with session.locked(project):
        if session.is_running(project):
            raise UsageError("--reset: a shell of this project is running", "leave it first.")
        place.remove_volumes(place.volumes(kept_prefix(project)))
