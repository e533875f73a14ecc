"""The commands that `init --project` writes into `verify.run`, and their tools."""

import json
import shlex

import pytest

CMAKE = "cmake -B build-verify"
FETCH = "FetchContent_Declare(Dep URL https://files.example/a.zip {})\nFetchContent_MakeAvailable(dep)\n"


def backend(module, *requires):
    return f"[build-system]\nrequires = {list(requires)}\nbuild-backend = '{module}'\n[project]\nname = 'a'\n"


def with_presets(*presets, **more):
    document = {"version": 6, "configurePresets": presets, **more}
    return {"CMakeLists.txt": "", "CMakePresets.json": json.dumps(document)}


def on(system):
    return {"type": "equals", "lhs": "${hostSystemName}", "rhs": system}


@pytest.mark.parametrize(
    "unfit",
    [
        {"hidden": True},
        {"name": "default-windows"},
        {"name": "default-aarch64"},
        {"name": "default-asan"},
        {"name": "maintainer-default"},
        {"generator": "Xcode"},
        {"condition": on("Darwin")},
        {"condition": {"type": "not", "condition": on("Linux")}},
        {"condition": {"type": "allOf", "conditions": [on("Linux"), {"type": "const", "value": False}]}},
        {"condition": {"type": "notInList", "string": "${hostSystemName}", "list": ["Linux"]}},
        {"condition": {"type": "matches", "string": "a" * 50, "regex": "(a+)+b"}},
        {"condition": {"type": "notEquals", "lhs": "$env{SDK}", "rhs": ""}},
        {"inherits": "elsewhere"},
        {"toolchainFile": "$env{VCPKG_ROOT}/scripts/buildsystems/vcpkg.cmake"},
        {"cacheVariables": {"CMAKE_CXX_COMPILER": {"type": "FILEPATH", "value": "cl"}}},
        {"environment": {"CXX": "g++-9"}},
        {"cacheVariables": {"CMAKE_CXX_COMPILER": "clang++"}},
    ],
)
def test_a_preset_that_does_not_suit_is_passed_over(draft, unfit):
    elsewhere = {"name": "elsewhere", "hidden": True, "condition": on("Windows")}
    either = {"type": "anyOf", "conditions": [on("Darwin"), on("Linux")]}
    spec = draft(with_presets({"name": "default"} | unfit, elsewhere, {"name": "plain", "condition": either}))
    assert spec.run == [f"{CMAKE} --preset=plain -G Ninja"]
    assert "clang-17" not in spec.roles


def test_a_preset_from_an_include_brings_its_compiler_and_packages(draft):
    variables = {"CMAKE_CXX_COMPILER": "clang++-19", "WITH_PNG": True}
    base = {"name": "base", "hidden": True, "generator": "Ninja", "cacheVariables": variables}
    files = with_presets(include=["cmake/linux.json"], cmakeMinimumRequired={"major": 4, "minor": 1}) | {
        "cmake/linux.json": json.dumps(
            {"include": ["base.json"], "configurePresets": [{"name": "it's; x", "inherits": ["base"]}]}
        ),
        "cmake/base.json": json.dumps({"configurePresets": [base]}),
        "CMakeLists.txt": 'option(WITH_PNG "" OFF)\nif(WITH_PNG)\nfind_package(PNG REQUIRED)\nendif()',
    }
    spec = draft(files)
    assert list(map(shlex.split, spec.run)) == [[*CMAKE.split(), "--preset=it's; x"]]
    assert spec.vars == {
        "clang_version": "19",
        "install_deps_conda": ["cmake>=4.1.0"],
        "install_deps_packages": ["libpng-dev"],
    }


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (with_presets({"name": "msvc"}), "no configure preset suits"),
        (with_presets({"name": "a"}, include=["generated.json"]), "it includes generated.json"),
        (
            with_presets({"name": "a", "cacheVariables": {"TESTS": "ON"}})
            | {"CMakeLists.txt": f"if(TESTS)\n{FETCH.format('')}endif()"},
            "with the preset a, CMakeLists.txt:3 downloads",
        ),
    ],
)
def test_without_a_preset_that_works_cmake_runs_plainly(draft, files, why):
    spec = draft(files)
    assert spec.run == [f"{CMAKE} -G Ninja"]
    assert f"Not used: CMakePresets.json: {why}" in spec.notes


def test_a_configure_step_that_downloads_is_not_written(draft):
    spec = draft({"CMakeLists.txt": FETCH.format("")})
    assert not spec.run and "CMakeLists.txt:2 downloads dep" in spec.notes and "only if" not in spec.text
    assert draft({"meson.build": ""}).run == ["meson setup build-verify --wrap-mode=nodownload"]
    assert draft({"CMakeLists.txt": FETCH.format("FIND_PACKAGE_ARGS")}).run == [f"{CMAKE} -G Ninja"]


def test_meson_gets_its_version_its_languages_and_pytest(draft):
    spec = draft(
        {
            "meson.build": "project('rust',\n ['c', 'fortran'], # 'vala'\n meson_version: '>= 1.8')",
            "subprojects/zlib.wrap": "",
            "tests/test_cli.py": "def test_help(): ...",
        }
    )
    assert spec.vars == {"install_deps_pip": ["pytest", "meson>=1.8"], "install_deps_packages": ["gfortran"]}
    assert "Not used: subprojects/zlib.wrap" in spec.notes


@pytest.mark.parametrize(
    ("files", "first"),
    [
        ({}, "autoreconf --force --install"),
        ({"autogen.sh": "autoreconf -i # no wget"}, "NOCONFIGURE=1 bash autogen.sh"),
        ({"bootstrap": "git submodule update"}, "autoreconf --force --install"),
        ({"bootstrap": "", "bootstrap.conf": ""}, "bash bootstrap --skip-po --no-git --gnulib-srcdir="),
        ({"configure": ""}, "test -f configure || autoreconf"),
    ],
)
def test_autotools(draft, files, first):
    spec = draft({"configure.ac": "LT_INIT\ndnl AM_GNU_GETTEXT\n"} | files)
    assert spec.run[0].startswith(first) and spec.run[1].endswith("configure")
    assert set(spec.vars["install_deps_packages"]) - {"gnulib"} == {"autoconf", "automake", "libtool"}


def test_iconv_gets_the_script_that_automake_cannot_add(draft):
    spec = draft({"configure.ac": "AC_CONFIG_AUX_DIR([aux])\nAM_ICONV\n"})
    assert "gettext/config.rpath ./aux/config.rpath && autoreconf" in spec.run[0]


def test_a_configure_written_by_hand_needs_no_tools(draft, tmp_path):
    (tmp_path / "configure").touch(0o755)
    spec = draft({"Makefile": ""})
    assert (spec.run, spec.vars, spec.notes) == (["./configure"], {}, "")
    assert not draft({"WORKSPACE": ""}).run  # such a script asks questions for Bazel


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        ({"pyproject.toml": backend("scikit_build_core.build"), "CMakeLists.txt": ""}, ["sdist.cmake"]),
        ({"pyproject.toml": backend("mesonpy"), "meson.build": ""}, ["mesonpy.Project"]),
        ({"pyproject.toml": backend("maturin"), "Cargo.toml": ""}, ["maturin", "cargo check"]),
        ({"pyproject.toml": backend("flit_core.buildapi")}, ["pip wheel --no-build-isolation"]),
        ({"setup.py": "", "a.c": ""}, ["pip wheel"]),
        ({"setup.py": "", "a.c": " " * 300_000}, ["pip install --dry-run"]),
        ({"setup.py": "", "CMakeLists.txt": ""}, [CMAKE, "pip install --dry-run"]),
        ({"pyproject.toml": backend("hatchling.build", "hatch-jupyter-builder")}, ["HATCH_BUILD_NO_HOOKS=1"]),
        ({"pyproject.toml": "[project]\nname = 'script'"}, []),
        ({"go.mod": "module a"}, ["go build ./..."]),
        ({"go.mod": "module a\nrequire (\n\tb v1\n)"}, ["go list -m"]),
        ({"Cargo.toml": "[dependencies]\nb = {path = 'b'}"}, ["cargo check --offline"]),
        ({"Cargo.toml": "[target.'cfg(unix)'.dependencies]\nb = '1'"}, ["cargo metadata --offline"]),
        (
            {
                "Cargo.toml": "[dependencies]\nb = '1'",
                ".cargo/config.toml": "source.v.directory = 'v'",
                "v/b": "",
            },
            ["cargo check --offline"],
        ),
    ],
)
def test_the_step_is_the_strongest_that_is_cheap_and_offline(draft, files, steps):
    run = draft(files).run
    assert len(run) == len(steps) and all(step in command for step, command in zip(steps, run, strict=True))


def test_a_backend_s_requirement_is_not_also_taken_from_debian(draft):
    pyproject = backend("scikit_build_core.build", "scikit-build-core", "pybind11>=3")
    pyproject += (
        "[tool.scikit-build.metadata.version]\nprovider = 'scikit_build_core.metadata.setuptools_scm'"
    )
    lists = "find_package(pybind11 CONFIG REQUIRED)\nfind_package(ZLIB REQUIRED)"
    assert draft({"pyproject.toml": pyproject, "CMakeLists.txt": lists}).vars == {
        "install_deps_pip": ["scikit-build-core", "pybind11>=3", "setuptools-scm"],
        "install_deps_packages": ["zlib1g-dev"],
    }


def test_a_tool_is_installed_apart_from_a_file_with_hashes(draft):
    spec = draft({"meson.build": "", "requirements-test.txt": "six==1 --hash=sha256:0"})
    assert spec.vars["install_deps_pip_defaults"] == ["setuptools", "wheel", "meson"] and not spec.pip
