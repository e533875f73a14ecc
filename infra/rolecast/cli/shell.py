"""`rolecast shell`: builds if needed, then enters the image as the calling user, in the current folder."""

import argparse
import shlex

from rolecast.cli import shell_options
from rolecast.cli.outcome import Outcome
from rolecast.runtime.docker import terminal
from rolecast.shell.host_login import borrow, find_agent
from rolecast.spec.target import NoTargetError

EXAMPLE = "rolecast shell dev --ssh-agent -- bazel test //..."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shell_options.add_arguments(parser)
    add = parser.add_argument
    add("--env", action="append", default=[], metavar="K[=V]", help="set a variable, or pass on your own")
    add("--network", metavar="NETWORK", help="by default host, or the engine's own if the spec has ports")
    add("--ssh-agent", action="store_true", help="let the container use your ssh agent")
    add("--print", action="store_true", help="print the docker command, and do not run it")
    parser.usage = "%(prog)s [TARGET] [options] [-- COMMAND ...]"


def run(args: argparse.Namespace) -> Outcome:
    try:
        settings = shell_options.read_settings(args)
    except NoTargetError as error:
        if not args.after_dashes:
            error.hint += " A command to run goes after --."
        raise
    if args.ssh_agent:
        find_agent()
    terminal.find_client()
    session = shell_options.open_session(args, settings)
    borrowed = borrow(ssh_agent=args.ssh_agent, desktop=session.engine.desktop)
    network = args.network or (None if settings.ports else "host")
    options = [
        f"--workdir={session.workdir}",
        *(f"--mount={mount}" for mount in [session.workspace, *session.mounts]),
        *session.options,
        *([f"--network={network}"] if network else []),
        *(f"--publish={port}" for port in settings.ports if network not in ("host", "none")),
        *borrowed.options,
        *(f"--env={name}={value}" for name, value in settings.env.items()),
        *(f"--env={word}" for word in args.env),
    ]
    command = terminal.run_command(session.image.ref, options, args.after_dashes)
    if not args.print:
        terminal.become(command, borrowed.private)
    return Outcome(0, {"command": command}, shlex.join(command))
