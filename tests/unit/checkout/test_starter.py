"""`rolecast init --project`. conda-forge is a channel in a folder."""

import functools
import json
import re

import pytest

from checkouts import ML_PROJECT, write
from rolecast.checkout import offers
from rolecast.cli import main
from rolecast.spec import Overrides, find_target, variants_of

PACKAGES = {
    "bazel": ["7.4.1", "7.7.1", "8.7.0"],
    "python": ["3.10.9", "3.11.9", "3.12.8"],
    "clang": ["20.1.8"],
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
        variables = dict(find_target(None).spec.vars)
        assert variables.pop("install_deps_interactive") == ["nano", "bash-completion"]
        return variables

    return run


def test_a_project_like_xla(init, tmp_path, capsys):
    assert init(ML_PROJECT) == {
        "bazel_version": "7.7.1",
        "clang_version": "18",
        "install_deps_python": "3.13",
        "cuda_version": "12.8.1",
        "cuda_source": "hermetic",
        "cuda_cudnn_version": "9.8.0",
        "cuda_compute_capabilities": ["sm_70", "compute_90"],
    }
    [variant] = variants_of(find_target(None), Overrides())
    assert (variant.checkout, variant.configs) == (tmp_path, ("cuda",))
    of_dev = [role if isinstance(role, str) else role["role"] for role in find_target("dev").spec.roles]
    assert [role for role in variant.runs[0].roles if role != "cuda"] == of_dev
    text = (tmp_path / "rolecast.yaml").read_text()
    assert [line for line in text.splitlines() if "# " not in line and not line.endswith(":")] == []
    assert 'clang_version: "18"  # .bazelrc:7 under --config=ci_x86_64\n' in text
    assert ".bazelrc:3: Bazel will download its own C++ compiler" in capsys.readouterr().err


def test_a_config_chooses_the_cuda(init):
    assert init(ML_PROJECT, "--config", "cuda13")["cuda_version"] == "13.0.0"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")]
)
def test_files_as_editors_save_them(init, tmp_path, encoding, newline):
    files = ML_PROJECT | {"pyproject.toml": '# Gödel\n[project]\ndependencies = ["six"]\n'}
    clean = init(files)
    (tmp_path / "rolecast.yaml").unlink()
    assert init({name: text.replace("\n", newline).encode(encoding) for name, text in files.items()}) == clean


CUDA_CMAKE = """\
#[[ project(old CUDA)
]]
CMAKE_MINIMUM_REQUIRED (VERSION 4.1...4.3 FATAL_ERROR)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPUs (all)")
endif()
project(demo # CUDA comes below
        LANGUAGES CXX)
option(WITH_GPU "Use the GPU" ON)
set(OLDEST 13.0)
if(WITH_GPU)
  find_package(CUDAToolkit ${OLDEST} REQUIRED)
else()
  find_package(PNG REQUIRED)
endif()
find_package(ZLIB REQUIRED)
find_package(JPEG)
find_package(Python3 3.10...<3.12 REQUIRED)
"""


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({".bazelversion": "7.4.1\n# a remark"}, {"bazel_version": "7.4.1", "bazel_source": None}),
        ({".bazelversion": "8.7.0"}, {"bazel_version": "8.7.0", "bazel_source": "release"}),
        ({".bazelversion": "7.x"}, {"bazel_version": "7.7.1"}),
        ({".bazelversion": "8.7.0", ".bazeliskrc": "USE_BAZEL_VERSION=7.4.1"}, {"bazel_version": "7.4.1"}),
        ({".bazelrc": "build --repo_env=CC=clang-20"}, {"clang_version": "20", "clang_source": "conda"}),
        ({".bazelrc": "build --repo_env=CC=/usr/lib/llvm-20/bin/clang"}, {"clang_source": "llvm"}),
        ({".bazelrc": "build --action_env=CC=/usr/bin/gcc-12"}, {"install_deps_packages": ["g++-12"]}),
        ({".bazelrc": "build:cuda --repo_env=HERMETIC_CUDA_VERSION=11.8.0"}, {"cuda_version": None}),
        ({".python-version": "# ours\n3.10\n"}, {"install_deps_python": "3.10"}),
        ({".python-version": "cpython@3.11.2"}, {"install_deps_python": "3.11"}),
        ({".python-version": "3.10\n3.12\nmy-env"}, {"install_deps_extra_pythons": ["3.12"]}),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9,<3.12"'}, {"install_deps_python": "3.11"}),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.11.9"'}, {"install_deps_python": "3.11.9"}),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.10"'}, {"install_deps_python": "3.10"}),
        ({"setup.py": "python_requires='>=3.%d' % OLDEST"}, {"install_deps_python": "3.13"}),
        ({"setup.py": "python_requires='>=3.6.*, <3.11',"}, {"install_deps_python": "3.10"}),
        ({"setup.cfg": "[options]\npython_requires = >=3.14\n"}, {"install_deps_python": "3.14"}),
        (
            {"requirements.txt": "torch==2.5.1+cu124", "requirements-docs.txt": "sphinx"},
            {"cuda_version": "12.4", "install_deps_pip_requirements": ["requirements.txt"]},
        ),
        (
            {"requirements-dev.txt": "-e .[test]\n-r more/a.txt", "more/a.txt": "six \\\n >=1  # old"},
            {"install_deps_pip": ["six  >=1"], "install_deps_pip_requirements": None},
        ),
        (
            {"requirements.txt": "six --hash=sha256:0", "pyproject.toml": '[project]\ndependencies = ["a"]'},
            {"install_deps_pip": None, "install_deps_pip_requirements": ["requirements.txt"]},
        ),
        (
            {"CMakeLists.txt": CUDA_CMAKE},
            {
                "cuda_version": "13.0",
                "cuda_source": None,
                "cuda_compute_capabilities": ["sm_80", "compute_90"],
            }
            | {"install_deps_conda": ["cmake>=4.1"], "install_deps_packages": ["zlib1g-dev"]}
            | {"install_deps_python": "3.11"},
        ),
        (
            {"CMakeLists.txt": CUDA_CMAKE.replace(" ON)", " OFF)")},
            {"cuda_version": None, "install_deps_packages": ["libpng-dev", "zlib1g-dev"]},
        ),
    ],
)
def test_what_a_file_chooses(init, files, wanted):
    variables = init(files)
    assert {name: variables.get(name) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({".bazelversion": "last_green"}, r"\.bazelversion:1 asks for Bazel last_green.*7\.4\.1, 7\.7\.1\.$"),
        ({".bazelversion": "8.x"}, r"7\.4\.1, 7\.7\.1\.$"),
        ({".python-version": "2.7.18"}, r"3\.8, 3\.9"),
        ({".python-version": "3.99"}, r"3\.10\.9, 3\.11\.9"),
        ({".python-version": "3.10", "setup.py": "python_requires='>=3.12'"}, r"setup\.py:1 for >=3\.12"),
        ({".bazelrc": "build --repo_env=CC=clang-9"}, "14 and later"),
        ({".bazelrc": "build --repo_env=HERMETIC_CUDA_VERSION=11.8.0"}, r"12\.0, 12\.1"),
        ({"pyproject.toml": "[project"}, "is not TOML"),
        ({"pyproject.toml": '[project]\nrequires-python = "new"'}, r"pyproject\.toml:2"),
        ({"requirements.txt": "\n-r gone.txt"}, r"requirements\.txt:2: there is no gone\.txt"),
        ({"pyproject.toml": "[project]\nname =\xa0'a'"}, r"pyproject\.toml:2 has a no-break space"),
        ({"README": ""}, "none of the files"),
    ],
)
def test_a_refusal_says_where_and_writes_nothing(init, tmp_path, capsys, files, words):
    assert init(files) == 2
    assert re.search(words, capsys.readouterr().err, re.DOTALL)
    assert not list(tmp_path.glob("rolecast*"))


def test_a_misspelt_config(init, capsys):
    assert init(ML_PROJECT, "--config", "cuda14") == 2
    assert 'did you mean "cuda1' in capsys.readouterr().err


def test_without_conda_forge_the_role_decides(init, monkeypatch, channels, capsys):
    monkeypatch.setattr(offers, "ask_conda", ask_once.__wrapped__)
    write(channels, {"condarc": f"mirrored_channels: {{conda-forge: ['{channels.as_uri()}/gone']}}"})
    assert "bazel_source" not in init({".bazelversion": "8.7.0"})
    assert "conda-forge could not be asked" in capsys.readouterr().err


def test_no_login_reaches_the_spec(init, tmp_path, capsys):
    lines = [
        "-e .",
        "--index-url https://me:s3cret@index.example/",
        "a @ https://me:s3cret@files.example/a.whl",
    ]
    assert "install_deps_pip" not in init({"requirements.txt": "\n".join(lines)})
    said = (tmp_path / "rolecast.yaml").read_text() + capsys.readouterr().err
    assert "index.example" in said and "s3cret" not in said


def test_text_from_the_checkout_stays_text(init, tmp_path):
    requirement = "a; os_name != '{{ 6 * 7 }}: #'"
    files = {
        "pyproject.toml": f'[project]\ndependencies = ["{requirement}", "b\\nimage: other"]',
        "requirements.txt": "",
        ".bazelrc": "build:x\u2028image --repo_env=CC=clang-18",
    }
    folder = "{% raw %} #: \n'x"
    variables = init(files, folder=folder)
    assert variables["install_deps_pip"] == [{"__ansible_unsafe": requirement}]
    assert variables["install_deps_pip_requirements"] == [{"__ansible_unsafe": f"{folder}/requirements.txt"}]
    assert variants_of(find_target(None), Overrides())[0].checkout == tmp_path / folder
    assert not find_target(None).spec.image
