"""Ansible's linear strategy, run for one step at a time."""

import json
import os
import time
from dataclasses import replace
from typing import Any

from ansible import constants
from ansible.executor.play_iterator import HostState, IteratingStates
from ansible.plugins.strategy.linear import StrategyModule as Linear

from rolecast.masking import passwords_in
from rolecast.provision import messages
from rolecast.provision.runner import compat, plugins, reads
from rolecast.provision.runner.describe import roles_of
from rolecast.provision.runner.fingerprints import Fingerprints
from rolecast.provision.runner.journal import Journal
from rolecast.provision.runner.routing import HOST, route
from rolecast.provision.runner.split import Step, steps_of
from rolecast.provision.runner.state import RunnerState
from rolecast.provision.runner.trace import DECRYPTED, OFF, PASSWORD, REMARKS, UNTRACKED


class _UntilEndOfStep:
    """The iterator for `meta: end_role`, which skips to the role's end. That may lie in a later step."""

    def __init__(self, iterator: Any, end_role: Any, journal: Journal) -> None:
        self._iterator, self._end_role, self._journal = iterator, end_role, journal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._iterator, name)

    def get_next_task_for_host(self, host: Any, peek: bool) -> tuple[Any, Any]:
        state, task = self._iterator.get_next_task_for_host(host, peek=peek)
        if task is None:
            self._journal.ending_role = True
            self._journal.add("ending_role")
            task = self._end_role.copy()
            task.args = {"_raw_params": "role_complete"}
        return state, task


def _is_foreign_plugin(note: str) -> bool:
    """Says whether a note names a plugin of the project's that runs on the controller."""
    if not note.startswith("plugin:") or (plugin := json.loads(note.partition(":")[2]))[0] == "modules":
        return False
    return bool((path := plugins.resolve(*plugin)) and plugins.origin(path) == plugins.FOREIGN)


def _named(notes: set[str], *kinds: str) -> set[str]:
    return {name for kind, _, name in (note.partition(":") for note in notes) if kind in kinds}


def _reads_any(notes: set[str], variables: set[str]) -> bool:
    return bool(variables and _named(notes, "var", "own") & {"*", *variables})


def _read_a_vault(notes: set[str], fingerprints: Fingerprints) -> bool:
    return (
        DECRYPTED in notes
        or _reads_any(notes, reads.vaulted_names)
        or any(map(fingerprints.holds_vault, _named(notes, "var", "own")))
    )


class StepStrategy(Linear):  # type: ignore[misc]
    def __init__(self, queue: Any, runner: RunnerState) -> None:
        super().__init__(queue)
        self.runner = runner
        #: While a no_log task runs: how many variables the step had set before it.
        self._hidden_from: int | None = None
        #: The variables that may hold a secret, each with words that name the task that set it.
        self._hidden: dict[str, str] = {}

    def run(self, iterator: Any, play_context: Any, result: int = 0) -> int:
        runner, play = self.runner, iterator._play
        runner.variables, runner.host = self._variable_manager, self._inventory.hosts[HOST]
        runner.journal.begin_play(play)
        self._set_hosts_cache(play)
        steps = list(steps_of(play, iterator._blocks[0], self._variable_manager.get_vars(play=play)))
        for number, step in enumerate(steps):
            # Facts and pre_tasks are quick, and often set the variables that standalone steps read.
            ahead = bool(step.role and not step.prefixes and any(later.prefixes for later in steps[number:]))
            if result := self._run_step(step, ahead, iterator, play_context):
                return result
            if HOST in play._removed_hosts:  # by meta: end_play or end_host
                break
        return 0

    def _enter(self, step: Step, iterator: Any) -> list[Any]:
        """Points the iterator at a step, and returns the tasks that may run."""
        state = HostState(blocks=list(step.blocks))
        state.run_state = IteratingStates.SETUP if step.gathers_facts else IteratingStates.TASKS
        state.handler_notifications = iterator.get_state_for_host(HOST).handler_notifications
        iterator.set_state_for_host(HOST, state)
        iterator.all_tasks, iterator.cur_task = step.tasks, 0
        while self.runner.journal.ending_role:
            state, task = iterator.get_next_task_for_host(self.runner.host, peek=True)
            if task is None or task._get_meta() == "role_complete":
                self.runner.journal.ending_role = task is None
                break
            iterator.set_state_for_host(HOST, state)
        state, tasks = iterator.get_state_for_host(HOST), []
        while (found := iterator._get_next_task_from_state(state := state.copy(), self.runner.host))[1]:
            tasks.append(found[1])
        return [task for task in tasks if task._get_meta() != "role_complete"]

    def _run_step(self, step: Step, standalone_follows: bool, iterator: Any, play_context: Any) -> int:
        runner, journal = self.runner, self.runner.journal
        tasks = self._enter(step, iterator)
        names = [str(role.get_name()) for task in tasks for role in roles_of(task)[-1:]]
        roles = list(dict.fromkeys([*names, *filter(None, [step.role])]))
        if not tasks:
            if step.role:
                runner.channel.send(messages.StepSkipped(step.name, roles))
                return int(super().run(iterator, play_context))  # marks the role as complete
            return 0
        self._loader._FILE_CACHE.clear()
        started = time.time_ns()
        fingerprints = Fingerprints(runner, step, self, iterator, len(tasks))
        runner.channel.send(messages.StepReached(step.name, roles, step.prefixes, standalone_follows))
        while isinstance(order := self._receive(), messages.AskFingerprints):
            runner.channel.send(messages.Fingerprinted(fingerprints.of(order.names)))
        if isinstance(order, messages.Restore):
            journal.replay(order.state, step.tasks, iterator)
        if not isinstance(order, messages.RunTasks):
            return 0
        route.container = order.container
        runner.trace.collect()
        runner.trace.present.clear()
        runner.journal.begin(step.tasks)
        runner.downloads.begin(order.pins)
        runner.failure, runner.ran_a_task, runner.ran_no_log, self._hidden = None, False, False, {}
        result = int(super().run(iterator, play_context))
        route.container, journal.gathering = "", False
        if result:
            notes = runner.trace.collect()  # raises if the disk is full, which may be why the task failed
            is_private = self._read_a_password(notes, fingerprints)
            sensitive = runner.ran_no_log or is_private or _read_a_vault(notes, fingerprints)
            runner.channel.send(
                replace(runner.failure, sensitive=sensitive) if runner.failure else messages.Closed()
            )
            return result
        runner.channel.send(self._step_ended(fingerprints, iterator, started))
        self._receive()
        return 0

    def _receive(self) -> messages.Message | None:
        if isinstance(message := self.runner.channel.receive(), messages.Closed):
            raise SystemExit(1)
        return message

    def _step_ended(self, fingerprints: Fingerprints, iterator: Any, started: int) -> messages.StepEnded:
        runner, journal = self.runner, self.runner.journal
        self._close_hidden()
        if HOST in iterator._play._removed_hosts:
            journal.add("ended", iterator.end_play)
        with runner.trace.limited(OFF):
            state = journal.end()
        notes = runner.trace.collect()
        if runner.trace.read_by_plugins and any(map(_is_foreign_plugin, notes)):
            notes, started = notes | runner.trace.read_by_plugins, runner.started
        runner.hasher.newest, runner.file_vanished = 0, False
        inputs = fingerprints.of(sorted(n for n in notes if not n.startswith(REMARKS)))
        is_private = self._read_a_password(notes, fingerprints)
        if is_private or _read_a_vault(notes, fingerprints):
            self._hidden |= journal.names
        runner.sensitive.update(self._hidden)
        rerun_reason = journal.rerun_reason
        if self._hidden:
            task = next(iter(self._hidden.values()))
            rerun_reason = f"the result of {task} may hold a secret, and is not kept"
        elif handler := next((each for each in iterator.handlers if each.notified_hosts), None):
            rerun_reason = f"another handler leaves {runner.describer.mention(handler)} notified"
        untracked = sorted(name.removeprefix(UNTRACKED) for name in notes if name.startswith(UNTRACKED))
        return messages.StepEnded(
            inputs=fingerprints.fixed | inputs,
            state="" if rerun_reason or untracked else state,
            tasks=journal.made_by,
            rerun=untracked[0] if untracked else rerun_reason,
            inputs_unchanged=runner.hasher.newest < started and not runner.file_vanished,
            idle=not runner.ran_a_task,
            downloads=runner.downloads.end(),
            private=is_private,
        )

    def _read_a_password(self, notes: set[str], fingerprints: Fingerprints) -> bool:
        """Says whether the step read a password, or a variable that was set from a secret or under no_log."""
        with self.runner.trace.limited(OFF):
            return (
                PASSWORD in notes
                or _reads_any(notes, self.runner.sensitive)
                or any(map(fingerprints.holds_password, _named(notes, "var", "own")))
                or bool(passwords_in({name: os.environ.get(name) for name in _named(notes, "env")}))
            )

    def _close_hidden(self) -> None:
        """Marks as secret the variables that the last task set, if it was under no_log."""
        if self._hidden_from is not None:
            self._hidden |= self.runner.journal.names[self._hidden_from :]
        self._hidden_from = None

    def _queue_task(self, host: Any, task: Any, task_vars: Any, play_context: Any) -> None:
        self._close_hidden()
        is_setup = task.action in constants._ACTION_FACT_GATHERING
        self.runner.journal.gathering = is_setup and task.delegate_to not in constants.LOCALHOST
        if task.no_log:
            self._hidden_from = len(self.runner.journal.names)
        super()._queue_task(host, task, task_vars, play_context)

    def search_handlers_by_notification(self, notification: str, iterator: Any) -> Any:
        self.runner.trace.note(f"handler:{notification}")
        return super().search_handlers_by_notification(notification, iterator)

    def _copy_included_file(self, included_file: Any) -> Any:
        self.runner.trace.note("tags:")
        return super()._copy_included_file(included_file)

    def _execute_meta(self, task: Any, play_context: Any, iterator: Any, target_host: Any) -> Any:
        action = task._get_meta()
        if action == "reset_connection":  # it would open the connection that the play names
            route.container += "+"
            return []
        if action == "refresh_inventory":  # it would drop our host
            return []
        if action == "end_role":
            iterator = _UntilEndOfStep(iterator, task, self.runner.journal)
        results = super()._execute_meta(task, play_context, iterator, target_host)
        if compat.is_skipped(results[0]):
            return results
        self.runner.ran_a_task |= not task.implicit
        if action == "flush_handlers":
            self.runner.trace.note("handlers:")
            self.runner.journal.add("flushed")
        return results
