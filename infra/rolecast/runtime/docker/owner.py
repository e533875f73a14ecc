"""Names that say which process made a container, an image or a folder, so that others can tell if it died."""

import hashlib
import os
import re
import socket
import time
import uuid
from contextlib import suppress

#: After this many seconds, a process that cannot be seen from here counts as dead.
LONGEST_LIFE = 24 * 3600
_NAME = re.compile(r"1-(?P<place>[0-9a-f]{12})-(?P<pid>[1-9]\d{0,8})-(?P<made>\d+)-[0-9a-f]+", re.ASCII)


def owned_name(pid: int | None = None) -> str:
    """Returns a new name for this process, or for `pid`. It is a valid tag, and begins with its version."""
    return f"1-{_place()}-{pid or os.getpid()}-{int(time.time())}-{uuid.uuid4().hex[:12]}"


def is_abandoned(name: str) -> bool:
    """Returns whether a name came from `owned_name` in a process that has ended."""
    if not (match := _NAME.fullmatch(name)):
        return False
    if match["place"] != _place():
        return time.time() - int(match["made"]) > LONGEST_LIFE
    try:
        os.kill(int(match["pid"]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _place() -> str:
    """Returns a hash of this machine and container, within which a process id has one meaning."""
    facts = [socket.gethostname()]
    with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as boot:
        facts += [boot.read(), os.readlink("/proc/self/ns/pid")]
    return hashlib.sha256(" ".join(facts).encode()).hexdigest()[:12]
