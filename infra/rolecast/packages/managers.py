"""Every package manager that rolecast knows."""

from rolecast.net.artifacts import Artifact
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


#: Those whose downloads a lock holds, by the `kind` of their artifacts.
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
