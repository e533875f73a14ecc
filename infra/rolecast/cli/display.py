"""A build's progress on standard error: lines that stay and, on a terminal, a moving row for each image."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rolecast.api import Report, Reporter, StepResult
from rolecast.cli.outcome import wrapped
from rolecast.spec import Variant
from rolecast.text import in_units

if TYPE_CHECKING:
    from rich.live import Live

_STEP_WIDTH = 22
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏" if getattr(sys.stderr, "encoding", "") == "utf-8" else "-\\|/"
#: Seconds between the lines that a log gets about one long task.
_LOG_INTERVAL = 30


def columns(step: str, status: str, rest: str) -> str:
    return f"{step:<{_STEP_WIDTH}} {status:<7}  {rest}".rstrip()


class Display(Reporter):
    """Prints a command's progress. Use it in a `with` block, which clears the moving rows at its end."""

    def __init__(
        self,
        quiet: bool = False,
        show_steps: bool = True,
        show_tasks: bool = True,
        only_if_busy: bool = False,
    ) -> None:
        """With `quiet`, only warnings and findings are printed. `show_tasks` is for a log.

        With `only_if_busy`, the images' lines wait until there is work or a warning, and are dropped if not.
        """
        self.quiet, self.show_steps, self.show_tasks = quiet, show_steps, show_tasks
        is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")
        self.is_live = is_terminal and not quiet
        self._held: list[str] | None = [] if only_if_busy else None
        self._lock = threading.RLock()
        self._live: Live | None = None
        self.images: list[ImageProgress] = []

    def __enter__(self) -> "Display":
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def follow(self, variants: Sequence[Variant]) -> list["ImageProgress"]:
        names = [variant.refs[0] for variant in variants]
        width = max(map(len, names))
        self.images = [ImageProgress(self, f"{name:<{width}}  " if len(names) > 1 else "") for name in names]
        return self.images

    def say(self, text: str) -> None:
        if not self.quiet:
            self._print(text)

    def warn(self, text: str) -> None:
        self._print(f"warning: {text}")

    def write(self, text: str) -> None:
        """Prints lines about an image, or holds them until `release`."""
        with self._lock:
            if self._held is None:
                self._print(text)
            else:
                self._held.append(text)

    def release(self) -> None:
        """Prints the lines that were held, and holds no more."""
        with self._lock:
            held, self._held = self._held or [], None
            for text in held:
                self._print(text)

    def animate(self) -> None:
        """Starts the moving rows. Only a build with work to do pays for importing rich."""
        with self._lock:
            if self._live or not self.is_live or self._held is not None:
                return
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            def rows() -> Text:
                lines = [line for image in self.images for line in image.moving_lines()]
                return Text("\n", no_wrap=True, overflow="ellipsis").join(Text(*line) for line in lines)

            console = Console(stderr=True)
            self._live = Live(console=console, get_renderable=rows, transient=True, redirect_stdout=False)
            self._live.start()

    def _print(self, text: str) -> None:
        with self._lock:
            text = wrapped(text, sys.stderr)
            if self._live:
                self._live.refresh()  # or the rows would be drawn again as they were
                self._live.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
            else:
                print(text, file=sys.stderr, flush=True)


class ImageProgress:
    """The `Progress` of one image."""

    def __init__(self, display: Display, prefix: str) -> None:
        self._display, self._prefix = display, prefix
        self._step = self._task = self._detail = ""
        self._started = self._logged = time.monotonic()
        self._is_checking = False
        #: A line for each step that has ended, under its playbook's title.
        self.rows: list[str] = []

    def moving_lines(self) -> list[tuple[str, str]]:
        """Returns the text and the style of each line that shows the running step."""
        if not self._step and not self._task:
            return []
        seconds = time.monotonic() - self._started
        spinner = _SPINNER[int(seconds * 4) % len(_SPINNER)]
        start = self._prefix + columns(self._step, f"{seconds:.0f} s", spinner)
        detail = [(f"{self._prefix and '  '}  {self._detail}", "dim")] if self._detail else []
        return [(f"{start} {' '.join(self._task.split())}", ""), *detail]

    def playbook_started(self, title: str) -> None:
        self._add_row(f"{title}:")

    def step_started(self, name: str, why: str) -> None:
        self._step, self._task, self._detail, self._started = name, why, "", time.monotonic()
        self._display.animate()

    def task_started(self, name: str) -> None:
        self._task, self._detail, self._logged = name, "", time.monotonic()
        self._display.release()
        self._display.animate()
        if self._display.show_tasks and not self._display.is_live:
            self.say(f"{self._step:<{_STEP_WIDTH}} - {name}" if self._step else name)

    def task_progress(self, text: str) -> None:
        self._detail = text
        if not self._display.is_live and time.monotonic() - self._logged >= _LOG_INTERVAL:
            self._logged = time.monotonic()
            self.say(f"{self._step:<{_STEP_WIDTH}}   {text}")

    def checking(self, text: str) -> None:
        if self._display.is_live:
            self.task_started(text)
        elif not self._is_checking:
            self.task_started("running the checks")
        self._is_checking = True

    def step_ended(self, step: StepResult) -> None:
        self._step = self._task = ""
        if step.status not in ("cached", "skipped"):
            self._display.release()
        status = f"{step.seconds:.1f} s" if step.status == "built" else step.status
        self._add_row(
            columns(step.name, status, f"{in_units(step.size):>8}  {step.why}" if step.size else step.why)
        )

    def verified(self, report: Report) -> None:
        self._step = self._task = ""
        if not report.reused:
            self._display.release()
        took = "cached" if report.reused else f"{time.monotonic() - self._started:.1f} s"
        self.say(columns("verified" if report.ok else "not verified", took, report.summary()))
        if findings := report.findings():
            self._write(findings)

    def say(self, text: str) -> None:
        if not self._display.quiet:
            self._write(text)

    def warn(self, text: str) -> None:
        self._display.release()
        self._write(f"warning: {text}")

    def _add_row(self, row: str) -> None:
        self.rows.append(self._prefix + row)
        if self._display.show_steps:
            self.say(row)

    def _write(self, text: str) -> None:
        self._display.write("\n".join(f"{self._prefix}{line}".rstrip() for line in text.splitlines()))
