"""Fixes name the package and the command of the image's own family."""

import pytest

from rolecast.explain.causes.families import family_of, install_advice, package_names
from rolecast.explain.findings import explain_text

NO_ZLIB = "a.c:1:10: fatal error: zlib.h: No such file or directory\n"


@pytest.mark.parametrize(
    ("os_release", "family"),
    [
        ({"ID": "debian"}, "debian"),
        ({"ID": "pop", "ID_LIKE": "ubuntu debian"}, "debian"),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "rhel"),
        ({"ID": "alpine"}, "alpine"),
        ({"ID": "arch"}, "conda"),
        ({}, "conda"),
    ],
)
def test_family_of(os_release, family):
    assert family_of(os_release) == family


@pytest.mark.parametrize(
    ("packages", "family", "advice"),
    [
        ("g++-14", "debian", "Run `apt-get install g++-14`"),
        ("g++-N", "debian", "Run `apt-get install g++-N`, where N is the compiler's version"),
        ("g++-14", "rhel", "Run `dnf install gcc-c++`"),
        ("gcc-12 g++-12", "rhel", "Run `dnf install gcc-toolset-12`"),
        ("gcc-12 g++-12", "conda", "Run `conda install -c conda-forge gcc=12 gxx=12`"),
        ("python3.12-dev make", "rhel", "Run `dnf install python3.12-devel make`"),
        ("g++-14 libstdc++-14-dev", "conda", "Run `conda install -c conda-forge gxx`"),
        ("ninja-build", "rhel", "Run `dnf install ninja-build` with CRB enabled"),
        ("libc++-17-dev", "rhel", "Install what Debian packages as libc++-17-dev"),
    ],
)
def test_install_advice(packages, family, advice):
    assert install_advice(packages, family) == advice


def test_package_names_leave_out_the_repository():
    assert package_names("ccache libssl-dev", "rhel") == ["ccache", "openssl-devel"]


@pytest.mark.parametrize(
    ("sign", "fix"),
    [
        ("x86_64-linux-gnu-gcc -c a.c", "Run `apt-get install zlib1g-dev`."),
        ("/opt/rh/gcc-toolset-13/root/usr/bin/gcc -c a.c", "Run `dnf install zlib-devel`."),
        (
            "System Linux 3.10.0-693.el7.x86_64",
            "Run `apt-get install zlib1g-dev` (on RHEL, `dnf install zlib-devel`).",
        ),
        ("FROM python:3.12-alpine", "Run `apk add zlib-dev`."),
        ("apt-get update\nx86_64-conda-linux-gnu-cc -c a.c", "Run `conda install -c conda-forge zlib`."),
        ("cc -c a.c", "Run `apt-get install zlib1g-dev` (on RHEL, `dnf install zlib-devel`)."),
        (
            "GNU C (Red Hat 11.4.1-3) -I/opt/conda/include",
            "Run `dnf install zlib-devel` (in conda, `conda install -c conda-forge zlib`).",
        ),
    ],
)
def test_a_log_shows_its_family(sign, fix):
    [finding] = explain_text(f"{sign}\n{NO_ZLIB}")
    assert finding.fix == fix


def test_a_known_family_overrides_the_log():
    [finding] = explain_text(f"x86_64-linux-gnu-gcc -c a.c\n{NO_ZLIB}", family="rhel")
    assert finding.fix == "Run `dnf install zlib-devel`."
