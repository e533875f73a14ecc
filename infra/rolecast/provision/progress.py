"""How a build tells of its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from rolecast.verify import Report

Status = Literal["built", "cached", "pulled", "stale", "skipped", "failed"]


@dataclass(frozen=True)
class StepResult:
    name: str
    roles: Sequence[str]
    status: Status
    why: str = ""
    #: The digest of its layer; None if it changed no file.
    layer: str | None = None
    seconds: float = 0.0


class Progress(Protocol):
    """For one image. Its methods are called from several threads."""

    def step_started(self, name: str, why: str) -> None: ...

    def task_started(self, name: str) -> None: ...

    def checking(self, text: str) -> None:
        """How far verification has come. It is told of every check, which is too much for a log."""

    def step_ended(self, step: StepResult) -> None: ...

    def verified(self, report: Report) -> None: ...

    def say(self, text: str) -> None: ...
