"""A small arm64 image, built and verified under QEMU."""

import subprocess
from pathlib import Path

import pytest

from rolecast.oci.file_writer import staged_image
from rolecast.oci.files import ImageFile
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from support import docker

#: Writes the bare files of Python and a shell for arm64. Installing them under emulation would take minutes.
_BARE_FILES = """exec 3>&1 >&2; mkdir -p /arm/usr/bin /arm/usr/lib /arm/etc /arm/root; mkdir -m 1777 /arm/tmp
apt="apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null"
$apt update; $apt install -y --download-only --no-install-recommends python3 dash coreutils
for deb in /var/cache/apt/archives/*.deb; do dpkg -x "$deb" /arm; done
ln -s usr/bin usr/lib /arm/; cp /etc/passwd /etc/group /arm/etc
python3 -m compileall -q -s /arm -p / /arm/usr/lib/python3*
tar -cC /arm . >&3"""


@pytest.mark.slow
def test_an_arm64_image(project, base_image, tmp_path):
    run = ["docker", "run", "--rm", "--pull=never", "--network=host", base_image, "sh", "-ec", _BARE_FILES]
    files = subprocess.run(run, stdout=subprocess.PIPE, check=True).stdout
    store, project.base = Store(tmp_path), f"oci:{tmp_path}/base"
    base = Image("linux/arm64", 0).with_layer(store.add([files]), "bare files")
    with staged_image(ImageFile.parse(project.base), base, ["base"], store.read):
        pass
    table = sorted(Path("/proc/sys/fs/binfmt_misc").glob("*"))
    play = [{"hosts": "all", "gather_facts": False, "tasks": [{"shell": "uname -m > /machine"}]}]
    test = "def test_machine(host):\n    assert host.check_output('cat /machine') == 'aarch64'\n"
    spec = {"playbook": "site.yml", "verify": {"tests": "test_it.py"}}
    project.write(spec, files={"site.yml": play, "test_it.py": test})

    build = project.build("--runtime=native", "--platform=linux/arm64", verify=True)
    assert [check["status"] for check in build.image["checks"] if "test_machine" in check["id"]] == ["pass"]
    assert docker("inspect", "--format={{.Architecture}}", project.image).stdout.strip() == "arm64"
    assert sorted(Path("/proc/sys/fs/binfmt_misc").glob("*")) == table
