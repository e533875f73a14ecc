"""dnf 4: its plugin in a step, its pins, and the record of what it installed."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from rolecast.errors import SurroundingsError
from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.net.urls import without_secrets
from rolecast.packages.manager import Locked, PackageManager
from rolecast.runtime.paths import WORK

#: What plugin.py noted, a line of JSON each, and what hook.py found new in rpm's database.
LOG, INSTALLED = f"{WORK}/rpm-log", f"{WORK}/rpm-installed"


class Rpm(PackageManager):
    """An artifact's group is the id of its repository. A signing key is an artifact with no version."""

    name = "rpm"
    install_command = "dnf install"
    installation_files = r".*/\.?rpm(?:db)?/(?:rpmdb\.sqlite|Packages|Packages\.db)"
    logs = (LOG, INSTALLED)
    hook_if = "/etc/dnf/dnf.conf"

    def files(self, python: str | None) -> dict[str, bytes]:
        names = ("hook.py", "plugin.py", "repodata.py")
        return {f"rpm/{name}": Path(__file__).with_name(name).read_bytes() for name in names}

    def pin(self, locked: Locked) -> dict[str, str]:
        files = [asdict(file) | {"path": self._locked_path(file)} for file in locked.files]
        pins = {"versions": locked.versions, "files": files, "offline": locked.offline}
        return {"rpm.json": json.dumps(pins | {"gateway": locked.gateway})}

    def downloads(self, texts: Mapping[str, str], written: Sequence[str]) -> Iterable[Artifact | Unpinned]:
        try:
            entries = [json.loads(line) for line in texts.get(LOG, "").splitlines()]
            installed = json.loads(texts.get(INSTALLED, '{"database": "", "names": []}'))
        except ValueError as error:
            raise SurroundingsError(
                "the list of the packages that dnf installed is damaged",
                "check that the engine's disk has room.",
            ) from error
        known = {entry["name"] for entry in entries}
        databases = {installed["database"], *(entry["database"] for entry in entries)}
        unwatched = any(
            re.fullmatch(self.installation_files, path) and posixpath.dirname(path) not in databases
            for path in written
        )
        return [
            *filter(None, map(_download, entries)),
            *(Unpinned("rpm, outside dnf", name) for name in installed["names"] if name not in known),
            *[Unpinned("dnf or rpm", "packages")] * unwatched,
        ]

    def leftovers(self, texts: Mapping[str, str]) -> list[str]:
        return [LOG, INSTALLED]


def _download(entry: Mapping[str, str]) -> Artifact | Unpinned | None:
    """Returns None for a package that was a file of the image."""
    if entry["source"] != "repository":
        return Unpinned("dnf, from an address", entry["name"]) if entry["source"] == "address" else None
    name, version, sha256, file, repository = (
        entry[key] for key in ("name", "version", "sha256", "file", "repo")
    )
    return Artifact("rpm", name, version, sha256, file, repository, without_secrets(entry["url"]))
