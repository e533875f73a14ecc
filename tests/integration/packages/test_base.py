import io
import lzma
import tarfile

import pytest

from rolecast import settings
from rolecast.oci.store import Store
from rolecast.packages.apt.bootstrap import install
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.packages.apt.resolve import resolve
from rolecast.packages.apt.seed import seed_layer
from support import built


@pytest.fixture(scope="module")
def shell(engine, base_image):
    with engine.start(base_image) as container:

        def run(script):
            result = container.run(["sh", "-ec", script])
            assert result.status == 0, result.output
            return result.output

        yield run


def test_is_one_layer_that_starts_bash(engine, base_image):
    image = engine.inspect(base_image)
    assert len(image.layers) == 1
    assert image.config["Cmd"] == ["bash"]
    assert any(variable.startswith("PATH=") for variable in image.config["Env"])


def test_every_package_is_fully_installed(shell):
    assert shell("dpkg --audit") == ""
    assert set(shell("dpkg-query -Wf '${Status}\n'").splitlines()) == {"install ok installed"}
    assert [line for line in shell("dpkg --verify || :").splitlines() if not line.endswith("/partial")] == []


def test_has_what_ansible_needs(shell):
    assert shell("python3 -Bc 'import apt, packaging; print(apt.Cache()[\"apt\"].is_installed)'") == "True"
    assert shell("grep -c BEGIN /etc/ssl/certs/ca-certificates.crt") != "0"
    assert shell("su nobody -s /bin/sh -c whoami") == "nobody"


def test_compiled_python_stays_valid_though_times_are_clamped(shell):
    script = (
        "import glob; print({open(f, 'rb').read(8)[4] for f in glob.glob('/usr/**/*.pyc', recursive=True)})"
    )
    assert shell(f'python3 -Bc "{script}"') == "{3}"  # 3: checked by the source's hash


def test_is_set_up_for_containers(shell):
    assert shell("/usr/sbin/policy-rc.d cron start || echo $?") == "101"
    assert "force-unsafe-io" in shell("cat /etc/dpkg/dpkg.cfg.d/*")
    apt = shell("apt-config dump")
    assert 'Acquire::Languages:: "none"' in apt
    assert 'Acquire::GzipIndexes "true"' in apt
    assert "Post-Invoke" not in apt
    assert shell("stat -c %a /tmp /var/tmp").split() == ["1777", "1777"]
    assert (
        shell("find /tmp /var/lib/apt/lists /var/cache/apt/archives -type f; find /etc -name machine-id")
        == ""
    )
    assert "trixie-updates" in shell("cat /etc/apt/sources.list.d/debian.sources")


@pytest.mark.slow
def test_the_same_packages_give_the_same_layer(engine, base_image, shell, tmp_path):
    mirror = debian_mirror()
    selection = resolve(mirror, "trixie", engine.platform, print)
    installed = set(shell("dpkg-query -Wf '${Package}=${Version}\n'").split())
    if installed != {f"{package.name}={package.version}" for package in selection.packages}:
        base_image = built("base", "--pull")  # the mirror has moved on since the cached base was made
    again = install(engine, Store(tmp_path), mirror, selection, engine.platform, settings.epoch(), print)
    assert again.diff_ids == engine.inspect(base_image).layers


def test_the_seed_merges_usr(layer, tmp_path):
    files = {
        "./bin": {"type": tarfile.DIRTYPE},
        "./bin/gzip": "program",
        "./bin/gunzip": {"type": tarfile.LNKTYPE, "linkname": "./bin/gzip"},
        "./usr/share/doc/gzip/README": "text",
    }
    data = lzma.compress(layer(files))
    header = f"{'data.tar.xz':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    (tmp_path / "gzip.deb").write_bytes(b"!<arch>\n" + header.encode() + data)
    with tarfile.open(fileobj=io.BytesIO(b"".join(seed_layer([tmp_path / "gzip.deb"])))) as seed:
        assert {member.name: member.linkname for member in seed} == {
            "bin": "usr/bin",
            "usr/bin": "",
            "usr/bin/gzip": "",
            "usr/bin/gunzip": "usr/bin/gzip",
        }
        assert seed.extractfile("usr/bin/gunzip").read() == b"program"
