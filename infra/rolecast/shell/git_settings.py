"""The part of the host's git configuration that a shell gets."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rolecast.shell.project import Project, write_if_changed
from rolecast.spec.run import Mount

_FOLDER = "/run/rolecast/git"
#: The keys that are known to hold neither a credential nor a program. No other comes along.
_HARMLESS = re.compile(
    r"""
      (user|author|committer)\.(name|email|useconfigonly)
    | (alias|advice|color|column|pretty|rerere|status)\..+
    | core\.(abbrev|autocrlf|commentchar|eol|quotepath|safecrlf|whitespace) | init\.defaultbranch
    | branch\.(sort|autosetup\w+) | tag\.sort | commit\.(cleanup|verbose) | checkout\.defaultremote
    | pull\.(ff|rebase) | push\.(default|autosetupremote|followtags) | remote\.pushdefault
    | fetch\.(all|parallel|prune\w*|recursesubmodules) | submodule\.(recurse|fetchjobs) | rebase\.\w+
    | merge\.(autostash|conflictstyle|ff|log|renamelimit) | help\.autocorrect | grep\.\w+ | format\.pretty
    | diff\.(algorithm|colormoved\w*|context|mnemonicprefix|noprefix|rename\w+|submodule|wserrorhighlight)
    | log\.(abbrevcommit|date|decorate|follow) | safe\.directory | url\..+\.(push)?insteadof
    """,
    re.VERBOSE,
)
#: A login in an address, other than ssh's plain user name, or a header that carries one.
_CREDENTIAL = re.compile(r"(?i)https?://[^/\s]*@|://[^/\s]*:[^/\s]*@|authorization:|(token|password)=")
#: In an alias that runs a shell: a path of the host, unless every image has it too.
_HOST_PATH = re.compile(r"""(^!|[\s"'`(=;|&])(~\w*/|\$\{?HOME\b|/(?!dev/|bin/(ba)?sh\b|usr/bin/env\b)\w+/)""")


def lend_git_settings(project: Project) -> Mount:
    """Writes the settings as they are in this project, and returns the mount of their folder."""
    settings = [*_host_settings(project.folder)]
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")
    folder, ignored = project.state / "git", b""
    with suppress(OSError):
        ignored = Path(os.path.expanduser(dict(settings).get("core.excludesfile") or usual)).read_bytes()
    lent = [(key, value) for key, value in settings if is_lent(key, value)]
    lent += [("core.excludesfile", f"{_FOLDER}/ignore")] if ignored else []
    lent += [("gc.worktreepruneexpire", "never")]  # the other worktrees are not mounted, and seem gone
    write_if_changed(folder / "ignore", ignored)
    write_if_changed(folder / "config", os.fsencode("".join(_entry(*each) for each in lent)))
    folder.chmod(0o755)
    return Mount(folder, _FOLDER, read_only=True)


def is_lent(key: str, value: str) -> bool:
    names_program = key.startswith("alias.") and value.startswith("!") and _HOST_PATH.search(value)
    return bool(_HARMLESS.fullmatch(key)) and not names_program and not _CREDENTIAL.search(f"{key} {value}")


def _host_settings(folder: Path) -> Iterator[tuple[str, str]]:
    """Yields all but the checkout's own. git is asked there, since an identity may depend on the folder."""
    with suppress(FileNotFoundError):
        command = ["git", "config", "--list", "--null", "--show-origin"]
        listed = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).stdout
        fields = os.fsdecode(listed).split("\0")
        for origin, entry in zip(fields[::2], fields[1::2], strict=False):
            key, has_value, value = entry.partition("\n")
            if not re.search(r"[:/]\.git/(.*/)?config(\.worktree)?$", origin):
                yield key, value if has_value else "true"


def _entry(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'

    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    return f"[{section}{' ' + quoted(subsection) if subsection else ''}]\n\t{name} = {quoted(value)}\n"
