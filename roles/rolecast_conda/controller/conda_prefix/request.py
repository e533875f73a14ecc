"""What the action plugin asks for."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath


class RequestError(Exception):
    """The request cannot be met. The message is for the user."""


class UnavailableError(RequestError):
    """The channels, or an offline build's lock, have no such packages."""


@dataclass(frozen=True)
class Request:
    prefix: str
    packages: list[str]
    channels: list[str]
    exclude: list[str]
    exclude_packages: list[str]
    machine: str
    subdir: str
    glibc: str
    #: Answer with the versions, and download nothing. `rolecast init --project` asks so.
    solve_only: bool = False
    #: The name and the text of a file that asks for more packages, and which of pixi's environments to take.
    file: str = ""
    text: str = ""
    environment: str = "default"
    #: For a glob of packages' names, the globs of those of their dependencies that they do without.
    exclude_dependencies: dict[str, list[str]] = field(default_factory=dict)

    def has_channel(self, channel: str) -> bool:
        """Returns whether a name or an address stands for one of the channels, on any mirror."""
        channel = channel.rstrip("/")
        return any(channel == own or channel.endswith(f"/{own}") for own in self.channels)

    def wants_dependency(self, package: str, dependency: str) -> bool:
        globs = (g for key, gs in self.exclude_dependencies.items() if fnmatchcase(package, key) for g in gs)
        return not any(fnmatchcase(dependency, glob) for glob in globs)

    def wants_package(self, name: str) -> bool:
        return not any(fnmatchcase(name, glob) for glob in self.exclude_packages)

    def wants_path(self, path: str) -> bool:
        """Returns whether no glob matches the path or a folder above it."""
        names = [path, *map(str, PurePosixPath(path).parents[:-1])]
        return not any(fnmatchcase(name, glob.rstrip("/")) for glob in self.exclude for name in names)
