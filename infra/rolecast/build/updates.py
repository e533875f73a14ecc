"""Foresees what `lock --update` would move. It runs steps only for what the indexes leave open."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rolecast.build.base.image import image_base
from rolecast.build.context import Build, open_build
from rolecast.build.layers import make_layers
from rolecast.build.patch import open_apt
from rolecast.build.progress import ImageResult, Reporter, StepLog
from rolecast.build.state import ImageState
from rolecast.cache.build_cache import ReadOnlyCache
from rolecast.cache.keys import Key
from rolecast.cache.results import RecordName, StepOutput
from rolecast.errors import SurroundingsError
from rolecast.lock import indexes
from rolecast.lock.changes import Change
from rolecast.lock.debian_base import entry_of
from rolecast.lock.file import PATCH, LockedImage
from rolecast.lock.indexes import Answers
from rolecast.lock.pins import listed
from rolecast.lock.pip_indexes import PipIndexes
from rolecast.lock.requests import Requests
from rolecast.lock.sections import section_for
from rolecast.lock.step_pins import StepPins
from rolecast.net.artifacts import Artifact
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.packages.apt.resolve import read_catalog, select

#: The reasons for a stale step that tell of an empty cache, and not of an edit.
_NOT_CACHED = re.compile(r"not built before|no longer in the cache|another release|engine does not have|yet$")
#: Such a task may take packages of an image base, which the lock does not list.
_UPGRADES = re.compile(r"\bapt(-get)?\b.*upgrade|\bupgrade\s*[:=]|\bstate\s*[:=]\s*latest")


def foresee_sections(build: Build, result: ImageResult) -> None:
    """Fills in the sections that an update would write, for the spec and for those that it is made from."""
    section, state = _Forecast(build).section()
    result.sections = [(build.variant, section)]
    for variant in (stage.variant for stage in state.stages):
        with open_build(build.builder, variant, build.log) as other:
            result.sections = [*result.sections, (variant, _Forecast(other).section()[0])]


def beyond_patch(changes: Iterable[Change], locked: LockedImage) -> list[Change]:
    """Leaves out the changes that only fold the patch in, and those of the patch that repeat a step's."""
    patched = {file.sha256 for file in locked.steps.get(PATCH, ())}
    of_steps = {file.name for step, files in locked.steps.items() if step != PATCH for file in files}
    return [
        change
        for change in changes
        if not (change.new and change.new.sha256 in patched)
        if not (change.step == PATCH and change.old and change.old.name in of_steps)
    ]


class _Forecast:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._planned, self._log = self._plan()
        self._requests = Requests(build.variant, build.cache.records, self._log.records)
        self._steps = dict(build.pins.locked.steps) if build.pins.locked else {}
        self._suites = build.pins.locked.suites if build.pins.locked else ()

    def section(self) -> tuple[LockedImage, ImageState]:
        """Returns the image's section after an update, and the image as far as the cache has it."""
        build, pins, state, log = self._build, self._build.pins, self._planned, self._log
        if not pins.locked or _is_edited(log) or (not self._suites and _UPGRADES.search(self._requests.text)):
            state, answers = self._run(pins.update), {}
        else:
            answers = self._ask(state, log)
            if unknown := sorted({file.name for file in self._open(answers, but=PATCH)}):
                build.log.progress.say(f"running the steps that take {listed(unknown)}; no index can tell")
            if unknown or (log.first_stale and self._open(answers)):
                state = self._run(unknown or None)
        if patch := [file for file in self._open(answers) if file in pins.patch]:
            answers |= self._ask_apt(state, patch)
        steps = {step: [answers.get(file, file) for file in files] for step, files in self._steps.items()}
        return section_for(build.variant, self._suites, steps), state

    def _plan(self) -> tuple[ImageState, StepLog]:
        """Takes the image without its patch from the cache, as far as that goes."""
        builder, log = self._build.builder, StepLog(Reporter())
        cache = ReadOnlyCache(builder.cache.folder, builder.cache.remote, builder.cache.no_cache)
        planner = replace(builder, cache=cache, options=replace(builder.options, update=None))
        with open_build(planner, self._build.variant, log) as build:
            return make_layers(replace(build, pins=build.pins.without_patch())), log

    def _run(self, update: Sequence[str] | None) -> ImageState:
        """Runs the steps that take these packages, and notes what they take now."""
        builder = replace(self._build.builder, options=replace(self._build.builder.options, update=update))
        with open_build(builder, self._build.variant, self._build.log) as build:
            state = make_layers(replace(build, pins=build.pins.without_patch()))
        base = {"base": self._steps["base"]} if update != self._build.pins.update and self._suites else {}
        self._steps = {**state.artifacts, **base, PATCH: self._build.pins.patch}
        return state

    def _open(self, answers: Answers, but: str = "") -> list[Artifact]:
        """Returns the files that are to be updated, and for which there is no answer yet."""
        files = {file for step, files in self._steps.items() if step != but for file in files}
        return sorted(file for file in files if file not in answers and self._build.pins.is_released(file))

    def _ask(self, state: ImageState, log: StepLog) -> Answers:
        build, answers = self._build, self._ask_mirror(for_steps=log.first_stale is not None)
        for section, file in ((step, file) for step, files in self._steps.items() for file in files):
            if file.kind == "image" and (found := image_base(build, section, file.name, lambda: None)):
                answers[file] = found.artifacts[section][0]
        if not log.first_stale and (debs := [file for file in self._open(answers) if file.kind == "apt"]):
            answers |= self._ask_apt(state, debs)
        addresses = self._addresses(log.records)
        files = [replace(file, url=addresses.get(file.sha256, "")) for file in self._open(answers)]
        everything = [file for files in self._steps.values() for file in files]
        pip = PipIndexes(self._requests, everything)
        return answers | indexes.ask_all(files, {"pip": pip.newest, "url": indexes.url, "git": indexes.git})

    def _ask_mirror(self, for_steps: bool) -> Answers:
        """Answers for a Debian base. Where no image is at hand, it also does for Debian's other packages."""
        build, mirror = self._build, debian_mirror()
        if not (mirror and self._suites and any(file.kind == "apt" for file in self._open({}))):
            return {}
        progress = build.log.progress.task_started
        releases, catalog = read_catalog(mirror, self._suites[0], build.builder.platform, progress)
        kept = {file.name: file for file in build.pins.files("base")}
        if not build.pins.is_whole("base"):
            self._steps["base"] = [
                kept.get(p.name) or entry_of(p) for p in select(releases, catalog).packages
            ]
        debs = [file for file in self._open({}) if file.kind == "apt"]
        of_steps = indexes.debian(catalog, debs, self._requests) if for_steps else {}
        return of_steps | {file: file for file in self._steps.get("base", ())}

    def _ask_apt(self, state: ImageState, debs: Sequence[Artifact]) -> Answers:
        with open_apt(self._build, state, StepPins()) as (apt, _):
            try:
                apt.read_indexes()
            except SurroundingsError:  # a role may have left a source that only it could reach
                if set(debs) <= set(self._build.pins.patch):
                    raise
                return {}
            return indexes.apt(apt.candidates({deb.name for deb in debs}), debs, self._requests)

    def _addresses(self, records: Iterable[RecordName]) -> Mapping[str, str]:
        """Returns where files came from, by their hashes. A step that took them from a lock does not say."""
        keys = {Key[StepOutput](name.kind, name.key) for name in records if name.kind == "step"}
        found = (record.result for key in keys for record in self._build.cache.records.find(key))
        return {file.sha256: file.url for each in found for file in each.artifacts if "//" in file.url}


def _is_edited(log: StepLog) -> bool:
    """Returns whether the spec may ask for other things than when it was locked."""
    has_run = any(step.roles and step.status in ("cached", "pulled") for step in log.steps)
    return bool(log.first_stale and (has_run or not _NOT_CACHED.search(log.first_stale.why)))
