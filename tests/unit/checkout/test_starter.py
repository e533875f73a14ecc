"""`rolecast init --project`: the spec as a whole, and the versions that it chooses."""

import copy
import re

import pytest
import yaml

from checkouts import ML_PROJECT, write
from rolecast.checkout import offers
from rolecast.checkout.starter import draft_for
from rolecast.settings import SHIPPED
from rolecast.spec import Overrides, find_target, variants_of


def test_a_project_like_xla(init, tmp_path, capsys):
    assert init(ML_PROJECT) == {
        "clang_version": "18",
        "cuda_version": "12.8.1",
        "cuda_source": "hermetic",
        "cuda_cudnn_version": "9.8.0",
        "cuda_compute_capabilities": ["sm_70", "compute_90"],
    }
    [variant] = variants_of(find_target(None), Overrides())
    assert (variant.checkout, variant.configs) == (tmp_path, ("cuda",))
    assert [role for role in variant.runs[0].roles if role != "cuda"] == list(find_target("dev").spec.roles)
    text = (tmp_path / "rolecast.yaml").read_text()
    assert [line for line in text.splitlines() if "# " not in line and not line.endswith(":")] == []
    assert 'clang_version: "18"  # .bazelrc:7 under --config=ci_x86_64\n' in text
    said = capsys.readouterr().err
    assert ".bazelrc:3: Bazel will download its own C++ compiler" in said
    assert not find_target(None).spec.verify.run and "has no step of it" in said and "only if" not in text


def test_the_defaults_are_the_roles():
    def default(role, name):
        return str(yaml.safe_load((SHIPPED / f"roles/{role}/defaults/main.yml").read_text())[name])

    assert offers.DEFAULTS["bazel_version"] == default("bazel_files", "bazel_version")
    assert offers.DEFAULTS["clang_version"] == default("clang-17", "clang_version")
    assert f"or '{offers.DEFAULTS['cuda_version']}'" in default("cuda_files", "cuda_version")
    assert str(list(offers.PIP_DEFAULTS)) == default("install_deps_common", "install_deps_pip_defaults")


def test_a_c_library_gets_nothing_that_it_does_not_ask_for(draft, tmp_path):
    files = {
        "CMakeLists.txt": "project(a C)\nfind_package(PNG)",
        "src/CMakeLists.txt": "",
        "requirements.txt": "tensorflow\n-r gone.txt",
        "docs/requirements.txt": "sphinx",
        "MODULE.bazel": "",
        "package.json": "{}",
        "meson.build": "",
        "vcpkg.json": "",
        "pyproject.toml": "[tool.black]",
    }
    spec = draft(files | {".gitmodules": '[submodule "x"]\n\tpath = third/x\n', ".venv/pyproject.toml": ""})
    assert spec.vars == {}
    assert spec.roles == ["install_deps_tools", "install_deps_packages", "install_deps_pip", "configure_env"]
    named = {name for names in re.findall(r"Not used: (.*?): ", spec.notes) for name in names.split(", ")}
    assert named == files.keys() - {"CMakeLists.txt", "src/CMakeLists.txt"}
    assert "The submodule third/x is empty" in spec.notes
    assert not list(tmp_path.glob("rolecast*"))  # the fixture has removed the spec


def test_a_copy_of_a_draft_takes_additions_with_their_roles(tmp_path):
    first = draft_for(write(tmp_path, {"CMakeLists.txt": ""}))
    second = copy.deepcopy(first)
    second.add("conda_env_packages", "xtl", "CMake missed it")
    assert yaml.safe_load(second.as_yaml())["roles"][2:] == ["conda_env", "install_deps_pip", "configure_env"]
    assert "conda_env" not in first.as_yaml()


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
        ({".bazelversion": "7.4.x"}, {"bazel_version": "7.4.1"}),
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
        ({"setup.py": "python_requires='>=3.%d' % OLDEST"}, {"install_deps_python": None}),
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
        ({"cpp/CMakeLists.txt": ""}, "none of the files.*such as .*/cpp"),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.9.*"'}, r"no Python .*3\.10\.9"),
        ({"package.json": "{,}"}, r"package\.json is not JSON"),
        ({"environment.yml": "dependencies:\n\t- a"}, r"environment\.yml:2: a tab"),
        ({"pyproject.toml": "[dependency-groups]\ndev = [{include-group = 'a'}]"}, "'a' not found"),
        ({"pyproject.toml": "[dependency-groups]\ndev = [{include-group = 'dev'}]"}, "in a circle"),
        ({"pyproject.toml": "[project]\nname = 'a'\nversion = '1'", "uv.lock": "version = 9"}, "uv lock"),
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
    monkeypatch.setattr(offers, "ask_conda", offers.ask_conda.__wrapped__)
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
