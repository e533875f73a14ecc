"""Asks the apt of an image for newer packages, downloads them, and installs them."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from debian.deb822 import Deb822
from debian.debian_support import version_compare

from rolecast.errors import StepError, SurroundingsError
from rolecast.net.artifacts import Artifact
from rolecast.packages.apt import database
from rolecast.packages.apt.bootstrap import SLIMMER
from rolecast.packages.apt.database import Installed
from rolecast.packages.apt.manager import PLANNED, Apt
from rolecast.packages.apt.seed import control_of
from rolecast.runtime import Result
from rolecast.runtime.paths import DOWNLOADS, WORK

_APT = ("env", "LC_ALL=C", "apt-get", "--yes", "--no-install-recommends")
#: With no folder of archives, a file that is already there is listed too.
_LIST = ("-qq", "--print-uris", "-o", "Acquire::ForceHash=sha256", "-o", f"Dir::Cache::Archives={WORK}/tmp")
#: Prints the path of the package with the hash $1, which a step may have kept. Else apt is asked for $2.
_DOWNLOAD = f"""[ -f {DOWNLOADS}/apt/$1 ] && echo "$1  {DOWNLOADS}/apt/$1" | sha256sum --check --status &&
  exec echo {DOWNLOADS}/apt/$1
mkdir -p {WORK}/tmp/$1 && cd {WORK}/tmp/$1 && apt-get download -o APT::Sandbox::User=root "$2" >&2 &&
  echo "$PWD"/*.deb"""
#: Given the source of the role's module and a command, runs the command, and slims the packages that it has
#: updated and that had no spare file before.
_KEEP_SLIM = f"""import os, pathlib, subprocess, sys
module = {{"__name__": "slim"}}
exec(sys.argv[1], module)
def is_spare(path):
    return module["SPARE"].fullmatch(path) and not module["LICENCE"].fullmatch(path) and os.path.isfile(path)
def lists():
    return {{file.stem: file.read_bytes() for file in pathlib.Path("{database.INFO}").glob("*.list")}}
before = lists()
bare = {{name for name, paths in before.items() if not any(map(is_spare, os.fsdecode(paths).splitlines()))}}
status = subprocess.call(sys.argv[2:])
module["slim"]([name for name, paths in lists().items() if name in bare and paths != before[name]])
sys.exit(status)"""


class ImageApt:
    """apt in a sandbox. `run` runs a command there as root, and `mask` hides secrets in what it says."""

    def __init__(self, run: Callable[[Sequence[str]], Result], mask: Callable[[str], str]) -> None:
        self._run, self._mask = run, mask
        self.installed = database.installed(run(["cat", database.STATUS]).stdout.decode(errors="replace"))

    def read_indexes(self) -> None:
        """Fetches the lists. A source out of reach is an error, since its updates would go unnoticed."""
        self._ask("update", "-qq", "-o", "APT::Update::Error-Mode=any")

    def upgrades(self, held: Collection[str], only: Collection[str] | None = None) -> list[Artifact]:
        """Returns the updates of all packages, or of `only` these, with the new packages that they need."""
        if held:
            self._run(["apt-mark", "hold", *held])
        if only is None:
            return _listed(self._ask("upgrade", "--with-new-pkgs", *_LIST))
        names = [
            _qualified(p) for p in self.installed if p.name in only and not (p.is_held or p.name in held)
        ]
        return _listed(self._ask("install", "--only-upgrade", "--no-remove", *_LIST, *names))

    def kept_back(self) -> list[str]:
        """Returns the packages that have an update which `upgrades` leaves out."""
        said = self._ask("upgrade", "--with-new-pkgs", "--simulate")
        return "".join(re.findall(r"kept back:\n((?: .*\n)+)", said)).split()

    def candidates(self, names: Collection[str]) -> list[Artifact]:
        """Returns the file that a new installation would take, for each package that a source offers."""
        return _listed(self._run([*_APT, "download", *_LIST, *names]).stdout.decode(errors="replace"))

    def download(self, file: Artifact) -> str | None:
        """Returns a path in the sandbox that should have this package, or None if no source offers it."""
        architectures = {
            p.architecture for p in self.installed if file.file.endswith(f"_{p.architecture}.deb")
        }
        name = ":".join([file.name, *(architectures - {"all"})])
        result = self._run(["/bin/sh", "-c", _DOWNLOAD, "sh", file.sha256, f"{name}={file.version}"])
        return None if result.status else result.stdout.decode(errors="replace").strip()

    def install(self, debs: Collection[Path], held: Collection[str], python: str) -> None:
        """Installs those of the locked files that update a package which is not held, and what they need."""
        wanted = [
            f"{_qualified(old)}={new['Version']}"
            for new in (Deb822(control_of(deb)) for deb in debs)
            for old in self.installed
            if old.name == new["Package"] and not (old.is_held or old.name in held)
            if old.architecture == new["Architecture"] or "all" in (old.architecture, new["Architecture"])
            if version_compare(new["Version"], old.version) > 0
        ]
        automatic = self._run(["apt-mark", "showauto"]).stdout.decode(errors="replace").split()
        keep_settings = ("-o", "DPkg::Options::=--force-confold", "-o", "Dpkg::Use-Pty=false")
        command = [*_APT, "install", "--only-upgrade", "--no-remove", *keep_settings, *sorted(wanted)]
        result = self._run([python, "-I", "-S", "-c", _KEEP_SLIM, SLIMMER.read_text(), *command])
        if result.status:
            hint = "`rolecast lock --patch` makes it anew, and `rolecast lock --update` folds it in."
            raise StepError(f"the patch cannot be installed:\n{self._last_lines(result)}", hint)
        if automatic:  # apt takes a package that is named for one that is wanted
            self._run(["apt-mark", "auto", *automatic])

    def _ask(self, *words: str) -> str:
        if (result := self._run([*_APT, *words])).status:
            raise SurroundingsError(f"`apt-get {words[0]}` failed in the image:\n{self._last_lines(result)}")
        return result.stdout.decode(errors="replace")

    def _last_lines(self, result: Result) -> str:
        return "\n".join(self._mask(result.output).splitlines()[-20:])


def _qualified(package: Installed) -> str:
    return package.name + f":{package.architecture}" * (package.architecture not in ("", "all"))


def _listed(uris: str) -> list[Artifact]:
    return sorted(each for each in Apt().downloads({PLANNED: uris}, []) if isinstance(each, Artifact))
