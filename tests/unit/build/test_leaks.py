"""What counts as a secret or a credential, in an address, a file or an archive."""

import bz2
import gzip
import io
import lzma
import os
import re
import subprocess
import zipfile
import zlib

import pytest
import zstandard

from loopback import deb_of, tar_of
from rolecast import credentials
from rolecast.build.leaks import refuse_secrets
from rolecast.errors import CheckError, StepError
from rolecast.masking import Secrets, passwords_in
from rolecast.net.urls import tokens_in
from rolecast.oci import tars
from rolecast.oci.store import Store
from rolecast.runtime.agent.files import names_path

SECRET = b"made-up-hunter2"


def zipped(data):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("inner", data)
    return archive.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        *(bytes, gzip.compress, bz2.compress, lzma.compress, zlib.compress, zstandard.compress, zipped),
        lambda data: zipped(tar_of({"inner.xz": lzma.compress(data)})),
        lambda data: deb_of(data.decode(), []),
    ],
)
def test_a_secret_is_found_however_it_is_packed(tmp_path, pack):
    store, secrets = Store(tmp_path), Secrets({"token": SECRET})
    refuse_secrets(
        store, store.add([tars.tar_of({"a": pack(b"x" * 99), "b": pack(b"x")[:-3]})]), secrets, "it"
    )
    layer = store.add([tars.tar_of({"opt/a": pack(b"x " * 99 + SECRET + b" x" * 99)})])
    with pytest.raises(StepError, match='secret "token" would end up in the image, in /opt/a'):
        refuse_secrets(store, layer, secrets, "it")
    assert not store.has(layer)


def test_a_short_secret_counts_as_a_word_of_a_text():
    secrets = Secrets({"pin": b"4711\n"})
    assert [bool(secrets.named_in(d)) for d in (b"pin=4711", b"147110", b"\0 4711")] == [True, False, False]


@pytest.mark.parametrize(
    ("address", "tokens"),
    [
        ("https://dl.example/aB3dE5fG7hI9kL1m/team/python/simple/", ["aB3dE5fG7hI9kL1m"]),
        ("https://0123456789abcdef0123@index.example/simple", ["0123456789abcdef0123"]),
        ("https://index.example/simple?key=made-up-token-1", ["made-up-token-1"]),
        ("https://conda.example/t/ab-cdef/channel", ["ab-cdef"]),
        ("https://mirror.example/archive/debian/20260131T120000Z", []),
        ("https://deploy@mirror.example/artifactory/api/pypi/pypi-remote-cache-2/simple", []),
    ],
)
def test_tokens_in_an_address(address, tokens):
    assert tokens_in(address) == tokens


@pytest.mark.parametrize(
    ("path", "text", "is_credential"),
    [
        ("/home/dev/.ssh/work", "-----BEGIN RSA PRIVATE KEY-----", True),
        ("/var/lib/jenkins/.docker/config.json", '{"auths": {"a": {"auth": "eDp5"}}}', True),
        ("/etc/apt/sources.list.d/own.list", "deb https://me:made-up@apt.example/ ./", True),
        ("/src/.git/config", "extraheader = AUTHORIZATION: basic eDp5", True),
        ("/etc/ssh/ssh_host_ed25519_key", "-----BEGIN OPENSSH PRIVATE KEY-----", True),
        ("/etc/ssh/ssh_host_ed25519_key.pub", "ssh-ed25519 AAAA", False),
        ("/root/.ssh/id_rsa.pub", "ssh-rsa AAAA", False),
        ("/root/.npmrc", "_authToken=${NPM_TOKEN}", False),
        ("/src/.git/config", "url = ssh://git@example.com/a", False),
        ("/opt/team/ci/agents/one/.ssh/id_rsa", "made-up", True),
        ("/root/.cache/checkouts/a/b/.git/config", "url = https://me:made-up@git.example/a", True),
        ("/.netrc", "password x", True),
        ("/usr/lib/python3/dist-packages/tests/.netrc", "password x", False),
    ],
)
def test_files_that_hold_credentials(path, text, is_credential):
    assert (
        bool(re.fullmatch(credentials.PATHS, path) and credentials.files_among({path: text})) == is_credential
    )


@pytest.mark.parametrize("has_find", [True, False])
def test_the_listing_reaches_any_depth(tmp_path, has_find):
    (key := tmp_path / "a b/c/d/e/.ssh/id_rsa").parent.mkdir(parents=True)
    key.touch()
    script = credentials.LISTING.replace("find / ", 'find "$0" ').replace("walk ''", 'walk "$0"')
    env = {"PATH": os.defpath if has_find else "/nonexistent"}
    listed = subprocess.check_output(["/bin/sh", "-c", script, tmp_path], env=env, text=True).split("\0")
    assert [path for path in listed if re.fullmatch(credentials.PATHS, path)] == [str(key)]


@pytest.mark.parametrize(
    ("variables", "found"),
    [
        ({"db_password": "1234", "users": [{"name": "dev", "password": "made-up"}]}, ["1234", "made-up"]),
        ({"api_tokens": ["made-up"], "pin_pass": 471147}, ["471147", "made-up"]),
        ({"index": "https://me:made-up@index.example"}, ["https://me:made-up@index.example"]),
        ({"password_file": "pass.txt", "use_auth": True, "gpg_key": "0123456789AB", "token": ""}, []),
        ({"repositories": [{"key": "https://apt.example/key.asc"}], "deploy_key": "~/.ssh/id_rsa"}, []),
    ],
)
def test_passwords_among_variables(variables, found):
    variables["again"] = variables
    assert sorted(passwords_in(variables)) == found


def test_only_a_waiver_that_names_the_file_lets_it_through():
    credentials.refuse("it", ["/root/.ssh/a"], ["environment.leftovers[/root/.ssh/*]"])
    with pytest.raises(CheckError, match=re.escape("/root/.netrc")):
        credentials.refuse(
            "it", ["/root/.netrc"], ["*", "environment", "environment.leftovers[/root/.ssh/*]"]
        )


@pytest.mark.parametrize(
    ("data", "is_named"),
    [
        *(
            (data, True)
            for data in (b"/src", b"cc -I/src/a", b"file:///src", b"a=/b:/src\n", b"\x00A/src/a.py")
        ),
        *((data, False) for data in (b"/usr/src/a", b"usr/src", b"./src", b"${top}/src", b"/srcs")),
    ],
)
def test_the_projects_path_is_not_found_within_another(data, is_named):
    assert names_path(data, b"/src") == is_named
