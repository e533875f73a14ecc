"""Which engine is in use, and what is wrong with it."""

import os
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from rolecast.doctor import Finding, in_background
from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.identity import Identity, address, identify
from rolecast.runtime.docker.terminal import find_client

#: The API version of Docker 20.10, the oldest engine that is tested.
_OLDEST_API = (1, 41)
_ADDRESSES = ("http_proxy", "https_proxy", "all_proxy", "pip_index_url", "rolecast_debian_mirror")
_LOOPBACK = re.compile(r"(\w+://)?([^/]*@)?(localhost|127\.[\d.]+|\[::1\])([:/]|$)")


def examine_engine(timeout: float) -> tuple[Identity | None, list[Finding]]:
    try:
        engine = in_background(lambda: identify(Engine()), timeout)()
    except SurroundingsError as error:
        return None, [_unreachable(error), _client()]
    return engine, [Finding("engine", "pass", describe(engine)), *engine_warnings(engine), _client()]


def describe(engine: Identity) -> str:
    traits = [
        f"{engine.kind.title()} {engine.version}",
        f"{engine.store} store ({engine.driver})",
        engine.platform,
        *(["rootless"] if engine.rootless else []),
        f"{'remote' if engine.remote else 'local'} at {engine.address}",
    ]
    return ", ".join(traits)


def engine_warnings(engine: Identity) -> Iterator[Finding]:
    if tuple(map(int, engine.api_version.split("."))) < _OLDEST_API:
        cause = f"its API, {engine.api_version}, is older than any that rolecast is tested with"
        yield Finding("engine.version", "warn", cause, "upgrade to Docker 20.10, Podman 4.3 or later.")
    if engine.driver in ("vfs", "native"):
        cause = f"the storage driver {engine.driver} copies the whole image for each layer and container"
        yield Finding(
            "engine.storage", "warn", cause, "move the engine's folder to ext4 or xfs, for overlay2."
        )
    if "userns" in engine.security:
        cause = "it remaps users, so `rolecast shell` cannot write to your folders"
        yield Finding("engine.users", "warn", cause, "use a rootless engine, or one without userns-remap.")
    if not engine.shares_loopback and (local := _on_loopback()):
        cause = (
            f"steps may not reach {', '.join(local)}, since the engine's host network is not this machine's"
        )
        setting = "turn on host networking in Docker Desktop" if engine.desktop else "use --runtime native"
        yield Finding(
            "engine.network", "warn", cause, f"{setting}, or use an address that is not on loopback."
        )


def _on_loopback() -> list[str]:
    """Returns the names of the settings that lend steps a proxy or an index on 127.0.0.1."""
    lent = {name: value for name, value in os.environ.items() if name.lower() in _ADDRESSES}
    return sorted(name for name, value in lent.items() if _LOOPBACK.match(value))


def _unreachable(error: SurroundingsError) -> Finding:
    try:
        where = address()
    except SurroundingsError:
        return Finding("engine", "fail", error.message, "choose a context that `docker context ls` lists.")
    path = urlsplit(where).path if where.startswith("unix:") else None
    if path is None:
        cause = f"{where}: {error.message}"
        fix = "check DOCKER_HOST or the context, and for TLS also DOCKER_CERT_PATH; `docker info` must work."
    elif not os.path.exists(path):
        cause = f"there is no socket {path}"
        fix = "start Docker, or `podman system service` and point DOCKER_HOST at its socket."
    elif not os.access(path, os.W_OK):
        cause = f"you may not use the socket {path}"
        fix = "run `sudo usermod -aG docker $USER` and log in again, or use a rootless engine."
    else:
        cause, fix = f"no engine answers at {where}", "restart the engine, and read its log if that fails."
    return Finding("engine", "fail", cause, fix)


def _client() -> Finding:
    try:
        return Finding("engine.client", "pass", find_client())
    except SurroundingsError as error:
        return Finding("engine.client", "warn", error.message, error.hint)
