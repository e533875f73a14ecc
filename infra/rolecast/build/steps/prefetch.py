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

from rolecast.build.image_build import ImageBuild
from rolecast.build.progress import Reporter
from rolecast.errors import Cancelled


class Begun(NamedTuple):
    why: str
    time: float


class StandalonePrefetcher(Reporter):
    def __init__(self, build: ImageBuild, run: Callable[[ImageBuild], None]) -> None:
        """Copies the build as it is now, before the playbook. `run` takes the copy through the playbook."""
        self._build = ImageBuild(
            replace(build.builder, cancelled=threading.Event()),
            replace(build.result, steps=list(build.result.steps)),
            self,
            build.secrets,
            build.pins,
            build.state.fork(),
        )
        self._run = run
        self._thread: threading.Thread | None = None
        #: The steps that it has begun, by name.
        self.begun: dict[str, Begun] = {}

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._work)
            self._thread.start()

    def close(self) -> None:
        self._build.builder.cancelled.set()
        if self._thread:
            self._thread.join()

    def step_started(self, name: str, why: str) -> None:
        self.begun[name] = Begun(why, time.time())

    def _work(self) -> None:
        with suppress(Exception, Cancelled), self._build.pool:
            self._run(self._build)
