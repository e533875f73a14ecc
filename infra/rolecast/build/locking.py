"""Runs a target's steps to learn what they download, and writes that to its lock."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolecast.build.builder import Builder
from rolecast.build.commands import building
from rolecast.build.context import Build
from rolecast.build.layers import make_layers
from rolecast.build.matrix import run_variants
from rolecast.build.options import BuildOptions
from rolecast.build.progress import ImageResult, Reporter
from rolecast.errors import UsageError
from rolecast.lock import vendored_base
from rolecast.lock.changes import Change, changes
from rolecast.lock.fetcher import ArtifactFetcher, write_vendor
from rolecast.lock.file import Lock, LockedImage, read_lock, write_lock
from rolecast.lock.pins import listed
from rolecast.lock.sections import check_names, lock_path, merged, section_for, section_name
from rolecast.oci.files import ImageFile
from rolecast.packages.managers import LOCKABLE
from rolecast.spec import Target, variants_of
from rolecast.spec.reader import shown
from rolecast.spec.target import shipped_images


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
    target: Target, options: BuildOptions, reporter: Reporter, *, check: bool, vendor: Path | None
) -> LockResult:
    """Writes the lock, and with `vendor` saves its files there. With `check` it only finds the updates."""
    if target.document.path in shipped_images().values():
        raise UsageError(
            "a shipped spec takes no lock", f"`rolecast init {target.name}` makes one of your own."
        )
    path = lock_path(target)
    old = read_lock(path) or {}
    if check and not old:
        raise UsageError(f"there is no {shown(path)}", "run `rolecast lock`.")
    options = replace(options, update=options.update or ()) if check else options
    variants = variants_of(target, options.overrides)
    others = {lock_path(stage.target) for variant in variants for stage in variant.stages}
    locks = [old, *(read_lock(other) or {} for other in others)]
    check_names(
        {f"{n} {name}": lock[name] for n, lock in enumerate(locks) for name in lock}, options.update or ()
    )
    with building(target, options, reporter) as builder:
        builder = replace(builder, rewrites_lock=True)
        images = run_variants(_find_sections, builder, variants, reporter)
        result = LockResult(path, images)
        if any(image.error for image in images):
            return result
        for other, new in _sections(images, builder.platform):
            known = read_lock(lock_path(other)) or {}
            label = "" if other is target else f"{shown(other.document.path)} "
            for name in (name for name in new if name in known):
                result.changes += [
                    (label + name, each) for each in changes(known[name].steps, new[name].steps)
                ]
            if not check:
                result.files += _save_files(builder, new, vendor, reporter.warn)
                write_lock(lock_path(other), merged(other, known, new))
    return result


def _find_sections(build: Build, result: ImageResult) -> None:
    state = make_layers(build)
    result.sections = [
        (build.variant, section_for(build.variant, state.suites, state.artifacts)),
        *((stage.variant, stage.section) for stage in state.stages),
    ]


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
