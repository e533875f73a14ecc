"""The native runtime's images: a small file for each id or tag. Their layers are in the store."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from rolecast.atomic import read_checked, write_checked
from rolecast.errors import UsageError
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.names import Name
from rolecast.runtime.native.folders import make_subfolder


@dataclass(frozen=True)
class Entry:
    info: ImageInfo
    #: The image as rolecast made it. None for one that was pulled.
    built: Image | None = None
    #: What this tag named in the engine, as last seen when it was set here.
    engine_id: str = ""
    ref: str = ""
    #: When the tag was set, and the address of the engine that answered then, if one did.
    tagged: float = 0
    engine: str = ""


def is_id(ref: str) -> bool:
    return bool(re.fullmatch("sha256:[0-9a-f]{64}", ref))


class Images:
    """The images in a folder. One whose file is damaged counts as missing."""

    def __init__(self, top: Path) -> None:
        self.folder = top / "images"

    def get(self, ref: str) -> Entry | None:
        return self._read(self._path(ref))

    def all(self) -> dict[Path, Entry | None]:
        return {path: self._read(path) for path in sorted(self.folder.glob("*"))}

    def put(self, ref: str, entry: Entry) -> None:
        make_subfolder(self.folder)
        write_checked(self._path(ref), msgspec.to_builtins(replace(entry, ref=ref)))

    def remove(self, ref: str) -> None:
        self._path(ref).unlink(missing_ok=True)

    def _read(self, path: Path) -> Entry | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.convert(read_checked(path) or _read_old_format(path), Entry)
        return None

    def _path(self, ref: str) -> Path:
        """Gives every spelling of a reference the same file."""
        if not is_id(ref):
            try:
                name = Name.parse(ref)
            except UsageError as error:
                raise UsageError(f'"{ref}" is not an image reference', error.hint) from None
            ref = f"{name.repository} {name.reference}"
        return self.folder / hashlib.sha256(ref.encode()).hexdigest()


def _read_old_format(path: Path) -> object:
    """Returns the content of a file that release 0.1 wrote: a checksum, and a line of JSON."""
    checksum, _, data = path.read_bytes().partition(b"\n")
    return msgspec.json.decode(data) if checksum == hashlib.sha256(data).hexdigest().encode() else None
