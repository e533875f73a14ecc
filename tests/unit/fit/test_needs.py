"""What is read from the output of configure steps."""

import pytest

from rolecast.fit.needs import Need, read_failure

CMAKE = "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\n" + "-- Looking for more\n" * 8
CMAKE += (
    "CMake Error at CMakeLists.txt:9 (find_package):\n  {}\n\n-- Configuring incomplete, errors occurred!\n"
)
MESON = "{}\n\nmeson.build:12:6: ERROR: {}\n\nA full log can be found at /tmp/a/meson-log.txt\n"
CONFIGURE = "{}\nconfigure: error: {}\n"


@pytest.mark.parametrize(
    ("output", "need"),
    [
        (CMAKE.format("Could NOT find Ogg (missing: OGG_LIBRARY)"), Need("cmake", "Ogg", part="OGG_LIBRARY")),
        (
            CMAKE.format(
                'Could not find a package configuration file provided by "xtl"\n  (requested version 0.8.0)'
            ),
            Need("cmake", "xtl", "0.8.0"),
        ),
        (
            CMAKE.format("CMake 4.1 or higher is required.  You are running 3.31"),
            Need("tool", "CMake", "4.1"),
        ),
        (
            CMAKE.format("The following required packages were not found:\n\n   - vips>=8"),
            Need("pkg-config", "vips"),
        ),
        (CMAKE.format("sphinx-build is required for building the manual"), Need("program", "sphinx-build")),
        (CONFIGURE.format("", "the 'xmlto' program was not found"), Need("program", "xmlto")),
        (MESON.format("", 'Dependency "mtdev" not found, tried pkgconfig'), Need("pkg-config", "mtdev")),
        (MESON.format("", "Program 'bison yacc' not found or not executable"), Need("program", "bison")),
        (
            MESON.format("", "No stylesheet; install docbook-xsl-ns or similar."),
            Need("package", "docbook-xsl-ns"),
        ),
        (CONFIGURE.format("", "Please install the 'gperf' package."), Need("package", "gperf")),
        (MESON.format("", "python3 is missing modules: jinja2"), Need("python", "jinja2")),
        (
            MESON.format("Run-time dependency expat found: NO (tried cmake)", "Downloading is disabled"),
            Need("pkg-config", "expat"),
        ),
        (
            CONFIGURE.format("checking for magic_open in -lmagic... no", "cannot go on"),
            Need("library", "magic"),
        ),
        (
            CONFIGURE.format(
                "checking for ev.h... no\n" + "checking for b... yes\n" * 9, "libev is required"
            ),
            Need("header", "ev.h"),
        ),
        ("configure.ac:8: error: possibly undefined macro: AX_PTHREAD\n", Need("macro", "AX_PTHREAD")),
        ("./autogen.sh: 4: gtkdocize: not found\n", Need("program", "gtkdocize")),
        ("Can't locate XML/Parser.pm in @INC (you may need to)\n", Need("perl", "XML/Parser.pm")),
        ("  a.c:1:10: fatal error: lzo/lzo1x.h: No such file or directory\n", Need("header", "lzo/lzo1x.h")),
        ("\x1b[31mModuleNotFoundError\x1b[0m: No module named 'Cython'\r\n", Need("python", "Cython")),
    ],
)
def test_the_likeliest_need_comes_first(output, need):
    assert read_failure("c", output).needs[0] == need


def test_two_words_of_an_error_may_be_one_name():
    failure = read_failure("c", CONFIGURE.format("", "cannot find the flags to link with Boost date_time"))
    assert Need("word", "boost-date_time") in failure.needs


def test_autoconfs_warnings_do_not_bury_an_error():
    error = "configure.ac:16: error: required file './config.rpath' not found\n"
    assert read_failure("c", error + "configure.ac:20: warning: obsolete\n" * 50).error.startswith(error)


def test_what_the_step_does_without_is_no_need():
    warning = "CMake Warning at a.cmake:1 (find_package):\n  Could NOT find Sphinx (missing: SPHINX)\n\n"
    failure = read_failure("c", CMAKE.format("Could NOT find Ogg") + warning)
    assert not {"doxygen", "sphinx"} & {need.name.lower() for need in failure.needs}


@pytest.mark.parametrize(
    ("later", "is_lacking"),
    [
        ("Could NOT find Ogg (missing: A B)", True),
        ("Could NOT find Ogg (missing: B)", False),
        ('Could NOT find Ogg: Found unsuitable version "1", but required is at least "2"', True),
        ("Could NOT find Vorbis (missing: A B)", False),
    ],
)
def test_a_need_is_met_by_a_part_but_not_by_an_old_version(later, is_lacking):
    assert read_failure("c", CMAKE.format(later)).lacks(Need("cmake", "Ogg", part="A B")) == is_lacking


def test_an_error_is_the_same_whatever_its_folder_and_time():
    earlier = read_failure("c", CONFIGURE.format("checking for a.h... no", "see /tmp/x1/log after 1.5 s"))
    later = read_failure("c", CONFIGURE.format("checking for a.h... yes", "see /tmp/y2/log after 2 s"))
    assert later.signature == earlier.signature


def test_the_module_that_pkg_config_was_asked_for_comes_before_cmakes_name():
    probe = "--   Package 'libusb-1.0', required by 'virtual:world', not found\n"
    failure = read_failure("c", probe + CMAKE.format("Could NOT find LIBUSB (missing: LIBUSB_LIBRARIES)"))
    assert failure.needs[0] == Need("pkg-config", "libusb-1.0")
