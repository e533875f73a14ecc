"""The folders under ROLECAST_CACHE_DIR/conda. rattler locks those that it fills."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

DAY = 24 * 60 * 60


def folder(*names: str) -> Path:
    root = os.environ.get("ROLECAST_CACHE_DIR") or platformdirs.user_cache_dir("rolecast")
    path = Path(root, "conda", *names).resolve()
    path.mkdir(parents=True, exist_ok=True)
    return path


def ignores_case() -> bool:
    """Returns whether the disk takes names that differ only in case for one, as a Mac's does by default."""
    return folder("packages").with_name("PACKAGES").exists()


@contextmanager
def workspace() -> Iterator[Path]:
    """Yields a private folder beside the packages, so that their files are linked and not copied."""
    parent = folder("staging")
    for abandoned in parent.iterdir():
        with suppress(OSError):
            if abandoned.stat().st_mtime < time.time() - DAY:
                shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(dir=parent) as path:
        yield Path(path)
