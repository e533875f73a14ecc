"""What `init --try` refuses before it builds."""

import pytest

from support import rolecast

CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"


@pytest.mark.parametrize(
    ("files", "words", "status", "said"),
    [
        ({}, [], 2, "give --project too"),
        (
            {"CMakeLists.txt": CMAKE, "rolecast.yaml": "roles: [mine]\n"},
            ["--project=."],
            2,
            "is left as it is",
        ),
        ({"Makefile": "all:\n"}, ["--project=."], 1, "no configure step to try"),
    ],
)
def test_refusals(tmp_path, files, words, status, said):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = rolecast("init", "--try", *words, cwd=tmp_path)
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr
    assert {name: (tmp_path / name).read_text() for name in files} == files
