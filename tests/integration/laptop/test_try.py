"""`init --project . --try` on the real engine, with Debian's real indexes."""

import pytest
import yaml

from rolecast import settings

START = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_subdirectory(src)\n"


@pytest.fixture
def checkout(project, dev_image):
    """It shares the cache in which `dev` was built, and its folder's name is the image's."""
    project.folder = project.folder.rename(project.folder.with_name(project.name))
    project.env["ROLECAST_CACHE_DIR"] = str(settings.cache_dir())
    return project


def try_out(checkout, cmake):
    checkout.write(files={"CMakeLists.txt": START, "src/CMakeLists.txt": cmake})
    assert checkout.call("init", "--project", ".").status == 0
    done = checkout.call("init", "--project", ".", "--try")
    assert sorted(path.name for path in checkout.folder.iterdir()) == [
        "CMakeLists.txt",
        "rolecast.yaml",
        "src",
    ]
    return done, yaml.safe_load((checkout.folder / "rolecast.yaml").read_text())


def test_what_the_step_needs_is_added_and_the_image_is_tagged(checkout):
    cmake = "find_package(Doxygen)\nfind_package(PkgConfig)\npkg_check_modules(U REQUIRED libutf8proc)\n"
    done, spec = try_out(checkout, cmake)
    assert done.status == 0 and done.image["verified"], done.said
    assert spec["vars"] == {"install_deps_packages": ["libutf8proc-dev"]}
    checkout.inside("pkg-config libutf8proc")


@pytest.mark.slow
def test_a_step_that_cannot_pass_leaves_no_guess_and_no_tag(checkout):
    done, spec = try_out(checkout, 'message(FATAL_ERROR "this is not about utf8proc")')
    assert done.status == 1 and "libutf8proc-dev from Debian" in done.document["error"]["hint"]
    assert "vars" not in spec and spec["verify"]["run"] and "images" not in done.document


@pytest.mark.slow
def test_a_step_that_downloads_is_taken_out(checkout):
    fetch = "include(FetchContent)\nFetchContent_Declare(a1b2 URL http://127.0.0.1:1/a.tar)\n"
    done, spec = try_out(checkout, fetch + "FetchContent_MakeAvailable(a1b2)\n")
    assert done.status == 1 and "needs the network" in done.said and "run" not in spec["verify"]
