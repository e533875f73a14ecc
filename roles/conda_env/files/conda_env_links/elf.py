"""Reads a shared library's dynamic section, and makes a stub that stands in for the library in a link."""

from __future__ import annotations

import mmap
import re
import struct
from pathlib import Path
from typing import NamedTuple

#: 64 bits and little-endian, as on each of conda-forge's Linux platforms.
_MAGIC = b"\x7fELF\x02\x01"
_SECTION, _ENTRY = struct.Struct("<IIQQQQIIQQ"), struct.Struct("<qQ")
_NEEDED, _SONAME, _RPATH, _RUNPATH = 1, 14, 15, 29
_DYNAMIC, _NO_BITS, _DYNAMIC_SYMBOLS = 6, 8, 11
_SYMBOL_VERSIONS = (0x6FFFFFFD, 0x6FFFFFFE, 0x6FFFFFFF)


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Library:
    """A shared library. Any other file is a ValueError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                self._read(data)
        except (IndexError, OSError, StopIteration, struct.error) as error:
            raise ValueError(f"{path} is no shared library") from error
        self.soname = next(iter(self._texts(_SONAME)), "")
        self.needed = self._texts(_NEEDED)

    def _read(self, data: mmap.mmap) -> None:
        self._header = data[:64]
        if not self._header.startswith(_MAGIC):
            raise ValueError(f"{self.path} is no shared library")
        start, count, names = struct.unpack_from("<Q12xHH", data, 40)
        self._sections = [*map(_Section._make, _SECTION.iter_unpack(data[start : start + 64 * count]))]
        self._dynamic = next(n for n, section in enumerate(self._sections) if section.kind == _DYNAMIC)
        self._strings = self._sections[self._dynamic].link
        #: The sections that a linker reads, by their numbers.
        self._kept = {
            number: data[section.offset : section.offset + section.size]
            for number, section in enumerate(self._sections)
            if number in (names, self._strings, self._dynamic)
            or section.kind in (_DYNAMIC_SYMBOLS, *_SYMBOL_VERSIONS)
        }
        self._entries = list(_ENTRY.iter_unpack(self._kept[self._dynamic]))

    def _texts(self, tag: int) -> list[str]:
        strings = self._kept[self._strings]
        return [strings[at : strings.index(0, at)].decode() for each, at in self._entries if each == tag]

    @property
    def runtime_versions(self) -> set[bytes]:
        """The symbol versions of libstdc++ and libgcc_s that it has or needs."""
        return set(re.findall(rb"(?:GLIBCXX|CXXABI|GCC)_[\d.]+(?=\0)", self._kept[self._strings]))

    def stub(self, path: Path) -> bytes:
        """Returns a library with the same symbols and no code, whose soname is this absolute path.

        A linker copies the soname into the program, and the loader then opens that very file.
        """
        strings, folder = self._kept[self._strings], bytes(path.parent) + b"\0"
        moved = {_RPATH: len(strings), _RUNPATH: len(strings), _SONAME: len(strings) + len(folder)}
        contents = {
            **self._kept,
            self._strings: strings + folder + bytes(path) + b"\0",
            self._dynamic: b"".join(_ENTRY.pack(tag, moved.get(tag, value)) for tag, value in self._entries),
        }
        stub, table = bytearray(self._header), [_SECTION.pack(*self._sections[0])]
        for number, section in enumerate(self._sections[1:], 1):
            stub += bytes(-len(stub) % 8)
            if number in contents:
                section = section._replace(size=len(contents[number]))
            else:
                section = section._replace(kind=_NO_BITS, link=0, info=0)
            table.append(_SECTION.pack(*section._replace(offset=len(stub))))
            stub += contents.get(number, b"")
        stub += bytes(-len(stub) % 8)
        struct.pack_into("<QQ", stub, 32, 0, len(stub))  # where the segments' and the sections' tables are
        struct.pack_into("<H", stub, 56, 0)  # no segments
        return bytes(stub) + b"".join(table)
