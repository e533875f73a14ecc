"""Warns of a step's edits to the files that the engine supplies, which never reach an image."""

import itertools
import tarfile

from rolecast.oci.store import Blob, Store

#: Each file, with the option of `docker run` that sets it.
_OPTIONS = {"etc/hosts": "--add-host", "etc/hostname": "--hostname", "etc/resolv.conf": "--dns"}


def lost_edits(store: Store, before: Blob | None, after: Blob) -> list[str]:
    """Returns a warning, to follow the step's name, for each file whose edits will not reach the image.

    The blobs are what steps carry outside their layers, before and after this one.
    """
    earlier = _edits(store, before)
    return [
        f"changed /{name}{' (the host name)' * name.endswith('name')}, which later steps see but the image "
        f"will not have: the engine supplies that file. Use `docker run {_OPTIONS[name]}`."
        for name, edit in _edits(store, after).items()
        if edit != earlier.get(name)
    ]


def _edits(store: Store, carried: Blob | None) -> dict[str, bytes]:
    """Returns the edits, which come first in the archive. A blob that only a registry has gives none."""
    if not carried or not store.has(carried):
        return {}
    try:
        with tarfile.open(store.path(carried.digest), "r:") as tar:
            members = itertools.takewhile(lambda member: member.name in _OPTIONS, tar)
            return {each.name: file.read() for each in members if (file := tar.extractfile(each))}
    except tarfile.TarError:  # the step that needs a damaged blob finds that out by its digest
        return {}
