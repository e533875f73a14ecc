"""Which checks an edit leaves untouched, from the layers of two images."""

import io
import re
import tarfile

import pytest

from rolecast.oci.image import ImageInfo
from rolecast.oci.store import Store
from rolecast.verify import Check, Report
from rolecast.verify.harness.scheduler import CHECKS as FOLDER
from rolecast.verify.reuse.layer_diff import LayerDiff
from rolecast.verify.reuse.rule import Edit, classify, is_tool_variable, paths_in, slow_groups_reading
from rolecast.verify.sources import package_files

SITE = "opt/venv/lib/python3.13/site-packages"
LIB = "usr/lib/x86_64-linux-gnu"
BASE = {
    "usr/bin/sed": "sed",
    "usr/include/stdio.h": "header",
    f"{LIB}/libz.a": "archive",
    "usr/lib/gcc/x86_64-linux-gnu/14/crtend.o": "object",
    "usr/local/bin/": 0o755,
    "usr/local/lib/": 0o755,
    "usr/local/include/": 0o755,
    "usr/share/doc/": 0o755,
    "opt/venv/bin/": 0o755,
    f"{SITE}/old.py": "",
    "lib": "-> usr/lib",
    "opt/plugins": "-> ../lib/plugins/current",
    "opt/loop": "-> loop",
    "etc/ld.so.cache": "cache",
    "etc/profile.d/": 0o755,
    "var/lib/dpkg/status": "",
}
TOP = {"etc/rolecast/env.json": "1", "etc/profile.d/rolecast.sh": "1", "etc/gitconfig": "safe"}
CHECKS = ("link.lto[gcc]", "python.venv", "tools.files", "environment.same", "project.paths", "t.py::test_a")
VARIABLE = ["link.lto[gcc]", "python.venv", "tools.files"]
SYSTEM_PACKAGE, PYTHON_PACKAGE = VARIABLE[:2], VARIABLE[:1]


@pytest.fixture
def layer(tmp_path):
    """Stores a layer, and returns its digest. "NAME/" is a folder with its mode, and "-> X" a link."""

    def add(files, time=0):
        archive = io.BytesIO()
        parents = {name[: n + 1]: 0o755 for name in files for n, char in enumerate(name) if char == "/"}
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, content in sorted((parents | files).items()):
                info = tarfile.TarInfo(name)
                info.mtime = time
                if name.endswith("/"):
                    info.type, info.mode, content = tarfile.DIRTYPE, content, ""
                elif content.startswith("-> "):
                    info.type, info.linkname, content = tarfile.SYMTYPE, content[3:], ""
                info.size = len(content)
                tar.addfile(info, io.BytesIO(content.encode()))
        return Store(tmp_path).add([archive.getvalue()]).digest

    return add


@pytest.fixture
def untouched(tmp_path):
    def compare(old, new):
        changes = LayerDiff(None, tmp_path, ImageInfo("", tuple(new), {}, "linux/amd64", 0)).since(old)
        edit = changes and classify(changes)
        return edit.untouched(CHECKS) if edit else []

    return compare


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"usr/bin/sed": "sed"}, VARIABLE),
        ({f"{SITE}/numpy/a.py": "", "opt/venv/bin/f2py": "", "opt/venv/share/man/x.1": ""}, PYTHON_PACKAGE),
        ({f"{SITE}/.wh.old.py": ""}, PYTHON_PACKAGE),
        ({"usr/bin/jq": "", "usr/share/doc/jq/copyright": "", "var/lib/dpkg/status": "jq"}, SYSTEM_PACKAGE),
        ({f"{LIB}/libssl.so": "", "usr/include/openssl/stdio.h": "", "etc/ld.so.cache": ""}, SYSTEM_PACKAGE),
        ({"etc/ld.so.cache": ""}, []),
        ({"usr/bin/sed": "SED"}, []),
        ({"usr/bin/.wh.sed": ""}, []),
        ({"usr/include/.wh..wh..opq": ""}, []),
        ({"usr/lib/": 0o700}, []),
        ({"opt/venv/bin/sed": ""}, []),
        ({"opt/venv/bin/cmake": ""}, []),
        ({"usr/bin/ld.gold": ""}, []),
        ({"usr/bin/x86_64-pc-linux-gnu.cfg": ""}, []),
        ({"usr/local/include/stdio.h": ""}, []),
        ({"usr/local/lib/libz.so": ""}, []),
        ({"usr/lib/gcc/x86_64-linux-gnu/15/a.o": ""}, []),
        ({"etc/profile.d/more.sh": ""}, []),
        ({"etc/ccache.conf": ""}, []),
        ({"usr/lib/other/a": ""}, SYSTEM_PACKAGE),
        ({"usr/lib/plugins/a": ""}, []),
        ({"opt/rh/gcc-toolset-13/enable": ""}, []),
    ],
)
def test_a_new_step_below_the_last(layer, untouched, files, expected):
    assert untouched([layer(BASE), layer(TOP)], [layer(BASE), layer(files), layer(TOP, time=1)]) == expected


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (TOP | {"etc/rolecast/env.json": "2", "etc/profile.d/rolecast.sh": "22"}, VARIABLE),
        (TOP | {"etc/gitconfig": "SAFE"}, []),
        ({"etc/rolecast/env.json": "1"}, []),
    ],
)
def test_another_last_step(layer, untouched, top, expected):
    assert untouched([layer(BASE), layer(TOP)], [layer(BASE), layer(top)]) == expected


def test_a_time_that_builds_keep_counts(layer, untouched):
    assert untouched([layer(BASE), layer(TOP, time=5 * 10**9)], [layer(BASE), layer(TOP)]) == []


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:512])]
)
def test_nothing_is_reused_without_the_earlier_layer(tmp_path, layer, untouched, damage):
    old = layer({"etc/ld.so.conf": "needed"})
    damage(Store(tmp_path).path(old))
    assert untouched([layer(BASE), old], [layer(BASE)]) == []


def test_variables():
    read = "CC CFLAGS LD_PRELOAD CCC_OVERRIDE_OPTIONS _JAVA_OPTIONS LSAN_OPTIONS CPATH PIP_USER AR LC_ALL"
    assert all(map(is_tool_variable, read.split()))
    assert not any(map(is_tool_variable, ["XLA_FLAGS", "JAX_PLATFORMS", "ACCELERATOR", "EDITOR", "ARENA"]))


def test_what_is_expected_or_promised_always_runs():
    edit = Edit(frozenset({"variables"}), frozenset(), frozenset())
    assert edit.untouched(["tools.expected[a]", "tools.promised[a]", "tools.files"]) == ["tools.files"]


@pytest.mark.parametrize(
    ("variable", "value", "affected"),
    [
        ("PYTHONPATH", "/a:/usr/lib/new", True),
        ("ANY", "/usr/lib", True),
        ("ANY", "/usr/lib/new/inner", True),
        ("ANY", "/usr/lib/n*", True),
        ("ANY", "/usr/share/doc/x y", True),
        ("CFLAGS", "-O2 -I/usr/lib/new -g", True),
        ("LDFLAGS", "-Wl,-rpath,/usr/lib,-z,now", True),
        ("ANY", "file:///usr/bin", True),
        ("PATH", "/usr/lib/new/bin", True),
        ("PATH", "/usr/bin", False),
        ("ANY", "/usr/lib/newer", False),
        ("HOME", "/", False),
    ],
)
def test_a_change_on_inside_or_above_a_path_in_a_variable(variable, value, affected):
    places, others = frozenset({"/usr/lib/new", "/usr/bin/jq"}), frozenset({"/usr/share/doc/x y/a"})
    edit = Edit(frozenset({"system packages"}), places, others)
    assert any(edit.affects(variable, path) for path in paths_in(value)) == affected


def test_the_report_counts_reused_checks():
    report = Report("dev", {}, (Check("a.b", "pass", reused=True), Check("a.c", "pass")))
    assert (report.summary(), report.to_json()["checks_reused"]) == ("2 checks, 1 reused", 1)


@pytest.mark.parametrize(
    ("entry", "touches"),
    [
        *(
            (entry, True)
            for entry in ("numpy/a.py", "NumPy-2.1.dist-info/RECORD", "numpy.libs/a.so", "hook.pth")
        ),
        *((entry, True) for entry in ("nvidia/cudnn/a.so", "torchvision/a.py", "__pycache__/numpy.pyc")),
        *((entry, False) for entry in ("rich/numpy.py", "rich-14.dist-info/RECORD", "__pycache__/six.pyc")),
    ],
)
def test_the_frameworks_depend_on_what_they_import(tmp_path, layer, entry, touches):
    new = ImageInfo("", (layer(BASE), layer({f"{SITE}/{entry}": ""})), {}, "linux/amd64", 0)
    edit = classify(LayerDiff(None, tmp_path, new).since([layer(BASE)]))
    assert edit.touches_modules(["numpy"]) == touches


def test_each_variable_in_the_frameworks_checks_runs_them_again():
    files = {name: code for name, code in package_files(FOLDER.parent).items() if "framework" in name}
    named = set(
        re.findall(r"\b(?:TORCH|TRITON|JAX|XLA|CUDA|LD)[A-Z]*_\w+", b"".join(files.values()).decode())
    )
    assert named and all(is_tool_variable(n) or slow_groups_reading([n]) == {"framework"} for n in named)
    assert (slow_groups_reading(["GOFLAGS", "EDITOR"]), slow_groups_reading(["EDITOR"])) == (
        {"language"},
        set(),
    )
