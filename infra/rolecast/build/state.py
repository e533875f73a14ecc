"""An image as it grows, step by step."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from rolecast.cache.results import AptLists, RecordName, StepOutput
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.oci.image import Image, Layer
from rolecast.oci.store import Blob, digest_of
from rolecast.oci.tars import END

_MADE_BY = "rolecast step: "
_NO_LOCK = Pins()
#: What a step carries if it removed all that earlier steps left outside their layers.
_NOTHING_CARRIED = Blob(digest_of(END), len(END))


class ImageState:
    def __init__(self) -> None:
        #: What a lock of this image holds: each section's artifacts, and a Debian base's suites.
        self.artifacts: dict[str, list[Artifact]] = {}
        self.unpinned: dict[str, list[Unpinned]] = {}
        self.suites: Sequence[str] = ()
        #: The records that another cache needs to come this far.
        self.records: list[RecordName] = []
        #: The interpreter in which Ansible's modules run.
        self.python = "python3"
        self.apt_lists: AptLists | None = None
        #: The files in /etc/rolecast.
        self.provides: Mapping[str, str] = {}
        #: None until there is a base, which in a plan may be never.
        self._image: Image | None = None
        #: How many layers make up the base with its Python, on which standalone steps run.
        self._base_layers = 0
        self._touched: dict[str, bool] = {}

    @property
    def has_base(self) -> bool:
        return self._image is not None

    @property
    def image(self) -> Image:
        assert self._image is not None
        return self._image

    def start(self, base: Image, artifacts: Sequence[Artifact], suites: Sequence[str] = ()) -> None:
        self._image, self.artifacts["base"], self.suites = base, list(artifacts), suites

    def complete_base(self, python: str) -> None:
        """Marks the image so far as the one on which standalone steps run."""
        self.python, self._base_layers, self._touched = python, len(self.image.layers), {}

    def fork(self) -> "ImageState":
        """Returns the same image, to grow apart from this one."""
        other = copy(self)
        other.artifacts, other.unpinned, other.records, other._touched = {}, {}, [], dict(self._touched)
        return other

    def apply(self, name: str, output: StepOutput, pins: Pins = _NO_LOCK) -> None:
        """Adds what a step did. `pins` says which of its artifacts the lock holds, and where."""
        if self._image:
            self._image = with_step(self._image, name, output)
        self.artifacts.setdefault(pins.section(name), []).extend(pins.lockable(name, output.artifacts))
        self.unpinned.setdefault(name, []).extend(output.unpinned)
        if output.provides is not None:
            self.provides = output.provides
        self.apt_lists = output.apt_lists or self.apt_lists
        for path, ordinary in output.touched.items():
            self._touched[path] = ordinary and self._touched.get(path, True)

    def below(self, prefixes: Sequence[str]) -> tuple[Image, bool]:
        """Returns the image that a step runs on, and whether it runs standalone, on the base alone."""
        if not prefixes or any(map(self._is_touched, prefixes)):
            return self.image, False
        return replace(self.image, layers=self.image.layers[: self._base_layers], carried=None), True

    def _is_touched(self, prefix: str) -> bool:
        """Returns whether a step wrote to a folder. Steps note only the top three levels."""
        parts = prefix.split("/")[:4]
        on_the_way = ["/".join(parts[:n]) for n in range(2, len(parts))]
        return "/".join(parts) in self._touched or not all(self._touched.get(p, True) for p in on_the_way)


def with_step(image: Image, name: str, output: StepOutput) -> Image:
    """Returns the image after a step."""
    if output.carried:
        image = replace(image, carried=None if output.carried == _NOTHING_CARRIED else output.carried)
    return image.with_layer(output.layer, _MADE_BY + name) if output.layer else image


def step_name(layer: Layer) -> str:
    """Returns the name of the step that made a layer."""
    return layer.made_by.removeprefix(_MADE_BY) if layer.made_by.startswith(_MADE_BY) else "the base"
