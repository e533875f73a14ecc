"""A file is replaced whole or not at all, and what earlier releases wrote still opens."""

import hashlib
import os

import pytest

from rolecast.atomic import read_checked, write_checked, write_file
from rolecast.runtime.native.images import Images


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, has_unnamed_files):
    def failing():
        yield b"half"
        raise OSError("the disk is full")

    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path = tmp_path / "new" / "file"
    write_file(path, [b"first"])
    write_file(path, [b"sec", b"ond"], 0o600)
    with pytest.raises(OSError, match="full"):
        write_file(path, failing())
    assert [*path.parent.iterdir()] == [path]
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"second", 0o600)


def test_a_changed_file_fails_its_checksum(tmp_path):
    write_checked(path := tmp_path / "file", {"passed": ("é", 1)})
    assert read_checked(path) == {"passed": ["é", 1]}
    path.write_text(path.read_text().replace(" 1]", " 2]"))
    assert read_checked(path) is None


def test_a_native_image_opens_in_either_format(tmp_path):
    images = Images(tmp_path)
    data = b'{"info":{"id":"old","layers":[],"config":{},"platform":"linux/amd64","size":0}}'
    path = images.folder / hashlib.sha256(b"docker.io/library/app latest").hexdigest()
    write_file(path, [hashlib.sha256(data).hexdigest().encode(), b"\n", data])
    images.put("copy", images.get("app"))
    assert images.get("copy").info.id == "old"
    path.write_bytes(path.read_bytes().replace(b"old", b"bad"))
    assert images.get("app") is None
