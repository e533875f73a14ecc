"""Deep or repeated input gets an answer or a refusal. Work that is quadratic in these would take minutes."""

import pytest

from checkouts import write
from rolecast.checkout import requirements
from rolecast.checkout.project import Project
from rolecast.errors import UsageError

MANY = 50_000


def chain(first, line, length):
    return {name: line.format(n) for n, name in enumerate([first, *(f"r{n}" for n in range(length))])}


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "y = " + "[" * 2000 + "]" * 2000},
        {"pyproject.toml": "a." * MANY + "a = 1"},
        chain("requirements.txt", "-r r{0}\n", 1200),
        chain(".bazelrc", "try-import %workspace%/r{0}\n", 1200),
        chain(".bazelrc", "try-import %workspace%/r{0}\n" * 2, 30),
    ],
)
def test_deep_or_doubling_files_are_refused(tmp_path, files):
    with pytest.raises(UsageError, match=r"too (deeply|many)"):
        Project(write(tmp_path, files))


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
    assert Project(write(tmp_path, files)).python.packages[-1].place == f"pyproject.toml:{MANY + 1}"
