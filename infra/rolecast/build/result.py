"""What a build or a plan found for one image."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rolecast.build.progress import StepResult
from rolecast.errors import RolecastError
from rolecast.lock.file import LockedImage
from rolecast.spec import Variant
from rolecast.verify import Report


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
    #: Its section of a lock.
    locked: LockedImage | None = None
    #: The steps that the spec lets keep the network under --locked, each with the reason.
    unpinned: dict[str, str] = field(default_factory=dict)
    #: In bytes, with its layers unpacked. None until it is built.
    size: int | None = None
    #: The results of the other specs that it copies from. Their steps are among `steps` too.
    origins: list["ImageResult"] = field(default_factory=list)

    @property
    def first_stale(self) -> StepResult | None:
        return next((step for step in self.steps if step.status == "stale"), None)
