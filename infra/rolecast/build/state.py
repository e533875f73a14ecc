"""An image part of the way through its build."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rolecast.cache.results import AptLists, RecordName, StepOutput
from rolecast.lock.file import LockedImage
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.oci.image import OF_STEP, Image, Layer
from rolecast.oci.store import Blob, digest_of
from rolecast.oci.tars import END
from rolecast.spec import Variant

#: What a step carries if it removed all that earlier steps left outside their layers.
_NOTHING_CARRIED = Blob(digest_of(END), len(END))


@dataclass(frozen=True)
class Stage:
    """Another spec that has been built, as a base or to be copied from."""

    variant: Variant
    #: None if a plan finds it stale.
    image: Image | None
    pins: Pins
    #: What its own lock holds.
    section: LockedImage
    #: Its steps that keep the network under --locked, each with the reason.
    unpinned: Mapping[str, str]
    records: Collection[RecordName]


@dataclass(frozen=True)
class ImageState:
    image: Image
    #: False in a plan whose base, or a copy under the roles, is stale.
    has_base: bool = True
    #: What a lock of this image holds: each section's artifacts, and a Debian base's suites.
    artifacts: Mapping[str, Sequence[Artifact]] = field(default_factory=dict)
    suites: Sequence[str] = ()
    #: For each step so far, what it took that no lock can hold.
    unpinned: Mapping[str, Sequence[Unpinned]] = field(default_factory=dict)
    #: The specs that it builds on or copies from, directly or not.
    stages: Sequence[Stage] = ()
    #: The interpreter in which Ansible's modules run.
    python: str = "python3"
    apt_lists: AptLists | None = None
    #: The files in /etc/rolecast.
    provides: Mapping[str, str] = field(default_factory=dict)
    #: How many layers make up the base with its Python and first copies, on which standalone steps run.
    base_layers: int = 0
    #: See `Changes.touched`, for all the steps above those layers.
    touched: Mapping[str, bool] = field(default_factory=dict)

    def after(self, step: str, output: StepOutput, pins: Pins) -> "ImageState":
        """Returns the state after a step. `pins` says which of its artifacts a lock holds, and where."""
        section = pins.section(step)
        artifacts = [*self.artifacts.get(section, ()), *pins.lockable(step, output.artifacts)]
        touched = {
            path: is_plain and self.touched.get(path, True) for path, is_plain in output.touched.items()
        }
        return replace(
            self.with_artifacts(section, artifacts),
            image=with_step(self.image, step, output),
            unpinned={**self.unpinned, step: [*self.unpinned.get(step, ()), *output.unpinned]},
            provides=self.provides if output.provides is None else output.provides,
            apt_lists=output.apt_lists or self.apt_lists,
            touched={**self.touched, **touched},
        )

    def with_artifacts(self, section: str, artifacts: Sequence[Artifact]) -> "ImageState":
        return replace(self, artifacts={**self.artifacts, section: artifacts})

    def below(self, prefixes: Sequence[str]) -> tuple[Image, bool]:
        """Returns the image that a step runs on, and whether it runs standalone, on the base alone."""
        if not prefixes or any(map(self._is_touched, prefixes)):
            return self.image, False
        return replace(self.image, layers=self.image.layers[: self.base_layers], carried=None), True

    def _is_touched(self, prefix: str) -> bool:
        """Returns whether a step wrote to a folder. Steps note only the top three levels."""
        parts = prefix.split("/")[:4]
        on_the_way = ["/".join(parts[:n]) for n in range(2, len(parts))]
        return "/".join(parts) in self.touched or not all(self.touched.get(p, True) for p in on_the_way)


def with_step(image: Image, name: str, output: StepOutput) -> Image:
    """Returns the image after a step."""
    if output.carried:
        image = replace(image, carried=None if output.carried == _NOTHING_CARRIED else output.carried)
    return replace(image, layers=(*image.layers, *(Layer(blob, OF_STEP + name) for blob in output.layers)))


def step_name(layer: Layer) -> str:
    """Returns the name of the step that made a layer."""
    return layer.made_by.removeprefix(OF_STEP) if layer.made_by.startswith(OF_STEP) else "the base"
