"""The role rolecast_conda, against a small channel on loopback."""

import json
import os
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopback import PLACEHOLDER, publish_conda
from rolecast.net.trust import BUNDLE_VARIABLES
from rolecast.settings import SHIPPED
from support import make_conda_prefix


@pytest.fixture
def server(site, tmp_path, monkeypatch):
    """Has the channel "small"."""
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    for subdir in ("noarch", "linux-64", "linux-aarch64"):
        site.publish(f"small/{subdir}/repodata.json", b'{"packages": {}}')
    for folder in site.folder.glob("small/linux-*"):
        tool = {"bin/tool": f"#!/bin/sh\necho {folder.name} {PLACEHOLDER}\n", "share/doc/a b/manual": "spare"}
        publish_conda(folder, "tool", "1.0", tool, ["__glibc >=2.17", "library", "font"])
        publish_conda(folder, "tool", "2.0", tool, ["__glibc >=99"])
        publish_conda(folder, "library", "3", {"lib/library": "needed"})
        publish_conda(folder, "font", "1", {"fonts/font": "spare"})
        swapped = publish_conda(folder, "swapped", "1", {"file": "announced"})
        swapped.write_bytes((folder / "font-1-0.tar.bz2").read_bytes())
    return site


def call(server, prefix, packages, **others):
    plain = {"prefix": str(prefix), "packages": packages, "channels": [f"{server.url}/small"], **others}
    return "rolecast_conda", {f"rolecast_conda_{name}": value for name, value in plain.items()}


def test_installs_keeps_and_replaces(start_target, base_image, server, tmp_path):
    target, prefix = start_target(base_image, network="none"), "/opt/it's $a"
    wanted = call(server, prefix, ["tool"], exclude=["share/d*"], exclude_packages=["fo*"])
    target.sh("printf '#!/bin/sh\\necho aarch64' > /usr/local/bin/uname; chmod +x /usr/local/bin/uname")
    target.sh("rm /usr/bin/tar; touch /run/before")  # RHEL's minimal images have none
    assert target.apply(wanted) == [""]
    written = target.sh("find / -xdev -type f -cnewer /run/before ! -path '/opt/it*' ! -name '*.pyc'")
    assert written == "/run/faults.json"
    assert target.sh("cd /opt/it*; stat -c '%a %u %g %Y %n' bin/* lib/*; ls share; ls").splitlines() == [
        "755 0 0 946684800 bin/tool",
        "644 0 0 946684800 lib/library",
        *("bin", "conda-meta", "lib", "share"),
    ]
    assert f"linux-aarch64 {prefix}" in target.sh("cat /opt/it*/bin/tool")

    record = json.loads(target.sh("cat /opt/it*/conda-meta/tool-1.0-0.json"))
    assert {"name", "version", "build", "subdir", "sha256"} <= record.keys()
    assert record["files"] == ["bin/tool"]
    everything = target.sh("cat /opt/it*/conda-meta/*")
    assert "127.0.0.1" not in everything and str(tmp_path) not in everything
    assert not any("font" in path for path in server.requests)

    server.requests.clear()
    target.sh("touch /run/before")
    assert target.apply(wanted) == [""]
    assert (server.requests, target.sh("find /opt -cnewer /run/before")) == ([], "")

    assert target.apply(call(server, prefix, ["library"])) == [""]
    assert target.sh("ls /opt/it*").split() == ["conda-meta", "lib"]
    assert not any(path.endswith(".tar.bz2") for path in server.requests)


def test_needs_no_mitogen(server, tmp_path):
    role, variables = call(server, tmp_path / "prefix", ["library"])
    words = ["localhost", "-m", "include_role", "-a", f"name={role}", "-e", json.dumps(variables)]
    env = os.environ | {"ANSIBLE_HOME": str(tmp_path), "ANSIBLE_ROLES_PATH": str(SHIPPED / "roles")}
    subprocess.run(
        [sys.executable, "-m", "ansible", "adhoc", *words], env=env, stdin=subprocess.DEVNULL, check=True
    )
    assert (tmp_path / "prefix/lib/library").read_text() == "needed"


def test_refusals(start_target, base_image, server):
    target, prefix = start_target(base_image), "/opt/prefix"
    target.sh("mkdir /opt/mine; touch /opt/mine/file")
    login = server.url.replace("//", "//me:hunter2@")
    cases = {
        "holds files that rolecast_conda did not install": call(server, "/opt/mine", ["tool"]),
        "give an absolute path": call(server, "relative", ["tool"]),
        "is empty": call(server, prefix, []),
        "is not a conda match spec": call(server, prefix, ["tool[="]),
        "__glibc >=99": call(server, prefix, ["tool=2"]),
        "Versions of tool that can be installed: 1.0.": call(server, prefix, ["tool=3"]),
        "swapped": call(server, prefix, ["swapped"]),
        "cannot read the conda channel": call(server, prefix, ["tool"], channels=[f"{login}/absent"]),
    }
    for expected, fault in zip(cases, target.apply(*cases.values()), strict=True):
        assert expected in fault and "hunter2" not in fault
    assert target.sh("find /opt/*").split() == ["/opt/mine", "/opt/mine/file"]


def test_paths_that_a_disk_cannot_tell_apart_are_refused(server, tmp_path):
    folder, channel = server.folder / "small/linux-64", f"{server.url}/small"
    publish_conda(folder, "twins", "1", {"include/xt_MARK.h": "upper", "include/xt_mark.h": "lower"})
    publish_conda(folder, "folder", "1", {"LIB/other": ""}, ["library"])
    assert isinstance(make_conda_prefix(tmp_path, channel, ["twins", "folder"]), list)

    (tmp_path / ".cache/rolecast/conda/PACKAGES").symlink_to("packages")  # as such a disk would answer
    twins = make_conda_prefix(tmp_path, channel, ["twins"])
    assert "include/xt_MARK.h and include/xt_mark.h differ" in twins and "ROLECAST_CACHE_DIR" in twins
    assert "LIB and lib differ" in make_conda_prefix(tmp_path, channel, ["folder"])
    assert isinstance(make_conda_prefix(tmp_path, channel), list)


def test_a_compiler_on_a_manylinux_base_links_libstdcxx_statically(
    start_target, base_image, server, monkeypatch
):
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", server.url)
    monkeypatch.setenv("HOME", str(server.folder))
    for folder in server.folder.glob("small/linux-*"):
        machine = "x86_64" if folder.name == "linux-64" else "aarch64"
        publish_conda(folder, "gcc", "14", {f"lib/gcc/{machine}-conda-linux-gnu/14/crtbegin.o": ""})
        publish_conda(folder, f"sysroot_{folder.name}", "2.28", {"sysroot": ""})
    (server.folder / "small").rename(server.folder / "conda-forge")
    target = start_target(base_image, network="none")
    compiler = "conda_compiler", {"conda_compiler_prefix": "/opt/gcc", "conda_compiler_packages": ["gcc"]}
    for is_manylinux in (False, True):
        assert target.apply(("rolecast_base", {}), compiler) == ["", ""]
        assert ("-L/opt/gcc/static" in target.sh("cat /opt/gcc/lib/gcc/*/*/conda.specs")) == is_manylinux
        target.sh("mkdir -p /opt/_internal /opt/python/cp313-cp313")


def test_the_bytes_depend_on_no_mirror_cache_umask_or_other_run(server, tmp_path):
    with ThreadPoolExecutor() as pool:
        together = list(
            pool.map(lambda _: make_conda_prefix(tmp_path / "one", f"{server.url}/small"), range(3))
        )
    umask = os.umask(0o077)
    try:
        alone = make_conda_prefix(tmp_path / "other", f"file://{server.folder}/small")
    finally:
        os.umask(umask)
    assert isinstance(alone, list) and together == [alone] * 3
    assert list((tmp_path / "one/.cache/rolecast/conda/staging").iterdir()) == []


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".condarc", "channel_alias: URL"),
        (".condarc", "custom_channels: {small: URL/}"),
        (".conda/condarc", "channels: [defaults, URL/small/]"),
        (".mambarc", "mirrored_channels: {small: [URL/small]}"),
        (".pixi/config.toml", '[mirrors]\n"URL/absent/small" = ["URL/small"]'),
    ],
)
def test_follows_the_hosts_settings(server, tmp_path, file, text):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(text.replace("URL", server.url))
    env = {"CONDA_CHANNEL_ALIAS": f"{server.url}/absent"} if "channel_alias" not in text else {}
    assert isinstance(make_conda_prefix(tmp_path, **env), list)
    assert "/small/linux-64/tool-1.0-0.tar.bz2" in server.requests


def test_follows_the_hosts_proxy(server, tmp_path):
    """A proxy is asked for the whole URL."""
    make_conda_prefix(tmp_path, f"{server.url}/small", http_proxy=server.url)
    (tmp_path / ".condarc").write_text(f"proxy_servers: {{http: {server.url}}}")
    make_conda_prefix(tmp_path, f"{server.url}/other")
    assert {url.removeprefix(server.url).split("/")[1] for url in server.requests} == {"small", "other"}
    assert all(url.startswith(server.url) for url in server.requests)


def test_trusts_only_the_hosts_certificates(server, tmp_path):
    bundle, key = str(tmp_path / "bundle.pem"), str(tmp_path / "key.pem")
    options = "-x509 -nodes -newkey ed25519 -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1"
    options += " -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(["openssl", "req", *options.split(), "-out", bundle, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(bundle, key)
    accept = server.get_request

    def accept_with_tls():
        connection, address = accept()
        return tls.wrap_socket(connection, server_side=True), address

    server.get_request = accept_with_tls
    channel = f"{server.url.replace('http', 'https')}/small"
    refusal = make_conda_prefix(tmp_path, channel)
    assert refusal.startswith("Unable to connect to 127.0.0.1:") and "CA bundle" in refusal
    for name in (*BUNDLE_VARIABLES, "CONDA_SSL_VERIFY"):
        assert isinstance(make_conda_prefix(tmp_path / name, channel, **{name: bundle}), list)
