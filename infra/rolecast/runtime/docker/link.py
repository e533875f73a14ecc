"""Requests to the engine's API.

There are two ways. Short requests to a local socket use http.client, because importing Docker's SDK makes a
build with nothing to do take a quarter longer. The SDK is loaded for streams, and for engines behind TLS, ssh
or a context, which http.client alone cannot reach.
"""

import http.client
import json
import os
import socket
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from rolecast.runtime.docker.failures import RefusedError, engine_call, no_answer

if TYPE_CHECKING:
    import docker

_DEFAULT_SOCKET = "/var/run/docker.sock"
#: Loading or removing a large layer is silent for minutes.
_TIMEOUT = 1800
#: For the first request, which a working engine answers at once.
_CONNECT_TIMEOUT = 20
#: Later versions drop fields that are read here, such as the volumes in /system/df.
_NEWEST_API = "1.47"


class Link:
    """A connection to the engine, which several threads may use."""

    def __init__(self) -> None:
        self._socket_path = local_socket()
        self._sdk: docker.APIClient | None = None
        self._endpoint: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._api = _NEWEST_API  # /version takes none
        #: What `docker version` shows of the server.
        self.version: dict[str, Any] = self._request("connect", "GET", "/version", _CONNECT_TIMEOUT)
        self._api = api_version(self.version)
        if self._sdk:  # it was made before the version was known
            self._sdk.close()
            self._sdk = None

    @property
    def sdk(self) -> "docker.APIClient":
        from rolecast.runtime.docker import sdk

        with self._lock:
            self._endpoint = self._endpoint or sdk.endpoint(self._socket_path)
            self._sdk = self._sdk or sdk.connect(self._endpoint, self._api, _TIMEOUT)
        return self._sdk

    def ask(self, action: str, method: str, path: str, **query: object) -> Any:
        """Returns the answer's JSON. `action` completes the sentence "the engine could not ..."."""
        words = {
            name: value if isinstance(value, str) else json.dumps(value) for name, value in query.items()
        }
        address = f"/v{self._api}{quote(path, safe='/:@')}?{urlencode(words)}"
        return self._request(action, method, address, _TIMEOUT)

    def _request(self, action: str, method: str, address: str, timeout: float) -> Any:
        send = self._send_directly if self._socket_path else self._send_with_sdk
        status, body = send(action, method, address, timeout)
        if status >= 300:
            reason = body.decode(errors="replace").strip()
            with suppress(KeyError, TypeError, ValueError):
                reason = json.loads(body)["message"]
            raise RefusedError(action, status, reason)
        try:
            return json.loads(body) if body.strip() else None
        except ValueError as error:
            raise no_answer(action, error) from error

    def _send_directly(self, action: str, method: str, address: str, timeout: float) -> tuple[int, bytes]:
        try:
            with closing(http.client.HTTPConnection("localhost")) as connection:
                connection.sock = socket.socket(socket.AF_UNIX)
                connection.sock.settimeout(timeout)
                connection.sock.connect(str(self._socket_path))
                connection.request(method, address)
                response = connection.getresponse()
                return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise no_answer(action, error) from error

    def _send_with_sdk(self, action: str, method: str, address: str, timeout: float) -> tuple[int, bytes]:
        with engine_call(action):
            response = self.sdk.request(method, self.sdk.base_url + address, timeout=timeout)
        return response.status_code, response.content


def api_version(server: Mapping[str, Any]) -> str:
    """Returns the API version to use: the server's nearest to `_NEWEST_API`."""

    def number(text: str) -> list[int]:
        return [int(part) for part in text.split(".")]

    oldest: str = server.get("MinAPIVersion") or "1.0"
    return max(oldest, min(_NEWEST_API, server["ApiVersion"], key=number), key=number)


def is_configured() -> bool:
    """Returns whether a variable or a context names an engine, or the default socket exists."""
    return bool(os.environ.get("DOCKER_HOST")) or not (path := local_socket()) or os.path.exists(path)


def local_socket() -> str | None:
    """Returns the path of the engine's socket, or None if it is remote or a context names it."""
    host = os.environ.get("DOCKER_HOST")
    if not host and (os.environ.get("DOCKER_CONTEXT") or _current_context()) in ("", "default"):
        return _DEFAULT_SOCKET
    return host.removeprefix("unix://") if host and host.startswith("unix:///") else None


def _current_context() -> str:
    path = Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"), "config.json")
    with suppress(AttributeError, OSError, ValueError):
        return str(json.loads(path.read_bytes()).get("currentContext", ""))
    return ""
