"""Docker Desktop and rootless Docker, known by what their `docker info` says."""

from types import SimpleNamespace

import pytest

from rolecast.doctor.engine import engine_warnings
from rolecast.runtime.docker.identity import identify
from rolecast.shell.host_login import borrow

DESKTOP, ROOTLESS = {"OperatingSystem": "Docker Desktop"}, {"SecurityOptions": ["name=rootless"]}


def identity(info):
    version = {"Version": "29.0.0", "ApiVersion": "1.52", "Os": "linux", "Arch": "arm64"}
    return identify(SimpleNamespace(link=SimpleNamespace(version=version), info=info))


@pytest.mark.parametrize(("info", "fix"), [(DESKTOP, "host networking"), (ROOTLESS, "native"), ({}, None)])
def test_a_proxy_on_loopback_gets_a_warning_where_steps_cannot_reach_it(monkeypatch, info, fix):
    monkeypatch.setenv("https_proxy", "http://ann:secret@localhost:3128")
    warnings = [*engine_warnings(identity(info))]
    assert [fix in each.fix and "https_proxy" in each.cause for each in warnings] == ([True] if fix else [])
    assert "secret" not in str(warnings)


def test_desktop_relays_the_ssh_agent():
    login = borrow(ssh_agent=True, desktop=identity(DESKTOP).desktop)
    assert (str(login.mounts[-1].source), login.groups) == ("/run/host-services/ssh-auth.sock", [0])
