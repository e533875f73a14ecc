"""Runs a target's steps to learn what they download, and writes that to its lock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from rolecast.build.builder import Builder
from rolecast.build.commands import building
from rolecast.build.context import Build
from rolecast.build.layers import make_layers
from rolecast.build.matrix import run_variants
from rolecast.build.options import BuildOptions
from rolecast.build.patch import add_patch, advise_folding, find_updates
from rolecast.build.progress import ImageResult, Reporter
from rolecast.build.state import ImageState
from rolecast.build.updates import beyond_patch, foresee_sections
from rolecast.errors import UsageError
from rolecast.lock import vendored_base
from rolecast.lock.changes import Change, changes
from rolecast.lock.fetcher import ArtifactFetcher, write_vendor
from rolecast.lock.file import PATCH, Lock, LockedImage, read_lock, write_lock
from rolecast.lock.pins import listed
from rolecast.lock.sections import check_names, lock_path, merged, section_for, section_name
from rolecast.oci.files import ImageFile
from rolecast.packages.managers import LOCKABLE
from rolecast.spec import Target, variants_of
from rolecast.spec.reader import shown
from rolecast.spec.target import shipped_images

#: For each section of a lock, the version of each system package below its patch.
_Versions = dict[str, Mapping[str, str]]


@dataclass
class LockResult:
    path: Path
    #: If one of these has an error, the lock was left as it was.
    images: Sequence[ImageResult]
    #: What moved, with the name of its section.
    changes: list[tuple[str, Change]] = field(default_factory=list)
    #: How many files the new sections hold.
    files: int = 0


def lock_target(
    target: Target,
    options: BuildOptions,
    reporter: Reporter,
    *,
    check: bool,
    patch: bool,
    vendor: Path | None,
) -> LockResult:
    """Writes the lock, and with `vendor` saves its files there. With `check` it only finds the updates."""
    if target.document.path in shipped_images().values():
        raise UsageError(
            "a shipped spec takes no lock", f"`rolecast init {target.name}` makes one of your own."
        )
    if patch and options.update is not None:
        raise UsageError("--patch leaves the steps as they are, and --update moves them", "give one of them.")
    path = lock_path(target)
    old = read_lock(path) or {}
    if (check or patch) and not old:
        raise UsageError(f"there is no {shown(path)}", "run `rolecast lock`.")
    options = replace(options, update=options.update or ()) if check and not patch else options
    variants = variants_of(target, options.overrides)
    others = {lock_path(stage.target) for variant in variants for stage in variant.stages}
    locks = [old, *(read_lock(other) or {} for other in others)]
    check_names(
        {f"{n} {name}": lock[name] for n, lock in enumerate(locks) for name in lock}, options.update or ()
    )
    unpatched: _Versions = {}
    stages = partial(_patch, unpatched, check) if patch else foresee_sections if check else _find_sections
    with building(target, options, reporter) as builder:
        builder = replace(builder, rewrites_lock=True)
        images = run_variants(stages, builder, variants, reporter)
        result = LockResult(path, images)
        if any(image.error for image in images):
            return result
        for other, new in _sections(images, builder.platform):
            known = read_lock(lock_path(other)) or {}
            label = "" if other is target else f"{shown(other.document.path)} "
            for name in (name for name in new if name in known):
                moved = list(changes(known[name].steps, new[name].steps))
                moved = beyond_patch(moved, known[name]) if check and not patch else moved
                result.changes += [(label + name, _as_update(c, unpatched.get(name, {}))) for c in moved]
            if not check:
                result.files += _save_files(builder, new, vendor, reporter.warn)
                write_lock(lock_path(other), merged(other, known, new))
    return result


def _find_sections(build: Build, result: ImageResult) -> None:
    """Runs the steps. An update folds the patch in, but for what no step installs, as of an image base."""
    pins = build.pins
    if not (released := {file.name for file in pins.patch if pins.is_released(file)}):
        return _note_sections(build, make_layers(build), result)
    state = make_layers(replace(build, pins=pins.without_patch()))
    newer = find_updates(build, state, released)[0]
    if kept := [file for file in newer if file.name in released]:
        build.log.progress.say(f"no step installs {listed(kept)}, so that stays in the patch")
    released |= {file.name for file in newer}
    files = [*newer, *(file for file in pins.patch if file.name not in released)]
    return _note_sections(build, add_patch(build, state, files) if files else state, result)


def _patch(unpatched: _Versions, only_list: bool, build: Build, result: ImageResult) -> None:
    """Replaces the image's patch. The specs that it is made from keep theirs, and so their layers."""
    below = make_layers(replace(build, pins=build.pins.without_patch()))
    files, unpatched[section_name(build.builder.platform, build.variant.values)] = find_updates(build, below)
    state = below.with_artifacts(PATCH, files)
    if files and not only_list:
        state = add_patch(build, below, files)
        advise_folding(build, below.image, state.image)
    _note_sections(build, state, result)


def _note_sections(build: Build, state: ImageState, result: ImageResult) -> None:
    result.sections = [
        (build.variant, section_for(build.variant, state.suites, state.artifacts)),
        *((stage.variant, stage.section) for stage in state.stages),
    ]


def _as_update(change: Change, installed: Mapping[str, str]) -> Change:
    """Returns a package that is new to the patch as an update of the version below it."""
    if change.step == PATCH and change.new and not change.old and change.new.name in installed:
        return replace(change, old=replace(change.new, version=installed[change.new.name]))
    return change


def _sections(images: Sequence[ImageResult], platform: str) -> list[tuple[Target, Lock]]:
    """Returns the new sections of each spec's lock. A stage has a lock of its own."""
    found: dict[Path, tuple[Target, dict[str, LockedImage]]] = {}
    for variant, section in (each for image in images for each in image.sections):
        name = section_name(platform, variant.values)
        found.setdefault(variant.target.document.path, (variant.target, {}))[1][name] = section
    return list(found.values())


def _save_files(builder: Builder, lock: Lock, vendor: Path | None, warn: Callable[[str], None]) -> int:
    """Saves the locked files, since they may leave their mirrors, and returns how many there are."""
    files = [file for image in lock.values() for step in image.steps.values() for file in step]
    bases = {file for file in files if file.kind == "image"}
    files = list({(file.sha256, file.filename): file for file in files if file not in bases}.values())
    if vendor:
        write_vendor(vendor, files)
        for base in [each for each in bases if not ImageFile.parse(each.name)]:  # a file needs no network
            vendored_base.save(vendor, base, builder.runtime, builder.cache.store)
    elif missing := ArtifactFetcher().keep([file for file in files if LOCKABLE[file.kind].place(file)]):
        # Files that stay on the controller are in their package manager's own cache.
        warn(f"cannot keep a copy of {listed(missing)}")
    return len(files)
