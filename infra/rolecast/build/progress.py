"""What a build reports: its progress, its steps and its result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from rolecast.cache.results import RecordName
from rolecast.errors import RolecastError
from rolecast.lock.file import LockedImage
from rolecast.oci.download import Download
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


@dataclass
class ImageResult:
    variant: Variant
    steps: list[StepResult] = field(default_factory=list)
    #: Its names. Once it is tagged, they include the content tags.
    refs: Sequence[str] = field(default_factory=list)
    #: The digest of its configuration. None if it failed earlier, or in a plan with a stale step.
    digest: str | None = None
    report: Report | None = None
    error: RolecastError | None = None
    #: Whether its names in the registry are known to be this image, verified.
    published: bool = False
    #: The digest of the manifest under its first name in the registry, if it is published.
    manifest: str | None = None
    #: After a push: what a machine downloads that has the image which its first name held before.
    download: Download | None = None
    #: The steps that the spec lets keep the network under --locked, each with the reason.
    unpinned: dict[str, str] = field(default_factory=dict)
    #: In bytes, with its layers unpacked. None until it is built.
    size: int | None = None
    #: For `lock`: its section of its lock, and those of the specs that it copies from.
    sections: Sequence[tuple[Variant, LockedImage]] = ()

    @property
    def first_stale(self) -> StepResult | None:
        return next((step for step in self.steps if step.status == "stale"), None)


class Progress(Protocol):
    """Hears how one image is getting on. Its methods are called from several threads."""

    def playbook_started(self, title: str) -> None:
        """Names the playbook that the next steps belong to, if the spec has several."""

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

    def playbook_started(self, title: str) -> None: ...

    def step_started(self, name: str, why: str) -> None: ...

    def task_started(self, name: str) -> None: ...

    def task_progress(self, text: str) -> None: ...

    def checking(self, text: str) -> None: ...

    def step_ended(self, step: StepResult) -> None: ...

    def verified(self, report: Report) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        self.say(f"warning: {text}")


class StepLog:
    """The steps of one image so far. It times each, and shows it through `progress`."""

    def __init__(self, progress: Progress, steps: Sequence[StepResult] = ()) -> None:
        self.progress, self.steps = progress, list(steps)
        #: The records that another cache needs to come this far.
        self.records: list[RecordName] = []
        self._running: tuple[StepResult, float] | None = None

    @property
    def first_stale(self) -> StepResult | None:
        return next((step for step in self.steps if step.status == "stale"), None)

    def start(self, name: str, why: str, roles: Sequence[str] = ()) -> None:
        self._running = StepResult(name, roles, "failed", why), time.monotonic()
        self.progress.step_started(name, why)

    def end(
        self,
        name: str,
        status: Status,
        layer: Blob | None = None,
        roles: Sequence[str] = (),
        why: str = "",
        seconds: float = 0,
    ) -> None:
        """Adds a step. One that was started has its reason and its time from then."""
        if self._running:
            why, seconds = why or self._running[0].why, time.monotonic() - self._running[1]
        digest, size = (layer.digest, layer.size) if layer else (None, None)
        self.add(StepResult(name, list(roles), status, why, digest, seconds, size))

    def fail(self) -> None:
        """Adds the step that was started, if there is one, as failed."""
        if self._running:
            self.end(self._running[0].name, "failed", roles=self._running[0].roles)

    def add(self, step: StepResult) -> None:
        self._running = None
        self.steps.append(step)
        self.progress.step_ended(step)
