"""The kept virtual environment, on one that stands in for an image's."""

import json
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from rolecast import shell

SCRIPT = Path(shell.__path__[0], "lent/keep_python.py")


def site_of(prefix):
    return next(prefix.glob("lib/*/site-packages"))


def uninstall(prefix, name):
    for folder in site_of(prefix).glob(f"{name}-*.dist-info"):
        for row in (folder / "RECORD").read_text().splitlines():
            (folder.parent / row.removesuffix(",,")).unlink()
        shutil.rmtree(folder)


def install(prefix, name, version, **more):
    """Does what an installer does."""
    uninstall(prefix, name)
    files = {
        f"{name}/__init__.py": f"print({version!r})",
        f"{name}/only_{version.replace('.', '_')}.py": "",
        f"../../../bin/{name}": f"#!{prefix}/bin/python\nimport {name}, mine",
    }
    info = {"METADATA": "", "INSTALLER": "pip", "REQUESTED": "", "RECORD": "", **more}
    files |= {f"{name}-{version}.dist-info/{file}": text for file, text in info.items()}
    files[f"{name}-{version}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in files)
    for path, text in files.items():
        (site_of(prefix) / path).parent.mkdir(exist_ok=True)
        (site_of(prefix) / path).write_text(text)


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def image(tmp_path):
    venv.create(tmp_path / "image", symlinks=True)
    install(tmp_path / "image", "pinned", "1.0")
    return tmp_path / "image"


@pytest.fixture
def kept(tmp_path, image):
    (tmp_path / "kept").mkdir()
    assert sync(image, tmp_path / "kept") == ""
    install(tmp_path / "kept", "mine", "0.1")
    return tmp_path / "kept"


def sync(image, kept):
    return run(image / "bin/python", "-I", SCRIPT, kept, "source") + (kept / "warnings").read_text()


def test_the_images_commands_see_what_was_installed_and_follow_a_rebuild(image, kept):
    assert run(kept / "bin/pinned") == "1.0\n0.1\n"
    install(image, "pinned", "2.0")
    assert sync(image, kept) == ""
    assert run(kept / "bin/pinned") == "2.0\n0.1\n"
    uninstall(image, "pinned")
    sync(image, kept)
    assert not [*kept.rglob("pinned*")]


def test_a_kept_package_hides_a_newer_one_only_with_a_warning(image, kept):
    install(kept, "pinned", "1.5")
    assert sync(image, kept) == ""
    install(image, "pinned", "1.10")
    for _ in range(2):
        assert "warning: your pinned 1.5 hides the image's 1.10." in sync(image, kept)
    assert [path.name for path in site_of(kept).glob("pinned/only*")] == ["only_1_5.py"]
    uninstall(kept, "pinned")
    assert sync(image, kept) == ""
    assert run(kept / "bin/pinned") == "1.10\n0.1\n"


def test_another_python_says_what_to_install_again(image, kept):
    origin = {"url": "file:///my%20project", "dir_info": {"editable": True}}
    install(kept, "project", "1", **{"direct_url.json": json.dumps(origin)})
    (kept / "state.json").write_text((kept / "state.json").read_text().replace("cpython-3", "cpython-2", 1))
    assert sync(image, kept).endswith("\npip install mine==0.1 -e '/my project'\n")
    assert not [*kept.rglob("mine*")] and (kept / "bin/pinned").exists()
