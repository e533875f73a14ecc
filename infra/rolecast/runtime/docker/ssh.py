"""An engine on another machine, through the user's own ssh."""

import atexit
import shutil
import socket
import subprocess
import tempfile
import threading
from urllib.parse import unquote, urlsplit

from rolecast.errors import SurroundingsError, UsageError


def tunnel(url: str) -> str:
    """Returns the address of a local socket that relays each connection to `docker system dial-stdio` there.

    The SDK's own ssh transport has no real socket, which the streams of containers need.
    """
    parts = urlsplit(url)
    if not parts.hostname or parts.password or parts.path.strip("/"):
        raise UsageError("the engine's address is not of the form ssh://[USER@]HOST[:PORT]")
    if not shutil.which("ssh"):
        raise SurroundingsError(f"the engine at {url} needs ssh, which is not on PATH")
    options = [
        *(["-l", unquote(parts.username)] if parts.username else []),
        *([f"-p{parts.port}"] if parts.port else []),
    ]
    command = ["ssh", "-T", "-oConnectTimeout=30", *options, "--", parts.hostname, "docker system dial-stdio"]
    folder = tempfile.mkdtemp(prefix="rolecast-ssh-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/socket")
    listener.listen(64)

    def serve() -> None:
        while True:
            with listener.accept()[0] as connection:
                # It ends with its input. In a group of its own it outlives Ctrl-C, so that we can clean up.
                end = connection.fileno()
                ssh = subprocess.Popen(command, stdin=end, stdout=end, start_new_session=True)
            threading.Thread(target=ssh.wait, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    return f"unix://{folder}/socket"
