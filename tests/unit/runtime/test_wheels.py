import os

import pytest

from rolecast.runtime.agent import wheels

SITE = "venv/lib/site"


@pytest.fixture
def split(tmp_path_factory, monkeypatch):
    """Splits the files of a step that installed wheels of these sizes. Gives each layer's paths."""
    monkeypatch.setattr(wheels, "LARGE", 20_000)

    def install(installer="pip", gone=(), linked=(), more=None, **sizes):
        top, files = tmp_path_factory.mktemp("root"), {}
        for name, size in sizes.items():
            own = [f"{SITE}/{name}/a.py", f"{SITE}/{name}/__pycache__/a.cpython-313.pyc", f"venv/bin/{name}"]
            record = f"{name}/a.py,,{size}\n../../bin/{name},,1\n{name}-1.dist-info/RECORD,,\n"
            files |= dict.fromkeys(own, "")
            files |= {
                f"{SITE}/{name}-1.dist-info/{n}": t for n, t in [("RECORD", record), ("INSTALLER", installer)]
            }
        for name, text in (files | (more or {})).items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        listing = {str(path): path.lstat() for path in top.rglob("*")}
        layers = wheels.split(
            listing, [f"{top}/{name}" for name in gone], [f"{top}/{name}" for name in linked]
        )
        assert set().union(*layers) == set(listing)
        return [{os.path.relpath(path, top) for path in layer} for layer in layers]

    return install


def test_each_large_wheel_has_its_files_bytecode_and_folders_and_the_largest_lies_lowest(split):
    *own, top = split(a=30_000, b=50_000, small=10)
    for name, layer in zip("ba", own, strict=True):
        below = {
            f"{SITE}/{name}{end}" for end in ("", "/a.py", "/__pycache__", "/__pycache__/a.cpython-313.pyc")
        }
        assert layer == {"venv", "venv/bin", f"venv/bin/{name}", "venv/lib", SITE, *below}
    assert {"venv", f"{SITE}/a-1.dist-info/RECORD", f"{SITE}/small/a.py"} <= top and f"{SITE}/a" not in top


def test_other_packages_leave_a_wheels_layer_as_it_is(split):
    b, a, _ = split(a=30_000, b=50_000)
    assert split(a=30_000, b=50_000, small=10)[:-1] == [b, a]
    assert split(a=30_000, b=50_001, c=40_000)[2] == a


def test_hard_links_unlisted_files_and_the_folders_of_deletions_stay_on_top(split):
    more = {f"{SITE}/b/unlisted": ""}
    b, a, top = split(gone=[f"{SITE}/a/old.py"], linked=["venv/bin/a"], more=more, a=30_000, b=50_000)
    assert {"venv/bin/a", f"{SITE}/a", f"{SITE}/b", *more} <= top and not {"venv/bin/a", *more} & (a | b)


def test_the_number_of_layers_is_bounded(split):
    assert len(split(**{f"w{n}": 20_000 + n for n in range(40)})) == wheels.MOST + 1


@pytest.mark.parametrize(
    "given", [{"installer": "conda"}, {"more": {f"{SITE}/a-1.dist-info/RECORD": f'\0"\nx,,{"9" * 5000}\n'}}]
)
def test_what_is_no_wheel_gets_no_layer(split, given):
    assert len(split(a=30_000, **given)) == 1
