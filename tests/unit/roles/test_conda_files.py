"""What rolecast_conda's controller makes of environment files, with a channel in a folder."""

import hashlib
import importlib
import json

import pytest
import yaml

from loopback import publish_conda
from rolecast.packages.conda import ask_installer
from support import ROOT

REQUEST = {"prefix": "/opt/env", "packages": [], "channels": ["conda-forge"], "exclude": []}
REQUEST |= {"exclude_packages": [], "machine": "x86_64", "subdir": "linux-64", "glibc": "2.41"}
PIXI = """
[workspace]
channels = ["conda-forge", {channel = "bioconda"}]
[dependencies]
fmt = "*"
xtl = {version = ">=0.7,<0.9", build = "h*", channel = "conda-forge"}
[target.linux-64.dependencies]
fmt = "11.*"
[target.osx.dependencies]
libcxx = "*"
[pypi-dependencies]
rich = {version = ">=13", extras = ["jupyter"]}
own = {path = ".", editable = true}
[activation]
scripts = ["set-up.sh"]
env = {DATA = "$CONDA_PREFIX/share", HERE = "$PIXI_PROJECT_ROOT"}
[feature.test.dependencies]
gtest = "*"
[environments]
test = {features = ["test"], no-default-feature = true}
"""


@pytest.fixture
def read(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "roles/rolecast_conda/controller")
    module = importlib.import_module("conda_prefix.environment")

    def read(file, text, **more):
        try:
            return module.read(module.Request(**REQUEST | more, file=file, text=text), tmp_path)
        except module.RequestError as error:
            return str(error)

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_environment_yml(read, newline):
    lines = [
        "name: mine",
        "channels: [defaults, https://mirror.test/conda-forge/, nodefaults]",
        "platforms: [linux-64]",
        "dependencies:",
        "  # [tools]",
        "  - python=3.10  # as in [1]",
        "  - gdb  # [linux and not aarch64]",
        "  - lldb  # [osx or win]",
        "  - sel(unix): make",
        "  - sel(win): jom",
        "  - pip: [rich>=13, -r more.txt, -e ., './tools[all]']",
        "variables: {LEVEL: 3.10, FAST: on}",
    ]
    found = read("environment.yml", newline.join(lines))
    assert (found.specs, found.pip) == (["python=3.10", "gdb", "make"], ["rich>=13", "-r more.txt"])
    assert found.variables == {"LEVEL": "3.10", "FAST": "on"}
    for name, warning in zip(["`platforms`", "defaults", "`-e .`", "./tools"], found.warnings, strict=True):
        assert name in warning


def test_pixis_manifest(read):
    found = read("pixi.toml", PIXI)
    assert found.specs == ['fmt[version="11.*"]', 'conda-forge::xtl[version=">=0.7,<0.9", build="h*"]']
    assert (found.pip, found.variables) == (["rich[jupyter]>=13"], {"DATA": "/opt/env/share"})
    for name, warning in zip(["set-up.sh", "HERE", "own @", "bioconda"], found.warnings, strict=True):
        assert name in warning
    assert read("pixi.toml", PIXI, environment="test").specs == ['gtest[version="*"]']


def test_pyproject_toml(read):
    text = """
        project = {requires-python = ">=3.11", dependencies = ["numpy"]}
        dependency-groups = {dev = ["ruff", {include-group = "test"}], test = ["pytest"], docs = ["sphinx"]}
        [tool.pixi]
        workspace = {channels = ["conda-forge"]}
        environments = {default = ["dev"]}
    """
    found = read("pyproject.toml", text)
    assert (found.specs, found.pip) == (["python >=3.11"], ["numpy", "ruff", "pytest"])


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("a.yml", "", "no `dependencies`"),
        ("a.yml", "dependencies: fmt", "must be a list"),
        ("a.yml", "dependencies: [python: 3.12]", "`python:` is no dependency"),
        ("a.yml", "dependencies:\n- a # [py<38]", "the selector [py<38]"),
        ("a.yml", "dependencies:\n\t- a", "line 2"),
        ("a.yml", "dependencies: [pip: ['-i https://me:word@host.test']]", "holds a login"),
        pytest.param("a.yml", "dependencies:\n" + "- " * 2000, "nested too deeply", id="deep"),
        pytest.param("a.yml", "#" * 300_000, "larger than 256 KiB", id="large"),
        ("pyproject.toml", "[project]\nname = 'a'", "no table [tool.pixi.workspace]"),
        ("pixi.toml", "project.name = 'a'\ndependencies.a.path = '.'", "a has `path`"),
        ("pixi.toml", "project.name = 'a'\nenvironments.default = ['b']", "no feature b"),
        ("pixi.lock", "version = 1", "no lock of pixi's"),
    ],
)
def test_refusals(read, file, text, said):
    assert said in read(file, text)


@pytest.fixture
def channel(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", tmp_path.as_uri())
    for subdir in ("noarch", "linux-64"):
        (folder := tmp_path / "conda-forge" / subdir).mkdir(parents=True)
        (folder / "repodata.json").write_text(json.dumps({"packages": {}}))
    packages = {"rust": ["gcc", "zlib"], "gcc": ["sysroot", "zlib"], "sysroot": [], "zlib": []}
    for name, depends in packages.items():
        publish_conda(folder, name, "1", {name: ""}, depends)
    publish_conda(folder, "zlib", "2", {"zlib": ""})
    return folder


def solved(**more):
    answer = ask_installer(REQUEST | {"solve_only": True} | more)
    return answer.get("packages") or answer["error"]


def test_a_dependency_is_left_out_with_what_only_it_needs(channel):
    without = {"exclude_dependencies": {"ru*": ["gcc"]}}
    assert solved(packages=["conda-forge::rust"], **without).keys() == {"rust", "zlib"}
    assert solved(packages=["rust", "gcc"], **without).keys() == {"rust", "zlib", "gcc", "sysroot"}


@pytest.mark.parametrize("spec", ["other::zlib", "zlib[channel=other]", "{url}/zlib-1-0.tar.bz2"])
def test_no_other_channel_is_asked(channel, spec):
    assert "come only from conda-forge" in solved(packages=[spec.format(url=channel.as_uri())])


def test_pixis_lock(channel, read):
    url = "https://mirror.test/conda-forge/linux-64/zlib-1-0.tar.bz2"
    wheel = "https://mirror.test/rich-13.0-py3-none-any.whl"
    digest = hashlib.sha256((channel / "zlib-1-0.tar.bz2").read_bytes()).hexdigest()
    environment = {"channels": [], "packages": {"linux-64": [{"conda": url}, {"pypi": wheel}]}}
    packages = [{"conda": url, "sha256": digest}, {"pypi": wheel, "name": "rich", "version": "13.0"}]
    text = yaml.safe_dump({"version": 6, "environments": {"default": environment}, "packages": packages})
    found = read("pixi.lock", text)
    assert (found.locked[0].sha256.hex(), found.pip) == (digest, ["rich==13.0"])
    assert solved(file="pixi.lock", text=text) == {"zlib": "1"}
    assert solved(file="pixi.lock", text=text, packages=["gcc"]) == dict.fromkeys(
        ["gcc", "sysroot", "zlib"], "1"
    )
    assert "cannot solve" in solved(file="pixi.lock", text=text, packages=["zlib=2"])
    assert "cannot install" in solved(file="pixi.lock", text=text.replace(digest, "a" * 64), solve_only=False)
    assert "nothing for linux-aarch64" in read("pixi.lock", text, subdir="linux-aarch64")
    assert "no environment test, only default" in read("pixi.lock", text, environment="test")
    assert "locked to the channel" in read("pixi.lock", text.replace("conda-forge", "bioconda"))
