"""The exception with which a check reports what is wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rolecast.verify.harness.executor import Run


@dataclass(eq=False)
class Fault(AssertionError):
    """Something that is wrong with the toolchain, and how to fix it.

    Faults with the same cause are reported once, so let the cause say what is broken, not which check saw it.
    """

    cause: str
    fix: str
    #: The command that showed it.
    run: Run | None = None
    #: A warning rather than a failure.
    optional: bool = False
    #: The variable, path or package at fault. Faults with one subject have the same root cause.
    subject: str = ""
    #: Other names for its root cause, such as the file that sets it. Faults that share one are merged.
    roots: tuple[str, ...] = ()
    #: The id of its cause in the catalogue of `explain`, if it is there.
    cause_id: str = ""
    #: It only supports other findings: it is merged into any whose cause or fix names its subject.
    is_evidence: bool = False
    #: Only a waiver of CHECK[SUBJECT] accepts it, not one of the whole check or group. It is never merged.
    needs_named_waiver: bool = False

    def __str__(self) -> str:
        return f"{self.cause}\nfix: {self.fix}"


def raise_all(faults: Iterable[Fault]) -> None:
    """Raises all of a check's faults, if it has any. Each is reported as CHECK[SUBJECT]."""
    if found := list(faults):
        raise ExceptionGroup("the image has faults", found)


@contextmanager
def optional(*, unless: object = False) -> Iterator[None]:
    """Turns a fault raised inside into a warning. With a true `unless`, as for a promise, it fails."""
    try:
        yield
    except Fault as fault:
        raise (fault if unless else replace(fault, optional=True)) from None
