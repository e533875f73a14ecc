"""What `copy` takes, and the layer that it makes of it."""

import io
import os
import tarfile

import pytest

from rolecast.build.copy.ignore import IgnoreRules
from rolecast.build.copy.layer import NewLayer
from rolecast.build.copy.sources import image_items, project_items
from rolecast.errors import UsageError
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.oci.tree import FileTree
from rolecast.spec import CopyEntry

FOLDER = {"type": tarfile.DIRTYPE, "mode": 0o755}


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


BASE = {
    "./etc/passwd": {"data": "root:x:0:0::/root:\ndev:x:1000:1001::/home/dev:\n", "mtime": 500},
    "etc/group": "staff:x:50:\n",
    "tmp": FOLDER | {"mode": 0o1777},
    "usr/lib": FOLDER,
    "lib": link("usr/lib"),
    "loop": link("/loop"),
    "work": FOLDER,
}


@pytest.fixture
def tree(tmp_path, layer):
    store = Store(tmp_path / "cache")
    return lambda *layers: FileTree(store, [store.add([layer(files)]) for files in layers])


@pytest.fixture
def folder(tmp_path):
    for name in ("a.txt", "b.txt", "tools/run", "tools/deep/data"):
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"content of {name}")
    return tmp_path / "project"


@pytest.fixture
def copied(tree, folder):
    """Gives the headers of the layer, by path."""

    def copy(src, dest, origin=None, owner="", mode=None):
        entry, new = CopyEntry([src], dest, None, owner, mode, "spec:1"), NewLayer(tree(BASE), 100, "spec:1")
        items = image_items(entry, tree(*origin), "other") if origin else project_items(entry, folder)
        new.place(items, dest, new.owner(owner) if owner else None, mode)
        with tarfile.open(fileobj=io.BytesIO(b"".join(new.archive()))) as tar:
            return {f"/{header.name}": header for header in tar}

    return copy


@pytest.mark.parametrize(
    "src, dest, files",
    [
        ("a.txt", "/opt/new", ["/opt/new"]),
        ("a.txt", "/opt/new/", ["/opt/new/a.txt"]),
        ("a.txt", "/tmp", ["/tmp/a.txt"]),
        ("a.txt", "/lib/new", ["/usr/lib/new"]),
        ("*.txt", "/opt", ["/opt/a.txt", "/opt/b.txt"]),
        ("tools", "/opt", ["/opt/deep/data", "/opt/run"]),
        ("./tools/", "/../lib", ["/usr/lib/deep/data", "/usr/lib/run"]),
    ],
)
def test_where_files_go(copied, src, dest, files):
    assert [path for path, header in copied(src, dest).items() if not header.isdir()] == files


def test_owners_modes_and_times(copied, folder):
    (folder / "tools/run").chmod(0o4775)
    (folder / "tools/link").symlink_to("/etc/shadow")
    os.mkfifo(folder / "tools/pipe")
    layer = copied("tools", "/tmp/new/tools", owner="dev")
    described = {path: (h.uid, h.gid, h.mode, h.mtime, h.linkname) for path, h in layer.items()}
    assert described["/tmp"] == (0, 0, 0o1777, 501, "")
    assert described["/tmp/new"] == described["/tmp/new/tools/run"] == (1000, 1001, 0o755, 501, "")
    assert described["/tmp/new/tools/link"][-1] == "/etc/shadow" and "/tmp/new/tools/pipe" not in layer
    header = copied("a.txt", "/a", owner="7:staff", mode=0o600)["/a"]
    assert (header.uid, header.gid, header.mode) == (7, 50, 0o600)


def test_an_image_is_read_as_a_container_sees_it(copied):
    lower = {"opt/t/gone": "", "opt/t/emptied/old": "", "opt/t/one": {"data": "1", "uid": 7, "mtime": 9}}
    upper = {"opt/t/.wh.gone": "", "opt/t/emptied/new": "", "opt/t/emptied/.wh..wh..opq": ""}
    upper |= {"opt/t/two": link("opt/t/one", tarfile.LNKTYPE), "current": link("/opt/t")}
    layer = copied("/current", "/t", origin=[lower, upper])
    assert list(layer) == ["/t", "/t/emptied", "/t/emptied/new", "/t/one", "/t/two"]
    assert (layer["/t/one"].uid, layer["/t/one"].mtime, layer["/t/two"].linkname) == (7, 9, "t/one")
    assert list(copied("/opt/*/t?o", "/", origin=[lower, upper])) == ["/two"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["absent", "/a"], "there is no"),
        (["/etc/passwd", "/a"], "not in the project"),
        (["..", "/a"], "leads out of the project"),
        (["outside", "/a"], "leads out of the project"),
        (["b.txt", "/a"], ".dockerignore leaves out"),
        (["tools", "/etc/passwd"], "is not a folder"),
        (["a.txt", "/loop/a"], "is not a folder"),
        (["a.txt", "/.wh.a"], "cannot hold"),
        (["/absent", "/a", [BASE]], "other has no /absent"),
        (["a.txt", "/a", None, "nobody"], 'no user "nobody"'),
        (["a.txt", "/a", None, "dev:none"], 'no group "none"'),
    ],
)
def test_refusals(copied, folder, arguments, message):
    (folder / "outside").symlink_to("/etc")
    (folder / ".dockerignore").write_text("b.txt")
    with pytest.raises(UsageError, match=f"spec:1: .*{message}"):
        copied(*arguments)


def test_a_mode_opens_new_folders_too(copied, folder):
    (folder / "tools/deep").chmod(0o700)
    assert copied("tools", "/a", mode=0o644)["/a/deep"].mode == 0o755


def test_a_source_above_the_spec_heeds_every_dockerignore_and_loses_gits_credentials(folder):
    config = "[http]\n\textraheader = AUTHORIZATION: basic eDp5\n[remote]\nurl = https://x:y@example.com/a\n"
    files = {".git/config": config, ".dockerignore": "a.txt\n", "tools/.dockerignore": "../b.txt\n*\n"}
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    items = project_items(CopyEntry([".."], "/src", None, "", None, "spec:1"), folder / "tools")
    found = {item.header.name: b"".join(item.read()) for item in items if item.header.isreg()}
    assert found == {
        ".dockerignore": b"a.txt\n",
        ".git/config": b"[http]\n[remote]\nurl = https://example.com/a\n",
    }


def test_a_pattern_with_many_wildcards_is_matched_or_refused_at_once(tmp_path):
    (tmp_path / ".dockerignore").write_text("*a" * 40 + "b\n")
    assert [IgnoreRules(tmp_path).ignores(f"{tmp_path}/{'a' * 200}{end}") for end in "bc"] == [True, False]
    (tmp_path / ".dockerignore").write_text("**/a/" * 20)
    with pytest.raises(UsageError, match="not a valid pattern"):
        IgnoreRules(tmp_path)


@pytest.mark.parametrize(
    "path, is_given", [("/src/a", True), ("/work", True), ("/tmp", False), ("/usr", False)]
)
def test_a_working_folder_is_given_unless_it_is_the_systems(tree, path, is_given):
    (new := NewLayer(tree(BASE), 0, "")).give(path, (7, 7))
    assert [name for name, item in new.items.items() if item.header.uid] == [path] * is_given


def test_a_damaged_layer_is_noticed(tmp_path, layer):
    blob = (store := Store(tmp_path)).add([layer(BASE)])
    store.path(blob.digest).write_bytes(b"x" * blob.size)
    with pytest.raises(DamagedBlobError):
        FileTree(store, [blob])


@pytest.mark.parametrize(
    "rules, ignored, kept",
    [
        ("*.pyc", ["a.pyc"], ["sub/a.pyc", "a.PYC"]),
        ("**/*.pyc", ["a.pyc", "sub/deep/a.pyc"], ["a.py"]),
        ("/build/\n# a\n\n ./x/../y ", ["build", "build/a", "y"], ["builder", "# a", "sub/build"]),
        ("*\n!src\nsrc/t?p", ["a", ".git/HEAD", "src/tmp/a"], ["src", "src/a", "../other"]),
        ("[a-c].log\n[^a-y]\n\\*", ["b.log", "z", "*"], ["d.log", "a"]),
        ("\ufeffa\r\nb/**\r\n", ["a", "b/c/d"], ["b"]),
    ],
)
def test_dockerignore(tmp_path, rules, ignored, kept):
    (tmp_path / ".dockerignore").write_text(rules)
    assert [p for p in [*ignored, *kept] if IgnoreRules(tmp_path).ignores(f"{tmp_path}/{p}")] == ignored


def test_an_exception_reaches_into_an_ignored_folder(copied, folder):
    (folder / ".dockerignore").write_text("*\n!tools/*/data\n")
    assert list(copied(".", "/a")) == ["/a", "/a/tools", "/a/tools/deep", "/a/tools/deep/data"]


def test_a_malformed_pattern_is_named(tmp_path):
    (tmp_path / ".dockerignore").write_text("a\n[b\n")
    with pytest.raises(UsageError, match=r"\.dockerignore:2"):
        IgnoreRules(tmp_path)
