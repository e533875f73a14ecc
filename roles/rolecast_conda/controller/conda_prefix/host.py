"""How this host reaches conda's channels, by the settings of pixi, conda and mamba."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from rattler import Client, Config
from rattler.exceptions import ConfigError

from .request import RequestError

#: Weakest first.
RC_FILES = (
    "/etc/conda/.condarc",
    "/etc/conda/condarc",
    "~/.config/conda/.condarc",
    "~/.config/conda/condarc",
    "~/.conda/.condarc",
    "~/.conda/condarc",
    "~/.condarc",
    "~/.mambarc",
    "$CONDARC",
    "$MAMBARC",
)
#: The same as in rolecast.net.trust, which a role cannot import: it also runs without rolecast.
BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO")
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
#: Each download in progress holds a decompression window in memory.
DOWNLOADS = 2


@dataclass(frozen=True)
class Network:
    config: Config
    client: Client
    condarc: dict[str, Any]

    def locate(self, channel: str) -> str:
        """Returns the URL of the channel's mirror, or the channel itself if the host names none."""
        if "://" in channel:
            return channel
        if mirrors := (self.condarc.get("mirrored_channels") or {}).get(channel):
            return str(mirrors[0])
        if server := (self.condarc.get("custom_channels") or {}).get(channel):
            return f"{server.rstrip('/')}/{channel}"
        for url in self.condarc.get("channels") or ():
            if "://" in url and url.rstrip("/").endswith(f"/{channel}"):
                return str(url)
        if server := self.condarc.get("channel_alias"):
            return f"{server.rstrip('/')}/{channel}"
        return channel


def network(workspace: Path) -> Network:
    """Reads the host's settings, and sets the variables that give rattler its CA bundle and proxies."""
    condarc = _condarc()
    _trust([condarc.get("ssl_verify"), *map(os.environ.get, BUNDLE_VARIABLES)], workspace / "ca.pem")
    for scheme, proxy in (condarc.get("proxy_servers") or {}).items():
        if scheme in ("http", "https") and proxy:
            os.environ[f"{scheme}_proxy"] = os.environ[f"{scheme.upper()}_PROXY"] = proxy
    try:
        config = Config.load_from_default_locations("pixi")
    except ConfigError as error:
        raise RequestError(f"cannot read pixi's or rattler's config.toml: {error}") from error
    config.set("concurrency.downloads", str(DOWNLOADS))
    return Network(config, Client.from_config(config), condarc)


def _trust(named: list[object], merged: Path) -> None:
    """Has rattler trust every named bundle as well as the system's. It reads only one file."""
    if bundles := [path for path in named if isinstance(path, str) and os.path.isfile(path)]:
        bundles += filter(os.path.isfile, [*SYSTEM_BUNDLES, ssl.get_default_verify_paths().openssl_cafile])
        merged.write_bytes(b"\n".join(Path(path).read_bytes() for path in dict.fromkeys(bundles)))
        os.environ["SSL_CERT_FILE"] = str(merged)


def _condarc() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name in RC_FILES:
        path = Path(os.path.expanduser(os.path.expandvars(name)))
        if path.is_file():
            try:
                settings |= yaml.safe_load(os.path.expandvars(path.read_text())) or {}
            except (yaml.YAMLError, RecursionError, TypeError, ValueError) as error:
                raise RequestError(f"{path} is not a YAML mapping: correct it, or remove it.") from error
    for key in ("channel_alias", "ssl_verify"):
        if value := os.environ.get(f"CONDA_{key.upper()}") or os.environ.get(f"MAMBA_{key.upper()}"):
            settings[key] = value
    return settings
