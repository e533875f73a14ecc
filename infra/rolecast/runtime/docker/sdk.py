"""Connects Docker's SDK to the engine that the `docker` command would use."""

import os
from typing import Any

import docker
import docker.context.config
import docker.utils

from rolecast.errors import SurroundingsError
from rolecast.runtime.docker.failures import engine_call


class _Client(docker.APIClient):
    def __init__(self, **settings: Any) -> None:
        """Reads the environment once. requests would at each call, and fail if a thread changed it then."""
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
        from rolecast.runtime.docker.ssh import tunnel

        return {"base_url": tunnel(found["base_url"])}
    return found
