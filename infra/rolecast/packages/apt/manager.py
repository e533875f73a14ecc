"""apt: its settings and hooks in a step, its pins, and the record of what it installed."""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from rolecast.errors import SurroundingsError
from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.net.urls import without_secrets
from rolecast.packages.apt.mirror import debian_mirror, pool_url
from rolecast.packages.manager import BUNDLE, Locked, PackageManager
from rolecast.runtime.paths import LOCKED, WORK

#: What our hook noted, apt's own history, and what `install_unhooked` was about to download.
LOG, HISTORY, PLANNED = f"{WORK}/apt-log", "/var/log/apt/history.log", f"{WORK}/apt-planned"
_ARCHIVES = "/var/cache/apt/archives/"
_HERE = Path(__file__).parent


class Apt(PackageManager):
    name = "apt"
    install_command = "apt-get install"
    logs = (LOG, HISTORY, PLANNED)

    def environment(self, user: str) -> dict[str, str]:
        return {"APT_CONFIG": f"{WORK}/apt.conf", "DEBIAN_FRONTEND": "noninteractive"}

    def files(self, python: str | None) -> dict[str, bytes]:
        settings = [
            f'Acquire::https::CAInfo "{BUNDLE}";',
            'Acquire::Retries "3";',
            'DPkg::Options:: "--force-unsafe-io";',
        ]
        if python:
            settings += [
                f'AptCli::Hooks::Install:: "{" ".join(self.hook(python, "fetch"))}";',
                f'DPkg::Pre-Install-Pkgs:: "{" ".join(self.hook(python, "keep"))}";',
                f'DPkg::Path "{WORK}/apt/bin:/usr/sbin:/usr/bin:/sbin:/bin";',
            ]
        return {
            "apt.conf": "\n".join([*settings, f'#include "{LOCKED}/apt.conf";', ""]).encode(),
            "locked/apt.conf": b"",
            **{f"apt/{name}": (_HERE / "data" / name).read_bytes() for name in ("dpkg-deb.sh", "gateway.sh")},
            **{f"apt/{name}": (_HERE / name).read_bytes() for name in ("hook.py", "payloads.py")},
        }

    def setup(self, has_secrets: bool) -> str:
        return "mkdir apt/bin; cp apt/dpkg-deb.sh apt/bin/dpkg-deb; chmod 755 apt/bin apt/bin/* apt/*.sh"

    def pin(self, locked: Locked) -> dict[str, str]:
        from rolecast.packages.apt.seed import control_of

        stanzas = [
            f"{control_of(path)}Filename: {self.place(deb)}\nSize: {path.stat().st_size}\n"
            f"SHA256: {deb.sha256}\n"
            for deb, path in locked.files.items()
        ]
        pins = [f"Package: {n}\nPin: version {v}\nPin-Priority: 999\n" for n, v in locked.versions.items()]
        settings = [f'Dir::Etc::Preferences "{LOCKED}/preferences";'] * bool(pins)
        settings += [f'APT::Sources::With:: "{LOCKED}/Packages";'] * bool(stanzas)
        if locked.offline:
            settings += [f'Dir::Etc::{key} "/dev/null";' for key in ("SourceList", "SourceParts")]
        if locked.gateway:
            settings += [
                f'Acquire::{s}::Proxy-Auto-Detect "{WORK}/apt/gateway.sh";' for s in ("http", "https")
            ]
        return {
            "gateway": locked.gateway + "\n",
            "Packages": "\n".join(stanzas),
            "preferences": "\n".join(pins),
            "apt.conf": "\n".join([*settings, ""]),
        }

    def addresses(self, file: Artifact) -> list[str]:
        """Adds the host's Debian mirror and the snapshot archives, for a file of Debian's pool."""
        if not file.file.startswith("pool/"):
            return super().addresses(file)
        mirror = debian_mirror()
        archives = [mirror.url_of("-security" if file.is_security_update else "")] if mirror else []
        archives += os.environ.get("ROLECAST_DEBIAN_SNAPSHOT", "").split()
        return [*super().addresses(file), *(pool_url(archive, file.file) for archive in archives)]

    def downloads(self, texts: Mapping[str, str], written: Sequence[str]) -> Iterable[Artifact | Unpinned]:
        debs = [*map(_artifact, _entries(texts))]
        return [*(deb for deb in debs if deb.sha256), *_without_hooks(texts.get(HISTORY, ""), debs)]

    def leftovers(self, texts: Mapping[str, str]) -> list[str]:
        installed = [entry["path"] for entry in _entries(texts) if entry["path"].startswith(_ARCHIVES)]
        return [LOG, PLANNED, *installed]


def install_unhooked(packages: str) -> str:
    """Returns a script that installs packages and notes them, where there is no Python to run the hooks."""
    install = f"{Apt.install_command} --yes --no-install-recommends {packages}"
    return f"apt-get update; {install} -qq --print-uris -o Acquire::ForceHash=sha256 > {PLANNED}; {install}"


def _entries(texts: Mapping[str, str]) -> list[dict[str, str]]:
    try:
        entries = [json.loads(line) for line in texts.get(LOG, "").splitlines()]
    except ValueError as error:
        raise SurroundingsError(
            "the list of the packages that apt installed is damaged", "check that the engine's disk has room."
        ) from error
    planned = re.findall(r"(?m)^'(\S+)' (([^\s_]+)_([^\s_]+)_\S+) \d+ SHA256:(\w+)$", texts.get(PLANNED, ""))
    return entries + [
        {"name": name, "version": unquote(version), "sha256": sha256, "path": _ARCHIVES + file, "url": url}
        for url, file, name, version, sha256 in planned
    ]


def _artifact(entry: Mapping[str, str]) -> Artifact:
    url = without_secrets(entry["url"])
    in_pool = re.search(r"/(pool/.*)", unquote(url))
    file = in_pool[1] if in_pool else unquote(url).rpartition("/")[2] or posixpath.basename(entry["path"])
    return Artifact("apt", entry["name"], entry["version"], entry["sha256"], file, url=url)


def _without_hooks(history: str, debs: Sequence[Artifact]) -> Iterator[Unpinned]:
    """Yields what is in apt's history and not in our log. `sudo apt-get`, for one, runs no hook of ours."""
    known = {deb.name for deb in debs}
    for line in re.findall(r"(?m)^(?:Install|Upgrade|Downgrade|Reinstall): (.*)", history):
        for name in set(re.findall(r"([^\s:,()]+):[\w-]+ \(", line)) - known:
            yield Unpinned("apt with its environment cleared", name)
