"""The hash that stands for all that a command can read in the copy of a checkout."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from rolecast import settings
from rolecast.atomic import read_checked, write_checked
from rolecast.cache.inputs import digest
from rolecast.verify.project_run.listing import Listing, reading

#: A file that changed this few nanoseconds ago may change again, and keep its times.
_RECENT = 2 * 10**9
#: What autotools generate and projects ship, and their sources. make regenerates the one that is older.
_GENERATED = re.compile(r"(?:^|/)(?:Makefile\.in|aclocal\.m4)$")
_AUTOTOOLS = (".ac", ".am", ".in", ".hin", ".m4", "configure")


def checkout_digest(project: Path) -> str:
    """Returns the digest of a project's copy. A file is read again only if its status changed."""
    listing, now = Listing(project), time.time_ns()
    memo = settings.cache_dir() / "hashes" / digest(["checkout", str(listing.project)])
    known, kept, contents = read_checked(memo) or {}, {}, {}
    with reading():
        for name, status in listing.entries.items():
            if stat.S_ISREG(status.st_mode):
                key = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {name}"
                if content := known.get(key) or _hash(listing.path(name)):
                    contents[name] = content
                    if now - status.st_ctime_ns > _RECENT:
                        kept[key] = content
        found = digest_of(listing, contents)
    if kept != known:
        with suppress(OSError):
            write_checked(memo, kept)
    return found


def digest_of(listing: Listing, contents: Mapping[str, str]) -> str:
    """Returns the digest of a copy whose files have these hashes.

    Times count only by their order among autotools' files, so that another clone has the same digest.
    """

    def described(name: str, status: os.stat_result) -> str:
        if stat.S_ISLNK(status.st_mode):
            return f"{name}\0link\0{listing.link_target(name)}\0"
        return (
            f"{name}\0{mode_of(status)}\0{'folder' if stat.S_ISDIR(status.st_mode) else contents.get(name)}\0"
        )

    files = hashlib.sha256(os.fsencode("".join(described(*entry) for entry in listing.entries.items())))
    versions = {top: astuple(version) for top, version in listing.versions.items()}
    return digest([listing.root, versions, files.hexdigest(), _order_of_times(listing)])


def mode_of(status: os.stat_result) -> int:
    """Returns the mode in the copy. As in git, only the owner's executable bit counts."""
    return 0o755 if status.st_mode & stat.S_IXUSR else 0o644


def _order_of_times(listing: Listing) -> list[int]:
    names = [name for name in listing.entries if name.endswith(_AUTOTOOLS)]
    if not any(map(_GENERATED.search, names)):
        return []
    times = [listing.entries[name].st_mtime_ns for name in names]
    ranks = {each: rank for rank, each in enumerate(sorted(set(times)))}
    return [ranks[each] for each in times]


def _hash(path: str) -> str | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None
