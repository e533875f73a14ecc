"""Every package manager that rolecast knows, and what they all downloaded during a step."""

from collections.abc import Mapping, Sequence

from rolecast.net.artifacts import Artifact, Unpinned
from rolecast.packages.apt.manager import Apt
from rolecast.packages.conda import Conda
from rolecast.packages.git import Git
from rolecast.packages.manager import PackageManager
from rolecast.packages.pip import Pip
from rolecast.packages.rpm.manager import Rpm
from rolecast.packages.url import Url


class _Unlockable(PackageManager):
    def __init__(self, name: str, install_command: str, installation_files: str) -> None:
        self.name, self.install_command, self.installation_files = name, install_command, installation_files


class Galaxy(PackageManager):
    """The roles and collections of requirements.yml, which provision/galaxy.py installs and pins."""

    name = "galaxy"

    def place(self, file: Artifact) -> None:
        return None


#: The managers whose downloads a lock holds, by the `kind` of their artifacts.
LOCKABLE = {manager.name: manager for manager in (Apt(), Rpm(), Pip(), Conda(), Url(), Git(), Galaxy())}
MANAGERS = LOCKABLE | {
    manager.name: manager
    for manager in (
        _Unlockable("apk", "apk add", r".*/apk/db/installed"),
        _Unlockable("pacman", "pacman -S", r"/var/lib/pacman/local/([^/]+)/desc"),
        _Unlockable("npm", "npm install -g", r".*/lib/node_modules/((?:@[^/]+/)?[^/]+)/package\.json"),
        _Unlockable("gem", "gem install", r".*/specifications/([^/]+)\.gemspec"),
        _Unlockable("cargo", "cargo install", r".*/\.crates2\.json"),
    )
}
#: The logs to read before the step's layer is written, which deletes some of them.
LOGS = [path for manager in MANAGERS.values() for path in manager.logs]
#: Matches every file that shows an installation.
INSTALLATION_FILES = "|".join(filter(None, (manager.installation_files for manager in MANAGERS.values())))


def files_to_read(written: Sequence[str]) -> list[str]:
    """Returns the files of the container whose texts `downloads_of` needs, besides LOGS."""
    return [path for manager in MANAGERS.values() for path in manager.files_to_read(written)]


def downloads_of(texts: Mapping[str, str], written: Sequence[str]) -> tuple[list[Artifact], list[Unpinned]]:
    """Returns the downloads of a step that a lock can pin, and those that it cannot.

    `written` are the files that the step wrote and that match INSTALLATION_FILES.
    """
    found = [each for manager in MANAGERS.values() for each in manager.downloads(texts, written)]
    unpinned = {each for each in found if isinstance(each, Unpinned)}
    return [each for each in found if isinstance(each, Artifact)], sorted(unpinned)


def leftovers(texts: Mapping[str, str]) -> list[str]:
    """Returns the paths to delete once `downloads_of` has been called."""
    return [path for manager in MANAGERS.values() for path in manager.leftovers(texts)]
