"""pip and uv, which share their pins, and the other installers of Python packages."""

import configparser
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rolecast.errors import UsageError
from rolecast.net.artifacts import Artifact, Unpinned, plain_name
from rolecast.net.urls import without_secrets
from rolecast.packages.manager import Locked, PackageManager
from rolecast.runtime.paths import DOWNLOADS, LOCKED, UV, WORK

#: pip's reports, and what pip_hook.py found that uv has downloaded.
LOG, _UV_LOG = f"{WORK}/pip-log", f"{WORK}/uv-log"
#: The group of a package that was asked for by its address, for which no folder of files can stand in.
_DIRECT = "direct"
#: pip writes each report over the last, so it is given a pipe. This command empties the pipe into LOG.
_COLLECT_REPORTS = f"""cd {WORK}
while cat pip-report > pip-last; do printf '\\0' | cat pip-last - >> {LOG}; done"""
#: A package may carry copies of others inside it, as setuptools does. Nobody installed those.
_INSTALLER = r"(?!.*/(?:site|dist)-packages/.+/.+\.dist-info/).*/([^/]+)-([^/-]+)\.dist-info/INSTALLER"
#: `python -m venv` installs these from files of its own, and tells pip to ignore our settings.
_BUNDLED = ("pip", "setuptools")
#: The host's settings that steps get. Those that name its files would mean nothing in a container.
_SETTINGS = ("index-url", "extra-index-url", "trusted-host", "proxy", "timeout", "default-timeout", "retries")


class Pip(PackageManager):
    name = "pip"
    install_command = "pip install"
    installation_files = _INSTALLER
    service = _COLLECT_REPORTS
    hook_after = (LOG, f"{WORK}/tmp/uv-*/CACHEDIR.TAG")

    def environment(self, user: str) -> dict[str, str]:
        return {
            "PIP_CACHE_DIR": f"{WORK}/pip",
            "PIP_REPORT": f"{WORK}/pip-report",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_CACHE_DIR": f"{WORK}/tmp/uv-{user}",
            "UV_LINK_MODE": "copy",
            "ROLECAST_UV": UV,
            # What a role configures still wins: pip reads these before /etc/pip.conf, and uv takes the first.
            "XDG_CONFIG_DIRS": f"/etc/xdg:{WORK}/xdg:{LOCKED}/xdg",
        } | ({} if user == "root" else {"PIP_NO_CACHE_DIR": "1"})

    def files(self, python: str | None) -> dict[str, bytes]:
        lines = ["[global]", *(f"{key} = {value}" for key, value in pip_settings().items()), ""]
        return {
            "xdg/pip/pip.conf": "\n".join(lines).encode(),
            "locked/xdg/uv/uv.toml": uv_settings(Locked((), {})).encode(),
            "pip/hook.py": Path(__file__).with_name("pip_hook.py").read_bytes(),
        }

    def setup(self, has_secrets: bool) -> str:
        """Shares pip's responses and uv's store between builds, unless an index could repeat a secret.

        Built wheels are never shared, since they were linked against one image.
        """
        shared = [] if has_secrets else ["pip/http", "pip/http-v2", "uv/store"]
        links = "".join(f"; mkdir -p {DOWNLOADS}/{each}; ln -s {DOWNLOADS}/{each} {each}" for each in shared)
        return f"mkdir -p pip uv; ln -s /etc/uv xdg/uv; mkfifo -m 666 pip-report{links}"

    def place(self, file: Artifact) -> str:
        return f"pip/{file.filename}"

    def needs_network(self, locked: Locked) -> bool:
        return super().needs_network(locked) or any(pin.group == _DIRECT for pin in locked.pins)

    def pin(self, locked: Locked) -> dict[str, str]:
        """Returns the settings. Only `pip install` gets the gateway, since only it reports its downloads."""
        constraints = f"{LOCKED}/constraints.txt" * bool(locked.versions)
        settings = {
            "constraint": constraints,
            "build-constraint": constraints,
            "find-links": f"{LOCKED}/pip" * bool(locked.files),
            "no-index": "true" * locked.offline,
            "proxy": locked.gateway,
        }
        lines = ["[install]", *(f"{key} = {value}" for key, value in settings.items() if value), ""]
        return {
            "constraints.txt": "".join(f"{name}==={version}\n" for name, version in locked.versions.items()),
            "xdg/pip/pip.conf": "\n".join(lines),
            "xdg/uv/uv.toml": uv_settings(locked),
            "pip.json": json.dumps([*map(asdict, locked.files)]),
        }

    def files_to_read(self, written: Sequence[str]) -> list[str]:
        return [LOG, _UV_LOG, *(path for path in written if re.fullmatch(_INSTALLER, path))]

    def downloads(self, texts: Mapping[str, str], written: Sequence[str]) -> Iterable[Artifact | Unpinned]:
        reported = list(_reported(texts.get(LOG, "")))
        of_uv = json.loads(texts.get(_UV_LOG, "[]"))
        known = {plain_name(each["name"]) for each in [*(item["metadata"] for item in reported), *of_uv]}
        pinned = [*filter(None, map(_artifact, reported))]
        pinned += [
            Artifact(**each | {"url": without_secrets(each["url"])}) for each in of_uv if "url" in each
        ]
        return [*pinned, *_without_hash(reported), *_without_report(texts, known)]

    def leftovers(self, texts: Mapping[str, str]) -> list[str]:
        return [LOG, _UV_LOG, f"{WORK}/pip/wheels"]


def pip_settings() -> dict[str, str]:
    """Returns the host's settings for reaching an index, read from where pip looks and in its order."""
    home = Path(os.path.expanduser("~"))
    folders = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), "/Library/Application Support"]
    user = [os.environ.get("XDG_CONFIG_HOME") or home / ".config", home / "Library/Application Support"]
    paths = [*(Path(f, "pip/pip.conf") for f in folders), Path("/etc/pip.conf"), home / ".pip/pip.conf"]
    paths += [*(Path(f, "pip/pip.conf") for f in user), Path(sys.prefix, "pip.conf")]
    parser, chosen = configparser.RawConfigParser(strict=False), os.environ.get("PIP_CONFIG_FILE")
    for path in [] if chosen == os.devnull else [*map(str, paths), *filter(None, [chosen])]:
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError) as error:
            # The parser's own message quotes the line, which may hold a password.
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[1]])[0][0]
            hint = "save it as UTF-8, with each setting as `name = value` under a line such as [global]."
            raise UsageError(f"{path}:{line}: pip's configuration cannot be read", hint) from None
    found = {
        key.replace("_", "-"): value
        for section in ("global", "install")
        if parser.has_section(section)
        for key, value in parser.items(section)
    }
    found |= {k[4:].lower().replace("_", "-"): v for k, v in os.environ.items() if k.startswith("PIP_") and v}
    return {key: " ".join(found[key].split()) for key in _SETTINGS if key in found}


def uv_settings(locked: Locked) -> str:
    """Returns a uv.toml with the host's pip indexes and the step's pins."""
    of_host, versions = pip_settings(), [f"{name}=={version}" for name, version in locked.versions.items()]
    settings = {
        "index-url": of_host.get("index-url"),
        "extra-index-url": of_host.get("extra-index-url", "").split(),
        "allow-insecure-host": of_host.get("trusted-host", "").split(),
        "constraint-dependencies": versions,
        "build-constraint-dependencies": versions,
        "find-links": [f"{LOCKED}/pip"] * bool(locked.files),
        "no-index": locked.offline,
        "http-proxy": locked.gateway,
        "https-proxy": locked.gateway,
    }
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items() if value)


def _reported(log: str) -> Iterator[dict[str, Any]]:
    """Yields the packages of pip's reports, which null bytes separate.

    A report that was cut short is passed over. If pip did install its packages, they count as unpinned.
    """
    for text in log.split("\0"):
        with suppress(ValueError):
            while text := text.lstrip():
                report, end = json.JSONDecoder().raw_decode(text)
                text = text[end:]
                yield from report["install"]


def _artifact(item: Mapping[str, Any]) -> Artifact | None:
    url, archive = item["download_info"]["url"], item["download_info"].get("archive_info", {})
    sha256 = archive.get("hashes", {}).get("sha256") or archive.get("hash", "").partition("sha256=")[2]
    if not (sha256 and url.startswith(("http://", "https://", f"file://{LOCKED}/"))):
        return None
    url, metadata = without_secrets(url), item["metadata"]
    file = unquote(url.rpartition("/")[2])
    group = _DIRECT if item.get("is_direct") and url.startswith("http") else ""
    return Artifact("pip", plain_name(metadata["name"]), metadata["version"], sha256, file, group, url)


def _without_hash(reported: Sequence[Mapping[str, Any]]) -> Iterator[Unpinned]:
    """Yields the packages that came from the network with no hash, as from version control."""
    for item in reported:
        if not (item["download_info"]["url"].startswith("file:") or _artifact(item)):
            yield Unpinned("pip", plain_name(item["metadata"]["name"]))


def _without_report(texts: Mapping[str, str], reported: set[str]) -> Iterator[Unpinned]:
    """Yields the packages that an installer put in place without telling us."""
    known = {*_BUNDLED, *reported}
    for path, installer in texts.items():
        match, tool = re.fullmatch(_INSTALLER, path), "".join(installer.split()[:1]).lower()
        if match and tool in ("pip", "uv", "poetry", "pdm") and plain_name(match[1]) not in known:
            yield Unpinned(tool, plain_name(match[1]))
