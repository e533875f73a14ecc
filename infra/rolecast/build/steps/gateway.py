"""An HTTP proxy for a sandbox that has no network. It serves only the package managers.

They need it for locked files that the controller cannot find alone, since a lock holds no addresses.
What they take through it is checked against the lock. runtime/agent/relay.py is the sandbox's end, and
refuses every other process.
"""

import base64
import http.client
import shutil
import socket
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import requests

from rolecast.errors import SurroundingsError
from rolecast.net import http as web
from rolecast.packages import host
from rolecast.runtime import STDOUT, Process, Sandbox
from rolecast.runtime.agent import relay
from rolecast.runtime.paths import GATEWAY_PORT

_HOP_BY_HOP = ("connection", "keep-alive", "proxy-connection", "proxy-authorization", "transfer-encoding")


def open_gateway(sandbox: Sandbox, python: str) -> Process:
    """Starts the gateway, which serves until the sandbox ends or the result is closed."""
    argv = [python, "-I", "-S", "-c", Path(relay.__file__).read_text(), str(GATEWAY_PORT)]
    process = sandbox.spawn(argv, user="0")
    chunks = (data for channel, data in process.frames() if channel == STDOUT)
    if not next(chunks, None):
        raise SurroundingsError("cannot start the proxy for the locked packages in the container")

    def connect() -> socket.socket:
        ours, theirs = socket.socketpair()
        threading.Thread(target=_serve, args=[theirs], daemon=True).start()
        return ours

    def work() -> None:
        with suppress(OSError, SurroundingsError):  # the sandbox has ended
            relay.Multiplexer(process.write).receive(chunks, connect)

    threading.Thread(target=work, daemon=True).start()
    return process


def _serve(line: socket.socket) -> None:
    with line, suppress(Exception):  # the client reports an answer that was cut short
        _Proxy(line, ("sandbox", 0), None)  # type: ignore[arg-type]


def _upstream(url: str) -> str | None:
    """Returns the host's own proxy for an address, if it has one."""
    proxies = {name.removesuffix("_proxy"): value for name, value in host.proxies().items()}
    is_direct = requests.utils.should_bypass_proxies(url, proxies.get("no"))
    proxy = None if is_direct else requests.utils.select_proxy(url, proxies)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


class _Proxy(BaseHTTPRequestHandler):
    """Answers one request on each connection."""

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        headers = {k: v for k, v in self.headers.items() if k.lower() not in _HOP_BY_HOP}
        options = {"headers": headers, "allow_redirects": False, "proxies": {"http": _upstream(self.path)}}
        try:
            response = web.request(self.command, self.path, None, **options)
        except requests.RequestException:
            self.send_error(502, "The server is out of reach")
            return
        with response:
            self.send_response_only(response.status_code, response.reason)
            for name, value in response.headers.items():
                if name.lower() not in _HOP_BY_HOP:
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            shutil.copyfileobj(response.raw, self.wfile, relay.CHUNK)

    do_HEAD = do_GET

    def do_CONNECT(self) -> None:
        proxy = urlsplit(_upstream(f"https://{self.path}") or "")
        server = http.client.HTTPConnection(proxy.netloc.rpartition("@")[2] or self.path, timeout=web.STALL)
        if proxy.netloc:
            login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
            server.set_tunnel(
                self.path, headers={"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}
            )
        with closing(server):
            try:
                server.connect()
            except OSError:
                self.send_error(502, "The server is out of reach")
                return
            self.send_response_only(200)
            self.end_headers()
            server.sock.settimeout(None)
            threading.Thread(target=_pour, args=[self.connection, server.sock], daemon=True).start()
            _pour(server.sock, self.connection)


def _pour(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(relay.CHUNK):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
