"""Runs a playbook's standalone steps in parallel with the others.

A second Ansible process goes through the same playbook, skips every ordinary step that is not cached, and
leaves records of the standalone ones. The build finds those as it finds any record, so the prefetcher cannot
change an image. If it fails, the build runs that step itself and reports why.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rolecast.build.context import Build, open_build
from rolecast.build.progress import Reporter, StepLog
from rolecast.errors import Cancelled


class Begun(NamedTuple):
    why: str
    time: float


class StandalonePrefetcher(Reporter):
    def __init__(self, build: Build, run: Callable[[Build], None]) -> None:
        """`run` takes a build of its own through the playbook."""
        self._builder, self._variant = replace(build.builder, cancelled=threading.Event()), build.variant
        self._log, self._run = StepLog(self, build.log.steps), run
        self._thread: threading.Thread | None = None
        #: The steps that it has begun, by name.
        self.begun: dict[str, Begun] = {}

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._work)
            self._thread.start()

    def close(self) -> None:
        self._builder.cancelled.set()
        if self._thread:
            self._thread.join()

    def step_started(self, name: str, why: str) -> None:
        self.begun[name] = Begun(why, time.time())

    def _work(self) -> None:
        with suppress(Exception, Cancelled), open_build(self._builder, self._variant, self._log) as build:
            self._run(build)
