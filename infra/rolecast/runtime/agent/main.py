"""Reads rolecast's requests, a line of JSON each, and answers them."""

from __future__ import annotations

import contextlib
import fcntl
import gc
import glob
import json
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from rolecast.runtime.agent.archive import answer
from rolecast.runtime.agent.caches import Caches
from rolecast.runtime.agent.carried import AptLists, Carried
from rolecast.runtime.agent.files import CHUNK, delete, fingerprints
from rolecast.runtime.agent.processes import end_orphans
from rolecast.runtime.agent.trust import follow_bundles
from rolecast.runtime.agent.watch import Watch

_F_SETPIPE_SZ = 1031


def serve(epoch: int) -> None:
    with contextlib.suppress(OSError):  # with room in the pipe, reading goes on while rolecast hashes
        fcntl.fcntl(1, _F_SETPIPE_SZ, 4 * CHUNK)
    sys.stdout = open(1, "w", buffering=CHUNK // 4, closefd=False)  # noqa: SIM115
    gc.disable()  # the listings hold no cycles, and each pass would go through them
    watch, carried, caches = Watch(epoch), Carried(), Caches()

    def unlink_caches() -> dict[str, Any]:
        end_orphans()  # a compiler's daemon may still be writing
        return caches.unlink()

    requests: dict[str, Callable[..., dict[str, Any]]] = {
        "start": watch.start,
        "end_orphans": end_orphans,
        "compare": watch.compare,
        "layer": watch.layer,
        "wheel": watch.wheel,
        "whole": watch.whole,
        "save_carried": carried.save,
        "restore_carried": carried.restore,
        "save_lists": AptLists().save,
        "open_caches": caches.open,
        "link_caches": caches.link,
        "unlink_caches": unlink_caches,
        "settle_caches": caches.settle,
        "bound_caches": caches.bound,
        "follow_bundles": follow_bundles,
        "fingerprints": lambda paths: {"found": fingerprints(paths)},
        "read": _read,
        "delete": _delete,
    }
    for line in sys.stdin:
        name, arguments = json.loads(line)
        if name == "connect":
            _connect(**arguments)
            continue
        try:
            answer(requests[name](**arguments))
        except (OSError, ValueError) as error:
            answer({"error": str(error), "errno": getattr(error, "errno", None)})


def _connect(address: str, password: str) -> None:
    """Sends all later answers to rolecast's socket, if that can be reached from here."""
    with socket.socket(socket.AF_UNIX) as line:
        connected = line.connect_ex(address) == 0
        if connected:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * CHUNK)
            line.sendall(password.encode())
        answer({"connected": connected})
        if connected:
            os.dup2(line.fileno(), 1)


def _read(paths: list[str]) -> dict[str, Any]:
    """Answers with the text of each of these files that exists. A path may be a shell's pattern."""
    texts = {}
    matches = (each for path in paths for each in ([path] if os.path.exists(path) else glob.glob(path)))
    for path in filter(os.path.isfile, matches):
        with open(path, errors="replace") as file:
            texts[path] = file.read()
    return {"texts": texts}


def _delete(paths: list[str]) -> dict[str, Any]:
    for path in paths:
        delete(path)
    return {}
