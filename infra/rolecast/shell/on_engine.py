"""Shells in an engine's container."""

import os
import socket
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rolecast import settings
from rolecast.errors import UsageError
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.runtime import Sandbox
from rolecast.runtime.docker import terminal
from rolecast.runtime.docker.container import SCRATCH_LABEL
from rolecast.runtime.docker.identity import identify
from rolecast.runtime.docker.leftovers import Leftovers
from rolecast.runtime.docker.load import SCRATCH_REPOSITORY, loaded_on_top
from rolecast.runtime.docker.owner import owned_name
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.shell.place import Command, Running
from rolecast.shell.setup import ShellSetup
from rolecast.shell.user_image import ENTER
from rolecast.spec.run import Mount


class OnEngine:
    """Implements `Place`, through Docker's client."""

    def __init__(self, runtime: DockerRuntime) -> None:
        terminal.find_client()
        self.runtime, self._identity = runtime, (identity := identify(runtime))
        self.name, self.rootless = identity.address, identity.rootless
        self.remote, self.desktop = identity.remote, identity.desktop

    def check_mounts(self, image: str, paths: Sequence[Path]) -> None:
        """A remote engine may share them, as one beside a CI job does. It then shows the same inodes."""
        for path in paths if self.remote else ():
            options = ["--rm", "--pull=never", "--network=none", "--user=0", *self._security]
            options += [f"--mount={terminal.mount_option(path, '/.probe', True)}", "--entrypoint=/bin/sh"]
            said = terminal.call("run", *options, image, "-c", "stat -c %i:%Y /.probe >&2", check=False)
            if f"{path.stat().st_ino}:{int(path.stat().st_mtime)}" not in said.split():
                raise UsageError(
                    f"the engine at {self.name} does not see this machine's {path}",
                    "run rolecast on the engine's machine, or use a local engine or --runtime native.",
                )

    def open_sandbox(self, image: str, volumes: Mapping[str, str]) -> Sandbox:
        return self.runtime.start(image, volumes=volumes)

    def add_image(self, image: Image, layer: bytes, ref: str) -> str:
        cache = Store(settings.cache_dir())
        sized = [replace(each, blob=cache.find(each.blob.digest) or each.blob) for each in image.layers]
        with tempfile.TemporaryDirectory() as folder:
            store = Store(Path(folder))
            image = replace(image, layers=tuple(sized)).with_layer(store.add([layer]), "rolecast shell")
            with loaded_on_top(self.runtime, store, image) as scratch:
                self.move_tag(scratch, ref)
        return ref

    def move_tag(self, image: str, ref: str) -> None:
        """The name never lapses, since another shell may be starting, and its former image still goes."""
        former = f"{SCRATCH_REPOSITORY}:{owned_name()}"
        if self.runtime.inspect(ref):
            self.runtime.tag(ref, former)
        self.runtime.tag(image, ref)
        Leftovers(self.runtime).remove_image(former)  # if a container uses it, a later build sweeps it

    def image_id(self, ref: str) -> str | None:
        return info.id if (info := self.runtime.inspect(ref)) else None

    def volumes(self, prefix: str) -> list[str]:
        listed = self.runtime.link.ask("list its volumes", "GET", "/volumes", filters={"name": [prefix]})
        return [each["Name"] for each in listed["Volumes"] or () if each["Name"].startswith(prefix)]

    def remove_volumes(self, names: Sequence[str]) -> None:
        ask, leftovers = self.runtime.link.ask, Leftovers(self.runtime)
        filters = {"volume": list(names)}
        users = (
            ask("list its containers", "GET", "/containers/json", all=True, filters=filters) if names else []
        )
        if others := [each for each in users if SCRATCH_LABEL not in (each["Labels"] or {})]:
            name = others[0]["Names"][0].lstrip("/")
            raise UsageError(f"the container {name} uses what the shell kept", f"run `docker rm -f {name}`.")
        for each in users:
            leftovers.remove_container(each["Id"])
        for name in names:
            ask(f"remove the volume {name}", "DELETE", f"/volumes/{name}")

    def start(self, setup: ShellSetup) -> tuple[Running, socket.socket]:
        name = f"rolecast-shell-{os.getuid()}-{setup.project.key}-{uuid.uuid4().hex[:6]}"
        leash = terminal.start_idle(setup.image.ref, [f"--name={name}", *self._options(setup)])
        return setup.running(name), leash

    def run(self, running: Running, command: Command) -> int:
        return terminal.execute(running.name, command.words, command.env, command.workdir, command.terminal)

    def run_aside(self, running: Running, words: Sequence[str]) -> None:
        terminal.call("exec", running.name, *words, check=False)

    def run_command(self, setup: ShellSetup, env: Sequence[str], words: Sequence[str]) -> list[str]:
        """Returns a `docker run` command that gives the same, in a container that no other shell joins."""
        options = [f"--workdir={setup.workdir}", *self._options(setup), *(f"--env={each}" for each in env)]
        return terminal.run_command(setup.image.ref, options, [ENTER, *words])

    def hold_mounts(self, setup: ShellSetup, mounts: Sequence[Mount], name: str) -> str:
        """Makes a stopped container for `--volumes-from`, and returns what the shell said on starting."""
        Leftovers(self.runtime).remove_container(name)
        options = [f"--name={name}", f"--label={SCRATCH_LABEL}=devcontainer", "--network=none"]
        options += [*map(self._mount, mounts), *self._security]
        return terminal.call("run", "--pull=never", *options, setup.image.ref, ENTER, "true")

    @property
    def _security(self) -> list[str]:
        return [NO_LABELS] if "selinux" in self._identity.security else []

    def _mount(self, mount: Mount) -> str:
        paths = f"{mount.source}:{mount.target}"
        if self._identity.kind == "podman" and paths.count(":") == 1:  # its --mount takes no comma or quote
            return f"--volume={paths}:{'ro' if mount.read_only else 'rw'}"
        return f"--mount={terminal.mount_option(mount.source, mount.target, mount.read_only)}"

    def _options(self, setup: ShellSetup) -> list[str]:
        wishes = setup.wishes
        network = wishes.network or (None if wishes.run.ports else "host")
        if any(word.partition("=")[0] in ("--net", "--network") for word in wishes.run.args):
            network = None
        return [
            *map(self._mount, setup.mounts),
            *([f"--network={network}"] if network else []),
            *(f"--publish={port}" for port in wishes.run.ports if network not in ("host", "none")),
            *(f"--group-add={gid}" for gid in wishes.login.groups),
            *self._security,
            *shared_options(setup),
        ]


#: For SELinux, where mounting with :z would relabel the user's files.
NO_LABELS = "--security-opt=label=disable"


def shared_options(setup: ShellSetup) -> list[str]:
    """Returns the options of `docker run` that are the same for every developer."""
    run, gpus = setup.wishes.run, setup.wishes.gpus
    return [
        *(f"--device={device}" for device in run.devices),
        *([f'--gpus="{gpus}"' if "," in gpus else f"--gpus={gpus}"] if gpus else []),
        *([f"--shm-size={run.shm_size}"] if run.shm_size else []),
        *(["--privileged"] if run.privileged else []),
        *(f"--cap-add={name}" for name in run.cap_add),
        *run.args,
    ]
