"""A real registry on loopback, and a front for it that notes each request and can answer in its place."""

import functools
import http.client
import json
import re
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support import docker, rolecast

USER, PASSWORD = "builder", "open sesame"
_HTPASSWD = "builder:$2b$04$wXqnc4qchSpC3cgN0aVxLeobpdFw0PZciNWYQACRWLxHQmPb2m2Ni"
#: The server goes when its input ends, however the tests do.
_SERVE = 'echo "$1" > /tmp/config; echo "$2" > /tmp/htpasswd; docker-registry serve /tmp/config & read _'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def self_signed(path):
    """Writes a key, and a certificate for 127.0.0.1 that is its own authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    return path


def wait_for(port):
    deadline = time.monotonic() + 120
    while True:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        assert time.monotonic() < deadline, f"nothing listens on port {port}"
        time.sleep(0.1)


@contextmanager
def registry_server(password=False):
    """Gives its host and port."""
    name = f"rolecast-test-registry-{(port := free_port())}"
    done = rolecast("build", Path(__file__).with_name("registry_image"), "--no-verify", "--image", name)
    assert done.returncode == 0, done.stderr
    config = {
        "version": "0.1",
        "log": {"level": "error"},
        "storage": {"filesystem": {"rootdirectory": "/tmp/registry"}},
        "http": {"addr": f"127.0.0.1:{port}"},
        **({"auth": {"htpasswd": {"realm": "tests", "path": "/tmp/htpasswd"}}} if password else {}),
    }
    command = [
        "docker",
        "run",
        "--rm",
        "--pull=never",
        "-i",
        "--network=host",
        name,
        "sh",
        "-c",
        _SERVE,
        "sh",
    ]
    try:
        with subprocess.Popen(
            [*command, json.dumps(config), _HTPASSWD], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        ):
            wait_for(port)
            yield f"127.0.0.1:{port}"
    finally:
        docker("rmi", "--force", *done.stdout.split())


class Front(ThreadingHTTPServer):
    """`tamper(request, answer)` gives each status, headers and body. `answer()` asks the registry."""

    def __init__(self, registry, certificate=None, client_authority=None):
        """`registry` is a real one's host and port, or a `MemoryRegistry`."""
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            if client_authority:
                context.load_verify_locations(client_authority)
                context.verify_mode = ssl.CERT_REQUIRED
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.registry, self.host = registry, f"127.0.0.1:{self.server_port}"
        self.tamper = lambda request, answer: answer()
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def seen(self, pattern):
        return [line for line in self.requests if re.search(pattern, line)]

    @property
    def layers_sent(self):
        return self.seen(r"^PUT .* gzip$")

    @property
    def layers_fetched(self):
        return self.seen(r"^GET .* gzip$")


class _Handler(BaseHTTPRequestHandler):
    #: So that a TLS greeting gets a status line, on which containerd goes over to plain HTTP.
    default_request_version = "HTTP/1.0"

    def _serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.body = sent
        status, headers, body = self.server.tamper(self, functools.partial(self._ask_registry, sent))
        is_layer = b"\x1f\x8b" in (sent[:2], body[:2])
        self.server.requests.append(f"{self.command} {self.path}{' gzip' if is_layer else ''}")
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def _ask_registry(self, sent):
        if callable(self.server.registry):
            return self.server.registry(self)
        connection = http.client.HTTPConnection(self.server.registry)
        try:
            asked = {name: ", ".join(self.headers.get_all(name)) for name in self.headers}
            connection.request(self.command, self.path, sent, asked)
            response = connection.getresponse()
            headers = {k: v for k, v in response.getheaders() if k not in ("Transfer-Encoding", "Connection")}
            return response.status, headers, response.read()
        finally:
            connection.close()

    def log_message(self, *_):
        pass

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _serve
