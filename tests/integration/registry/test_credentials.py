"""A credential stops the build before any byte of it leaves the machine, and no tag moves early."""

import gzip
import subprocess
from pathlib import Path

import pytest

from loopback import publish_wheel
from memory_registry import MemoryRegistry
from registry_servers import Front

KEY = {"shell": "mkdir -p /root/.ssh; echo '-----BEGIN OPENSSH PRIVATE KEY-----made-up' > /root/.ssh/deploy"}
TOKEN = "madeuptoken0123456789abcdef"


@pytest.fixture
def registry():
    with Front(memory := MemoryRegistry()) as front:
        memory.host = front.host
        yield memory


def holds(registry, project, text):
    """Says whether the registry or the cache has the text."""
    blobs = [blob for repository in registry.blobs.values() for blob in repository.values()]
    blobs = [gzip.decompress(blob) if blob.startswith(b"\x1f\x8b") else blob for blob in blobs]
    search = ["grep", "-rqF", "--", text, project.env["ROLECAST_CACHE_DIR"]]
    return any(text.encode() in blob for blob in blobs) or subprocess.run(search).returncode == 0


def test_a_key_is_not_pushed_or_shared_until_a_waiver_names_it(project, registry):
    """A later role removes it, so it would be in a layer and in no check's sight."""
    roles = {"deploy": [KEY], "tidy": [{"file": {"path": "/root/.ssh", "state": "absent"}}]}
    words = ["--push", "--image", f"{registry.host}/{project.image}", "--cache-to", f"{registry.host}/cache"]
    for waived in ({}, {"environment.leftovers": "all of them"}):
        project.write({"roles": [*roles], "verify": {"waive": waived}}, roles)
        assert "in /root/.ssh/deploy" in project.build(*words, verify=True, status=1).said
        assert not holds(registry, project, "PRIVATE KEY-----made-up")
    waived = {"environment.leftovers[/root/.ssh/deploy]": "it opens only a test's server"}
    project.write({"roles": ["deploy"], "verify": {"waive": waived}})
    project.build(verify=True)
    done = project.call("verify", project.image, "--check", "environment.leftovers")
    assert done.status == 1 and "/root/.ssh/deploy" in str(done.document)
    project.write({"roles": ["deploy"]})
    project.build(status=1)  # also from the cache


def test_a_token_in_the_hosts_index_reaches_no_log_and_no_cache(project, registry, site):
    publish_wheel(site, "private", "1")
    (site.folder / "extra").rename(site.folder / TOKEN)
    project.env["PIP_INDEX_URL"] = f"{site.url}/{TOKEN}"
    project.outside("""tar -cf pip.tar -C "$(python -c 'import pip; print(pip.__path__[0])')/.." pip""")
    echo = {"command": "echo {{ db_password }}", "register": "said"}
    other = site.url.replace("//", "//user:made-up-password@")
    install = (
        f"PYTHONPATH=/dev/shm python3 -m pip install --target /opt/pip --extra-index-url {other} private"
    )
    project.write(
        {"tasks": [{"unarchive": {"src": "pip.tar", "dest": "/dev/shm"}}, {"shell": install}, echo]}
    )
    said = project.build("-vv", "-e", "db_password=made-up-2", "--cache-to", f"{registry.host}/cache").said
    assert TOKEN not in said and "made-up-" not in said and not holds(registry, project, "made-up-")
    assert registry.blobs and not holds(registry, project, TOKEN)
    assert (
        project.call("lock", "--base", project.base, "--vendor", "../vendor", "-e", "db_password=x").status
        == 0
    )
    assert [*Path(project.folder).parent.glob("vendor/v1/*/private-1-*.whl")]


def test_a_failed_output_moves_no_tag_in_the_registry(project, registry):
    (folder := project.folder / "out").mkdir()
    project.write({"tasks": [{"file": {"path": str(folder), "state": "absent"}, "delegate_to": "localhost"}]})
    words = ["--push", "--image", f"{registry.host}/{project.image}", "--output", "oci-archive:out/image.tar"]
    assert "cannot write" in project.build(*words, verify=True, status=2).said
    assert not any(registry.manifests.values())


def test_a_password_in_vars_reaches_no_shared_record_and_no_log(project, registry):
    """Not even as a hash, from which it could be guessed."""
    roles = {
        "open": [{"copy": {"content": "x", "dest": "/open"}}],
        "login": [{"command": "echo {{ db.password }}", "register": "said"}],
        "quiet": [{"command": "test -n {{ db.password }}"}],
    }
    project.write({"roles": [*roles], "vars": {"db": {"password": "made-up-password"}}}, roles)
    for _ in ("cold", "from the playbook's record"):
        said = project.build("-vv", "--cache-to", f"{registry.host}/cache").said
        assert "made-up-password" not in said and not holds(registry, project, "made-up-password")
        shared = b"".join(blob for repository in registry.blobs.values() for blob in repository.values())
        assert b"roles/open" in shared and b"var:db" not in shared and b'"steps"' not in shared
