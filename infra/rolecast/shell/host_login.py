"""What a shell borrows from the host's login: terminal, network settings and ssh agent."""

import hashlib
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from rolecast import settings
from rolecast.errors import UsageError
from rolecast.net import trust
from rolecast.packages import host
from rolecast.packages.pip import pip_settings
from rolecast.shell.project import write_if_changed
from rolecast.spec.run import Mount

_FOLDER = "/run/rolecast"
#: Where Docker Desktop relays the agent in its virtual machine, for root's group. The host's own socket
#: cannot be mounted there.
_DESKTOP_AGENT = Path("/run/host-services/ssh-auth.sock")
_PASSED_ON = ["COLORTERM", "NO_COLOR", "EMAIL"]
_PASSED_ON += [f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")]
#: uv reads none of pip's settings. It gets the host's own, or else pip's.
_UV = {"UV_INDEX_URL": "PIP_INDEX_URL", "UV_EXTRA_INDEX_URL": "PIP_EXTRA_INDEX_URL"}
_UV |= {"UV_INSECURE_HOST": "PIP_TRUSTED_HOST", "UV_DEFAULT_INDEX": "", "UV_INDEX": ""}


@dataclass
class HostLogin:
    #: Proxies and indexes may hold passwords, so these values must stay off the command line.
    private: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    mounts: list[Mount] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)


def borrow(*, ssh_agent: bool, desktop: bool = False, remote: bool = False) -> HostLogin:
    """Returns what the container gets of this login. `desktop` and `remote` describe the engine."""
    pip = {f"PIP_{key.upper().replace('-', '_')}": value for key, value in pip_settings().items()}
    uv = {name: value for name, like in _UV.items() if (value := os.environ.get(name) or pip.get(like))}
    borrowed = HostLogin(host.proxies() | pip | uv)
    # The image need not know the host's kind of terminal.
    borrowed.env["TERM"] = "dumb" if os.environ.get("TERM", "dumb") == "dumb" else "xterm-256color"
    borrowed.env |= {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    if editor := (os.environ.get("VISUAL") or os.environ.get("EDITOR", "")).split():
        borrowed.env["ROLECAST_EDITOR"] = os.path.basename(editor[0])
    if not remote and (bundle := _bundle()):
        borrowed.mounts.append(Mount(bundle, f"{_FOLDER}/ca.pem", read_only=True))
        borrowed.env |= dict.fromkeys(trust.BUNDLE_VARIABLES, f"{_FOLDER}/ca.pem")
    if ssh_agent:
        borrowed.mounts.append(Mount(_DESKTOP_AGENT if desktop else find_agent(), f"{_FOLDER}/ssh-agent"))
        borrowed.groups = [0] if desktop else []
        borrowed.env["SSH_AUTH_SOCK"] = f"{_FOLDER}/ssh-agent"
    return borrowed


def _bundle() -> Path | None:
    """Returns a file of all that the host trusts. Off Linux, the engine's machine might not reach it."""
    if sys.platform != "linux":
        return None
    certificates = trust.merged()
    path = settings.cache_dir() / "shell" / f"ca-{hashlib.sha256(certificates).hexdigest()[:16]}.pem"
    write_if_changed(path, certificates)
    return path.resolve()


def find_agent() -> Path:
    """Returns the socket of the user's ssh agent."""
    socket = Path(os.environ.get("SSH_AUTH_SOCK", ""))
    if not socket.is_socket():
        raise UsageError("--ssh-agent: SSH_AUTH_SOCK names no socket", 'start an agent: eval "$(ssh-agent)".')
    return socket.resolve()
