"""`rolecast size`, on images in files."""

import json
import tarfile

import pytest

from image_files import noise, printed, write_image
from rolecast.inventory.history import lines_of_layers, step_names

K = 10_000
A, B = noise(K), noise(2 * K)


def link(target, kind=tarfile.LNKTYPE):
    return {"type": kind, "linkname": target}


@pytest.fixture
def size(layer, cache, tmp_path, capsys):
    """Gives the report on an image whose steps have these names and files."""

    def run(*words, **steps):
        history = [{"created_by": f"rolecast step: {name}"} for name in steps]
        history.insert(1, {"created_by": "ENV A=b", "empty_layer": True})
        ref = write_image(tmp_path / "image.tar", [*map(layer, steps.values())], history)
        return printed(capsys, "size", ref, *(words or ["--json"]))

    return run


def sizes(entries):
    return {entry["name"]: entry["size"] for entry in entries}


def test_bytes_by_step_and_folder(size):
    report = size(one={"opt/a/x": A, "opt/a/same": link("opt/a/x")}, two={"opt/b/c/y": B, "top": "12"}, no={})
    assert (report["size"], report["wasted"], report["waste"]) == (3 * K + 2, 0, [])
    assert [*sizes(report["steps"]).items()] == [("one", K), ("two", 2 * K + 2), ("no", 0)]
    assert sizes(report["folders"]) == {"/opt": 3 * K, "/opt/b": 2 * K, "/opt/b/c": 2 * K, "/opt/a": K}


@pytest.mark.parametrize(
    ("upper", "waste"),
    [
        ({"d/.wh.a": ""}, [("/d/a", K, "deleted")]),
        ({"d/a": "new"}, [("/d/a", K, "replaced")]),
        ({"d/a": {"data": A, "mode": 0o700}}, [("/d/a", K, "rewritten")]),
        ({"d/a/now-a-folder": ""}, [("/d/a", K, "deleted")]),
        ({"copy": A}, [("/copy", K, "copied")]),
        ({"moved": A, "d/.wh.a": ""}, [("/d/a", K, "deleted")]),
        ({"d/e/.wh.b": ""}, []),
        ({"d/e/.wh.b": "", "d/e/.wh.b2": ""}, [("/d/e/b2", 2 * K, "deleted")]),
        ({"d/.wh.e": ""}, [("/d/e/b", 2 * K, "deleted")]),
        ({"d/e": "now a file"}, [("/d/e/b", 2 * K, "deleted")]),
        ({"d/a": "new", "d/.wh..wh..opq": ""}, [("/d/e/b", 2 * K, "deleted"), ("/d/a", K, "replaced")]),
    ],
)
def test_what_a_later_layer_wastes(size, upper, waste):
    report = size(add={"d/a": A, "d/e/b2": B, "d/e/b": link("d/e/b2")}, other={"z": "z"}, tidy=upper)
    found = [(each["name"], each["size"], each["how"]) for each in report["waste"]]
    assert [(name.removesuffix("2"), *rest) for name, *rest in found] == [
        (name.removesuffix("2"), *rest) for name, *rest in waste
    ]
    assert report["wasted"] == sum(each[1] for each in waste) == sum(s["wasted"] for s in report["steps"])
    for each in report["waste"]:
        assert (each["step"], each["by"]) == ("add", "tidy")
        assert "step add" in each["hint"] and "step tidy" in each["hint"]


def test_a_layer_that_is_there_twice_counts_twice(size):
    report = size(first={"a": A}, again={"a": A})
    assert [(step["size"], step["wasted"]) for step in report["steps"]] == [(K, K), (K, 0)]


def test_small_files_are_gathered_by_their_folder(size):
    many = {f"src/llvm/build/{n % 7}/{n}.o": noise(100, n) for n in range(300)}
    report = size(make=many, clean={".wh.src": ""})
    assert sizes(report["waste"]) == {"/src/llvm/build": 30_000}


def test_packages_own_the_files_that_their_managers_list(size):
    status = (
        "Package: libz\nVersion: 1\nArchitecture: amd64\n\nPackage: app\nVersion: 2\nDepends: libz (>= 1)\n"
    )
    system = {
        "lib": link("usr/lib", tarfile.SYMTYPE),
        "usr/lib/libz.so": A,
        "usr/lib/gone.so": B,
        "var/lib/dpkg/status": status,
        "var/lib/dpkg/info/libz:amd64.list": "/.\n/lib\n/lib/libz.so\n/lib/gone.so\n",
    }
    conda = {"name": "nvcc", "version": "1", "files": ["bin/nvcc"]}
    own = {
        "usr/lib/.wh.gone.so": "",
        "root/.cache/uv/jax.so": noise(3 * K),
        "v/site/jax/a,b.so": link("root/.cache/uv/jax.so"),
        "v/site/jax/x.py": "123",
        "v/site/jax/__pycache__/x.cpython-313.pyc": "1234",
        "v/bin/jax": "1",
        "v/site/jax-1.dist-info/METADATA": "Name: JAX\nVersion: 1\n",
        "v/site/jax-1.dist-info/RECORD": '"jax/a,b.so",sha256=x,1\r\njax/x.py,,\r\n../bin/jax,,\r\n',
        "v/site/old-1.egg-info/PKG-INFO": "Name: old\nVersion: 1\n",
        "v/site/old-1.egg-info/installed-files.txt": "../old.py\n",
        "v/site/old.py": "12345",
        "c/conda-meta/nvcc-1-0.json": json.dumps(conda),
        "c/bin/nvcc": noise(4 * K),
    }
    report = size(tools=system, install_deps_pip=own)
    expected = {"nvcc": 4 * K, "jax": 3 * K + 8, "libz": K, "old": 5, "app": 0}
    assert [*sizes(report["packages"]).items()] == [*expected.items()]
    assert report["size"] == sum(expected.values()) + report["unpackaged"] + report["wasted"]
    hints = {each["name"]: each["hint"] for each in report["advice"]}
    assert hints.keys() == {"conda/nvcc", "pypi/jax", "deb/libz"}
    assert hints["deb/libz"] == "Needed by app: take that out of the step tools."
    assert "install_deps_pip or its requirements" in hints["pypi/jax"]


def test_a_library_goes_with_all_that_were_asked_for_and_need_it(size):
    needs = {"lib": "", "helper": "lib", "clang": "helper", "tidy": "clang"}
    files = {
        "var/lib/dpkg/status": "\n".join(
            f"Package: {n}\nVersion: 1\nDepends: {d}\n" for n, d in needs.items()
        ),
        "var/lib/apt/extended_states": "\n".join(
            f"Package: {n}\nAuto-Installed: 1\n" for n in ("lib", "helper")
        ),
        "var/lib/dpkg/info/lib.list": "/lib.so\n",
        "lib.so": noise(10 * K),
    }
    [advice] = size(tools=files)["advice"]
    assert advice["hint"] == "Needed by clang, tidy: take them out of the step tools."


def test_each_large_thing_has_a_way_to_drop_it(size):
    files = {"root/.cache/pip/a/b": A, "var/lib/apt/lists/main": B, "opt/model.bin": noise(3 * K)}
    files |= {f"srv/data/{n}/file": noise(100, n) for n in range(50)}
    hints = {each["name"]: each["hint"] for each in size(fetch=files)["advice"]}
    assert [*hints] == ["/opt/model.bin", "/var/lib/apt/lists", "/root/.cache/pip", "/srv/data"]
    assert "--no-cache-dir" in hints["/root/.cache/pip"]
    assert all("the step fetch" in hint for hint in hints.values())


@pytest.mark.parametrize("columns", [40, 80, 120])
def test_the_bars_fit_the_terminal(size, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    steps = {"a_step_with_a_long_name" * 4: {f"{'deep/' * 40}\x1b\udcff/a": B}, "half": {"b": A}}
    _, *lines = size("-q", **steps, tidy={".wh.b": ""}).splitlines()
    assert max(map(len, lines)) <= columns and all(map(str.isprintable, lines))
    longest, half = (line.count("█") for line in lines[2:4])
    assert half == longest // 2 > 0
    assert "wasted" in lines


def test_an_image_with_no_files_or_history(cache, layer, tmp_path, capsys):
    assert "nothing wasted" in printed(capsys, "size", write_image(tmp_path / "none.tar", []))
    report = printed(capsys, "size", write_image(tmp_path / "one.tar", [layer({})]), "--json")
    assert sizes(report["steps"]) == {"layer 1": 0}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("/bin/sh -c #(nop) COPY dir:ab in /src ", "COPY dir:ab in /src"),
        ("|2 TOKEN=made up A=b /bin/sh -c make   all", "RUN make all"),
        ("RUN |1 TOKEN=made-up /bin/bash -c make # buildkit", "RUN make"),
        ("RUN |1 TOKEN=made-up make all # buildkit", "RUN make all"),
        ("rolecast step: a; rolecast step: b", "a; b"),
    ],
)
def test_the_names_of_steps(line, name):
    assert step_names([line], 1) == [name]


@pytest.mark.parametrize("empty", [0, 4096], ids=["classic", "containerd"])
def test_an_engines_history_is_matched_to_the_layers(empty):
    lines = [("ADD a /", 9), ("CMD sh", 0), ("RUN true", 0), ("RUN make", 5), ("ENV A=b", 0)]
    lines += [("RUN rm a", empty), ("USER 1", 0), ("WORKDIR /src", empty), ("LABEL a=b", 0)]
    assert lines_of_layers(lines, [9, 5, 0, 0]) == ["ADD a /", "RUN make", "RUN rm a", "WORKDIR /src"]
