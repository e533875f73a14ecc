"""Deep or repeated input gets an answer or a refusal. Work that is quadratic in these would take minutes."""

import json

import pytest

from checkouts import write
from rolecast.checkout import requirements
from rolecast.checkout.files import MAX_BYTES
from rolecast.checkout.package import Package
from rolecast.checkout.project import Project
from rolecast.checkout.starter import draft_for
from rolecast.errors import UsageError

MANY = 50_000


def chain(first, line, length):
    return {name: line.format(n) for n, name in enumerate([first, *(f"r{n}" for n in range(length))])}


def groups(length, times):
    names = ["dev", *(f"g{n}" for n in range(length))]
    lines = [f"{name} = [" + f"{{include-group = 'g{n}'}}," * times + "]" for n, name in enumerate(names)]
    return "\n".join(["[dependency-groups]", *lines[:-1], f"{names[-1]} = ['six']"])


def presets(length, times):
    heirs = [{"name": f"p{n}", "inherits": [f"p{n + 1}"] * times} for n in range(length)]
    return json.dumps({"configurePresets": [*heirs, {"name": f"p{length}"}]})


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "y = " + "[" * 2000 + "]" * 2000},
        {"pyproject.toml": "a." * MANY + "a = 1"},
        chain("requirements.txt", "-r r{0}\n", 1200),
        chain(".bazelrc", "try-import %workspace%/r{0}\n", 1200),
        chain(".bazelrc", "try-import %workspace%/r{0}\n" * 2, 30),
        {"pyproject.toml": groups(1200, 1)},
        {"Cargo.toml": "y = " + "[" * 2000 + "]" * 2000},
        {"package.json": "[" * 10 * MANY},
        {"CMakeLists.txt": "", "CMakePresets.json": presets(1200, 1)},
        {"CMakeLists.txt": ""} | chain("CMakePresets.json", '{{"include": ["r{0}"]}}', 1200),
        {"meson.build": " " * (MAX_BYTES + 1)},
    ],
)
def test_deep_or_doubling_files_are_refused(tmp_path, files):
    with pytest.raises(UsageError, match=r"too (deeply|many|large)"):
        draft_for(write(tmp_path, files))


def test_groups_and_presets_that_double_are_each_read_once(tmp_path):
    files = {"pyproject.toml": groups(60, 2), "CMakeLists.txt": "", "CMakePresets.json": presets(60, 2)}
    draft = draft_for(write(tmp_path, files))
    assert list(draft.lists["install_deps_pip"]) == ["six"] and "--preset=p0" in next(iter(draft.run))


def test_a_deep_marker_is_no_requirement():
    assert not requirements.is_installable("a; " + "(" * 2000 + "os_name == 'a'" + ")" * 2000)


@pytest.mark.parametrize("line", ["set(A 1)", "if(ON)", "elseif(OFF)"])
def test_a_long_cmake_file(tmp_path, line):
    text = "if(OFF)" * line.startswith("else") + f"{line}\n" * MANY + "else()" * line.startswith("else")
    project = Project(write(tmp_path, {"CMakeLists.txt": f"{text}project(a CUDA)" + " [[" * MANY}))
    assert project.cmake.languages == {"CUDA": f"CMakeLists.txt:{MANY + 1}"}


def test_long_lists_keep_their_lines(tmp_path):
    listed = "".join(f"'p{n}', # not 'p{n + 1}'\n" for n in range(MANY))
    files = {"pyproject.toml": f"[project]\ndependencies = [{listed}]", "WORKSPACE": "\n" * 10 * MANY}
    project = Project(write(tmp_path, files))
    package = Package(project.files, project.python.pyproject)
    assert package.dependencies[-1].place == f"pyproject.toml:{MANY + 1}"
