"""The native runtime's folders: unpacked layers, volumes, and those of running sandboxes."""

import errno
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rolecast.errors import SurroundingsError
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.runtime.docker.owner import is_abandoned, owned_name
from rolecast.runtime.native.helper_client import Helper, HelperError


def make_subfolder(folder: Path) -> Path:
    """Makes a folder whose parent only the user may enter, since unpacked layers hold setuid programs."""
    if not folder.is_dir():
        (top := folder.parent).mkdir(0o700, parents=True, exist_ok=True)
        # A team's shared folder hands down its group and its ACL, which would end up in the images.
        os.chown(top, -1, os.getegid())
        top.chmod(0o700)
        if "system.posix_acl_default" in _attributes(top):
            os.removexattr(top, "system.posix_acl_default")
        folder.mkdir(exist_ok=True)
    return folder


def _make_volume(folder: Path, name: str) -> Path:
    path = make_subfolder(folder) / name
    with suppress(FileExistsError):
        path.mkdir()
        path.chmod(0o755)
    return path


def _attributes(path: Path) -> list[str]:
    with suppress(OSError):  # some file systems have none
        return os.listxattr(path)
    return []


class Folders:
    """Makes, checks and removes the folders within `top`."""

    def __init__(self, top: Path, helper: Helper) -> None:
        self._helper = helper
        self.layers, self.volumes, self.scratch = top / "layers", top / "volumes", top / "scratch"
        #: The volumes of shells, which hold a developer's work and are no cache.
        self.kept = top / "kept"
        #: The layers that this process has unpacked, or has found unchanged.
        self._sound: set[str] = set()
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def new_scratch(self, owner: int | None = None) -> Path:
        """Returns a path that is not in use. It counts as abandoned once we, or that process, have ended."""
        return make_subfolder(self.scratch) / owned_name(owner)

    def volume(self, name: str) -> Path:
        return _make_volume(self.volumes, name)

    def kept_volume(self, name: str) -> Path:
        return _make_volume(self.kept, name)

    def layer(
        self, store: Store, digest: str, obtain: Callable[[], None], cancelled: threading.Event | None = None
    ) -> Path:
        """Returns the folder with a layer's files. One that is missing or was altered is unpacked anew.

        `obtain` is called to bring the layer into the store.
        """
        folder = make_subfolder(self.layers) / store.path(digest).name
        with self._locks[digest]:
            if not (folder.exists() and (digest in self._sound or self._is_sound(folder))):
                obtain()
                self._unpack(store, digest, folder, cancelled)
            self._sound.add(digest)
            os.utime(folder)  # `prune` keeps what was used last
        return folder / "files"

    def in_use(self) -> set[str]:
        """Returns the names of the layers on which sandboxes run."""
        names = set()
        for link in self.scratch.glob("*/l/[0-9]*"):
            with suppress(FileNotFoundError):
                names.add(link.readlink().parent.name)
        return names

    def abandoned(self) -> list[Path]:
        return [path for path in self.scratch.glob("*") if is_abandoned(path.name)]

    def sizes(self, folders: list[Path]) -> list[int]:
        return (
            self._helper.ask("measure the cache", "measure", folders=[*map(str, folders)]) if folders else []
        )

    def remove(self, folder: Path) -> None:
        """Moves a folder aside first, so that half of it never passes for the whole."""
        with suppress(FileNotFoundError):
            self._helper.ask(f"remove {folder}", "remove", folder=str(folder.rename(self.new_scratch())))

    def _is_sound(self, folder: Path) -> bool:
        """Returns whether an unpacked layer is as it was made, and removes it if not."""
        found = self._helper.ask(f"read {folder}", "fingerprint", folder=str(folder / "files"))
        with suppress(FileNotFoundError):
            if (folder / "files").is_dir() and (folder / "fingerprint").read_bytes() == found.encode():
                return True
        self.remove(folder)
        return False

    def _unpack(self, store: Store, digest: str, folder: Path, cancelled: threading.Event | None) -> None:
        if not (blob := store.find(digest)):
            raise DamagedBlobError(digest)
        store.check(blob)
        scratch, action = self.new_scratch(), f"unpack the layer {digest[7:19]}"
        scratch.mkdir()
        try:
            paths = {"archive": str(store.path(digest)), "folder": str(scratch / "files")}
            (scratch / "fingerprint").write_text(self._helper.ask(action, "unpack", cancelled, **paths))
            scratch.rename(folder)
        except HelperError as error:
            if error.kind == "UnmappedOwnerError":
                hint = "that id lies beyond your subordinate ids. Ask for a larger range, or use an engine."
                raise SurroundingsError(error.message, hint) from error
            raise
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:  # another command has unpacked it meanwhile
                raise
        finally:
            self.remove(scratch)
