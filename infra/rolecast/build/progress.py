"""How a build reports its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from rolecast.oci.store import Blob
from rolecast.spec import Variant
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
    #: Of its layer, in bytes.
    size: int | None = None

    @classmethod
    def of(
        cls, name: str, roles: Sequence[str], status: Status, why: str, layer: Blob | None, seconds: float
    ) -> "StepResult":
        return cls(
            name, roles, status, why, layer.digest if layer else None, seconds, layer.size if layer else None
        )


class Progress(Protocol):
    """Hears how one image is getting on. Its methods are called from several threads."""

    def step_started(self, name: str, why: str) -> None: ...

    def task_started(self, name: str) -> None: ...

    def task_progress(self, text: str) -> None:
        """Says how far the running task has come. It is called too often for a log."""

    def checking(self, text: str) -> None:
        """Says how far verification has come. It is called for every check, which is too much for a log."""

    def step_ended(self, step: StepResult) -> None: ...

    def verified(self, report: Report) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


class Reporter(Progress):
    """Hears how a command is getting on, and shows nothing. Override what is of interest."""

    def follow(self, variants: Sequence[Variant]) -> Sequence[Progress]:
        """Returns a listener for each image, before any work begins. By default it is this one."""
        return [self] * len(variants)

    def step_started(self, name: str, why: str) -> None: ...

    def task_started(self, name: str) -> None: ...

    def task_progress(self, text: str) -> None: ...

    def checking(self, text: str) -> None: ...

    def step_ended(self, step: StepResult) -> None: ...

    def verified(self, report: Report) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        self.say(f"warning: {text}")
