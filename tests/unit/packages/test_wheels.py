import tarfile

import pytest

from rolecast.cache.results import StepOutput
from rolecast.oci.store import Store
from rolecast.oci.tree import merged
from rolecast.packages import wheels

SITE = "venv/lib/site"


@pytest.fixture
def split(layer, tmp_path, monkeypatch):
    """Splits the layer of a step that installed wheels of these sizes. Also gives the whole layer."""
    monkeypatch.setattr(wheels, "LARGE", 20_000)
    store = Store(tmp_path)

    def install(installer="pip", more=None, **sizes):
        files, texts = dict(more or {}), {}
        for name, size in sizes.items():
            files |= {f"{SITE}/{name}/a.py": "x" * size, f"{SITE}/{name}/__pycache__/a.cpython-313.pyc": name}
            files[f"venv/bin/{name}"] = name
            record = f"{name}/a.py,,{size}\n../../bin/{name},,1\n{name}-1.dist-info/RECORD,,\n"
            texts |= {
                f"/{SITE}/{name}-1.dist-info/{n}": t
                for n, t in [("RECORD", record), ("INSTALLER", installer)]
            }
        files |= {path[1:]: text for path, text in texts.items()}
        folders = {"/".join(name.split("/")[:n]) for name in files for n in range(1, name.count("/") + 1)}
        files |= dict.fromkeys(folders, {"type": tarfile.DIRTYPE, "mode": 0o750})  # noqa: RUF024
        whole = store.add([layer({name: files[name] for name in sorted(files, key=lambda n: n.split("/"))})])
        return wheels.with_wheel_layers(store, StepOutput(whole), texts), whole

    return install


def names(tmp_path, blob):
    with tarfile.open(Store(tmp_path).path(blob.digest)) as archive:
        return [member.name for member in archive if not member.isdir()]


def test_each_large_wheel_has_its_files_and_bytecode_and_the_largest_lies_lowest(split, tmp_path):
    output, _ = split(a=30_000, b=50_000, small=10)
    assert [names(tmp_path, blob) for blob in output.wheels] == [
        [f"venv/bin/{name}", f"{SITE}/{name}/__pycache__/a.cpython-313.pyc", f"{SITE}/{name}/a.py"]
        for name in "ba"
    ]
    assert output.layers[-1] == output.layer and output.whole.size > 80_000 > 2 * output.layer.size


def test_other_packages_leave_a_wheels_layer_as_it_is(split):
    b, a = split(a=30_000, b=50_000)[0].wheels
    assert split(a=30_000, b=50_000, small=10)[0].wheels == [b, a]
    assert split(a=30_000, b=50_001, c=40_000)[0].wheels[2] == a


def test_the_layers_leave_the_files_of_the_whole(split, tmp_path):
    more = {
        f"{SITE}/a/.wh.old.py": "",
        f"{SITE}/a/{'long' * 40}": "not in the RECORD",
        "venv/linked": {"type": tarfile.LNKTYPE, "linkname": "venv/bin/a"},
    }
    (output, whole), store = split(more=more, a=30_000, b=50_000), Store(tmp_path)
    assert b"".join(merged(store, output.layers)) == b"".join(merged(store, [whole]))
    assert {"venv/linked", "venv/bin/a"} <= set(names(tmp_path, output.layer))


def test_the_number_of_layers_is_bounded(split):
    assert len(split(**{f"w{n}": 20_000 + n for n in range(40)})[0].wheels) == wheels.MOST


@pytest.mark.parametrize("given", [{"installer": "conda"}, {"more": {"usr/large": "x" * 400_000}}])
def test_a_layer_that_is_mostly_something_else_stays_whole(split, given):
    output, whole = split(a=30_000, **given)
    assert output.layers == [whole]
