import json
import tarfile
from dataclasses import replace

import pytest

from rolecast.oci.image import Image
from rolecast.oci.store import Store
from support import rolecast


def diff(*words, status=1, **env):
    done = rolecast("diff", *words, "--json", env=env)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def rows(section):
    return [tuple(row.values()) for row in section]


def dpkg(**versions):
    stanzas = (f"Package: {name}\nVersion: {version}\n" for name, version in versions.items())
    return {"var/lib/dpkg/status": "\n".join(stanzas)}


def conda(build):
    return {f"p/conda-meta/z-1-{build}.json": json.dumps({"name": "z", "version": "1", "build": build})}


def test_two_names_of_one_image_are_the_same(image):
    result = diff(image(dpkg(a=1)), image(dpkg(a=1)), "--files", status=0)
    assert (result["ok"], result["packages"], result["files"]) == (True, [], [])


def test_compares_packages_and_settings_of_images_with_no_shell(image):
    a = image(dpkg(kept=1, gone=1, newer=1) | conda("b0"), Env=["CC=gcc", "OLD=1"], Labels={"team": "a"})
    pip = {f"{venv}/n-{v}.dist-info/METADATA": f"Name: N\nVersion: {v}" for venv, v in [("x", 1), ("y", 2)]}
    b = image(dpkg(kept=1, newer=2) | conda("b1") | pip, Env=["CC=clang", "EMPTY="], User="dev")
    result = diff(a, b)
    assert [row[:4] for row in rows(result["packages"])] == [
        ("conda/z", "changed", "1 b0", "1 b1"),
        ("deb/gone", "removed", "1", None),
        ("deb/newer", "changed", "1", "2"),
        ("pypi/n", "added", None, "1, 2"),
    ]
    assert rows(result["environment"]) == [
        ("CC", "changed", "gcc", "clang"),
        ("EMPTY", "added", None, ""),
        ("OLD", "removed", "1", None),
    ]
    assert rows(result["config"]) == [("Labels.team", "removed", "a", None), ("User", "added", None, "dev")]
    assert result["b"]["size"] > result["a"]["size"] > 0
    assert result["files"] is None
    assert "tools are not compared" in result["warnings"][0]
    words = [line.split() for line in rolecast("diff", a, b).stdout.splitlines()]
    assert ["~", "deb/newer", "1", "2", "0.0", "kB"] in words


def test_a_setting_alone_is_a_difference(image):
    result = diff(image(dpkg(a=1), Cmd=["a"]), image(dpkg(a=1), Cmd=["b"]))
    assert rows(result["config"]) == [("Cmd", "changed", '["a"]', '["b"]')]


def test_names_the_files_and_what_differs_in_each(image):
    def link(target):
        return {"type": tarfile.SYMTYPE, "linkname": target}

    lower = {"same": "1", "content": "1", "mode": "", "owner": "", "age": "", "gone": "", "link": link("a")}
    upper = {"same": "1", "content": "2", "mode": {"mode": 0o755}, "owner": {"uid": 7}, "age": {"mtime": 9}}
    a, b = image(lower), image(lower, upper | {".wh.gone": "", "link": link("b"), "new\n\x1b\udcff": ""})
    assert rows(diff(a, b, "--files")["files"]) == [
        ("/age", "changed", ["time"]),
        ("/content", "changed", ["content"]),
        ("/gone", "removed", []),
        ("/link", "changed", ["content"]),
        ("/mode", "changed", ["mode"]),
        ("/new\n\x1b\udcff", "added", []),
        ("/owner", "changed", ["owner"]),
    ]
    lines = rolecast("diff", a, b, "--files").stdout.splitlines()
    assert lines[-3:] == [r"+ '/new\n\x1b\udcff'", "~ /owner  (owner)", "~ /age  (time)"]


def test_a_hard_link_differs_from_a_copy(image):
    linked = image({"a": "x", "b": {"type": tarfile.LNKTYPE, "linkname": "a"}, "c": "x"})
    files = diff(linked, image({"a": "x", "b": "x", "c": "x"}), "--files")["files"]
    assert rows(files) == [("/a", "changed", ["hard links"]), ("/b", "changed", ["hard links"])]


@pytest.mark.parametrize(
    ("layers", "lines"),
    [
        ([{"a": "", "b": ""}, {"c": "", "a": ""}], ["~ layer 2 of A, 2 of B", "    + /a"]),
        ([{"a": "", "b": ""}, {"c": ""}, {".wh.d": ""}], ["+ layer 3 of B", "    + /.wh.d"]),
        ([{"c": ""}, {"a": "", "b": ""}], ["~ layer 2 of A, 1 of B  (moved, which changes the order)"]),
        ([{"b": "", "a": ""}, {"c": ""}], ["~ layer 1 of A, 1 of B  (order of members)"]),
        ([{"a": "", "b": ""}, {"c": {"uname": "root"}}], ["~ layer 2 of A, 2 of B  (encoding)"]),
    ],
)
def test_explains_layers_that_leave_the_same_files(image, layers, lines):
    done = rolecast("diff", image({"a": "", "b": ""}, {"c": ""}), image(*layers), "--files")
    assert done.stdout.split("\n\nlayers\n")[1].split("\n\n")[0].splitlines() == lines


def test_names_the_time_and_the_history_though_they_do_not_count(engine, layer, tmp_path):
    store, empty = Store(tmp_path), Image(engine.platform, 0, config={"Env": ["A=1", "B=2"]})
    blob = store.add([layer({"a": ""})])
    later = replace(empty, epoch=60, config={"Env": ["B=2", "A=1"]})
    with (
        engine.loaded(store, empty.with_layer(blob, "one")) as a,
        engine.loaded(store, later.with_layer(blob, "two")) as b,
    ):
        assert rows(diff(a, b, "--files", status=0)["metadata"]) == [
            ("Created", "changed", "1970-01-01T00:00:00Z", "1970-01-01T00:01:00Z"),
            ("Env order", "changed", "A B", "B A"),
            ("History.1", "changed", "one", "two"),
        ]


def test_compares_tools_that_no_package_manager_knows(image, base_image):
    def with_cmake(version):
        script = {"data": f"#!/bin/sh\necho cmake version {version}\n", "mode": 0o755}
        return image({"usr/local/bin/cmake": script}, on=base_image)

    result = diff(with_cmake("3.31.6"), with_cmake("4.0.1"))
    assert rows(result["tools"]) == [("cmake", "changed", "3.31.6", "4.0.1")]
    assert result["packages"] == result["warnings"] == []


def test_an_absent_image_is_a_wrong_call(image):
    result = diff(image({"a": ""}), "rolecast-test-absent:1", status=2)
    assert "rolecast-test-absent:1" in result["error"]["message"]
