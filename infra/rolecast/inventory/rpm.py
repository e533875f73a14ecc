"""Reads rpm's database: SQLite (RHEL 9 and later, Fedora) or Berkeley DB (RHEL 8, manylinux)."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import closing

from rolecast.inventory.package import Metadata, Package, Paths, qualifiers

_NAME, _VERSION, _RELEASE, _EPOCH, _LICENSE, _ARCH, _SOURCE = 1000, 1001, 1002, 1003, 1014, 1022, 1044
_REQUIRES, _FOLDER_INDEXES, _FILE_NAMES, _FOLDERS, _MODULE = 1049, 1116, 1117, 1118, 5096
_INTEGERS, _TEXTS = 4, (6, 8, 9)

#: The byte order, by the magic number of a hash table.
_BYTE_ORDERS = {struct.pack(f"{order}I", 0x061561): order for order in "<>"}
_PAGE_HEADER = 26
_HASH_PAGES, _OFF_PAGE_VALUE = (2, 13), 3
_DAMAGE = (IndexError, KeyError, TypeError, ValueError, struct.error)


def read_sqlite(data: bytes) -> Metadata:
    import sqlite3

    try:
        with closing(sqlite3.connect(":memory:")) as database:
            # Bytes 18 and 19 turn on the write-ahead log, which a database in memory cannot have.
            database.deserialize(b"".join([data[:18], b"\1\1", memoryview(data)[20:]]))
            return _from_headers(row[0] for row in database.execute("SELECT blob FROM Packages"))
    except (sqlite3.Error, UnicodeDecodeError):  # its messages quote the file
        return Metadata(damaged=True)


def read_berkeley(data: bytes) -> Metadata:
    try:
        return _from_headers(_berkeley_headers(data))
    except _DAMAGE:
        return Metadata(damaged=True)


def _berkeley_headers(data: bytes) -> Iterator[bytes]:
    """Yields the headers in a Berkeley DB hash table. A large one is a chain of pages of its own."""
    order = _BYTE_ORDERS[data[12:16]]
    [size] = struct.unpack_from(f"{order}I", data, 20)
    for page in range(size, len(data), size):
        if data[page + 25] not in _HASH_PAGES:
            continue
        [count] = struct.unpack_from(f"{order}H", data, page + 20)
        starts = struct.unpack_from(f"{order}{count}H", data, page + _PAGE_HEADER)
        for key, start in zip(starts[::2], starts[1::2], strict=True):
            if data[page + start] == _OFF_PAGE_VALUE:
                yield _chain(data, order, size, *struct.unpack_from(f"{order}II", data, page + start + 4))
            elif any(data[page + key + 1 : page + key + 5]):  # a small header; the counter's key is 0
                yield data[page + start + 1 : page + key]


def _chain(data: bytes, order: str, size: int, number: int, length: int) -> bytes:
    value = bytearray()
    while len(value) < length:
        page = number * size
        number, used = struct.unpack_from(f"{order}I2xH", data, page + 16)
        if not page or not used or length > len(data):
            raise ValueError("a value ends too early")
        value += data[page + _PAGE_HEADER : page + _PAGE_HEADER + used]
    return bytes(value)


def _from_headers(headers: Iterable[bytes]) -> Metadata:
    packages, damaged = [], False
    owns: list[str] = []
    for data in headers:
        try:
            header = _Header(data)
            if header.text(_NAME) != "gpg-pubkey":  # a trusted key, which rpm keeps as if it were a package
                packages.append(package := _package(header))
                owns += (
                    path for path in package.files if path.endswith(("METADATA", "PKG-INFO", ".egg-info"))
                )
        except _DAMAGE:
            damaged = True
    return Metadata(tuple(packages), tuple(owns), damaged=damaged)


class _Header:
    """One package's entry: an index of tags, and then their values."""

    def __init__(self, data: bytes) -> None:
        [count] = struct.unpack_from(">I", data)
        self._index = {tag: rest for tag, *rest in struct.iter_unpack(">4I", data[8 : 8 + 16 * count])}
        self._values = data[8 + 16 * count :]

    def text(self, tag: int) -> str:
        return next(iter(self.texts(tag)), "")

    def integers(self, tag: int) -> tuple[int, ...]:
        kind, start, count = self._index.get(tag, (0, 0, 0))
        return struct.unpack_from(f">{count}I", self._values, start) if kind == _INTEGERS else ()

    def files(self) -> Paths:
        folders, names = self.texts(_FOLDERS), self.texts(_FILE_NAMES)
        return Paths(folders[n] + name for n, name in zip(self.integers(_FOLDER_INDEXES), names, strict=True))

    def texts(self, tag: int) -> list[str]:
        kind, start, count = self._index.get(tag, (0, 0, 0))
        texts = self._values[start:].split(b"\0", count)[:count] if kind in _TEXTS else []
        return [text.decode(errors="replace") for text in texts]


def _package(header: _Header) -> Package:
    name, version, release, source = map(header.text, (_NAME, _VERSION, _RELEASE, _SOURCE))
    if not (name and version and release):
        raise ValueError("a package has no name or version")
    epoch = "".join(f"{number}:" for number in header.integers(_EPOCH) if number)
    # The source is a file such as glibc-2.28-251.el8.src.rpm.
    parts = source.rsplit(".", 2)[0].rsplit("-", 2)
    source_name, *source_version = parts if len(parts) == 3 else (name, version, release)
    return Package(
        "rpm",
        name,
        f"{epoch}{version}-{release}",
        qualifiers=qualifiers(arch=header.text(_ARCH), upstream=source, rpmmod=header.text(_MODULE)),
        licenses=tuple(filter(None, [header.text(_LICENSE)])),
        source=(source_name, epoch + "-".join(source_version)),
        files=header.files(),
        needs=tuple(header.texts(_REQUIRES)),
    )
