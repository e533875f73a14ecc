"""Matches a spec's variants with the sections of its lock."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rolecast.cache.file_lock import file_lock
from rolecast.cache.inputs import digest
from rolecast.errors import UsageError, suggest
from rolecast.lock.changes import Change, changes
from rolecast.lock.file import Lock, LockedImage, read_lock, write_lock
from rolecast.lock.pins import Pins
from rolecast.net.artifacts import Artifact, plain_name
from rolecast.settings import cache_dir
from rolecast.spec import Debian, Target, Variant
from rolecast.spec.matrix import combinations, spelled
from rolecast.spec.reader import shown


def lock_path(target: Target) -> Path:
    return target.document.path.with_suffix(".lock")


def section_name(platform: str, values: Mapping[str, object]) -> str:
    return " ".join([platform, *(f"{key}={spelled(values[key])}" for key in sorted(values))])


def base_name(variant: Variant) -> str:
    if isinstance(variant.base, Variant):
        return os.path.relpath(variant.base.target.document.path, variant.target.project)
    return f"debian:{variant.base.debian}" if isinstance(variant.base, Debian) else variant.base


def section_for(
    variant: Variant, suites: Sequence[str], taken: Mapping[str, Sequence[Artifact]]
) -> LockedImage:
    return LockedImage(base_name(variant), suites, taken)


def pins_for(variant: Variant, platform: str, options: Pins, rewriting: bool = False) -> Pins:
    """Returns the command's `options` with the variant's section. Raises if the build cannot follow the lock.

    `rewriting` is for the command `lock`, which may give the lock another base.
    """
    if options.offline and not options.offline.is_dir():
        raise UsageError(f"there is no folder {options.offline}", "`rolecast lock --vendor DIR` makes one.")
    path, name = lock_path(variant.target), section_name(platform, variant.values)
    lock = read_lock(path)
    locked = lock.get(name) if lock else None
    if options.exact and not locked:
        problem = f"the lock is outdated: it has no section for {name}"
        raise UsageError(f"there is no {shown(path)}" if lock is None else problem, "run `rolecast lock`.")
    if locked and (locked.base != base_name(variant) or (locked.suites and isinstance(variant.base, str))):
        if not rewriting:
            problem = f"the lock is outdated: its base is {locked.base}, not {base_name(variant)}"
            raise UsageError(problem, "run `rolecast lock`.")
        locked = None
    return replace(options, locked=locked, unpinned=variant.target.spec.unpinned)


def check_names(lock: Lock, names: Sequence[str]) -> None:
    """Raises if one of the names given to --update is not in the lock."""
    known = {file.name for image in lock.values() for files in image.steps.values() for file in files}
    for name in names:
        if plain_name(name) not in map(plain_name, known):
            raise UsageError(f'the lock has no package named "{name}"', suggest(name, known))


def add_to_lock(variant: Variant, platform: str, taken: LockedImage) -> list[Change]:
    """Adds to the spec's lock, if it has one, the files that are new to it. Returns those additions."""
    path, name = lock_path(variant.target), section_name(platform, variant.values)
    if not path.exists():
        return []
    with file_lock(cache_dir() / "locks" / digest(str(path))):
        lock = read_lock(path) or {}
        known = lock.get(name, replace(taken, steps={}))
        added = [replace(each, old=None) for each in changes(known.steps, taken.steps) if each.new]
        steps = {step: list(files) for step, files in known.steps.items()}
        for each in added:
            steps.setdefault(each.step, []).extend(filter(None, [each.new]))
        if added:
            write_lock(path, {**lock, name: replace(known, steps=steps)})
    return added


def merged(target: Target, old: Lock, new: Lock) -> dict[str, LockedImage]:
    """Returns the old lock with the new sections, and without variants that have left the matrix."""
    variants = {section_name("", values) for values in combinations(target.spec.matrix, target.document)}
    return {
        name: image for name, image in old.items() if "".join(name.partition(" ")[1:]) in variants
    } | dict(new)
