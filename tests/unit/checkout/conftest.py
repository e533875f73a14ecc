"""Runs `rolecast init --project`. conda-forge is a channel in a folder."""

import functools
import json
from types import SimpleNamespace

import pytest

from checkouts import write
from rolecast.checkout import offers
from rolecast.cli import main
from rolecast.spec import find_target
from rolecast.spec.model import role_name

PACKAGES = {
    "bazel": ["7.4.1", "7.7.1", "8.7.0"],
    "python": ["3.10.9", "3.11.9", "3.12.8", "3.14.0"],
    "rust": ["1.85.1", "1.90.0"],
    "clang": ["20.1.8"],
    "pytest": ["9.0.0"],
    "cuda-nvcc-impl": ["12.4.131", "12.9.86", "13.0.88"],
}
ask_once = functools.cache(offers.ask_conda)


@pytest.fixture(scope="module")
def channels(tmp_path_factory):
    """Bazel 8.7.0 is listed, and needs a package that is not."""
    records = {
        f"{name}-{version}-0.conda": {"name": name, "version": version, "build": "0", "build_number": 0}
        | {"depends": ["absent"] * (version == "8.7.0"), "sha256": "0" * 64}
        for name, versions in PACKAGES.items()
        for version in versions
    }
    subdirs = {"linux-64": records, "noarch": {}}
    files = {f"conda-forge/{s}/repodata.json": json.dumps({"packages.conda": r}) for s, r in subdirs.items()}
    return write(tmp_path_factory.mktemp("channels"), files)


@pytest.fixture
def init(tmp_path, monkeypatch, channels):
    """Gives a function that runs init on files, and returns the spec's variables or the exit status."""
    for name, value in {"HOME": channels, "ROLECAST_CACHE_DIR": channels / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("CONDARC", str(channels / "condarc"))
    write(channels, {"condarc": f"mirrored_channels: {{conda-forge: ['{channels.as_uri()}/conda-forge']}}"})
    monkeypatch.setattr(offers, "ask_conda", ask_once)
    monkeypatch.setattr(offers, "architecture", lambda: "amd64")
    monkeypatch.chdir(tmp_path)

    def run(files, *options, folder="."):
        write(tmp_path / folder, files)
        if status := main(["init", "--project", folder, *options]):
            return status
        return dict(find_target(None).spec.vars)

    return run


@pytest.fixture
def draft(init, tmp_path):
    """Gives a function that runs init on files, and returns the parts of the spec."""

    def run(files):
        variables = init(files)
        assert isinstance(variables, dict)
        spec, text = find_target(None).spec, (tmp_path / "rolecast.yaml").read_text()
        (tmp_path / "rolecast.yaml").unlink()
        return SimpleNamespace(
            run=list(spec.verify.run),
            roles=list(map(role_name, spec.roles)),
            vars=variables,
            pip=variables.get("install_deps_pip", []),
            conda=variables.get("conda_env_packages", []),
            notes="\n".join(line for line in text.splitlines() if line.startswith("# Note: ")),
            text=text,
        )

    return run
