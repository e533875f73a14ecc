"""What `shell` and the devcontainer both give a container."""

import os
import posixpath
import sys
from dataclasses import dataclass, field
from pathlib import Path

from rolecast.cache.paths import within
from rolecast.oci.image import ImageInfo
from rolecast.shell.account import calling_user
from rolecast.shell.host_login import HostLogin
from rolecast.shell.place import Place, Running
from rolecast.shell.project import Project
from rolecast.shell.user_image import VENV, Needs, UserImage, user_image
from rolecast.shell.volumes import home_volume, python_volume, volume_name
from rolecast.spec.run import Mount, RunSettings

#: Mounted at its own path, such a folder would hide the image's tools.
_SYSTEM = ["/bin", "/dev", "/etc", "/lib", "/opt", "/proc", "/run", "/sbin", "/sys", "/tmp", "/var"]
_SYSTEM += [f"/usr{local}/{name}" for local in ("", "/local") for name in ("bin", "include", "lib", "share")]


@dataclass(frozen=True)
class Wishes:
    """What the spec and the command line ask of a container."""

    run: RunSettings
    gpus: str | None = None
    network: str | None = None
    login: HostLogin = field(default_factory=HostLogin)

    @property
    def given(self) -> list[str]:
        """Names each thing that only a new container can get."""
        run, mounts = self.run, [*self.run.mounts, *self.login.mounts]
        single = {"--gpus": self.gpus, "--network": self.network, "shm_size": run.shm_size}
        return [
            *(f"the mount {mount.target}" for mount in mounts),
            *(f"the port {port}" for port in run.ports),
            *(f"{name} {value}" for name, value in single.items() if value),
            *(["privileged"] if run.privileged else []),
            *run.devices,
            *run.cap_add,
            *run.args,
        ]


@dataclass(frozen=True)
class ShellSetup:
    project: Project
    #: Tells the project's images apart, and stays the same when one is rebuilt or renamed.
    variant: str
    image: UserImage
    wishes: Wishes

    def inside(self, path: Path) -> str:
        """Returns where a path of the project is: as on the host, unless that would hide the image's tools.

        So paths in messages fit the host, and each project has its own Bazel outputs.
        """
        hides = (*_SYSTEM, self.image.home, *self.image.caches.values())
        is_aside = any(within(each, str(self.project.top)) for each in hides)
        return f"/host{path}".rstrip("/") if is_aside else str(path)

    def running(self, name: str) -> Running:
        return Running(name, self.image.built, self.inside(self.project.top), self.wishes.given)

    @property
    def workdir(self) -> str:
        return self.inside(Path.cwd())

    @property
    def mounts(self) -> list[Mount]:
        """All of them. One of the spec replaces a volume at the same path."""
        image, project, uid = self.image, self.project, os.getuid()
        mounts = [
            Mount(home_volume(project), image.home),
            Mount(python_volume(project, self.variant), VENV),
            *(Mount(volume_name(uid, image.toolchain, kind), path) for kind, path in image.caches.items()),
            *self.wishes.login.mounts,
            *self.wishes.run.mounts,
            *([Mount(project.git_folder, str(project.git_folder))] if project.git_folder else []),
            Mount(project.top, self.inside(project.top)),
        ]
        return [*{mount.target: mount for mount in mounts}.values()]


def prepare(
    place: Place, project: Project, variant: str, ref: str, built: ImageInfo, wishes: Wishes
) -> ShellSetup:
    """Returns what a container of the image is to get. The caller holds the project's lock."""
    run = wishes.run
    sources = [
        project.top,
        project.git_folder,
        *(each.source for each in [*run.mounts, *wishes.login.mounts]),
    ]
    place.check_mounts(built.id, [source for source in sources if isinstance(source, Path)])
    targets = [*(mount.target for mount in run.mounts), str(project.top), str(project.git_folder or "/")]
    needs = Needs(
        caller=calling_user(place.rootless, run.devices),
        env=run.env,
        folders=[mount.target for mount in run.mounts if isinstance(mount.source, str)],
        parents=[*map(posixpath.dirname, targets)],
    )
    image, edited = user_image(place, project, variant, ref, built, needs)
    for path in edited:
        warn(f"the image has a new {path}, and your own stays. `rolecast shell --reset` takes the image's")
    return ShellSetup(project, variant, image, wishes)


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
