"""The last stage: the updates of system packages that `lock --patch` took, as one layer on top."""

import functools
import tarfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from rolecast.atomic import write_file
from rolecast.build.context import Build
from rolecast.build.state import ImageState, step_name, with_step
from rolecast.build.steps.container import StepContainer
from rolecast.build.steps.handler import refuse_credentials
from rolecast.cache import keys
from rolecast.cache.inputs import digest
from rolecast.cache.results import StepOutput
from rolecast.errors import UsageError
from rolecast.lock.file import PATCH
from rolecast.lock.pins import listed
from rolecast.lock.requests import Requests
from rolecast.lock.step_pins import StepPins
from rolecast.net.artifacts import Artifact
from rolecast.oci.image import Image
from rolecast.runtime import STDOUT

if TYPE_CHECKING:
    from rolecast.packages.apt.database import OwnedFile
    from rolecast.packages.apt.upgrades import ImageApt

_SHOWN = 20
_USE_UPDATE = "`rolecast lock --update` moves the packages of any manager."


def add_locked_patch(build: Build, state: ImageState) -> ImageState:
    """Returns the image with the lock's patch. What the steps no longer install, or now hold, is left out."""
    if earlier := build.log.first_stale:
        build.log.end(PATCH, "stale", why=f"follows {earlier.name}, which is stale")
        return state
    state = add_patch(build, state, build.pins.patch)
    unused = sorted(set(build.pins.patch) - set(state.artifacts.get(PATCH, build.pins.patch)))
    if unused and not (build.pins.exact or build.builder.rewrites_lock):
        build.log.progress.say(f"the patch no longer applies to {listed(unused)}; `rolecast lock` drops that")
    return state


def add_patch(build: Build, state: ImageState, files: Sequence[Artifact]) -> ImageState:
    """Returns the image with those of the files installed that update it."""
    requests = Requests(build.variant, build.cache.records, build.log.records)
    asked = [(file.sha256, requests.apt_versions(file.name)) for file in sorted(files)]
    why = "--no-cache" if build.cache.no_cache else "not built before with these updates and layers"

    def make() -> StepOutput:
        build.log.start(PATCH, why)
        return _install(build, state, files, requests)

    work = build.work(keys.step(f"{PATCH} {digest(asked)}", (), state.image, build.secrets.values))
    if not (record := work.get(make)):
        build.log.end(PATCH, "stale", why=why)
        return state
    output = record.result
    refuse_credentials(build, PATCH, output)
    build.log.end(PATCH, record.status, output.layer)
    used = {file.sha256 for file in output.artifacts}
    state = state.with_artifacts(PATCH, [file for file in files if file.sha256 in used])
    return replace(state, image=with_step(state.image, PATCH, output))


def find_updates(
    build: Build, state: ImageState, only: Collection[str] | None = None
) -> tuple[list[Artifact], dict[str, str]]:
    """Downloads the updates of an image's packages, or of `only` these.

    Returns them, and the version of each package that is installed.
    """
    from rolecast.lock.fetcher import ArtifactFetcher

    if any(file.kind == "rpm" for files in state.artifacts.values() for file in files):
        raise UsageError("--patch cannot update the packages of dnf", _USE_UPDATE)
    build.log.progress.task_started("looking for updates of the system's packages")
    with open_apt(build, state, StepPins()) as (apt, container):
        apt.read_indexes()
        requests = Requests(build.variant, build.cache.records, build.log.records)
        named = [package.name for package in apt.installed if requests.apt_versions(package.name)]
        files = apt.upgrades(_held_by_request(apt, requests, apt.candidates(named) if named else []), only)
        if only is None and (kept := apt.kept_back()):
            why = "held, asked for by version, or in need of a removal"
            build.log.progress.say(f"the patch leaves out {listed(kept)}: {why}")
        _download(apt, container, ArtifactFetcher().keep(files))
    return files, {package.name: package.version for package in apt.installed}


def advise_folding(build: Build, below: Image, patched: Image) -> None:
    """Says so if the patch outweighs a tenth of the image."""
    size = sum(layer.blob.size for layer in patched.layers[len(below.layers) :])
    if size * 10 > size + sum(layer.blob.size for layer in _stored(build, below).layers):
        advice = "`rolecast lock --update` folds it in"
        build.log.progress.say(f"the patch has {size / 1e6:.0f} MB, over a tenth of the image; {advice}")


@contextmanager
def open_apt(build: Build, state: ImageState, pins: StepPins) -> Iterator[tuple["ImageApt", StepContainer]]:
    """Yields the apt of a new container of the image, and that container."""
    from rolecast.packages.apt.upgrades import ImageApt

    build.pool.expect_step(state.image, None, state.python, pins)
    try:
        container = build.pool.start(state.image, None, state.python)
        if container.run(["apt-get", "--version"]).status:
            raise UsageError("--patch needs apt, which the image does not have", _USE_UPDATE)
        if container.run([state.python, "--version"]).status:
            raise UsageError("--patch needs a Python in the image", "give the spec a role, which adds one.")
        container.watch(state.python)
        yield ImageApt(container.run, build.secrets.mask), container
    finally:
        build.pool.stop()


def _held_by_request(apt: "ImageApt", requests: Requests, updates: Sequence[Artifact]) -> list[str]:
    """Returns the packages that the project keeps from these updates, by asking for NAME=VERSION."""
    newer = {file.name: file.version for file in updates}
    return [
        p.name for p in apt.installed if p.name in newer and requests.holds(p.name, p.version, newer[p.name])
    ]


def _download(apt: "ImageApt", container: StepContainer, files: Collection[Artifact]) -> None:
    """Has the image's apt fetch packages into the cache. It knows the addresses, which no lock holds."""
    from rolecast.lock.fetcher import cached_path

    for file in files:
        if path := apt.download(file):  # whoever takes it from the cache checks its hash
            with closing(container.spawn(["cat", path])) as process:
                write_file(cached_path(file), (data for to, data in process.frames() if to == STDOUT))


def _stored(build: Build, image: Image) -> Image:
    """Returns the image, after bringing all its layers into the store."""
    if build.builder.registries:
        build.builder.registries.fetch(image)
    build.builder.runtime.export_layers(build.cache.store, image.origin, image.engine_layers)
    return image.in_store(build.cache.store)


def _install(build: Build, state: ImageState, files: Sequence[Artifact], requests: Requests) -> StepOutput:
    """Installs with no network, from the controller's copies, so that the layer depends on the lock alone."""
    from rolecast.lock.fetcher import ArtifactFetcher

    paths = _find(build, state, files)
    paths |= ArtifactFetcher(build.pins.offline).require([file for file in files if file not in paths])
    with open_apt(build, state, StepPins(files, paths, closed=True, offline=True)) as (apt, container):
        apt.install(paths.values(), _held_by_request(apt, requests, files), state.python)
        output = container.take()[0]
    return structs.replace(_reviewed(build, state, output), apt_lists=None, carried=None)


def _find(build: Build, state: ImageState, files: Sequence[Artifact]) -> dict[Artifact, Path]:
    """Returns the paths of those packages that the controller or the image's apt can fetch."""
    from rolecast.lock.fetcher import ArtifactFetcher

    fetcher = ArtifactFetcher(build.pins.offline)
    paths = fetcher.find(files)
    if (missing := [file for file in files if file not in paths]) and not build.pins.offline:
        with open_apt(build, state, StepPins()) as (apt, container):
            apt.read_indexes()
            _download(apt, container, missing)
        paths |= fetcher.find(missing)
    return paths


def _reviewed(build: Build, state: ImageState, output: StepOutput) -> StepOutput:
    """Returns the output with only the real changes in its layer. Raises if one undoes a step's work."""
    from rolecast.packages.apt.database import headers_of
    from rolecast.packages.apt.patch_review import PatchReview

    if not output.layer:
        return output
    below = [(each.blob, step_name(each)) for each in _stored(build, state.image).layers]
    below = [(blob, "" if step == "the base" else step) for blob, step in below]
    review = PatchReview(build.cache.store, below, output.layer)
    debs = {file.name: file for files in state.artifacts.values() for file in files if file.kind == "apt"}

    @functools.cache
    def headers(package: str) -> dict[str, tarfile.TarInfo]:
        paths = _find(build, state, [debs[package]]) if package in debs else {}
        return headers_of(paths[debs[package]]) if paths else {}

    def shipped(file: "OwnedFile") -> tarfile.TarInfo | None:
        return headers(file.package).get(file.name)

    if undone := review.undone(shipped):
        more = [f"and {len(undone) - _SHOWN} more"] * (len(undone) > _SHOWN)
        lines = ["the patch is not applied, since it would undo this:", *map(str, undone[:_SHOWN]), *more]
        raise UsageError(
            build.secrets.mask("\n  ".join(lines)),
            "`rolecast lock --update PACKAGE` moves a package in the step that installs it. To update one of "
            "an image base, install it in a role before the edit; to leave it as it is, hold it there.",
        )
    return structs.replace(output, layer=review.trimmed())
