"""What the agent makes of hard links and of precompiled headers."""

import os
import struct
from types import SimpleNamespace

from rolecast.runtime.agent.files import hard_links
from rolecast.runtime.agent.times import Times


def test_hard_links_are_found_whatever_inode_numbers_an_overlay_shows(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "else"}.items():
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1, 1))
        os.link(tmp_path / name, tmp_path / f"{name}2")
    true = {str(path): path.lstat() for path in tmp_path.iterdir()}
    fields = ("st_mode", "st_uid", "st_gid", "st_size", "st_mtime_ns", "st_nlink", "st_dev", "st_ino")
    shown = {
        path: SimpleNamespace(**{f: getattr(status, f) for f in fields}) for path, status in true.items()
    }
    for number, name in enumerate(["a", "c", "c2"]):
        shown[str(tmp_path / name)].st_ino = -1 - number
    assert len(hard_links(true)) == 6
    assert hard_links(shown, lambda _: True) == hard_links(true)


def test_a_precompiled_header_gets_its_sources_new_time(tmp_path):
    def header(time):
        return (
            b"CPCH"
            + (time << 3 | 5).to_bytes(5, "little")
            + b"all.h"
            + bytes(2000)
            + struct.pack("<L", 1_700_000_000)
        )

    (tmp_path / "all.h").write_text("int f(void);")
    os.utime(tmp_path / "all.h", (1_700_000_000,) * 2)
    (tmp_path / "all.pch").write_bytes(header(1_700_000_000))
    files = {str(path): path.lstat() for path in tmp_path.iterdir()}
    Times(946684800, {}).mend_precompiled_headers(files, set(files))
    assert (tmp_path / "all.pch").read_bytes() == header(946684800)
