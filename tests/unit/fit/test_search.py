"""The search for packages, with a configure step that is a function and a release that is three files."""

import gzip

import pytest

from rolecast.checkout.draft import Draft
from rolecast.errors import StepError
from rolecast.fit.needs import Need, read_failure
from rolecast.fit.providers import APT, CONDA, PIP, Providers
from rolecast.fit.search import Fit, guesses, search
from rolecast.packages.apt.catalog import Catalog

CONTENTS = """\
usr/bin/ragel                                            devel/ragel
usr/include/deep/ev.h                                    libdevel/libdeep-dev
usr/include/ev.h                                         libdevel/libev-dev,devel/mingw-ev
usr/lib/python3/dist-packages/lark-1.1.dist-info/RECORD  python/python3-lark
usr/lib/x86_64-linux-gnu/cmake/Ogg/OggConfig.cmake       libdevel/libogg-dev
usr/lib/x86_64-linux-gnu/pkgconfig/vte-2.91.pc           libdevel/libvte-2.91-dev
usr/lib/x86_64-linux-gnu/pkgconfig/old.pc                libdevel/libold3-dev
usr/share/aclocal/gpg-error.m4                           libdevel/libgpg-error-dev
usr/share/perl5/XML/Twig.pm                              perl/libxml-twig-perl"""
NAMES = "ragel libdeep-dev libev-dev mingw-ev libogg-dev libvte-2.91-dev libold-dev libgpg-error-dev"
NAMES += " libxml-twig-perl zlib1g-dev libnew-dev autoconf-archive libboost-dev libboost-program-options-dev"
NAMES += " libglib2.0-dev"


@pytest.fixture
def providers(tmp_path):
    providers = Providers(None, "trixie", "linux/amd64", print)
    providers._contents = [tmp_path / "contents"]
    providers._contents[0].write_bytes(gzip.compress(CONTENTS.encode()))
    providers._catalog = Catalog()
    providers._catalog.add("\n\n".join(f"Package: {name}" for name in NAMES.split()))
    return providers


@pytest.mark.parametrize(
    ("need", "packages"),
    [
        (Need("cmake", "ZLIB"), ["zlib1g-dev"]),
        (Need("cmake", "OGG"), ["libogg-dev"]),
        (
            Need("cmake", "Boost", part="Boost_INCLUDE_DIR program_options"),
            ["libboost-dev libboost-program-options-dev", "libboost-dev"],
        ),
        (Need("pkg-config", "vte-2.91"), ["libvte-2.91-dev"]),
        (Need("pkg-config", "old"), ["libold-dev"]),
        (Need("pkg-config", "libnew-1.0"), ["libnew-dev"]),
        (Need("header", "ev.h"), ["libev-dev", "libdeep-dev"]),
        (Need("program", "ragel"), ["ragel"]),
        (Need("word", "ragel"), []),
        (Need("word", "boost-program_options"), ["libboost-program-options-dev"]),
        (Need("package", "ragel"), ["ragel"]),
        (Need("cmake", "GLib2"), ["libglib2.0-dev"]),
        (Need("macro", "AX_PTHREAD"), ["autoconf-archive"]),
        (Need("macro", "AM_PATH_GPG_ERROR"), ["libgpg-error-dev"]),
        (Need("perl", "XML::Twig"), ["libxml-twig-perl"]),
        (Need("tool", "Meson", "1.9"), ["meson>=1.9"]),
        (Need("python", "yaml"), ["pyyaml"]),
        (Need("python", "lark"), ["lark"]),
        (Need("python", "the_projects_own"), []),
    ],
    ids=str,
)
def test_guesses(providers, need, packages):
    assert [*dict.fromkeys(" ".join(each.packages) for each in providers.from_debian(need))] == packages


def fitted(providers, configure, start="CMake Error at a:1 (b):\n  "):
    """`configure` returns the step's error for a set of packages."""

    def attempt(draft):
        error = configure({package for packages in draft.lists.values() for package in packages})
        return error and read_failure("cmake", start + error)

    fit = Fit(Draft(), attempt(Draft()))
    search(fit, lambda failure: guesses(failure, providers, set()), attempt, print)
    return fit


def test_only_what_helped_is_kept(providers):
    def configure(have):
        if "libdeep-dev" not in have:
            return "ev.h is not the right one"
        if "ogg>=2.0" not in have:
            found = 'Found unsuitable version "1", but required is at least "2.0"'
            return f"Could NOT find Ogg: {found}"
        return None if "pyyaml" in have else "No module named 'yaml'"

    fit = fitted(providers, configure)
    assert not fit.failure
    assert {name: [*items] for name, items in fit.draft.lists.items()} == {
        APT: ["libdeep-dev"],
        CONDA: ["ogg>=2.0"],
        PIP: ["pyyaml"],
    }
    assert "- libdeep-dev  # the configure step failed without ev.h\n" in fit.draft.as_yaml()


def test_a_search_that_learns_no_more_keeps_its_gains_and_says_what_it_tried(providers):
    def configure(have):
        if "ogg" in have:
            raise StepError("nothing provides ogg")
        return "Could NOT find Ogg" if "zlib1g-dev" in have else "Could NOT find ZLIB"

    fit = fitted(providers, configure)
    assert "Ogg" in fit.failure.error
    assert [*map(str, fit.kept)] == ["zlib1g-dev from Debian"]
    assert [*map(str, fit.dropped)] == ["libogg-dev from Debian", "ogg from conda-forge"]
    assert "conda_env" not in fit.draft.as_yaml()


def test_one_error_about_two_needs_gets_both_and_not_a_third(providers):
    modules = {"old": "libold-dev", "vte-2.91": "libvte-2.91-dev", "libnew": "libnew-dev"}

    def configure(have):
        probes = [f"Run-time dependency {name} found: NO\n" for name in modules if modules[name] not in have]
        return (
            None if {"libold-dev", "libnew-dev"} <= have else "".join(probes) + "a:1: ERROR: some are absent"
        )

    fit = fitted(providers, configure, start="")
    assert not fit.failure and {*fit.draft.lists[APT]} == {"libold-dev", "libnew-dev"}
