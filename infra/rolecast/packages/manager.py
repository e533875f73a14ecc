"""What rolecast needs to know about a tool that installs packages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.runtime.paths import LOCKED, WORK

#: Holds the host's certificates, and the image's own as they are at the moment.
BUNDLE = f"{WORK}/ca.pem"


@dataclass(frozen=True)
class Locked:
    """What a lock holds for one package manager in one step."""

    #: The versions to which the step is held.
    pins: Sequence[Artifact]
    #: The pins whose files the controller has, with their paths there.
    files: Mapping[Artifact, Path]
    #: Whether those files are all that the tool may have, so that it must not ask an index.
    offline: bool = False
    #: In a sandbox with no network, the proxy through which the tool may fetch the files that are missing.
    gateway: str = ""
    #: Whether the step may take nothing but these pins.
    closed: bool = False

    @property
    def versions(self) -> dict[str, str]:
        """Each package's locked version. One that the step installed in two versions is left out."""
        pairs = dict.fromkeys((pin.name, pin.version) for pin in self.pins)
        counts = Counter(name for name, _ in pairs)
        return {name: version for name, version in pairs if counts[name] == 1}


class PackageManager:
    """One tool's part in a step: its settings, its pins, and the record of what it downloaded.

    A subclass overrides what its tool supports. The defaults describe a tool that no lock can hold, whose
    packages are only named.
    """

    #: The `kind` of its artifacts, or just its name if it has none.
    name = ""
    #: What a fix tells the user to run, before the names of the packages.
    install_command = ""
    #: Matches the files that it writes when it installs. A group, if there is one, is the package's name.
    installation_files = ""
    #: Files in the container whose texts `downloads` needs.
    logs: Sequence[str] = ()
    #: Whether a step that the spec lists under `unpinned` takes these files afresh.
    floats_if_unpinned = False
    #: A shell command that runs in the background for as long as the container does.
    service = ""
    #: If the image has this file, `hook` is run before and after each step.
    hook_if = ""
    #: If a step leaves a file that matches one of these patterns, `hook` is run after it.
    hook_after: Sequence[str] = ()

    def environment(self, user: str) -> dict[str, str]:
        """Returns the variables that each of a user's commands gets."""
        return {}

    def files(self, python: str | None) -> dict[str, bytes]:
        """Returns its settings and hooks, by their paths under WORK. Hooks need a Python."""
        return {}

    def setup(self, has_secrets: bool) -> str:
        """Returns shell commands that a new container runs in WORK."""
        return ""

    def hook(self, python: str, action: str) -> list[str]:
        """Returns the command that runs its program in the container."""
        return [python, "-I", "-S", "-B", f"{WORK}/{self.name}/hook.py", WORK, action]

    def place(self, file: Artifact) -> str | None:
        """Returns a locked file's path under LOCKED, or None if it stays on the controller."""
        return f"{self.name}/{file.sha256}/{file.filename}"

    def needs_network(self, locked: Locked) -> bool:
        """Returns whether a step needs more than the files that the controller has."""
        return any(pin not in locked.files for pin in locked.pins)

    def pin(self, locked: Locked) -> dict[str, str]:
        """Returns the settings that hold a step to its lock, by their paths under LOCKED."""
        return {}

    def addresses(self, file: Artifact) -> list[str]:
        """Returns the places where the controller may find a locked file."""
        return [file.url] if file.url.startswith(("http://", "https://")) else []

    def files_to_read(self, written: Sequence[str]) -> list[str]:
        """Returns the files, besides `logs`, whose texts `downloads` needs."""
        return []

    def downloads(self, texts: Mapping[str, str], written: Sequence[str]) -> Iterable[Artifact | Unpinned]:
        """Returns what a step downloaded. `written` has the installation files that the step wrote."""
        matches = filter(None, (re.fullmatch(self.installation_files, path) for path in written))
        return [Unpinned(self.name, match[1] if match.groups() else "packages") for match in matches]

    def leftovers(self, texts: Mapping[str, str]) -> list[str]:
        """Returns the paths to delete after a step, which the next step must not see."""
        return []

    def _locked_path(self, file: Artifact) -> str:
        return f"{LOCKED}/{self.place(file)}"
