"""What a shell borrows from the host's login: terminal, network settings and ssh agent."""

import hashlib
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from rolecast import settings
from rolecast.atomic import write_file
from rolecast.errors import UsageError
from rolecast.net import trust
from rolecast.packages import host
from rolecast.packages.pip import pip_settings
from rolecast.runtime.docker.identity import is_remote
from rolecast.runtime.docker.terminal import mount_option

_FOLDER = "/run/rolecast"
#: Where Docker Desktop relays the agent in its virtual machine, for root's group. The host's own socket
#: cannot be mounted there.
_DESKTOP_AGENT = Path("/run/host-services/ssh-auth.sock")


@dataclass
class HostLogin:
    #: Proxies and indexes may hold passwords, so these values must stay off the command line.
    private: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    mounts: list[str] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)

    @property
    def options(self) -> list[str]:
        return [
            *(f"--env={name}" for name in self.private),
            *(f"--env={name}={value}" for name, value in self.env.items()),
            *(f"--mount={mount}" for mount in self.mounts),
            *(f"--group-add={gid}" for gid in self.groups),
        ]


def borrow(*, ssh_agent: bool, desktop: bool = False) -> HostLogin:
    """Returns what the container gets of this login. `desktop` says that the engine is Docker Desktop."""
    borrowed = HostLogin()
    borrowed.private = {
        name: value for name, value in host.environment(0).items() if name.lower().endswith("_proxy")
    }
    borrowed.private |= {
        f"PIP_{key.upper().replace('-', '_')}": value for key, value in pip_settings().items()
    }
    # The image need not know the host's kind of terminal.
    borrowed.env["TERM"] = "dumb" if os.environ.get("TERM", "dumb") == "dumb" else "xterm-256color"
    borrowed.env |= {name: os.environ[name] for name in ("COLORTERM", "NO_COLOR") if name in os.environ}
    if not is_remote() and (bundle := _bundle()):
        borrowed.mounts.append(mount_option(bundle, f"{_FOLDER}/ca.pem", read_only=True))
        borrowed.env |= dict.fromkeys(trust.BUNDLE_VARIABLES, f"{_FOLDER}/ca.pem")
    if ssh_agent:
        socket = _DESKTOP_AGENT if desktop else find_agent()
        borrowed.mounts.append(mount_option(socket, f"{_FOLDER}/ssh-agent"))
        borrowed.groups = [0] if desktop else []
        borrowed.env["SSH_AUTH_SOCK"] = f"{_FOLDER}/ssh-agent"
    return borrowed


def _bundle() -> Path | None:
    """Returns a file of all that the host trusts. Off Linux, the engine's machine might not reach it."""
    if sys.platform != "linux":
        return None
    certificates = trust.merged()
    path = settings.cache_dir() / "shell" / f"ca-{hashlib.sha256(certificates).hexdigest()[:16]}.pem"
    if not path.exists():
        write_file(path, [certificates])
        path.chmod(0o644)
    return path.resolve()


def find_agent() -> Path:
    """Returns the socket of the user's ssh agent."""
    socket = Path(os.environ.get("SSH_AUTH_SOCK", ""))
    if not socket.is_socket():
        raise UsageError("--ssh-agent: SSH_AUTH_SOCK names no socket", 'start an agent: eval "$(ssh-agent)".')
    return socket.resolve()
