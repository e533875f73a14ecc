"""Debian 13's engines, run from a folder beside the machine's own daemon. It takes root."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from private_engine import bridge, remove_containers
from registry_servers import free_port, registry_server, wait_for
from support import docker

HERE = Path(__file__).parent
_INSTALL = """exec 3>&1 >&2; export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --no-install-recommends containerd docker-cli docker.io openssh-server podman runc uidmap
useradd --uid 4242 --create-home builder; echo builder:3000000:65536 | tee /etc/subuid > /etc/subgid
tar -c --one-file-system --exclude=./var/lib/apt --exclude=./usr/share/doc -C / . >&3"""
_AS_BUILDER = "setpriv --reuid=4242 --regid=4242 --clear-groups env HOME=$PWD XDG_RUNTIME_DIR=$PWD/run"
_KEYS = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=tests \
  -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem; cp cert.pem ca.pem
ssh-keygen -q -t ed25519 -N '' -f ssh-key; mkdir /run/sshd; ln -s "$PWD/socket" /run/docker.sock
"""
_SSHD = """/usr/sbin/sshd -f /dev/null -h "$PWD/ssh-key" -o ListenAddress=127.0.0.1:{port} -o StrictModes=no \
  -o AuthorizedKeysFile="$PWD/ssh-key.pub" -o PasswordAuthentication=no
"""
_PODMAN = """[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
"""


@pytest.fixture(scope="session")
def server():
    with registry_server() as host:
        yield host


@pytest.fixture(scope="session")
def root(base_image):
    with engines_root(base_image) as folder:
        yield folder


@contextmanager
def engines_root(base_image):
    """A root file system with the engines. It is made in a plain container, which spares writing a layer."""
    run = ["docker", "run", "--rm", "--pull=never", "--network=host", "--log-driver=none", base_image]
    with tempfile.TemporaryDirectory(prefix="engines-") as folder:
        with subprocess.Popen([*run, "sh", "-ec", _INSTALL], stdout=subprocess.PIPE) as export:
            subprocess.run(["tar", "--numeric-owner", "-xC", folder], stdin=export.stdout, check=True)
        assert export.returncode == 0
        yield folder


@pytest.fixture
def folder():
    """A socket's path holds about 100 bytes, which rules out pytest's folders."""
    with tempfile.TemporaryDirectory(prefix="engine-", dir="/tmp") as path:
        yield Path(path)


_SLOW = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("classic", "podman", "tls", "ssh")]


@pytest.fixture(params=["containerd", "rootless-podman", *_SLOW])
def engine(request, root, folder, server):
    """Returns its kind, and the environment that leads to it."""
    kind, host = request.param, f"unix://{folder}/socket"
    with ExitStack() as stack:
        if "podman" in kind:
            (folder / "containers.conf").write_text(_PODMAN)
            service = f"podman --root $PWD/data system service --time 0 {host}"
            plain = f'[[registry]]\nlocation = "{server}"\ninsecure = true\n'  # Docker assumes so on loopback
            (folder / "registries.conf").write_text(plain)
            settings = "CONTAINERS_CONF=$PWD/containers.conf CONTAINERS_REGISTRIES_CONF=$PWD/registries.conf"
            if kind == "rootless-podman":
                settings = f"mkdir run; chown -R 4242:4242 .; {_AS_BUILDER} {settings}"
            stack.enter_context(_running(root, folder, f"{settings} {service}"))
        else:
            ports = stack.enter_context(dockerd(root, folder, containerd=kind in ("containerd", "ssh")))
        if kind == "tls":
            files = ",".join(f"{name}={folder}/{name}.pem" for name in ("ca", "cert", "key"))
            endpoint = f"host=tcp://127.0.0.1:{ports['tls']},{files}"
            docker("--config", folder / "client", "context", "create", "far", "--docker", endpoint)
            docker("--config", folder / "client", "context", "use", "far")
            yield kind, {"DOCKER_CONFIG": str(folder / "client"), "DOCKER_CONTEXT": "", "DOCKER_HOST": ""}
        elif kind == "ssh":
            wait_for(ports["ssh"])
            options = (
                f"-i {folder}/ssh-key -oUserKnownHostsFile={folder}/hosts -oStrictHostKeyChecking=accept-new"
            )
            (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F none -q {options} "$@"\n')
            (folder / "ssh").chmod(0o755)
            path = f"{folder}:{os.environ['PATH']}"
            yield kind, {"DOCKER_HOST": f"ssh://root@127.0.0.1:{ports['ssh']}", "PATH": path}
        else:
            yield kind, {"DOCKER_HOST": host}


@contextmanager
def dockerd(root, folder, containerd):
    ports = {"tls": free_port(), "ssh": free_port()}
    with bridge() as own_bridge:
        config = {
            "hosts": [f"unix://{folder}/socket", f"tcp://127.0.0.1:{ports['tls']}"],
            "tlsverify": True,
            "tlscacert": "ca.pem",
            "tlscert": "cert.pem",
            "tlskey": "key.pem",
            "data-root": str(folder / "data"),
            "features": {"containerd-snapshotter": containerd},
            "bridge": own_bridge,
            **dict.fromkeys(["iptables", "ip6tables", "ip-forward", "ip-masq"], False),
        }
        (folder / "daemon.json").write_text(json.dumps(config))
        with _running(
            root, folder, _KEYS + _SSHD.format(port=ports["ssh"]) + "dockerd --config-file daemon.json"
        ):
            yield ports


@contextmanager
def _running(root, folder, command):
    host, deadline = f"unix://{folder}/socket", time.monotonic() + 120
    start = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", HERE / "start.sh"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([*start, root, folder, command], stdin=subprocess.PIPE, stdout=log, stderr=log),
    ):
        while docker("--host", host, "version", check=False).returncode:
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.5)
        try:
            yield
        finally:
            remove_containers(host)
