"""Shells in a sandbox of the native runtime."""

import socket
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError
from rolecast.oci.image import Image
from rolecast.runtime import Sandbox
from rolecast.runtime.native import terminal
from rolecast.runtime.native.bubblewrap import Bind
from rolecast.runtime.native.runtime import NativeRuntime
from rolecast.shell.place import Command, Running
from rolecast.shell.setup import ShellSetup, warn
from rolecast.spec.run import CAPABILITIES


class OnNative:
    """Implements `Place`. A volume is a folder that `prune` does not count as cache."""

    name = "native"
    rootless, remote, desktop = True, False, False

    def __init__(self, runtime: NativeRuntime) -> None:
        self.runtime, self._folders = runtime, runtime.launcher.folders

    def check_mounts(self, image: str, paths: Sequence[Path]) -> None:
        """They are always this machine's."""

    def open_sandbox(self, image: str, volumes: Mapping[str, str]) -> Sandbox:
        binds = {path: Bind(str(self._folders.kept_volume(name))) for path, name in volumes.items()}
        return self.runtime.start(image, binds=binds)

    def add_image(self, image: Image, layer: bytes, ref: str) -> str:
        store = self.runtime.store
        with self.runtime.loaded(store, image.with_layer(store.add([layer]), "rolecast shell")) as loaded:
            return loaded  # a tag would be set in an engine too

    def image_id(self, ref: str) -> str | None:
        entry = self.runtime.images.get(ref)
        return ref if entry and all(map(self.runtime.store.find, entry.info.layers)) else None

    def volumes(self, prefix: str) -> list[str]:
        return [path.name for path in self._folders.kept.glob(f"{prefix}*")]

    def remove_volumes(self, names: Sequence[str]) -> None:
        for name in names:
            self._folders.remove(self._folders.kept / name)

    def start(self, setup: ShellSetup) -> tuple[Running, socket.socket]:
        run, network = setup.wishes.run, setup.wishes.network or "host"
        if network not in ("host", "none"):
            raise UsageError(f'the native runtime has no network "{network}"', "give host or none.")
        if run.args:
            warn(f"going on without run.args ({' '.join(run.args)}), which are options of an engine")
        for port in (port for port in run.ports if port.inner != port.outer):
            warn(f"on the host's network, port {port.inner} is not published as {port.outer}")
        binds = {mount.target: Bind(self._path(mount.source), mount.read_only) for mount in setup.mounts}
        if run.privileged:
            binds |= {str(path): Bind(str(path), is_device=True) for path in terminal.host_devices()}
        sandbox = self.runtime.start(
            setup.image.ref, network=network, devices=run.devices, binds=binds, outlives_us=True
        )
        is_whole = run.privileged or "ALL" in run.cap_add
        added = [number for number, name in enumerate(CAPABILITIES) if is_whole or name in run.cap_add]
        leash, files, details = sandbox.hand_over()
        return replace(
            setup.running(self.name), details=details | {"capabilities": added}, files=files
        ), leash

    def run(self, running: Running, command: Command) -> int:
        request = _request(running, command.words, command.env) | {"workdir": command.workdir}
        return terminal.execute(running.files, request, command.terminal)

    def run_aside(self, running: Running, words: Sequence[str]) -> None:
        terminal.execute_aside(running.files, _request(running, words, {}) | {"workdir": "/"})

    def _path(self, source: Path | str) -> str:
        return str(source if isinstance(source, Path) else self._folders.kept_volume(source))


def _request(running: Running, words: Sequence[str], env: Mapping[str, str]) -> dict[str, Any]:
    details: dict[str, Any] = dict(running.details)
    return details | {"argv": list(words), "env": details["env"] | dict(env)}
