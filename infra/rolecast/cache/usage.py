"""Keeps `prune` away from a cache that is in use. Any number of commands may use it at once."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from rolecast.cache.file_lock import file_lock
from rolecast.cache.scratch import clear_abandoned, scratch_folder, scratch_folders
from rolecast.errors import SurroundingsError

#: It is never removed: whoever made it anew would lock another file.
_LOCK = "in-use.lock"


@contextmanager
def in_use(cache: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Keeps `prune` waiting until the block ends. `waiting` is called if one has to finish first."""
    with _locked(cache, waiting, shared=True), scratch_folder(cache):  # it stays if we are killed
        yield


def identity(cache: Path) -> str:
    """Returns a name for a cache that is in use. A copy of it, or a new one in its place, has another."""
    status = (cache / _LOCK).stat()
    return f"{status.st_ino}-{status.st_ctime_ns}"


def clear_half_written(cache: Path) -> None:
    """Removes the partial files of commands that were killed, unless the cache is in use."""

    def give_up() -> None:
        raise BlockingIOError

    if not scratch_folders(cache):
        return
    with suppress(BlockingIOError), alone(cache, give_up):
        if clear_abandoned(cache):
            from rolecast.cache import eviction

            for entry in eviction.entries(cache, eviction.Worth.NONE):
                eviction.remove(entry)


def alone(cache: Path, waiting: Callable[[], None]) -> AbstractContextManager[None]:
    """Waits until nobody uses the cache, and makes newcomers wait until the block ends."""
    return _locked(cache, waiting, shared=False)


@contextmanager
def _locked(cache: Path, waiting: Callable[[], None], shared: bool) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(file_lock(cache / _LOCK, shared=shared, waiting=waiting))
        except BlockingIOError:  # `waiting` gave up
            raise
        except OSError as error:
            hint = "point ROLECAST_CACHE_DIR at a folder that you can write to."
            message = f"cannot write to the cache in {cache}: {error.strerror}"
            raise SurroundingsError(message, hint) from error
        yield
