"""One image's build, as every stage receives it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from rolecast.build.builder import Builder
from rolecast.build.progress import Progress, StepResult
from rolecast.build.result import ImageResult
from rolecast.build.state import ImageState
from rolecast.build.steps.pool import ContainerPool
from rolecast.cache.build_cache import BuildCache
from rolecast.lock.pins import Pins
from rolecast.masking import Secrets, hide
from rolecast.provision.messages import StepFailed
from rolecast.spec import Variant


@dataclass
class ImageBuild:
    builder: Builder
    result: ImageResult
    progress: Progress
    secrets: Secrets
    pins: Pins
    state: ImageState = field(default_factory=ImageState)
    #: Called before a container or Ansible starts. A build with nothing to do never gets there.
    before_work: Callable[[], None] = lambda: None
    #: The task that ended the build, if one did.
    failed_task: StepFailed | None = None
    #: Called when a step has run, and its layer is in the image.
    after_step: Callable[[], None] = lambda: None

    @property
    def variant(self) -> Variant:
        return self.result.variant

    @property
    def cache(self) -> BuildCache:
        return self.builder.cache

    @cached_property
    def pool(self) -> ContainerPool:
        return ContainerPool(self.builder, self.secrets, self.pins)

    def masked(self, text: str) -> str:
        """Returns text to publish: without the build's secrets, or anything that looks like a credential."""
        return hide(self.secrets.mask(text))

    def report(self, step: StepResult) -> None:
        """Adds a step to the result, and shows it."""
        self.result.steps.append(step)
        self.progress.step_ended(step)
        if step.status == "built":
            self.after_step()
