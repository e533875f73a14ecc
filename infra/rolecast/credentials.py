"""Recognises credentials in an image: in the files where programs keep them, and in variables."""

import fnmatch
import posixpath
import re
import tarfile
from collections.abc import Iterable, Mapping

from rolecast.errors import CheckError
from rolecast.masking import hide, is_secret

#: The check that reports them. A waiver of `CHECK[SUBJECT]` lets one through.
CHECK = "environment.leftovers"
#: Of a file, this many characters are looked at.
READ = 1 << 16
_ANYTHING, _LOGIN = r"\S", r"(?m)^[^#\n]*://(?:[^/\s:@$]*:[^/\s@$][^/\s@]*|[\w-]{16,})@"
_OF_GIT = rf"{_LOGIN}|(?i:extraheader\s*=.*authorization)"
#: Installing sshd makes these. Whoever has the image could pose as any of its containers.
_HOST_KEY = "/etc/ssh/ssh_host_"
#: For each file in a home or a checkout, what it holds if it has a credential.
_IN_HOMES = {
    ".ssh/*": "PRIVATE KEY",
    **{f".ssh/id_{kind}": _ANYTHING for kind in ("rsa", "dsa", "ecdsa", "ed25519")},
    ".netrc": _ANYTHING,
    ".git-credentials": _ANYTHING,
    ".config/git/credentials": _ANYTHING,
    ".gitconfig": _OF_GIT,
    ".git/config": _OF_GIT,
    ".pypirc": r"(?m)^\s*password",
    ".pip/pip.conf": _LOGIN,
    ".config/pip/pip.conf": _LOGIN,
    ".config/uv/uv.toml": _LOGIN,
    ".condarc": rf"{_LOGIN}|/t/[\w-]{{6}}",
    ".npmrc": r"_(?:authToken|password|auth)\s*=\s*[^$\s]",
    ".cargo/credentials*": "token",
    ".aws/credentials": _ANYTHING,
    ".config/gcloud/application_default_credentials.json": _ANYTHING,
    ".config/gh/hosts.yml": "oauth_token",
    ".docker/config.json": r'"(?:auth|identitytoken)"\s*:\s*"[^"]',
    ".kube/config": r"(?:client-key-data|token|password): *\S",
    ".cache/huggingface/token": _ANYTHING,
}
#: Patterns of paths, each with what such a file holds.
_FILES = {f"*/{name}": text for name, text in _IN_HOMES.items()} | {
    "/etc/apt/auth.conf": "password",
    "/etc/apt/auth.conf.d/*": "password",
    "/etc/apt/apt.conf.d/*": _LOGIN,
    "/etc/apt/sources.list": _LOGIN,
    "/etc/apt/sources.list.d/*": _LOGIN,
    "/etc/yum.repos.d/*": rf"{_LOGIN}|^password\s*=\s*[^$\s]",
    "/etc/pip.conf": _LOGIN,
    "/etc/environment": _LOGIN,
    "/etc/gitconfig": _OF_GIT,
    f"{_HOST_KEY}*_key": "PRIVATE KEY",
}
#: Published packages are unpacked in these folders. Their tests' keys and logins open nothing.
_OF_PACKAGES = r"/(?:(?:site|dist)-packages|node_modules|pkg/mod|registry/src)/"
#: A regular expression for all those paths.
PATHS = "|".join(
    [
        rf"(?=.*/\.)(?!.*{_OF_PACKAGES}).*/(?:" + "|".join(map(re.escape, _IN_HOMES)) + ")",
        *(re.escape(path) for path in _FILES if path.startswith("/etc/")),
    ]
).replace(r"\*", "[^/]*")
#: A command that prints at least those paths, each before a null byte. Some images lack `find`.
LISTING = r"""walk() {
  for path in "$1"/* "$1"/.[!.]*; do
    [ -e "$path" ] || continue
    case $path in /proc | /sys | /dev) continue ;; /etc/* | */.*) printf '%s\0' "$path" ;; esac
    [ ! -d "$path" ] || [ -L "$path" ] || walk "$path"
  done
}
if command -v find > /dev/null; then find / -xdev \( -path '/etc/*' -o -path '*/.*' \) -print0
else walk ''; fi"""


def files_among(texts: Mapping[str, str]) -> list[str]:
    """Returns the paths of the files that hold credentials. `texts` has those that match PATHS."""
    return sorted(
        path
        for path, text in texts.items()
        if any(fnmatch.fnmatchcase(path, glob) and re.search(_FILES[glob], text[:READ]) for glob in _FILES)
    )


def files_in(layer: tarfile.TarFile) -> list[str]:
    """Returns the paths of a layer's files that hold credentials."""
    files = ((posixpath.normpath(f"/{each.name.lstrip('/')}"), each) for each in layer if each.isfile())
    suspects = ((path, layer.extractfile(each)) for path, each in files if re.fullmatch(PATHS, path))
    return files_among({path: file.read(READ).decode(errors="replace") for path, file in suspects if file})


def variables_among(env: Mapping[str, str]) -> list[str]:
    """Returns the names of the variables that hold credentials. GPG_KEY is a public key's fingerprint."""
    found = [name for name, value in env.items() if is_secret(name, value) or hide(value) != value]
    return [name for name in found if name not in ("GPG_KEY", "GPG_KEYS")]


def waiver_of(subject: str) -> str:
    return f"{CHECK}[{subject}]"


def fix_for(subject: str) -> str:
    cure = "Revoke it, and pass it under `secrets`."
    if subject.startswith(_HOST_KEY):
        cure = "Delete it in the role that installs sshd, and run `ssh-keygen -A` when a container starts."
        subject = f"{_HOST_KEY}*"
    return (
        f"{cure} If it is harmless, say why in the spec: "
        f'`verify: {{waive: {{"{waiver_of(subject)}": REASON}}}}`.'
    )


def refuse(where: str, subjects: Iterable[str], waivers: Iterable[str]) -> None:
    """Raises for the first of these files and variables that no waiver names."""
    named = [".*".join(map(re.escape, each.split("*"))) for each in waivers if each.startswith(f"{CHECK}[")]
    for subject in subjects:
        if not any(re.fullmatch(pattern, waiver_of(subject)) for pattern in named):
            place = subject if subject.startswith("/") else f"the variable {subject}"
            raise CheckError(f"{where} would leave a credential in the image, in {place}", fix_for(subject))
