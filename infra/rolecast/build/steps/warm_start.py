"""Guesses which step will be the first to run, so that its container can start while Ansible does.

A wrong guess costs a container, and cannot change the image.
"""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from rolecast.build.context import Build
from rolecast.build.state import ImageState
from rolecast.cache import keys
from rolecast.cache.inputs import digest
from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import LastRun, RecordedStep
from rolecast.spec import PlaybookRun
from rolecast.spec.templates import extra_variables


class WarmStart:
    def __init__(self, build: Build, state: ImageState, paths: PathNames, run: PlaybookRun) -> None:
        """`state` is the image before the playbook."""
        self._build, self._paths, self._state = build, paths, state
        name, image = build.variant.refs[0], state.image
        self._key = keys.last_run(paths.project, name, run.playbook, run.tags, image)
        variables = {**run.variables, **extra_variables(run.extra_vars)}
        self._variables = {f"var:{name}": digest(repr(value)) for name, value in variables.items()}

    def start_container(self) -> None:
        """Starts a container on the layers below the first step that looks stale."""
        cache, state = self._build.cache, self._state
        if not (last := next(iter(cache.local_records(self._key)), None)):
            return
        steps, then = last.result.steps, last.result.variables
        edited = {name for name in {*then, *self._variables} if then.get(name) != self._variables.get(name)}
        # With no edit in sight, it is likely to be near the last one.
        stale = (n for n, step in enumerate(steps) if self._looks_stale(step, edited, last.made))
        first = next(stale, last.result.first_run or None)
        if first is None or not all(cache.has_blobs(step.output) for step in steps[:first]):
            return
        for step in steps[:first]:
            state = state.after(step.name, step.output, self._build.pins)
        self._build.pool.warm_up(state.image, state.apt_lists, state.python)

    def remember(self, history: Sequence[RecordedStep], first_run: int | None) -> None:
        """Keeps the steps that ended, for the next build's guess."""
        with suppress(OSError):  # the build may be failing for a full disk
            self._build.cache.replace(self._key, Record({}, LastRun(history, first_run, self._variables)))

    def _looks_stale(self, step: RecordedStep, edited: set[str], since: float) -> bool:
        record = self._build.cache.records.get(step.record) if step.record else None
        if not record or step.output.idle:
            return False
        if step.output.rerun or (edited and not record.inputs.keys().isdisjoint({*edited, "var:*"})):
            return True
        for kind, _, name in (each.partition(":") for each in record.inputs):
            with suppress(OSError):
                status = os.stat(self._paths.path(name)) if kind in ("file", "tasks") else None
                if status and status.st_ctime > since and stat.S_ISREG(status.st_mode):
                    return True
        return False
