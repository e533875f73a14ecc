"""A testinfra backend that runs commands in a container which rolecast started."""

from typing import Any

from testinfra.backend.base import BaseBackend, CommandResult
from testinfra.host import Host

from rolecast.runtime import Sandbox
from rolecast.verify.harness.shells import ShellPool


class ContainerBackend(BaseBackend):  # type: ignore[misc]
    NAME = "rolecast"

    def __init__(self, container: Sandbox | ShellPool, name: str, user: str, timeout: float) -> None:
        super().__init__(name)
        self._container = container
        self._user = user
        self._timeout = timeout

    def run(self, command: str, *args: str, **kwargs: Any) -> CommandResult:
        script = self.get_command(command, *args)
        timeout = kwargs.get("timeout", self._timeout)
        done = self._container.run(["/bin/sh", "-c", script], user=self._user, timeout=timeout)
        if done.timed_out:
            raise TimeoutError(f"`{script}` did not finish in {timeout:g} s")
        return self.result(done.status, script.encode(), done.stdout, done.stderr)

    def get_encoding(self) -> str:
        return "utf-8"

    def decode(self, data: bytes) -> str:
        return data.decode(errors="replace")


def host_for(container: Sandbox | ShellPool, name: str, user: str, timeout: float) -> Host:
    backend = ContainerBackend(container, name, user, timeout)
    host = Host(backend)
    backend.set_host(host)
    return host
