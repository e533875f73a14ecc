"""A plugin for dnf 4 that holds it to the lock, and notes what it installs in WORK/rpm-log.

The locked packages of each repository form a local one beside it, with the same signing keys. It runs in
dnf's own Python, which is 3.6 on RHEL 8.
"""

import hashlib
import json
import os
import runpy
import tempfile
from typing import Any, Dict
from urllib.parse import urlsplit

import dnf
import rpm

_HERE = os.path.dirname(os.path.realpath(__file__))
_WORK = os.path.dirname(_HERE)
_SUFFIX = ".locked"


class Lock(dnf.Plugin):  # type: ignore[misc]
    name = "rolecast_lock"

    def __init__(self, base: Any, cli: Any) -> None:
        super().__init__(base, cli)
        self._lock: Dict[str, Any] = {"versions": {}, "files": [], "offline": False}
        if os.path.exists(f"{_WORK}/locked/rpm.json"):
            with open(f"{_WORK}/locked/rpm.json") as file:
                self._lock = json.load(file)
        if self._lock.get("gateway"):  # it knows its clients by their names
            with open("/proc/self/comm", "w") as file:
                file.write("rolecast-fetch")
        self._scratch = tempfile.TemporaryDirectory(dir=f"{_WORK}/tmp")
        self._retrieve, dnf.crypto.retrieve = dnf.crypto.retrieve, self._retrieve_key
        # With these two, rpm's database and dnf's history do not depend on where the packages came from.
        to_transaction, repository_of = base._goal2transaction, dnf.db.group.RPMTransaction.get_repoid
        base._goal2transaction = lambda goal: to_transaction(_SortedGoal(goal))
        dnf.db.group.RPMTransaction.get_repoid = lambda *args: _original(repository_of(*args))

    def config(self) -> None:
        """Adds the locked repositories, and lends the host's certificates to the others."""
        write_repodata = runpy.run_path(f"{_HERE}/repodata.py")["write"]
        for repo in list(self.base.repos.iter_enabled()):
            repo.countme = False
            repo.proxy = self._lock.get("gateway") or repo.proxy
            repo.sslcacert = repo.sslcacert or f"{_WORK}/ca.pem"
            files = [file for file in self._lock["files"] if file["version"] and file["group"] == repo.id]
            if files or self._lock["offline"]:
                folder = tempfile.mkdtemp(dir=self._scratch.name)
                write_repodata(folder, files)
                self.base.repos.add(self._locked_copy(repo, folder))
            if self._lock["offline"]:
                repo.disable()

    def sack(self) -> None:
        """Hides every other version of a locked package, and every other copy of a locked file."""
        for name, version in self._lock["versions"].items():
            available = self.base.sack.query().available().filter(name=name)
            locked = [package for package in available if package.evr == version]
            local = [package for package in locked if package.reponame.endswith(_SUFFIX)]
            if locked:
                self.base.sack.add_excludes(available.filter(pkg__neq=local or locked))

    def pre_transaction(self) -> None:
        for package in self.base.transaction.install_set if self.base.transaction else ():
            path, url = package.localPkg(), ""
            if package._from_cmdline:
                source = (
                    "address" if path in {*self.base._tempfiles, *self.base._trans_tempfiles} else "image"
                )
            elif package.reponame.endswith(_SUFFIX):
                source = "repository"
            else:
                source = "image" if package._is_local_pkg() else "repository"
                url = package.remote_location() or ""
            self._note(package.name, package.evr, path, _original(package.reponame), url, source)

    def _locked_copy(self, repo: Any, folder: str) -> Any:
        copy = dnf.repo.Repo(repo.id + _SUFFIX, self.base.conf)
        copy.name, copy.baseurl = repo.name, [f"file://{folder}"]
        copy.gpgcheck, copy.gpgkey, copy.priority = repo.gpgcheck, list(repo.gpgkey), repo.priority
        copy.repo_gpgcheck = copy.skip_if_unavailable = False  # the lock's hashes stand for its signature
        copy.module_hotfixes = True  # it has no metadata for modules
        return copy

    def _retrieve_key(self, url: str, repo: Any = None) -> Any:
        """Reads a signing key as dnf does. One from the network is noted, and can be locked."""
        if not url.startswith(("http:", "https:", "ftp:")):
            return self._retrieve(url, repo)
        repository, file = _original(repo.id), os.path.basename(urlsplit(url).path) or "key"
        name = f"key:{repository}:{hashlib.sha256(urlsplit(url).path.encode()).hexdigest()[:8]}"
        path = next((each["path"] for each in self._lock["files"] if each["name"] == name), "")
        if not path:
            path = os.path.join(tempfile.mkdtemp(dir=self._scratch.name), file)
            with dnf.util._urlopen(url, repo=repo) as source, open(path, "wb") as target:
                target.write(source.read())
        self._note(name, "", path, repository, url, "repository")
        keys = self._retrieve(f"file://{path}", repo)
        for key in keys:
            key.url = url
        return keys

    def _note(self, name: str, version: str, path: str, repository: str, url: str, source: str) -> None:
        hashed = hashlib.sha256()
        with open(path, "rb") as file:
            for chunk in iter(lambda: file.read(1 << 20), b""):
                hashed.update(chunk)
        database = os.path.realpath(self.base.conf.installroot + rpm.expandMacro("%_dbpath"))
        entry = {"name": name, "version": version, "sha256": hashed.hexdigest(), "repo": repository}
        entry.update(file=os.path.basename(path), url=url, source=source, database="/" + database.lstrip("/"))
        with open(f"{_WORK}/rpm-log", "a") as log:
            print(json.dumps(entry), file=log)


class _SortedGoal:
    """A solved request that lists its packages by name, and not in the order of their repositories."""

    def __init__(self, goal: Any) -> None:
        self._goal = goal

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._goal, name)
        return (lambda: sorted(found(), key=str)) if name.startswith("list_") else found


def _original(repository: str) -> str:
    return repository[: -len(_SUFFIX)] if repository.endswith(_SUFFIX) else repository
