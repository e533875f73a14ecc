"""Runs a playbook's standalone steps beside the others.

A second Ansible process goes through the same playbook, passes over every ordinary step that is not cached,
and leaves records of the standalone ones. The build finds those as it finds any record, so nothing that the
scout does can change an image. If the scout fails, the build runs that step itself and reports why.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from rolecast.provision.chain import Chain
from rolecast.provision.context import Context
from rolecast.provision.progress import StepResult
from rolecast.provision.secrets import Secrets
from rolecast.provision.workshop import Workshop
from rolecast.verify import Report


class Scout:
    """Also the progress of its own chain, of which it shows nothing."""

    def __init__(
        self,
        context: Context,
        chain: Chain,
        secrets: Secrets,
        run: Callable[[Context, Chain, Workshop], None],
    ) -> None:
        """Takes the chain as it is now, before the playbook."""
        self._context = replace(context, scouting=True, interrupted=threading.Event())
        self._chain, self._secrets, self._run = chain.fork(self), secrets, run
        self._thread: threading.Thread | None = None
        self._begun: dict[str, tuple[str, float]] = {}

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._work)
            self._thread.start()

    def close(self) -> None:
        self._context.interrupted.set()
        if self._thread:
            self._thread.join()

    def begun(self, name: str) -> tuple[str, float] | None:
        """Why and when it began a step, if it did."""
        return self._begun.get(name)

    def _work(self) -> None:
        with (
            suppress(Exception, KeyboardInterrupt),
            Workshop(self._context, self._secrets, self._chain.pins) as workshop,
        ):
            self._run(self._context, self._chain, workshop)

    def step_started(self, name: str, why: str) -> None:
        self._begun[name] = why, time.time()

    def task_started(self, name: str) -> None: ...

    def checking(self, text: str) -> None: ...

    def step_ended(self, step: StepResult) -> None: ...

    def verified(self, report: Report) -> None: ...

    def say(self, text: str) -> None: ...
