"""Connects Docker's SDK to the engine that the `docker` command would use."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from typing import Any
from urllib.parse import unquote, urlsplit

import docker
import docker.context.config
import docker.utils

from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.failures import engine_call


class _Client(docker.APIClient):
    def __init__(self, **settings: Any) -> None:
        """Reads the environment once: requests would read it at each call, while a thread may change it."""
        super().__init__(**settings)
        found = self.merge_environment_settings(self.base_url, {}, None, None, None)
        self.proxies, self.verify, self.trust_env = found["proxies"], found["verify"], False

    def merge_environment_settings(self, url: Any, proxies: Any, stream: Any, verify: Any, cert: Any) -> Any:
        """Keeps the engine's certificate authority, which REQUESTS_CA_BUNDLE would otherwise replace."""
        return super().merge_environment_settings(url, proxies, stream, verify or self.verify, cert)


def connect(where: dict[str, Any], version: str, timeout: int) -> docker.APIClient:
    with engine_call("connect"):
        return _Client(version=version, timeout=timeout, max_pool_size=32, **where)


@engine_call("connect")
def endpoint(socket_path: str | None) -> dict[str, Any]:
    """Returns the SDK's settings for this socket, or else for DOCKER_HOST or the current context."""
    if socket_path:
        return {"base_url": f"unix://{socket_path}"}
    found: dict[str, Any] = dict(docker.utils.kwargs_from_env())
    if "base_url" not in found:
        name = os.environ.get("DOCKER_CONTEXT") or docker.context.config.get_current_context_name()
        if not (context := docker.ContextAPI.get_context(name)):
            raise SurroundingsError(f'Docker has no context "{name}"', "see `docker context ls`.")
        found = {"base_url": context.Host, "tls": context.TLSConfig or False} | found
    if (found["base_url"] or "").startswith("ssh://"):
        return {"base_url": _ssh_tunnel(found["base_url"])}
    return found


def _ssh_tunnel(url: str) -> str:
    """Returns a local socket's address. The user's ssh relays each connection to the engine at `url`.

    The SDK's own ssh transport has no real socket, which the streams of containers need.
    """
    parts = urlsplit(url)
    if not parts.hostname or parts.password or parts.path.strip("/"):
        raise UsageError("the engine's address is not of the form ssh://[USER@]HOST[:PORT]")
    if not shutil.which("ssh"):
        raise SurroundingsError(f"the engine at {url} needs ssh, which is not on PATH")
    options = [
        *(["-l", unquote(parts.username)] if parts.username else []),
        *([f"-p{parts.port}"] if parts.port else []),
    ]
    command = ["ssh", "-T", "-oConnectTimeout=30", *options, "--", parts.hostname, "docker system dial-stdio"]
    folder = tempfile.mkdtemp(prefix="rolecast-ssh-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/socket")
    listener.listen(64)

    def serve() -> None:
        while True:
            with listener.accept()[0] as connection:
                # It ends with its input. In a group of its own it outlives Ctrl-C, so that we can clean up.
                end = connection.fileno()
                ssh = subprocess.Popen(command, stdin=end, stdout=end, start_new_session=True)
            threading.Thread(target=ssh.wait, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    return f"unix://{folder}/socket"
