"""What Docker's and Podman's settings say of a registry: its certificates, and whether it is insecure."""

import ipaddress
import json
import os
import socket
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rolecast.errors import SurroundingsError
from rolecast.net.http import Tls
from rolecast.text import decode

SYSTEM = Path("/etc")


def user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))


def docker_folder() -> Path:
    return Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"))


def read_settings(path: Path, parse: Callable[[str], Any] = json.loads) -> Mapping[str, Any]:
    """Returns the settings in a file. One that is missing, empty or closed to this user has none."""
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return {}
    return parse_settings(content, str(path), parse)


def parse_settings(
    content: bytes, source: str, parse: Callable[[str], Any] = json.loads
) -> Mapping[str, Any]:
    with suppress(RecursionError, ValueError):  # its message may quote a password
        text = decode(content)
        if isinstance(settings := parse(text) if text.strip() else {}, dict):
            return settings
    raise SurroundingsError(
        f"{source} is not valid {'JSON' if parse is json.loads else 'TOML'}", "correct it."
    )


def tls_for(host: str, engine_info: Mapping[str, Any]) -> Tls:
    """Returns a registry's TLS settings, from its folders in certs.d and the lists of insecure registries."""
    folders = [folder / "certs.d" / host for folder in (*_folders("docker"), *_folders("containers"))]
    files = [file for folder in folders if os.access(folder, os.R_OK) for file in sorted(folder.iterdir())]
    clients = [(str(file), str(file.with_suffix(".key"))) for file in files if file.suffix == ".cert"]
    return Tls(
        tuple(str(file) for file in files if file.suffix == ".crt"),
        next(iter(clients), None),
        verify=not any(_covers(entry, host) for entry in _insecure(engine_info)),
    )


def _folders(tool: str) -> list[Path]:
    return [*([docker_folder()] if tool == "docker" else []), user_folder() / tool, SYSTEM / tool]


def _insecure(engine_info: Mapping[str, Any]) -> Iterator[str]:
    """Yields each host, pattern and network that the engine or a settings file calls insecure."""
    engine = engine_info.get("RegistryConfig") or {}
    yield from engine.get("InsecureRegistryCIDRs") or ()
    yield from (
        name for name, each in (engine.get("IndexConfigs") or {}).items() if not each.get("Secure", 1)
    )
    for folder in _folders("docker"):
        listed = read_settings(folder / "daemon.json").get("insecure-registries")
        yield from map(str, listed if isinstance(listed, list) else ())
    for path in _podman_files():
        for entry in read_settings(path, tomllib.loads).get("registry", ()):
            if isinstance(entry, dict) and entry.get("insecure") is True:
                yield str(entry.get("location") or entry.get("prefix"))


def _podman_files() -> list[Path]:
    if chosen := os.environ.get("CONTAINERS_REGISTRIES_CONF"):
        return [Path(chosen)]
    folders = _folders("containers")
    extra = [path for folder in folders for path in folder.glob("registries.conf.d/*.conf")]
    return [*(folder / "registries.conf" for folder in folders), *extra]


def _covers(entry: str, host: str) -> bool:
    try:
        network = ipaddress.ip_network(entry, strict=False) if "/" in entry else None
    except ValueError:
        network = None
    if not network:
        name = entry.rpartition("://")[2].rstrip("/")
        return name == host or (name.startswith("*.") and fnmatchcase(host, name))
    # Docker always lists loopback. We allow plain HTTP there anyway, and still check a certificate.
    with suppress(OSError):
        found = [] if network.is_loopback else socket.getaddrinfo(urlsplit(f"//{host}").hostname, None)
        return any(ipaddress.ip_address(each[4][0]) in network for each in found)
    return False
