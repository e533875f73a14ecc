"""Every key of the cache. A key holds what is known before the work; a record adds what the work read."""

import functools
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from rolecast.cache.inputs import digest
from rolecast.cache.results import (
    DebianBase,
    LastRun,
    LastStep,
    Listing,
    Passes,
    PlaybookSteps,
    Result,
    SingleLayer,
    StepOutput,
)
from rolecast.net.artifacts import Artifact
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.store import Blob
from rolecast.settings import SHIPPED

R = TypeVar("R", bound=Result)

_PACKAGE = Path(__file__).parents[1]
_LAYERS = ("runtime/agent/*.py", "runtime/layers.py")
#: The parts of rolecast that decide what an image holds.
_SOURCES = {
    "base": (
        *_LAYERS,
        "packages/apt/data/bootstrap.sh",
        "roles/rolecast_apt/library/rolecast_apt_slim.py",
        *(f"packages/apt/{name}.py" for name in ("bootstrap", "catalog", "resolve", "seed")),
    ),
    "steps": (
        *_LAYERS,
        "build/steps/lent_python.py",
        "build/base/python.py",
        "build/steps/container.py",
        "credentials.py",
        "build/leaks.py",
        "lock/step_pins.py",
        "packages/**/*.py",
        "packages/apt/data/*.sh",
        "roles/rolecast_conda/controller/conda_prefix/*.py",
        "roles/rolecast_apt/library/rolecast_apt_slim.py",
        "provision/process.py",
        "provision/runner/**/*.py",
    ),
    "direct": (
        "build/copy/*.py",
        "runtime/agent/times.py",
        "oci/stack.py",
        "oci/tars.py",
        "oci/tree.py",
        "credentials.py",
        "build/leaks.py",
    ),
    "merging": ("oci/stack.py", "oci/tars.py", "oci/tree.py"),
}


@dataclass(frozen=True)
class Key(Generic[R]):
    """Names the records of one piece of work, whose results have the type `R`."""

    kind: str
    digest: str


@functools.cache
def source_hash(part: str) -> str:
    """Returns a hash of the sources that make the base, run steps, or write or merge layers.

    It is in the keys, so that what another release built is never taken for what this one would build.
    """
    hashed = hashlib.sha256()
    for pattern in _SOURCES[part]:
        files = sorted((SHIPPED if pattern.startswith("roles/") else _PACKAGE).glob(pattern))
        assert files, f"nothing matches {pattern}"
        for file in files:
            hashed.update(file.read_bytes())
    return hashed.hexdigest()


def debian_base(suite: str, mirror: object, platform: str, epoch: int, slim: bool) -> Key[DebianBase]:
    return Key("base", digest([source_hash("base"), suite, mirror, platform, epoch, slim]))


def locked_base(
    base: Key[DebianBase], packages: Iterable[Artifact], suites: Sequence[str]
) -> Key[DebianBase]:
    """Returns the key of a base that a lock decided. A project without that lock never looks there."""
    return Key("base", digest([base.digest, sorted({package.sha256 for package in packages}), list(suites)]))


def python(base: Image, versions: tuple[int, int]) -> Key[StepOutput]:
    """Returns the key of the search for a Python between these minor versions."""
    return Key("python", digest(["python", versions, _parent(base)]))


def step(name: str, prefixes: Sequence[str], below: Image, mounts: Iterable[str]) -> Key[StepOutput]:
    """Returns a step's key. Of its secrets and caches, only the names count."""
    return Key("step", digest(["step", name, prefixes, _parent(below), sorted(mounts)]))


def playbook(
    call: Sequence[object], below: Image, mounts: Iterable[str], environment: Mapping[str, str]
) -> Key[PlaybookSteps]:
    """Returns a whole playbook's key. `call` is all that its command line would say."""
    settings = sorted(item for item in environment.items() if item[0].startswith("ANSIBLE_"))
    return Key("playbook", digest(["playbook", call, _parent(below), sorted(mounts), settings]))


def direct_layer(inputs: Mapping[str, str], below: Image, secrets: Iterable[str]) -> Key[StepOutput]:
    """Returns the key of a layer that is written without Ansible. All its inputs are known beforehand."""
    return Key(
        "direct", digest([source_hash("direct"), inputs, below.epoch, below.diff_ids, sorted(secrets)])
    )


def merged(layers: Iterable[Blob]) -> Key[SingleLayer]:
    return Key("merged", digest([source_hash("merging"), [layer.digest for layer in layers]]))


def last_step(project: str, image: str, name: str, occurrence: int) -> Key[LastStep]:
    return Key("last", digest(["last", project, image, name, occurrence]))


def last_run(project: str, image: str, playbook: Path, tags: Sequence[str], below: Image) -> Key[LastRun]:
    return Key("forecast", digest(["forecast", project, image, str(playbook), tags, _parent(below)]))


def verification(verifier: object, image: ImageInfo, options: object, tests: object) -> str:
    """Returns the name of a whole verification's result. `verifier` stands for the checks and the machine."""
    return digest(["verification", verifier, image.layers, image.config, image.platform, options, tests])


def passes(verifier: object, image: ImageInfo) -> Key[Passes]:
    """Returns the key that all images on one lowest layer share. It has a record for each of them."""
    return Key("passes", digest(["passes", verifier, image.platform, image.layers[:1]]))


def listing(checks: str, layer: str) -> Key[Listing]:
    return Key("listing", digest(["listing", checks, layer]))


def galaxy_folder(requirements: Iterable[object]) -> str:
    """Returns the name of the folder in which requirements with this content are installed."""
    return digest(list(requirements))[:32]


def _parent(image: Image) -> list[object]:
    """Returns all of an image that a step running on it can see."""
    return [
        source_hash("steps"),
        image.carried and image.carried.digest,
        image.platform,
        image.epoch,
        image.diff_ids,
        image.config.get("Env"),
        image.config.get("WorkingDir"),
    ]
