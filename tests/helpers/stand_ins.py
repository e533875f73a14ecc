"""A scripted web server on loopback, and images made of a few given files."""

import io
import tarfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rolecast.net import http
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.runtime.docker.load import loaded


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.files.get(self.path, 404)
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.reply(b"", status=answer)
        else:
            self.reply(answer, {"Content-Length": len(answer)})

    def reply(self, body, headers=None, status=200):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    """Answers each path in `files` with bytes, a status or a function, or with a list of these in turn."""
    monkeypatch.setattr(http, "PAUSES", (0,) * len(http.PAUSES))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def layer():
    """Makes a tar archive. A file is its content, or a dictionary of TarInfo's attributes and "data"."""

    def make(files):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, given in files.items():
                attributes = dict(given) if isinstance(given, dict) else {"data": given}
                data = attributes.pop("data", b"")
                data = data.encode() if isinstance(data, str) else data
                member = tarfile.TarInfo(name)
                for attribute, value in {"size": len(data), **attributes}.items():
                    setattr(member, attribute, value)
                tar.addfile(member, io.BytesIO(data))
        return archive.getvalue()

    return make


@pytest.fixture
def image(engine, layer, tmp_path):
    """Loads an image of these layers, and gives its reference. Its blobs are in tmp_path/"blobs"."""
    store = Store(tmp_path)
    with ExitStack() as images:

        def make(*layers, on=None, **config):
            made = Image.of(engine.inspect(on), 0) if on else Image(engine.platform, 0, config=config)
            for files in layers:
                made = made.with_layer(store.add([layer(files)]), "test")
            return images.enter_context(loaded(engine, store, made))

        yield make
