"""The role conda_env in a build, with conda-forge's real packages."""

import pytest

from support import docker

ENVIRONMENT = """\
channels: [conda-forge, defaults]
dependencies: [xtl, fmt, yaml, openssl, zlib, pip: [-r more.txt, -e .]]
"""
SOURCE = """\
#include <cstring>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <xtl/xtl_config.hpp>
#include <yaml.h>
#include <zlib.h>
int main() {
  return fmt::format("{}", 42) != "42" || !yaml_get_version_string() || strcmp(zlibVersion(), ZLIB_VERSION)
      || strcmp(OpenSSL_version(OPENSSL_VERSION), OPENSSL_VERSION_TEXT);
}
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(p CXX)
foreach(name xtl fmt OpenSSL ZLIB)
  find_package(${name} REQUIRED)
endforeach()
add_executable(p main.cc)
target_link_libraries(p xtl fmt::fmt OpenSSL::Crypto ZLIB::ZLIB yaml)
"""
USE = """\
cp -R /sample /tmp/sample; cd /tmp/sample
cmake -B build -G Ninja; ninja -C build; build/p
grep ZLIB_INCLUDE_DIR:PATH=/usr/include build/CMakeCache.txt
env -i PATH=/usr/bin g++ main.cc -lfmt -lyaml -lcrypto -lz; env -i ./a.out
clang++ -fuse-ld=lld main.cc -lfmt -lyaml -lcrypto -lz; ./a.out
g++ main.cc $(pkg-config --cflags --libs fmt yaml-0.1 libcrypto zlib); ./a.out
test -z "$(ldd /usr/bin/curl /usr/bin/cmake /usr/bin/gdb /usr/bin/python3 | grep -E 'conda|/usr/local')"
python -c 'import six'
"""


@pytest.fixture
def on_dev(project, dev_image):
    project.base = dev_image
    return project


def as_stranger(project, script):
    options = ["--rm", "--pull=never", "--network=none", "--user=12345"]
    return docker("run", *options, project.image, "sh", "-exc", script).stdout


def test_an_environment_file_is_found_and_tracked(on_dev):
    project = on_dev
    spec = {"roles": ["conda_env"], "vars": {"conda_env_file": "env/environment.yml"}}
    spec["copy"] = [{"src": "sample", "dest": "/sample"}]
    files = {"env/more.txt": "six", "sample/main.cc": SOURCE, "sample/CMakeLists.txt": CMAKE}
    project.write(spec, files=files)
    (project.folder / "env/environment.yml").write_text(ENVIRONMENT, encoding="utf-16", newline="\r\n")
    first = project.build()
    assert all(words in first.said for words in ("channel defaults", "`-e .`", "zlib is not linked"))
    as_stranger(project, USE)

    project.write(files={"env/environment.yml": "dependencies: [xtl]"})
    project.build()
    as_stranger(project, "test -e /usr/local/include/xtl; test ! -e /usr/local/include/fmt")


@pytest.mark.slow
def test_an_offline_build_has_the_same_digest(on_dev):
    project = on_dev
    project.write({"roles": ["conda_env"], "vars": {"conda_env_packages": ["yaml"]}})
    first = project.build()
    locking = project.call("lock", "--base", project.base, "--vendor", "vendor")
    assert locking.status == 0, locking.said
    empty = {"ROLECAST_CACHE_DIR": str(project.folder.parent / "empty")}
    assert project.build("--offline", "vendor", env=empty).image["digest"] == first.image["digest"]


@pytest.mark.slow
def test_links_give_way_to_a_later_system_package(on_dev):
    variables = {"conda_env_packages": ["yaml"], "install_deps_packages": ["libyaml-dev"]}
    on_dev.write({"roles": ["conda_env", "install_deps_packages"], "vars": variables})
    on_dev.build()
    assert as_stranger(on_dev, "pkg-config --variable=prefix yaml-0.1; ls /usr/local/include") == "/usr\n"


@pytest.mark.slow
def test_rust_go_node_and_uv_pass_verification(on_dev):
    variables = {"conda_env_packages": ["rust", "go", "nodejs", "uv"]}
    expected = dict.fromkeys(["cargo", "go", "node", "uv"], "")
    on_dev.write({"roles": ["conda_env", "configure_env"], "vars": variables, "verify": {"expect": expected}})
    on_dev.build("--strict", verify=True)
