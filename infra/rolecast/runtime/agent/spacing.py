"""Leaves room below a costly layer's time, so that a new layer under it does not change its digest."""

from __future__ import annotations

import stat
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rolecast.runtime.agent.files import Listing

#: In seconds. The default SOURCE_DATE_EPOCH is a multiple of both.
_OF_WHEELS, _OF_LARGE_LAYERS = 32, 8
_LARGE = 4 << 20
_DEBIANS_PYTHON = "/usr/lib/python3/dist-packages/"
_PACKAGE_DATABASES = ("/var/lib/dpkg/status", "/rpmdb.sqlite", "/rpm/Packages")


def spaced(moment: int, files: Listing, changed: set[str]) -> int:
    """Returns a layer's time, which is `moment` or the next round time after it.

    A step that installs system packages takes no room, since it changes with those below it anyway.
    """
    if any(
        path.endswith(".dist-info/INSTALLER") and not path.startswith(_DEBIANS_PYTHON) for path in changed
    ):
        grid = _OF_WHEELS
    elif any(path.endswith(_PACKAGE_DATABASES) for path in changed):
        return moment
    else:  # a folder's size depends on the file system
        size = sum(files[path].st_size for path in changed if stat.S_ISREG(files[path].st_mode))
        grid = _OF_LARGE_LAYERS if size >= _LARGE else 1
    rounded = moment + -moment % grid
    if 0 < (ahead := rounded - time.time()) <= grid:  # on a base that is seconds old
        time.sleep(ahead)
    return rounded
