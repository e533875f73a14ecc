"""Finds out whether a version can be had, and words the refusal."""

from rolecast.checkout import offers
from rolecast.checkout.draft import Draft, printable
from rolecast.checkout.files import Found
from rolecast.errors import UsageError


def ask_conda(package: str, constraint: str, draft: Draft, *beside: str) -> offers.CondaAnswer:
    """Asks conda-forge. If it is out of reach, that is noted, and the build decides."""
    answer = offers.ask_conda(package, constraint, *beside)
    if answer.error:
        draft.note(f"conda-forge could not be asked for {package}{constraint}: {answer.error}")
    return answer


def cannot_be_had(tool: str, wanted: Found, hint: str) -> UsageError:
    return UsageError(
        f"{wanted.place} asks for {tool} {printable(wanted.value[:80])}, which cannot be had", hint.strip()
    )
