"""Files that Ansible's modules fetch by address, as get_url, uri, unarchive and `apt: deb` do."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from rolecast.net.artifacts import Artifact
from rolecast.net.urls import without_secrets
from rolecast.packages.manager import Locked, PackageManager
from rolecast.runtime.paths import WORK

_LOG = f"{WORK}/url/log"


class Url(PackageManager):
    """url_hook.py, which is part of every module that downloads, applies the pins and writes the log."""

    name = "url"
    logs = (_LOG,)
    floats_if_unpinned = True

    def files(self, python: str | None) -> dict[str, bytes]:
        return {f"locked/{name}": text.encode() for name, text in self.pin(Locked((), {})).items()}

    def setup(self, has_secrets: bool) -> str:
        return "mkdir -m 777 url"

    def needs_network(self, locked: Locked) -> bool:
        """Returns True, since only a download shows whether another address is a locked file's mirror."""
        return True

    def pin(self, locked: Locked) -> dict[str, str]:
        files = [
            asdict(pin) | {"path": pin in locked.files and self._locked_path(pin)} for pin in locked.pins
        ]
        proxies = {"http_proxy": locked.gateway, "https_proxy": locked.gateway} if locked.gateway else None
        pins = {"files": files, "offline": locked.closed, "proxies": proxies, "receipts": _LOG}
        return {"url.json": json.dumps(pins)}

    def downloads(self, texts: Mapping[str, str], written: Sequence[str]) -> Iterable[Artifact]:
        entries = map(json.loads, texts.get(_LOG, "").splitlines())
        return [Artifact(**entry | {"url": without_secrets(entry["url"])}) for entry in entries]

    def leftovers(self, texts: Mapping[str, str]) -> list[str]:
        return [_LOG]
