"""The roles on bases that are not Debian 13. Debian stands in for RHEL."""

import json
import uuid

import pytest

from support import docker

AS_ROCKY = """
rm /etc/os-release /etc/debian_version
printf 'NAME="Rocky Linux"\\nID="rocky"\\nID_LIKE="rhel fedora"\\nVERSION_ID="9.4"\\n' > /etc/os-release
echo 'PRETTY_NAME="Rocky Linux 9.4"' >> /etc/os-release
"""
#: RHEL's minimal images have neither tar nor find.
NO_MANAGER = "rm -rf /usr/bin/apt* /usr/bin/dpkg* /var/lib/dpkg /etc/apt /usr/bin/tar /usr/bin/find"
DNF_AND_A_PACKAGE = """
apt-get update -qq && apt-get install -qq --no-install-recommends dnf rpm createrepo-c
cat > /tmp/a.spec <<'END'
Name: greeting
Version: 1
Release: 1
Summary: A file
License: MIT
BuildArch: noarch
%description
%install
mkdir -p %{buildroot}/opt && echo hello > %{buildroot}/opt/greeting
%files
/opt/greeting
END
sed '1s/$/-minimal\\nProvides: greeting\\nConflicts: greeting/; s/hello/hi/' /tmp/a.spec > /tmp/b.spec
rpmbuild -bb --nodeps --define '_rpmdir /srv/rpms' /tmp/a.spec /tmp/b.spec && createrepo_c /srv/rpms
mkdir -p /etc/yum.repos.d /etc/dnf/vars && echo 9 > /etc/dnf/vars/releasever
"""
EXTENSION = """
#include <Python.h>
#include <filesystem>
#include <thread>
static PyObject *name(PyObject *, PyObject *) {
  std::string found;
  std::thread([&] { found = std::filesystem::canonical("/usr/../etc").filename(); }).join();
  return PyUnicode_FromString(found.c_str());
}
static PyMethodDef methods[] = {{"name", name, METH_NOARGS}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "probe", nullptr, -1, methods};
PyMODINIT_FUNC PyInit_probe() { return PyModule_Create(&module); }
"""
WHEEL = """
cd "$(mktemp -d)"; echo "$1" > probe.cc
echo "from setuptools import *
flags = ['-std=c++17', '-pthread']
probe = Extension('probe', ['probe.cc'], extra_compile_args=flags, extra_link_args=flags)
setup(name='probe', version='1', ext_modules=[probe])" > setup.py
python -m build --wheel --no-isolation >&2
auditwheel repair --plat "manylinux_2_28_$(uname -m)" dist/*.whl >&2
unzip -q wheelhouse/*.whl -d installed; cd installed; python -c 'import probe; print(probe.name())'
echo "$AUDITWHEEL_PLAT" ../wheelhouse/*
"""


def as_stranger(image, script, *words):
    options = ["--rm", "--pull=never", "--network=none", "--user=12345"]
    return docker("run", *options, image, "sh", "-ec", script, "sh", *words).stdout


@pytest.fixture
def rocky(start_target, base_image):
    target = start_target(base_image, network="none")
    target.sh(AS_ROCKY + NO_MANAGER)
    return target


def test_what_a_base_cannot_do_is_refused_by_its_name(rocky):
    cases = [
        ("install_deps", {"install_deps_apt": ["jq"]}, "install_deps_apt and"),
        ("install_deps_tools", {"install_deps_packages": ["jq"]}, "install_deps_packages must be empty"),
        ("install_deps_packages", {"install_deps_packages": ["jq"]}, "install_deps_packages must be empty"),
        ("install_deps", {"install_deps_source": "system"}, "Set install_deps_source to conda"),
        ("clang-17", {"clang_source": "llvm"}, "clang_source cannot be llvm"),
        ("oneAPI", {"oneapi_level_zero": True}, "does not use apt"),
        ("configure_env", {"configure_env_user": "dev"}, "Set configure_env_sudo to false"),
        ("rolecast_dnf", {"rolecast_dnf_packages": ["jq"]}, "does not use dnf"),
    ]
    faults = rocky.apply(*((role, given) for role, given, _ in cases))
    for (role, _, words), fault in zip(cases, faults, strict=True):
        assert "Rocky Linux 9.4" in fault and words in fault, role
    assert rocky.sh("ls -A /opt; id dev 2> /dev/null || true") == ""


def test_configure_env_edits_the_files_of_rhel(rocky):
    rocky.sh("mv /etc/bash.bashrc /etc/bashrc; echo '# zsh' > /etc/zshenv")
    assert rocky.apply(("configure_env", {}), ("configure_env", {})) == ["", ""]
    assert rocky.sh("cat /etc/locale.conf") == "LANG=C.UTF-8"
    assert rocky.sh("grep -hc profile.d/rolecast.sh /etc/bashrc /etc/zshenv").split() == ["1", "1"]
    assert rocky.sh("grep -c safe /etc/gitconfig") == "1"


def test_microdnf_keeps_a_minimal_package_which_it_cannot_replace(rocky):
    rocky.sh(r"""cd /usr/bin
    printf '#!/bin/sh\ncase "$*" in *" curl-minimal" | *"provides curl") ;; *) exit 1 ;; esac' > rpm
    printf '#!/bin/sh\necho "$@" >> /run/calls' > microdnf; chmod +x rpm microdnf""")
    calls = [
        ("rolecast_dnf", {"rolecast_dnf_packages": names}) for names in (["curl"], ["jq", "curl", "zip"])
    ]
    assert rocky.apply(*calls) == ["", ""]
    assert rocky.sh("cat /run/calls") == "install -y --setopt=install_weak_deps=0 jq zip\nclean all"


@pytest.mark.slow
def test_packages_come_from_dnf(start_target, base_image, site):
    target = start_target(base_image)
    target.sh(DNF_AND_A_PACKAGE + AS_ROCKY)
    site.folder.mkdir()
    docker("cp", f"{target.container}:/srv/rpms", site.folder)
    target.sh(f"printf '[own]\\nbaseurl={site.url}/rpms\\ngpgcheck=0\\n' > /etc/yum.repos.d/own.repo")

    def installing(name):
        return "install_deps_packages", {"install_deps_packages": [name]}

    assert (target.apply(installing("greeting-minimal")), target.sh("cat /opt/greeting")) == ([""], "hi")
    absent, done = target.apply(installing("absent"), installing("greeting"))
    assert "No match for argument: absent" in absent
    assert (done, target.sh("cat /opt/greeting")) == ("", "hello")
    site.requests.clear()
    assert (target.apply(installing("greeting")), site.requests) == ([""], [])


@pytest.mark.slow
def test_a_base_with_no_package_manager_builds_from_conda(rocky, project):
    project.base = f"{project.name}-base:{uuid.uuid4().hex[:6]}"
    docker("commit", rocky.container, project.base)
    project.write({"roles": ["install_deps", "clang-17", "bazel", "configure_env"]})
    assert project.build(verify=True).image["verified"]
    tools = json.loads(as_stranger(project.image, "cat /etc/rolecast/install_deps.json"))["tools"]
    assert {"ccache", "cmake", "g++", "gdb", "git", "make", "ninja", "python"} <= set(tools)


@pytest.mark.slow
def test_manylinux_builds_a_wheel_that_auditwheel_accepts(project):
    assert project.build("manylinux", verify=True).image["verified"]
    result, platform, wheel = as_stranger(project.image, WHEEL, EXTENSION).split()
    assert result == "etc"
    assert platform.startswith("manylinux_2_28_") and platform in wheel
