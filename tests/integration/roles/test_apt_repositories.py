"""Extra apt repositories, and LLVM's, as signed repositories on loopback."""

import hashlib
import json

import pysequoia
import pytest

from loopback import ARMOURED, KEY, publish_repository

LLVM_PROGRAMS = {
    "clang-17": ["clang", "clang++"],
    "lld-17": ["ld.lld"],
    "llvm-17": ["llvm-symbolizer"],
    "libclang-rt-17-dev": [],
    "clangd-17": ["clangd"],
}


@pytest.fixture
def target(start_target, base_image):
    """A base that offers no package."""
    target = start_target(base_image)
    target.sh("rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/*")
    return target


def apt(repository, *packages):
    return "rolecast_apt", {"rolecast_apt_repositories": [repository], "rolecast_apt_packages": packages}


def test_clang_comes_from_llvm_where_the_base_lacks_it(target, site):
    packages = {name: [f"usr/lib/llvm-17/bin/{p}" for p in names] for name, names in LLVM_PROGRAMS.items()}
    publish_repository(site, "trixie", "llvm-toolchain-trixie-17", packages)
    site.publish("llvm-snapshot.gpg.key", ARMOURED.encode())
    slim = {"clang_llvm_url": site.url, "clang_openmp": False, "clang_libcxx": False, "clang_tools": "clangd"}

    refused, done = target.apply(("clang-17", slim | {"clang_source": "debian"}), ("clang-17", slim))

    assert "trixie has no clang-17" in refused
    assert done == ""
    assert target.sh("$CXX; clangd").splitlines() == ["from the repository"] * 2
    features = json.loads(target.sh("cat /etc/rolecast/clang.json"))["features"]
    assert features == {"sanitizers": True, "openmp": False, "libcxx": False, "standalone_debug": True}


def test_a_repository_is_trusted_by_its_own_key_alone(target, site):
    one = publish_repository(site, "one", "stable", {"first": ["usr/bin/first"]})
    two = publish_repository(site, "two", "stable", {"second": ["usr/bin/second"]})
    binary = bytes(KEY.extract_certificate())
    by_url = {"signed_by": site.publish("key", binary), "key_sha256": hashlib.sha256(binary).hexdigest()}
    stranger = str(pysequoia.Tsk.generate("Somebody else").extract_certificate())

    digest, page, login, good, unknown, forged = target.apply(
        apt(one | by_url | {"key_sha256": "0" * 64}, "first"),
        apt(one | {"signed_by": site.publish("page", b"<html>")}, "first"),
        apt(one | {"uris": site.url.replace("//", "//me:secret@")}, "first"),
        apt(one | by_url, "first"),
        apt(one | by_url, "no-such-package"),
        apt(two | {"signed_by": stranger}, "second"),
    )

    assert f"its key has the SHA-256 {by_url['key_sha256']}" in digest
    assert "does not give an OpenPGP public key" in page
    assert "holds a login" in login
    assert good == ""
    assert "No package matching 'no-such-package'" in unknown
    assert "is not signed" in forged
    assert target.sh("first; command -v second || true") == "from the repository"
