"""A command's result, and how results, warnings and errors are printed."""

import os
import re
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TextIO

#: What precedes a line's last column: a label, or the columns up to a gap.
_MARGIN = re.compile(r".*  (?=\S)|(error|warning|hint|note|next): ")


@dataclass(frozen=True)
class Outcome:
    status: int
    #: Printed under --json, with "ok" added.
    document: Mapping[str, object]
    #: Printed otherwise.
    text: str = ""


def show(text: str) -> None:
    print(wrapped(text, sys.stderr), file=sys.stderr, flush=True)


def show_error(message: str, hint: str = "") -> None:
    hint = "\n      ".join(hint.splitlines())
    show(f"error: {message}" + f"\nhint: {hint}" * bool(hint))


def show_warning(message: str) -> None:
    show(f"warning: {message}")


def wrapped(text: str, stream: TextIO) -> str:
    """Returns the text wrapped to the stream's width if that is a terminal. A log gets whole lines."""
    try:
        width = os.get_terminal_size(stream.fileno()).columns
    except (OSError, ValueError):
        return text
    return "\n".join(wrap_line(line, width) for line in text.split("\n"))


def wrap_line(line: str, width: int) -> str:
    """Breaks a line between words, and indents the rest under its last column.

    A command, which starts with "$ ", stays whole so that it can be copied.
    """
    if len(line) <= width or width < 20 or line.lstrip().startswith(("$ ", "> ")):
        return line
    margin = _MARGIN.match(line[: width * 3 // 5])
    indent = " " * (margin.end() if margin else 2)
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
