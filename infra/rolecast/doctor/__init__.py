"""Looks at what a build needs from its surroundings: engine, mirrors, certificates and disk."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Literal, TypeVar

from rolecast.errors import SurroundingsError

T = TypeVar("T")


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    id: str
    status: Literal["pass", "warn", "fail", "skip"]
    cause: str
    fix: str = ""


def in_background(work: Callable[[], T], timeout: float) -> Callable[[], T]:
    """Starts the work, and returns a function that waits for its result. Work that hangs is left behind."""
    future: Future[T] = Future()
    deadline = time.monotonic() + timeout

    def do() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    def result() -> T:
        thread.join(deadline - time.monotonic())
        if not future.done():
            raise SurroundingsError(f"no answer within {timeout:g} s")
        return future.result()

    thread = Thread(target=do, daemon=True)
    thread.start()
    return result
