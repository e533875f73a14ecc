"""Builds an image's stages: the other specs that it builds on or copies from. None is verified or tagged."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from rolecast.build.context import Build, open_build
from rolecast.build.finish import finish
from rolecast.build.progress import Reporter, StepLog, StepResult
from rolecast.build.state import ImageState, Stage
from rolecast.cache.inputs import ABSENT
from rolecast.cache.paths import PathNames
from rolecast.cache.results import RecordName
from rolecast.lock.sections import section_for
from rolecast.oci.image import Image
from rolecast.provision.galaxy import Requirements
from rolecast.spec import Variant


class _MakeLayers(Protocol):
    def __call__(self, build: Build, *, user: "Stages") -> ImageState: ...


class Stages:
    """The stages of one spec. Each is built once for an image, however many of its specs use it."""

    def __init__(
        self, build: Build, make_layers: _MakeLayers, preflight: Callable[[], None], user: "Stages | None"
    ) -> None:
        """`user` has the stages of the spec that uses this one. `preflight` is called before any work."""
        self._build, self._make_layers, self.preflight = build, make_layers, preflight
        self._built: dict[tuple[int, bool], Stage] = user._built if user else {}

    @property
    def built(self) -> list[Stage]:
        return list(self._built.values())

    def image_of(self, variant: Variant, *, as_base: bool) -> Image | None:
        """Returns a stage's image, with its settings if it is to be a base. A stale plan gets None."""
        if not (stage := self._built.get(key := (id(variant), as_base))):
            stage = self._built[key] = self._make(variant, as_base)
        elif not stage.image:
            self._build.log.end(_name(variant), "stale", why="one of its steps is stale")
        return stage.image

    def _make(self, variant: Variant, as_base: bool) -> Stage:
        own, log = self._build, StepLog(_Prefixed(self._build.log, _name(variant)))
        own.pool.stop()
        try:
            with open_build(own.builder, variant, log) as build:
                state = self._make_layers(build, user=self)
                image = finish(build, state) if as_base else None if log.first_stale else state.image
        finally:
            own.log.records += log.records
        section = section_for(variant, state.suites, state.artifacts)
        return Stage(variant, image, build.pins, section, _unpinned(build, state), _own(log.records, state))


def unpinned_steps(build: Build, state: ImageState) -> dict[str, str]:
    """Returns the steps that keep the network under --locked, the stages' too, each with the reason."""
    of_stages = {f"{_name(s.variant)}: {step}": why for s in state.stages for step, why in s.unpinned.items()}
    return of_stages | _unpinned(build, state)


def files_read(build: Build, state: ImageState) -> set[str]:
    """Returns the files and task files that the steps found, as inputs. A stage's have absolute paths."""

    def found(names: Iterable[RecordName]) -> Iterator[str]:
        for record in filter(None, map(build.cache.records.get, names)):
            present = (name for name, then in record.inputs.items() if then != ABSENT)
            yield from (name for name in present if name.startswith(("file:", "tasks:")))

    files = set(found(_own(build.log.records, state)))
    for stage in state.stages:
        project = stage.variant.target.project
        paths = PathNames(project, Requirements(build.cache, project, stage.pins).folder)
        parts = (name.partition(":") for name in found(stage.records))
        files |= {f"{kind}:{paths.path(name)}" for kind, _, name in parts}
    return files


def _name(variant: Variant) -> str:
    """Returns the spec's file name, after its folder's if it has the default name."""
    path = variant.target.document.path
    return f"{path.parent.name}/{path.name}" if path.stem == "rolecast" else path.name


def _unpinned(build: Build, state: ImageState) -> dict[str, str]:
    waived = build.pins.unpinned
    return {step: build.secrets.hide(why) for step, why in waived.items() if step in state.unpinned}


def _own(records: Iterable[RecordName], state: ImageState) -> set[RecordName]:
    return set(records).difference(*(stage.records for stage in state.stages))


class _Prefixed(Reporter):
    """Reports a stage's steps among the build's own, with that spec's name in front."""

    def __init__(self, log: StepLog, name: str) -> None:
        self._log, self._prefix = log, f"{name}: "

    def step_started(self, name: str, why: str) -> None:
        self._log.progress.step_started(self._prefix + name, why)

    def task_started(self, name: str) -> None:
        self._log.progress.task_started(name)

    def task_progress(self, text: str) -> None:
        self._log.progress.task_progress(text)

    def step_ended(self, step: StepResult) -> None:
        self._log.add(replace(step, name=self._prefix + step.name))

    def say(self, text: str) -> None:
        self._log.progress.say(self._prefix + text)

    def warn(self, text: str) -> None:
        self._log.progress.warn(self._prefix + text)
