"""The command line: a module per command, and the one place where an error becomes a message.

A command's module has `EXAMPLE`, `add_arguments(parser)` and `run(args) -> Outcome`. Only the module of
the command that was asked for is imported.
"""

import argparse
import importlib
import json
import os
import signal
import sys
import textwrap
import threading
from collections.abc import Collection, Sequence
from typing import NoReturn

from rolecast import __version__
from rolecast.cli.outcome import Outcome, show_error, wrap_line, wrapped
from rolecast.errors import Cancelled, RolecastError, SurroundingsError, UsageError, from_system, suggest

COMMANDS = {
    "build": "Build an image, verify it and tag it.",
    "lock": "Pin every package that a spec takes, or update or save them.",
    "plan": "Say what `build` would run and why, and change nothing.",
    "join": "Put the published images of several platforms under one tag.",
    "verify": "Check the toolchain of any image, whoever built it.",
    "explain": "Name the toolchain fault behind a failed build's log.",
    "diff": "Show two images side by side: packages, tools, environment and size.",
    "sbom": "List the packages of an image, as CycloneDX.",
    "size": "Show where an image's bytes are, what is wasted, and how to drop it.",
    "shell": "Build an image if needed, and enter it as yourself, in this folder.",
    "devcontainer": "Write .devcontainer/devcontainer.json, with the user and caches of `shell`.",
    "init": "Start a rolecast.yaml from a shipped image.",
    "doctor": "Say which engine is in use, and what is wrong with it, the mirrors or the disk.",
    "prune": "Free the cache, and clear what builds left on the engine.",
    "completion": "Print the completion script for bash, zsh or fish.",
}
#: The commands whose results are sentences, which a terminal gets wrapped. The others' must stay as they are.
_PROSE = ("doctor", "explain", "lock", "prune", "verify")
#: A bug of rolecast's own, as sysexits.h numbers it.
INTERNAL_ERROR = 70
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, f"see `{self.prog} --help`.")


class _Formatter(argparse.HelpFormatter):
    """Wraps at spaces alone, so that no option or path is cut, and leaves the example whole."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=28)
        self._action_max_length = 18  # argparse forgets the indent of the commands

    def _split_lines(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return "\n".join(wrap_line(indent + line, width) for line in text.splitlines())


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for ending in (signal.SIGINT, signal.SIGTERM):  # a shell starts its background jobs deaf to the first
        signal.signal(ending, signal.default_int_handler)
    args = argparse.Namespace(json="--json" in words, verbose=0)
    try:
        args = _parse(words)
        outcome: Outcome = args.run(args)
    except (KeyboardInterrupt, Cancelled):
        outcome = _failure(INTERRUPTED, "interrupted")
    except RolecastError as error:
        outcome = _failure(error.exit_status, error.message, error.hint)
    except Exception as error:
        if args.verbose:
            sys.excepthook(type(error), error, error.__traceback__)
        outcome = _failure(*_describe(error))
    if args.json:
        _print(json.dumps({"ok": outcome.status == 0, **outcome.document}, indent=2))
    elif outcome.text:
        _print(wrapped(outcome.text, sys.stdout) if words[0] in _PROSE else outcome.text)
    if outcome.status == INTERRUPTED and argv is None:
        # Python would wait for a thread that is stuck, as on a stalled mirror.
        leaving = threading.Timer(1, os._exit, [INTERRUPTED])
        leaving.daemon = True
        leaving.start()
    return outcome.status


def make_parser(wanted: Collection[str]) -> argparse.ArgumentParser:
    """Returns a parser that lists every command, and knows the arguments of the wanted ones."""
    parser = _Parser(
        prog="rolecast",
        usage="rolecast COMMAND [options]",
        description="Builds verified development images from Ansible roles.",
        epilog="Start with `rolecast init`. `rolecast help COMMAND` lists its options.",
        formatter_class=_Formatter,
    )
    parser.add_argument("--version", action="version", version=f"rolecast {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="rolecast", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False, formatter_class=_Formatter
        )
        if name in wanted:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            add = option_group(command, "what is printed").add_argument
            add("--json", action="store_true", help="print the result as one JSON document")
            add("-q", "--quiet", action="store_true", help="only warnings, errors and results")
            add("-v", "--verbose", action="count", default=0, help="say more; repeatable")
            command.epilog = f"example:\n  $ {module.EXAMPLE}"
            command.set_defaults(run=module.run)
    return parser


def option_group(parser: argparse.ArgumentParser, title: str) -> "argparse._ArgumentGroup":
    """Returns the section of --help that has this title, which is made if need be."""
    found = next((group for group in parser._action_groups if group.title == title), None)
    return found or parser.add_argument_group(title)


def add_runtime_argument(parser: "argparse._ActionsContainer") -> None:
    from rolecast.runtime import RUNTIMES

    text = "where steps and checks run (default: ROLECAST_RUNTIME, or auto: an engine if one answers)"
    parser.add_argument("--runtime", choices=RUNTIMES, help=text)


def _parse(words: list[str]) -> argparse.Namespace:
    if os.name == "nt":
        raise SurroundingsError(
            "rolecast and Ansible do not run on Windows itself", "install rolecast in WSL."
        )
    if words[:1] in ([], ["help"]):
        words = [*(word for word in words[1:2] if word != "help"), "--help"]
    if not words[0].startswith("-") and words[0] not in COMMANDS:
        raise UsageError(f'no command "{words[0]}"', suggest(words[0], COMMANDS) or "see `rolecast --help`.")
    # argparse would take the first word after "--" for the optional TARGET.
    end = words.index("--") if words[:1] == ["shell"] and "--" in words else len(words)
    args = make_parser(words[:1]).parse_args(words[:end])
    args.after_dashes = words[end + 1 :]
    return args


def _print(text: str) -> None:
    """Prints a result, also in a locale that lacks a character, or into a closed pipe."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _describe(error: Exception) -> tuple[int, str, str]:
    if isinstance(error, OSError):
        return (known := from_system(error)).exit_status, known.message, known.hint
    return (
        INTERNAL_ERROR,
        f"{type(error).__name__}: {error}",
        "this is a bug in rolecast; -v shows the traceback.",
    )


def _failure(status: int, message: str, hint: str = "") -> Outcome:
    show_error(message, hint)
    return Outcome(status, {"error": {"message": message, "hint": hint}})
