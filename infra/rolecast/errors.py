"""The kinds of error, each with its exit status. `cli` alone turns them into messages."""

import errno
from collections.abc import Iterable


class RolecastError(Exception):
    """Says what went wrong; the hint says what to do about it."""

    exit_status: int

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def to_json(self) -> dict[str, str]:
        return {"message": self.message, "hint": self.hint}


class CheckError(RolecastError):
    """The answer is no: an image failed its verification."""

    exit_status = 1


class UsageError(RolecastError):
    """The call, the spec or the playbook is wrong."""

    exit_status = 2


class StepError(RolecastError):
    """A step of the build failed."""

    exit_status = 3


class SurroundingsError(RolecastError):
    """The engine, a mirror or the disk let us down."""

    exit_status = 4


def from_system(error: OSError) -> SurroundingsError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        hint = "free some space, as with `rolecast prune`, or point ROLECAST_CACHE_DIR at another disk."
        return SurroundingsError(f"the disk is full: {error}", hint)
    return SurroundingsError(str(error))


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or nothing if none is near."""
    import difflib

    nearest = difflib.get_close_matches(word, list(valid), n=1)
    return f'did you mean "{nearest[0]}"?' if nearest else ""
