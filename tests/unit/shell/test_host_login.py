"""The certificates that a shell borrows."""

import ssl
import sys
from types import SimpleNamespace

import pytest

from rolecast.net import trust
from rolecast.shell import host_login


@pytest.mark.skipif(sys.platform != "linux", reason="certificates are lent on Linux only")
def test_every_bundle_is_lent_once_though_openssl_knows_of_none(tmp_path, monkeypatch):
    for name in ("system", "pip", "git"):
        (tmp_path / name).write_text(name)
    (tmp_path / "link").symlink_to("system")
    for name in trust.BUNDLE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, file in {"PIP_CERT": "pip", "GIT_SSL_CAINFO": "git", "ROLECAST_CACHE_DIR": "cache"}.items():
        monkeypatch.setenv(name, str(tmp_path / file))
    monkeypatch.setattr(trust, "SYSTEM_BUNDLES", [str(tmp_path / n) for n in ("absent", "system", "link")])
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: SimpleNamespace(openssl_cafile="/absent"))

    (mount,) = host_login.borrow(ssh_agent=False).mounts

    assert mount.source.read_text().split() == ["pip", "git", "system"]
