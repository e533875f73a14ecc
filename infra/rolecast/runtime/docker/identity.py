"""Which engine this is, and where."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.failures import engine_call
from rolecast.runtime.docker.link import local_socket


@dataclass(frozen=True)
class Identity:
    #: "docker" or "podman".
    kind: str
    version: str
    api_version: str
    #: "classic" or "containerd" for Docker, "podman" for Podman.
    store: str
    driver: str
    platform: str
    address: str
    #: Reached through TCP or ssh, so it need not see this machine's files.
    remote: bool
    #: Root in a container is the calling user outside.
    rootless: bool
    #: Such as "seccomp", "selinux" and "userns".
    security: tuple[str, ...]
    #: Where it keeps images, on its own machine.
    folder: str
    #: Docker Desktop, whose containers run in a virtual machine.
    desktop: bool = False

    @property
    def shares_loopback(self) -> bool:
        """Whether a container on the "host" network is sure to share this machine's 127.0.0.1."""
        return not (self.desktop or (self.rootless and self.kind == "docker"))


def address() -> str:
    """Returns the engine's address, from DOCKER_HOST or else from the current context."""
    if host := os.environ.get("DOCKER_HOST"):
        return host
    if path := local_socket():  # which spares importing the SDK
        return f"unix://{path}"
    import docker

    with engine_call("connect"):
        return str(docker.ContextAPI.kwargs_from_context().get("base_url", ""))


def is_remote() -> bool:
    return urlsplit(address()).scheme in ("tcp", "ssh", "http", "https")


def store_of(engine: Engine) -> str:
    if any("podman" in part["Name"].lower() for part in engine.link.version.get("Components") or ()):
        return "podman"
    status = engine.info.get("DriverStatus") or ()
    return "containerd" if any("containerd.snapshotter" in value for _, value in status) else "classic"


def identify(engine: Engine) -> Identity:
    version, info, store = engine.link.version, engine.info, store_of(engine)
    security = tuple(text.split(",")[0].removeprefix("name=") for text in info.get("SecurityOptions") or ())
    return Identity(
        kind="podman" if store == "podman" else "docker",
        version=version["Version"],
        api_version=version["ApiVersion"],
        store=store,
        driver=info.get("Driver", ""),
        platform=f"{version['Os']}/{version['Arch']}",
        address=address(),
        remote=is_remote(),
        rootless="rootless" in security,
        security=security,
        folder=info.get("DockerRootDir", ""),
        desktop=info.get("OperatingSystem") == "Docker Desktop",
    )
