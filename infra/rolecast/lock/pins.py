"""What a lock asks of one image's build."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolecast.errors import SurroundingsError, UsageError
from rolecast.lock.changes import changes
from rolecast.lock.file import PATCH, LockedImage, section_of
from rolecast.net.artifacts import Artifact, Unpinned, plain_name
from rolecast.packages.managers import LOCKABLE

#: In Debian's pool, the packages that are built together share a folder.
_SOURCE_FOLDER = re.compile(r"pool/(updates/)?[^/]+/(lib)?\w/([^/]+)/")
_SHOWN = 8
_INSTALL_DEPS_PARTS = ("install_deps_tools", "install_deps_packages", "install_deps_pip")
NOWHERE = "not at the mirror, nor in the cache, ROLECAST_VENDOR_DIR or ROLECAST_DEBIAN_SNAPSHOT"
VENDOR_AGAIN = "run `rolecast lock --vendor` again."


@dataclass(frozen=True)
class Pins:
    """The lock's section for one image, and how strictly to follow it."""

    locked: LockedImage | None = None
    #: Whether to refuse a build that downloads other files, or fewer.
    exact: bool = False
    #: The vendor folder, if the build is to stay off the network.
    offline: Path | None = None
    #: The packages to update. None means no update, and an empty list means all.
    update: Sequence[str] | None = None
    #: The steps that keep the network under --locked, each with the spec's reason.
    unpinned: Mapping[str, str] = field(default_factory=dict)
    since: float = field(default_factory=time.time)

    @property
    def updates_all(self) -> bool:
        return self.update is not None and not self.update

    @property
    def patch(self) -> Sequence[Artifact]:
        """The packages of the lock's patch. An update frees none, or a base's package could fall back."""
        return self._steps.get(PATCH, ())

    def without_patch(self) -> "Pins":
        steps = {step: files for step, files in self._steps.items() if step != PATCH}
        return replace(self, locked=self.locked and replace(self.locked, steps=steps))

    def is_closed(self, step: str) -> bool:
        """Returns whether a step may reach nothing but what the lock pins."""
        return self.offline is not None or (self.exact and step not in self.unpinned)

    def lockable(self, step: str, files: Sequence[Artifact]) -> list[Artifact]:
        """Returns the files that the lock holds a step to. An unpinned one keeps only its packages."""
        floating = [kind for kind in LOCKABLE if step in self.unpinned and LOCKABLE[kind].floats_if_unpinned]
        return [file for file in files if file.kind not in floating]

    def section(self, step: str) -> str:
        """Returns the lock's section for a step. Release 0.1 locked the parts of install_deps as one."""
        is_part = step in _INSTALL_DEPS_PARTS and self._steps.keys().isdisjoint(_INSTALL_DEPS_PARTS)
        return "install_deps" if is_part and "install_deps" in self._steps else section_of(step)

    def is_released(self, file: Artifact) -> bool:
        """Returns whether --update frees a file from its pin."""
        if not self.update:
            return self.updates_all
        named = [file for files in self._steps.values() for file in files if self._is_named(file)]
        return self._is_named(file) or any(_built_together(file, other) for other in named)

    def files(self, step: str) -> list[Artifact]:
        """Returns the step's locked files, without those that are being updated."""
        return [pin for pin in self._steps.get(step, ()) if not self.is_released(pin)]

    def versions(self, step: str) -> list[Artifact]:
        """Returns the pins that hold a step. One that is new to the lock gets those of all the others."""
        others = [name for name in self._steps if name not in ("base", PATCH)]
        return [pin for name in ([step] if step in self._steps else others) for pin in self.files(name)]

    def is_whole(self, step: str) -> bool:
        """Returns whether none of the step's files is being updated."""
        return not any(map(self.is_released, self._steps.get(step, ())))

    def why_not_locked(
        self, step: str, files: Sequence[Artifact], made: float, pinned: Sequence[str] = ()
    ) -> str:
        """Returns why a record that took these files cannot be used, or "".

        `pinned` has the hashes of those files that a lock chose when the record was made.
        """
        if made < self.since and (released := next(filter(self.is_released, files), None)):
            return f"{released.name} is being updated"
        if conflicts := self._conflicts(step, files):
            return f"the lock has {conflicts[0][1]}"
        is_foreign = not set(pinned) <= {pin.sha256 for pin in self.versions(step)}
        return "another lock chose its packages" if is_foreign else ""

    def refuse_unpinned(self, step: str, unpinned: Sequence[Unpinned]) -> None:
        """Raises under --locked if a step took packages that no lock can hold."""
        if unpinned and self.exact and step not in self.unpinned:
            raise UsageError(f"{step} takes packages that a lock cannot pin: {listed(unpinned)}", cure(step))

    def accept(self, step: str, files: Sequence[Artifact], local_files: Sequence[Artifact]) -> list[Artifact]:
        """Checks what a step has just downloaded against the lock, and returns the entries for its record."""
        for found, pin in self._conflicts(step, files):
            if (found.version, found.filename) == (pin.version, pin.filename):
                raise SurroundingsError(
                    f"refused {pin}: its sha256 should be {pin.sha256}, but {step} got {found.sha256}",
                    f"if the new file is to be trusted, run `rolecast lock --update {pin.name}`.",
                )
            if pin.kind in ("apt", "rpm") and pin not in local_files:
                raise SurroundingsError(
                    f"{step} got {found}: the locked {pin.version} is {NOWHERE}",
                    f"point one of those at a copy, or move on with `rolecast lock --update {pin.name}`.",
                )
            if pin in self.files(step) and all(pin.sha256 != file.sha256 for file in files):
                raise UsageError(
                    f"{step} took {found}, and the lock has {pin.version or pin.filename}",
                    f"move the pin with `rolecast lock --update {pin.name}`.",
                )
        known = {pin.sha256: pin for pin in self.versions(step)}
        own = {file for file in files if file.url.startswith("http") or file.kind in ("url", "git", "galaxy")}
        return sorted(own | {known.get(file.sha256, file) for file in set(files) - own})

    def refuse_outdated(self, files: Mapping[str, Sequence[Artifact]], finished: bool) -> None:
        """Raises under --locked if the build took other files than the lock's, or at its end fewer."""
        differing = [str(change) for change in changes(self._steps, files) if change.new or finished]
        if self.exact and differing:
            more = [f"and {len(differing) - _SHOWN} more"] * (len(differing) > _SHOWN)
            message = "\n  ".join(["the lock is outdated:", *differing[:_SHOWN], *more])
            raise UsageError(message, "run `rolecast lock`.")

    @property
    def _steps(self) -> Mapping[str, Sequence[Artifact]]:
        return self.locked.steps if self.locked else {}

    def _is_named(self, file: Artifact) -> bool:
        return plain_name(file.name) in map(plain_name, self.update or ())

    def _conflicts(self, step: str, files: Sequence[Artifact]) -> list[tuple[Artifact, Artifact]]:
        """Returns each file for which the lock has another of the same name, together with that other."""
        pins = self.versions(step)
        hashes, by_name = {pin.sha256 for pin in pins}, {(pin.kind, pin.name): pin for pin in pins}
        rivals = [(file, by_name.get((file.kind, file.name))) for file in files if file.sha256 not in hashes]
        # The same path on another server is another file. Locks of release 0.1 do not say which server.
        return [
            (file, pin)
            for file, pin in rivals
            if pin and (file.kind not in ("url", "git") or pin.group in ("", file.group))
        ]


def cure(step: str) -> str:
    """Returns the way past the lock for a step whose downloads cannot be pinned."""
    return f"if no lock can pin it, put `unpinned: {{{step}: REASON}}` in the spec, to keep the network."


def listed(things: Sequence[object]) -> str:
    """Returns the first few of them as text, with the number of the rest."""
    return ", ".join(map(str, things[:_SHOWN])) + f" and {len(things) - _SHOWN} more" * (len(things) > _SHOWN)


def _built_together(one: Artifact, other: Artifact) -> bool:
    """Returns whether two Debian packages have one source. Those often need each other's exact version."""
    ours, theirs = _SOURCE_FOLDER.match(one.file), _SOURCE_FOLDER.match(other.file)
    return bool(ours and theirs and ours[3] == theirs[3])
