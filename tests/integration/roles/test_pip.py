"""How install_deps installs pip packages. Its module runs on this machine, with the lent uv."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib

import pytest

from loopback import publish_source, publish_wheel
from rolecast.errors import SurroundingsError
from rolecast.oci.store import Store
from rolecast.packages import pip_hook, uv
from rolecast.runtime.native.emulation import own_platform
from support import ROOT

MODULE = ROOT / "roles/install_deps_common/library/install_deps_venv.py"
FILES = {
    "alpha/__init__.py": "WORD = 'first'",
    "alpha/broken.py": "print 'two'",
    "alpha-1.data/scripts/tool.py": "#!python\n",
}


@pytest.fixture(scope="module")
def empty_venv(tmp_path_factory):
    subprocess.run([sys.executable, "-m", "venv", folder := tmp_path_factory.mktemp("venv")], check=True)
    return folder


class Installer:
    """Each call starts from an empty environment and an empty uv cache, as a step does."""

    def __init__(self, folder, empty_venv, site):
        self.venv, self.store, self._empty = folder / "venv", folder / "uv/store", empty_venv
        self._cache = folder / "cache"
        with tarfile.open(
            fileobj=io.BytesIO(b"".join(uv.archive(Store(folder), own_platform(), True)))
        ) as tar:
            tar.extractall(folder, filter="data")
        self.store.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PIP_INDEX_URL": f"{site.url}/extra"}
        self.env |= {"ROLECAST_UV": str(folder / "uv"), "UV_CACHE_DIR": str(self._cache)}

    def empty(self):
        for folder in (self.venv, self._cache):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self._empty, self.venv, symlinks=True)

    def __call__(self, *packages, requirements=None, **env):
        """Returns the module's result."""
        self.empty()
        wanted = {"packages": packages}
        wanted |= {"requirements": ["r.txt"], "files": {"r.txt": requirements}} if requirements else {}
        arguments = {"path": str(self.venv), "create": {"python": sys.executable}, "wanted": wanted}
        request = json.dumps({"ANSIBLE_MODULE_ARGS": arguments})
        done = subprocess.run(
            [sys.executable, MODULE], input=request, env=self.env | env, capture_output=True, text=True
        )
        return json.loads(done.stdout)

    def python(self, *words):
        return subprocess.check_output(
            [self.venv / "bin/python", "-B", *words], env=self.env, text=True
        ).strip()

    def files(self):
        paths = (path for path in self.venv.rglob("*") if path.is_file() and not path.is_symlink())
        return {path: (path.stat().st_mode, path.read_bytes()) for path in paths}

    def taken(self):
        return {each["name"]: each.get("sha256") for each in pip_hook.taken_by_uv(str(self._cache), [])}


@pytest.fixture
def install(tmp_path, empty_venv, site):
    return Installer(tmp_path, empty_venv, site)


def publish_alpha(site, files=FILES):
    """Publishes it on a page that gives its hash, as real indexes do."""
    digest = publish_wheel(site, "alpha", "1", "beta", files)
    publish_wheel(site, "beta", "1")
    name = "alpha-1-py3-none-any.whl"
    site.publish("extra/alpha/index.html", f'<a href="{name}#sha256={digest}">{name}</a>'.encode())
    return digest


def test_the_files_are_those_that_pip_would_leave(install, site):
    publish_alpha(site)
    install.empty()
    install.env["SOURCE_DATE_EPOCH"] = "1000000000"
    install.python("-m", "pip", "install", "--quiet", "--no-cache-dir", "alpha")
    of_pip = install.files()

    assert install("alpha")["changed"]

    ours = install.files()
    assert ours.keys() == of_pip.keys() and any(path.name.startswith("beta.cpython") for path in ours)
    assert {path.name for path in ours if ours[path] != of_pip[path] and path.suffix != ".pyc"} == {
        "INSTALLER",
        "RECORD",
    }
    install.python("-m", "pip", "uninstall", "--yes", "alpha", "beta")
    assert not [path for path in install.files() if path.name.startswith(("tool", "beta", "broken"))]


def test_the_store_gives_the_same_files_and_pins_unless_it_is_damaged_or_outdated(install, site):
    def from_store():
        install("alpha")
        [kept] = install.store.glob("alpha-*/wheel/files/alpha/__init__.py")
        return kept, kept.stat().st_ctime_ns

    digest = publish_alpha(site)
    first, files = from_store(), install.files()
    assert from_store() == first and install.files() == files and install.taken()["alpha"] == digest

    for path in [first[0], *install.store.glob("*.zip")]:
        path.write_bytes(path.read_bytes().replace(b"first", b"wrong"))
    assert from_store() != first and install.files() == files

    digest = publish_alpha(site, FILES | {"alpha/__init__.py": "WORD = 'again'"})
    install("alpha")
    assert install.python("-c", "import alpha; print(alpha.WORD)") == "again"
    assert install.taken()["alpha"] == digest
    install("beta")
    assert list(install.taken()) == ["beta"]


def test_a_source_package_is_built_in_the_same_folders_each_time_and_is_not_kept(install, site):
    publish_source(site, "built")
    address = publish_source(site, "direct", index="files")

    def folders():
        assert install("built", f"direct @ {address}")["changed"]
        return install.python("-c", "import built, direct"), install.files()

    assert folders() == folders()
    assert all(install.taken()[name] for name in ("built", "direct"))
    assert not [path for path in install.store.iterdir() if path.suffix != ".zip"]


@pytest.mark.parametrize(
    ("requirements", "env", "version"),
    [
        ("", {}, "1"),
        ("", {"PIP_EXTRA_INDEX_URL": "SITE/other"}, "2"),
        ("", {"PIP_PRE": "true", "UV_INDEX_URL": "SITE/other"}, "3rc1"),
        ("--pre", {}, "3rc1"),
        ("--index-url SITE/other", {"PIP_PRE": "1"}, "2"),
        ("", {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "SITE/other/gamma/"}, "2"),
    ],
)
def test_pips_settings_choose_the_version(install, site, requirements, env, version):
    for index, each in [("extra", "1"), ("other", "2"), ("extra", "3rc1")]:
        publish_wheel(site, "gamma", each, index=index)
    env = {name: value.replace("SITE", site.url) for name, value in env.items()}
    install("gamma", requirements=requirements.replace("SITE", site.url), **env)
    assert [path.name for path in install.venv.rglob("gamma-*")] == [f"gamma-{version}.dist-info"]


def test_a_file_with_hashes_must_have_them_for_everything(install, site):
    result = install(requirements=f"alpha==1 --hash=sha256:{publish_alpha(site)}")
    assert result["failed"] and "beta" in result["stderr"]


def test_the_pip_of_ubuntu_22_04_is_replaced_by_one_that_the_lock_sees(tmp_path, empty_venv, site):
    old = shutil.copytree(empty_venv, tmp_path / "old", symlinks=True)
    [info] = old.glob("lib/*/site-packages/pip-*.dist-info")
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: pip\nVersion: 22.0.2\n")
    (info / "RECORD").write_text((info / "RECORD").read_text().replace(info.name, "pip-22.0.2.dist-info"))
    info.rename(info.with_name("pip-22.0.2.dist-info"))
    digest, install = publish_wheel(site, "pip", "22.2"), Installer(tmp_path, old, site)

    assert install()["changed"]

    assert [path.name for path in install.venv.rglob("pip-*.dist-info")] == ["pip-22.2.dist-info"]
    assert install.taken() == {"pip": digest}


def test_the_role_and_the_package_ask_for_the_uv_that_is_lent():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"uv=={uv.VERSION}" in dependencies and f'"uv=={uv.VERSION}"' in MODULE.read_text()


def test_another_processors_uv_is_fetched_once_and_held_to_its_hash(tmp_path, site, monkeypatch):
    other, store = "linux/arm64" if own_platform() == "linux/amd64" else "linux/amd64", Store(tmp_path)
    with pytest.raises(SurroundingsError, match="cannot fetch uv"):
        uv.archive(store, other, offline=True)
    fetched = b"".join(uv.archive(store, other, offline=False))
    assert fetched == b"".join(uv.archive(store, other, offline=True))

    publish_wheel(site, "uv", uv.VERSION, files={f"uv-{uv.VERSION}.data/scripts/uv": "another program"})
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/extra")
    with pytest.raises(SurroundingsError, match="its hash is not"):
        uv.archive(Store(tmp_path / "empty"), other, offline=False)
