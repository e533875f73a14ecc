"""What can go wrong with a registry."""

from rolecast.errors import SurroundingsError


class RegistryError(SurroundingsError):
    """A registry cannot be reached, refuses a request, or sends something that it should not."""


class RefusedError(RegistryError):
    """The registry answered, and will not do what was asked."""


class DeniedError(RefusedError):
    """The registry denies access. Many also answer so for a repository that does not exist yet."""


class MalformedError(RegistryError):
    """One document or blob is missing or damaged. The registry itself may be working."""


def means_no_such_image(answer: str) -> bool:
    """Returns whether a registry or an engine says that an image does not exist. Their statuses vary."""
    return any(words in answer for words in ("not found", "manifest unknown", "does not exist"))
