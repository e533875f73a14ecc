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
    """An image failed its verification."""

    exit_status = 1


class UsageError(RolecastError):
    """The call, the spec or the playbook is wrong."""

    exit_status = 2


class StepError(RolecastError):
    """A step of the build failed."""

    exit_status = 3


class SurroundingsError(RolecastError):
    """Something outside the project failed: the engine, a mirror or the disk."""

    exit_status = 4


class NoAnswerError(SurroundingsError):
    """The container engine cannot be reached."""


class ImageNotFoundError(SurroundingsError):
    """A pull failed because the registry has no such image, or does not show it to this user."""


class Cancelled(BaseException):
    """Stops work that is no longer wanted. It is not an error, so `except Exception` lets it pass."""


def from_system(error: OSError) -> SurroundingsError:
    """Returns the error to report for a failed system call."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        hint = "free some space, as with `rolecast prune`, or point ROLECAST_CACHE_DIR at another disk."
        return SurroundingsError(f"the disk is full: {error}", hint)
    return SurroundingsError(str(error))


def suggest(word: str, valid: Iterable[str]) -> str:
    """Returns a sentence that suggests the nearest valid name, or "" if none is near."""
    import difflib

    nearest = difflib.get_close_matches(word, list(valid), n=1)
    return f'did you mean "{nearest[0]}"?' if nearest else ""
