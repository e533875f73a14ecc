"""Holds to the lock whatever Ansible's own HTTP client fetches, and notes it for the next lock.

It runs inside modules, in a sandbox or on the controller. Python 3.8's standard library only.
"""

from __future__ import annotations

import contextlib
import email.message
import glob
import hashlib
import json
import os
import posixpath
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any
from urllib.error import URLError
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.response import addinfourl

#: On the controller, this variable names the file of pins.
PINS_VARIABLE = "ROLECAST_CONDA_LOCK"


def install(request: Any, pins_in_sandbox: str) -> None:
    """Wraps `open` of Ansible's class Request."""
    original = request.open

    def open_pinned(self: Any, method: str, url: str, *args: Any, **options: Any) -> Any:
        path, url = os.environ.get(PINS_VARIABLE, pins_in_sandbox), str(url)
        is_remote = urlsplit(url).scheme in ("http", "https", "ftp") and not options.get("unix_socket")
        if not (is_remote and os.path.exists(path)) or (path == pins_in_sandbox and _is_own_service(url)):
            return original(self, method, url, *args, **options)
        with open(path) as file:
            lock = json.load(file)
        if method.upper() == "GET":
            return _get(lock, url, lambda **more: original(self, method, url, *args, **{**options, **more}))
        if lock["offline"]:
            raise URLError(f"a {method} request is not in the lock")
        return original(self, method, url, *args, **options)

    request.open = open_pinned


def identity(url: str) -> tuple[str, str]:
    """Returns a lock's name for an address, and a hash of its server. The query may be a token."""
    parts = urlsplit(url)
    name = quote(parts.path or "/", safe="/%+~@:,=") + (f"?{_hashed(parts.query)}" if parts.query else "")
    return name, _hashed(parts.netloc.rpartition("@")[2])


def is_pin_of(pin: dict[str, Any], name: str, server: str) -> bool:
    """Says whether a pin is for this file. A name with a secret is hashed, and old locks have no server."""
    return pin["name"] in (name, _hashed(name)) and pin["group"] in ("", server)


def _get(lock: dict[str, Any], url: str, fetch: Callable[..., Any]) -> Any:
    """Returns the response: the locked file if it is at hand, or else a download that has been hashed."""
    name, server = identity(url)
    pins = [pin for pin in lock["files"] if pin["kind"] == "url"]
    own = [pin for pin in pins if is_pin_of(pin, name, server)]
    namesakes = [pin for pin in pins if posixpath.basename(pin["name"]) == posixpath.basename(name)]
    task = str(getattr(sys.modules.get("ansible.module_utils.basic"), "_ANSIBLE_ARGS", "")).lower()
    stated = [pin for pin in namesakes if pin["sha256"] in task]
    if pin := next((pin for pin in stated or own if pin["path"]), None):
        response, sha256, file = _replayed(url, pin), pin["sha256"], pin["file"]
    else:
        if lock["offline"] and not ((own or namesakes) and lock["proxies"] is not None):
            raise URLError(f"{name} is not in the lock")
        with _proxies(lock["proxies"] if lock["offline"] else None):
            response = fetch(use_proxy=True) if lock["offline"] else fetch()
        if response.getcode() not in (200, None):  # ftp has no status
            return response
        response, sha256, file = _spooled(response)
        if own and all(pin["sha256"] != sha256 for pin in own):
            raise URLError(f"refused url {name}: its sha256 should be {own[0]['sha256']}, but is {sha256}")
        if lock["offline"] and all(pin["sha256"] != sha256 for pin in pins):
            raise URLError(f"{name} is not in the lock")
    entry = {"kind": "url", "name": name, "version": "", "sha256": sha256, "file": file}
    with open(os.open(lock["receipts"], os.O_WRONLY | os.O_APPEND | os.O_CREAT), "a") as log:
        with contextlib.suppress(PermissionError):  # the next task may run as another user
            os.fchmod(log.fileno(), 0o666)
        print(json.dumps({**entry, "group": server, "url": url}), file=log)
    return response


def _replayed(url: str, pin: dict[str, Any]) -> addinfourl:
    """Returns a response with a locked file. Its address ends as the one did to which it was redirected."""
    body, headers = open(pin["path"], "rb"), email.message.Message()  # noqa: SIM115
    is_json = body.read(64).lstrip().startswith((b"{", b"["))
    body.seek(0)
    headers["Content-Type"] = "application/json" if is_json else "application/octet-stream"
    headers["Content-Length"] = str(os.path.getsize(pin["path"]))
    headers.add_header("Content-Disposition", "attachment", filename=pin["file"])
    return addinfourl(body, headers, url if pin["file"] == _file_in(url) else urljoin(url, pin["file"]), 200)


def _spooled(response: Any) -> tuple[addinfourl, str, str]:
    """Reads a response to its end. Returns one like it, the body's SHA-256 and the file's name."""
    body: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
    hashed, headers = hashlib.sha256(), response.info()
    size = getattr(response, "length", None) or 0
    reporting = getattr(sys.modules.get("ansible.module_utils.basic"), "_rolecast_reporting", None)
    with response, reporting() if reporting else contextlib.nullcontext(dict) as report:
        while chunk := response.read(1 << 18):
            body.write(chunk)
            hashed.update(chunk)
            report(verb="downloading", received=body.tell(), size=size)
        if getattr(response, "length", None):
            raise URLError(f"Incomplete read: {response.length} bytes are missing")
    body.seek(0)
    file = posixpath.basename(headers.get_filename() or "").strip(".") or _file_in(response.geturl())
    return addinfourl(body, headers, response.geturl(), response.getcode()), hashed.hexdigest(), file


def _file_in(url: str) -> str:
    return posixpath.basename(unquote(urlsplit(url).path)).strip(".") or "index.html"


@contextlib.contextmanager
def _proxies(variables: dict[str, str] | None) -> Iterator[None]:
    """Makes these the only proxy variables for the length of the block. None leaves them as they are.

    The process also takes the name by which a sandbox's gateway knows its clients.
    """
    if variables is None:
        yield
        return
    before = {name: os.environ.pop(name) for name in [*os.environ] if name.lower().endswith("_proxy")}
    os.environ.update(variables)
    own_name = _rename("rolecast-fetch")
    try:
        yield
    finally:
        _rename(own_name)
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _rename(name: str) -> str:
    """Gives this process another name, where the system has /proc, and returns the former."""
    with contextlib.suppress(OSError), open("/proc/self/comm", "r+b", buffering=0) as file:
        former = file.read().rstrip().decode(errors="replace")
        file.write(name.encode())
        return former
    return ""


def _is_own_service(url: str) -> bool:
    """Returns whether a process of this sandbox listens at an address. Its answers are no downloads."""
    parts = urlsplit(url)
    if parts.hostname not in ("localhost", "127.0.0.1", "0.0.0.0", "::1", os.uname().nodename):
        return False
    port, rows = f":{parts.port or (443 if parts.scheme == 'https' else 80):04X}", []
    for table in glob.glob("/proc/net/tcp*"):
        with open(table) as file:
            rows += [row for row in map(str.split, file) if row[1].endswith(port) and row[3] == "0A"]
    for process in glob.glob("/proc/[0-9]*"):
        try:
            files = {os.readlink(path) for path in glob.glob(f"{process}/fd/*") if os.path.lexists(path)}
        except OSError:  # another user's, so the socket's owner has to do
            files = set()
        with contextlib.suppress(OSError), open(f"{process}/status") as file:
            uid = file.read().partition("Uid:")[2].split()[0]
            if any(f"socket:[{row[9]}]" in files or (not files and row[7] == uid != "0") for row in rows):
                return True
    return False


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
