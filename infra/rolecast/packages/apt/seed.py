"""The layer in which dpkg first runs: the bare files of a few packages, with no script run.

Archives are copied from one tar to another. No path in them ever names a file on the host.
"""

import io
import lzma
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import zstandard
from debian.arfile import ArFile

#: Links into /usr, though Debian 12's packages still ship files under these names.
_MERGED = ("bin", "lib", "lib64", "sbin")
#: No installation script needs these, and dpkg unpacks every package again.
_NEEDLESS = tuple(f"usr/share/{folder}/" for folder in ("doc", "info", "locale", "man"))


def inflate(deb: Path, target: Path) -> Path:
    """Writes a copy of a package in which no part is compressed with xz, and returns its path."""
    with target.open("wb") as copy:
        copy.write(b"!<arch>\n")
        for part in ArFile(fileobj=io.BytesIO(deb.read_bytes())).getmembers():
            name = part.name.removesuffix(".xz")
            data = part.read() if name == part.name else lzma.decompress(part.read())
            copy.write(f"{name:16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n".encode())
            copy.writelines([data, b"\n" * (len(data) % 2)])
    return target


def control_of(deb: Path) -> str:
    """Returns a package's control file. python-debian would need the program unzstd for Ubuntu's."""
    with deb.open("rb") as file:
        part = next(each for each in ArFile(fileobj=file).getmembers() if each.name.startswith("control.tar"))
        data = part.read()
    if part.name.endswith(".zst"):
        data = zstandard.ZstdDecompressor().stream_reader(data).read()
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        control = tar.extractfile(next(each for each in tar if each.name in ("control", "./control")))
        assert control is not None
        return control.read().decode(errors="replace").strip() + "\n"


def seed_layer(debs: Iterable[Path]) -> Iterator[bytes]:
    """Yields the packages' files as one tar archive."""
    seen: set[str] = set()
    for deb in debs:
        for member, content in _members(deb):
            if member.name not in seen:
                seen.add(member.name)
                yield member.tobuf(tarfile.GNU_FORMAT) + content + bytes(-len(content) % tarfile.BLOCKSIZE)
    for name in _MERGED:
        if f"usr/{name}" in seen:
            link = tarfile.TarInfo(name)
            link.type, link.linkname, link.mode = tarfile.SYMTYPE, f"usr/{name}", 0o777
            yield link.tobuf(tarfile.GNU_FORMAT)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _members(deb: Path) -> list[tuple[tarfile.TarInfo, bytes]]:
    members = []
    parts = ArFile(fileobj=io.BytesIO(deb.read_bytes())).getmembers()
    (data,) = (part.read() for part in parts if part.name.startswith("data.tar"))
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        for member in tar:
            name = _merged(member.name)
            if name == "." or name.startswith(_NEEDLESS) or (member.issym() and name == member.linkname):
                continue
            file = tar.extractfile(member) if member.isfile() else None
            members.append((member, file.read() if file else b""))
            member.name = name
            if member.islnk():
                member.linkname = _merged(member.linkname)
    return members


def _merged(name: str) -> str:
    path = PurePosixPath(name)
    return f"usr/{path}" if path.parts and path.parts[0] in _MERGED else str(path)
