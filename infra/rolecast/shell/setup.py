"""What `shell` and the devcontainer both give a container."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecast.cache.paths import within
from rolecast.runtime.docker.identity import Identity
from rolecast.runtime.docker.terminal import mount_option
from rolecast.shell.caches import volume_name
from rolecast.shell.user_image import UserImage
from rolecast.spec.run import Mount, RunSettings

#: Mounted at its own path, such a folder would hide the image's tools.
_SYSTEM = ["/bin", "/dev", "/etc", "/lib", "/opt", "/proc", "/run", "/sbin", "/sys", "/tmp", "/var"]
_SYSTEM += [f"/usr{local}/{name}" for local in ("", "/local") for name in ("bin", "include", "lib", "share")]


@dataclass(frozen=True)
class ShellSetup:
    engine: Identity
    image: UserImage
    settings: RunSettings
    #: The host's folder to work in.
    folder: Path
    gpus: str | None

    @property
    def workdir(self) -> str:
        """The folder's path in the container. It is the host's, unless that would hide the image's tools.

        So paths in messages fit the host, and each project has its own Bazel outputs.
        """
        hides = (*_SYSTEM, self.image.home, *self.image.caches.values())
        if any(within(path, str(self.folder)) for path in hides):
            return f"/host{self.folder}".rstrip("/")
        return str(self.folder)

    @property
    def workspace(self) -> str:
        return mount_option(self.folder, self.workdir)

    @property
    def mounts(self) -> list[str]:
        """The caches and the spec's mounts. One of the spec replaces a cache at the same path."""
        image = self.image
        caches = [
            Mount(volume_name(os.getuid(), image.toolchain, k), path) for k, path in image.caches.items()
        ]
        by_target = {mount.target: mount for mount in [*caches, *self.settings.mounts]}
        by_target.pop(self.workdir, None)
        return [mount_option(mount.source, mount.target, mount.read_only) for mount in by_target.values()]

    @property
    def options(self) -> list[str]:
        """The options of `docker run` for which devcontainer.json has no key."""
        devices, size = self.settings.devices, self.settings.shm_size
        groups = [] if self.engine.rootless else _groups(devices)
        return [
            *(f"--device={device}" for device in devices),
            *(f"--group-add={gid}" for gid in groups),
            *([f'--gpus="{self.gpus}"' if "," in self.gpus else f"--gpus={self.gpus}"] if self.gpus else []),
            *([f"--shm-size={size}"] if size else []),
            # Mounting with :z would relabel the user's files.
            *(["--security-opt=label=disable"] if "selinux" in self.engine.security else []),
        ]


def _groups(devices: Sequence[str]) -> list[int]:
    """Returns the caller's own groups, and those that may open the devices, such as `render`."""
    paths = [Path(device.partition(":")[0]) for device in devices]
    nodes = [
        node for path in paths for node in (path, *path.glob("*")) if node.exists() and not node.is_dir()
    ]
    return sorted({*os.getgroups(), *(node.stat().st_gid for node in nodes)} - {0, os.getgid()})
