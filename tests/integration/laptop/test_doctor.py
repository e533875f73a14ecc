"""`rolecast doctor`. Every mirror that it is given is a server on loopback."""

import json
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rolecast.doctor.machine import disk_finding
from support import docker, rolecast

PODMAN = {"Version": "4.3.1", "Components": [{"Name": "Podman Engine"}]}
CONTAINERD = {"Driver": "overlayfs", "DriverStatus": [["driver-type", "io.containerd.snapshotter.v1"]]}


@contextmanager
def serving(answers, certificate=None):
    """Answers the paths that end in a key of `answers`. Gives its address, and the paths asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            body = next((body for end, body in answers.items() if self.path.endswith(end)), None)
            self.send_response(404 if body is None else 200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def doctor(tmp_path):
    """Gives the status, the document, and the checks by their ids."""
    with serving({}) as (empty, _):
        quiet = {
            "HOME": str(tmp_path),
            "ROLECAST_CACHE_DIR": str(tmp_path / "cache"),
            "ROLECAST_DEBIAN_MIRROR": f"http://{empty}/debian",
            "CONDA_CHANNEL_ALIAS": f"http://{empty}",
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_INDEX_URL": "",
            "PIP_EXTRA_INDEX_URL": "",
            "no_proxy": "127.0.0.1",
        }

        def call(*words, **env):
            done = rolecast("doctor", "--json", *words, env=quiet | env)
            document = json.loads(done.stdout)
            assert "secret" not in done.stdout + done.stderr
            assert all(check["fix"] for check in document["checks"] if check["status"] in ("warn", "fail"))
            return done.returncode, document, {check["id"]: check for check in document["checks"]}

        yield call


def test_the_engine_is_named_and_each_mirror_is_asked(doctor, tmp_path):
    with serving({"/pip/": "", "/repodata.json": {}, "/InRelease": "unsigned"}) as (address, asked):
        url = f"http://ann:secret@{address}"
        env = {"ROLECAST_DEBIAN_MIRROR": f"{url}/debian", "CONDA_CHANNEL_ALIAS": url}
        status, document, checks = doctor(PIP_INDEX_URL=f"{url}/simple", **env)
    assert document["engine"]["version"] == docker("version", "--format={{.Server.Version}}").stdout.strip()
    assert sorted(asked) == [
        "/conda-forge/noarch/repodata.json",
        "/debian/dists/trixie/InRelease",
        "/simple/pip/",
    ]
    assert {checks[name]["status"] for name in ("engine", "mirror.pip", "mirror.conda", "certificates")} == {
        "pass"
    }
    assert status == 4 and "no valid signature" in checks["mirror.debian"]["cause"]
    assert "free for" in checks["disk.cache"]["cause"] and not (tmp_path / "cache").exists()


def test_every_fault_is_told_at_once(doctor, tmp_path):
    (tmp_path / "file").write_text("no certificate")
    status, document, checks = doctor(
        DOCKER_HOST=f"unix://{tmp_path}/absent",
        ROLECAST_CACHE_DIR=str(tmp_path / "file/cache"),
        GIT_SSL_CAINFO=str(tmp_path / "file"),
        SOURCE_DATE_EPOCH="yesterday",
    )
    assert (status, document["ok"], document["engine"]) == (4, False, None)
    assert "there is no socket" in checks["engine"]["cause"]
    assert "GIT_SSL_CAINFO" in checks["certificates"]["fix"]
    assert "cannot write" in checks["disk.cache"]["cause"]
    assert "404" in checks["mirror.conda"]["cause"]
    assert (checks["settings"]["status"], checks["mirror.pip"]["status"]) == ("fail", "skip")


def test_an_untrusted_certificate_and_a_silent_engine(doctor, tmp_path):
    pem = tmp_path / "server.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    with serving({"/pip/": ""}, pem) as (address, _), socket.create_server(("127.0.0.1", 0)) as silent:
        index, engine = f"https://{address}/simple", f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "SSL_CERT_FILE" in doctor(PIP_INDEX_URL=index)[2]["mirror.pip"]["fix"]
        _, _, checks = doctor(PIP_INDEX_URL=index, REQUESTS_CA_BUNDLE=str(tmp_path / "absent"))
        assert "absent" in checks["mirror.pip"]["cause"]
        assert "no answer within 0.5 s" in doctor("--timeout=0.5", DOCKER_HOST=engine)[2]["engine"]["cause"]


@pytest.mark.parametrize(
    ("version", "info", "expected", "warnings"),
    [
        ({}, CONTAINERD, ("docker", "containerd", False), []),
        (
            PODMAN,
            {"Driver": "vfs", "SecurityOptions": ["name=rootless"]},
            ("podman", "podman", True),
            ["storage"],
        ),
        (
            {"ApiVersion": "1.40"},
            {"SecurityOptions": ["name=userns"]},
            ("docker", "classic", False),
            ["version", "users"],
        ),
    ],
)
def test_other_engines_are_told_apart_by_their_answers(doctor, version, info, expected, warnings):
    version = {"Version": "29.0.0", "ApiVersion": "1.41", "Os": "linux", "Arch": "arm64"} | version
    with serving({"/version": version, "/info": info}) as (address, _):
        _, document, checks = doctor(DOCKER_HOST=f"tcp://{address}")
    engine = document["engine"]
    assert (engine["kind"], engine["store"], engine["rootless"]) == expected
    assert engine["remote"] and checks["disk.engine"]["status"] == "skip"
    warned = [
        name for name, check in checks.items() if check["status"] == "warn" and name.startswith("engine")
    ]
    assert warned == [f"engine.{name}" for name in warnings]


def test_the_native_runtime_is_examined_and_fails_only_where_it_would_be_used(doctor, tmp_path):
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/absent"}
    _, document, checks = doctor("--runtime=native", **no_engine)
    statuses = [checks[name]["status"] for name in ("engine", "native.sandbox")]
    assert (document["runtime"], statuses) == ("native", ["skip", "pass"])
    assert doctor(**no_engine)[2]["engine"]["status"] == "fail"
    for words, status in [(["--runtime=native"], "fail"), ([], "skip")]:
        missing = doctor(*words, PATH=str(tmp_path))[2]["native.bwrap"]
        assert missing["status"] == status and "bubblewrap" in missing["fix"]


def test_little_room_warns_and_none_fails():
    statuses = [disk_finding("disk.cache", Path("/"), int(gb * 10**9), "prune").status for gb in (0.5, 5, 50)]
    assert statuses == ["fail", "warn", "pass"]
