"""Repositories that Ansible's git module clones. A lock holds each to a commit.

The controller keeps a snapshot of that commit, from which the task then clones: a line for each reference,
an empty line, and a pack. Unlike a bundle it may be shallow. git checks its content against the commit.
"""

import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from rolecast.errors import SurroundingsError
from rolecast.masking import hide
from rolecast.net.artifacts import Artifact
from rolecast.packages.manager import PackageManager

#: Makes a bare repository, in the current folder, of the snapshot on standard input.
UNPACK = """set -e; git init --quiet --bare
while read -r first second && [ -n "$first" ]; do
  case $first in
    shallow) echo "$second" >> shallow ;;
    HEAD) git symbolic-ref HEAD "$second" ;;
    *) echo "$first $second" >> packed-refs ;;
  esac
done
git index-pack --stdin; git config uploadpack.allowAnySHA1InWant true"""


class Git(PackageManager):
    """An artifact's name is PATH@REVISION, its version is the commit, and its file gives the depth."""

    name = "git"
    floats_if_unpinned = True

    def place(self, file: Artifact) -> None:
        return None


def artifact_of(name: str, server: str, commit: str, depth: int, url: str) -> Artifact:
    """Returns a lock's entry. No two packs are alike, so its hash is that of what the snapshot holds."""
    file = f"depth-{depth}.pack" if depth else "history.pack"
    sha256 = hashlib.sha256(f"{name} {commit} {file}".encode()).hexdigest()
    return Artifact("git", name, commit, sha256, file, server, url)


def write_snapshot(pin: Artifact, url: str, target: Path) -> None:
    """Clones a repository, and saves it with the revision's reference back at the locked commit."""
    commit, revision = pin.version, pin.name.rpartition("@")[2]
    depth = [f"--depth={number}" for number in re.findall(r"\d+", pin.file)]
    env = os.environ | {"GIT_ALLOW_PROTOCOL": "git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="partial-", dir=target.parent) as folder:
        command, repository = ["git", f"--git-dir={folder}/git"], Path(folder, "git")

        def git(*words: str, text: str = "") -> str:
            done = subprocess.run([*command, *words], env=env, input=text, capture_output=True, text=True)
            if done.returncode:
                raise SurroundingsError(f"cannot fetch {pin}: {hide(done.stderr.strip())}")
            return done.stdout

        if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            raise SurroundingsError(f"cannot fetch {pin}: that is no commit")
        git("clone", "--bare", *depth, "--", url, str(repository))
        if "missing" in git("cat-file", "--batch-check", text=commit):
            git("fetch", *depth, "origin", commit)
        head, branch = git("symbolic-ref", "HEAD").strip(), f"refs/heads/{revision}"
        lines = git("for-each-ref", f"--merged={commit}", "--format=%(refname) %(objectname)").splitlines()
        refs = {head: commit} | dict(map(str.split, lines))
        if revision == "HEAD":
            refs[head] = commit
        elif not commit.startswith(revision):
            is_tag = git("ls-remote", "--tags", "origin", f"refs/tags/{revision}")
            is_kept = revision in git("tag", f"--points-at={commit}").split()
            refs |= {} if is_kept else {f"refs/tags/{revision}" if is_tag else branch: commit}
        shallow = (repository / "shallow").read_text().split() if (repository / "shallow").exists() else []
        header = [f"HEAD {head}", *(f"shallow {each}" for each in shallow)]
        header += [f"{refs[name]} {name}" for name in sorted(refs)]
        with (partial := Path(folder, "snapshot")).open("wb", buffering=0) as file:
            file.write("\n".join([*header, "", ""]).encode())
            wanted = "\n".join([commit, *refs.values(), ""]).encode()
            packing = [*command, "pack-objects", "--quiet", "--revs", "--stdout"]
            if subprocess.run(packing, env=env, input=wanted, stdout=file).returncode:
                raise SurroundingsError(f"cannot save {pin} in {target.parent}")
        partial.replace(target)
