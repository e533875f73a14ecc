"""Small tar archives, and large ones that are never held in memory."""

import tarfile
from collections.abc import Iterable, Iterator, Mapping

END = bytes(2 * tarfile.BLOCKSIZE)
#: In a layer: the prefix of a deleted name, the name that empties its folder, and the prefix of an xattr.
WHITEOUT, OPAQUE, XATTR = ".wh.", ".wh..wh..opq", "SCHILY.xattr."


def member(name: str, size: int, chunks: Iterable[bytes], mode: int = 0o644) -> Iterator[bytes]:
    """Yields the pieces of one file in an archive. It belongs to root, and anyone may read it."""
    header = tarfile.TarInfo(name)
    header.size, header.mode = size, mode
    yield header.tobuf()
    yield from chunks
    if padding := -size % tarfile.BLOCKSIZE:
        yield bytes(padding)


def folder_header(name: str = "") -> tarfile.TarInfo:
    """Returns the header of a folder that belongs to root, and that anyone may enter."""
    header = tarfile.TarInfo(name)
    header.type, header.mode = tarfile.DIRTYPE, 0o755
    return header


def tar_of(files: Mapping[str, bytes]) -> bytes:
    pieces = (piece for name, content in files.items() for piece in member(name, len(content), [content]))
    return b"".join([*pieces, END])


def xattrs(header: tarfile.TarInfo) -> dict[str, str]:
    """Returns the PAX headers that hold a member's extended attributes."""
    return {name: value for name, value in header.pax_headers.items() if name.startswith(XATTR)}
