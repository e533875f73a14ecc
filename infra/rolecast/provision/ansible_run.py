"""Runs one playbook in the Ansible process, and passes that process's messages on to the build."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from rolecast import settings
from rolecast.cache.scratch import scratch_folder
from rolecast.errors import Cancelled, StepError
from rolecast.lock.pins import Pins
from rolecast.masking import SHORTEST, Secrets, hide_logins, mask, passwords_in
from rolecast.packages import host
from rolecast.provision import failures, messages, process
from rolecast.provision.exec_server import ExecServer
from rolecast.provision.messages import Channel, Fingerprint, Job, Message
from rolecast.provision.task_progress import TaskFollower
from rolecast.runtime import Process
from rolecast.spec import PlaybookRun, Target
from rolecast.spec.play import playbook_text
from rolecast.spec.reader import shown
from rolecast.spec.templates import extra_variables
from rolecast.spec.values import as_yaml

_ANSIBLE_WARNING = "[WARNING]: "


class StepHandler(Protocol):
    """Decides whether each step runs or is restored, and runs its commands."""

    @property
    def running(self) -> str | None:
        """The name of the step whose tasks are running."""

    @property
    def provided(self) -> Mapping[str, str]:
        """The files in /etc/rolecast, as the steps so far have left them."""

    def reached(self, step: messages.StepReached, fingerprint: Fingerprint) -> Message:
        """Returns `RunTasks`, `Restore` or `Skip`."""

    def ended(self, step: messages.StepEnded) -> None: ...

    def skipped(self, step: messages.StepSkipped) -> None: ...

    def failed(self, step: messages.StepFailed) -> None:
        """Called before the task's error is raised."""

    def spawn(self, argv: Sequence[str], user: str) -> Process: ...


class Listener(Protocol):
    def task_started(self, name: str) -> None: ...

    def task_progress(self, text: str) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


@dataclass
class AnsibleRun:
    """One call of ansible-playbook."""

    target: Target
    run: PlaybookRun
    #: See `Job` for these four.
    galaxy: Path | None
    cache: Path | None
    python: str
    verbose: int
    epoch: int
    secrets: Secrets
    pins: Pins
    listener: Listener
    cancelled: threading.Event
    #: See `Job`.
    provided: Mapping[str, str] = field(default_factory=dict)
    #: Messages to repeat when a later build takes the whole playbook from its record.
    notices: list[str] = field(default_factory=list)

    def parse(self) -> None:
        """Checks the syntax of the playbook and its roles, and raises if it is wrong. No task runs."""
        with (
            scratch_folder() as scratch,
            process.ansible_process(self._job(scratch, ["--syntax-check"]), lambda _: None) as ansible,
        ):
            while isinstance(message := self._receive(*ansible), messages.RoleShadowed):
                pass
        if isinstance(message, messages.Refused):
            self._refuse(message, in_step=False)

    def take_steps(
        self, steps: StepHandler, started: Callable[[], None] = lambda: None
    ) -> Mapping[str, str] | None:
        """Runs the playbook step by step. Returns its inputs, or None if they cannot all be tracked."""
        follower = TaskFollower(steps.spawn, self.python, self._masked, self.listener.task_progress)
        with (
            scratch_folder() as scratch,
            closing(ExecServer(scratch / "exec_server", follower.spawn)) as exec_server,
            process.ansible_process(self._job(scratch), self._say) as (channel, has_ended),
            closing(follower),
        ):

            def fingerprint(names: Iterable[str]) -> Mapping[str, str]:
                channel.send(messages.AskFingerprints(sorted(names)))
                while not isinstance(message := self._receive(channel, has_ended), messages.Fingerprinted):
                    self._handle(message, steps)
                return message.values

            started()
            while True:
                message = self._receive(channel, has_ended, follower.start_if_slow)
                if exec_server.error:
                    raise exec_server.error
                if isinstance(message, messages.StepEnded | messages.StepFailed):
                    follower.close()
                match message:
                    case messages.Finished(inputs):
                        return inputs
                    case messages.StepReached():
                        if isinstance(answer := steps.reached(message, fingerprint), messages.RunTasks):
                            follower.step_started(answer.container)
                        channel.send(answer)
                    case messages.TaskStarted(name, sensitive):
                        follower.task_started(sensitive)
                        self.listener.task_started(self._masked(name))
                    case messages.StepEnded():
                        steps.ended(message)
                        channel.send(messages.Continue())
                    case _:
                        self._handle(message, steps)

    def _job(self, scratch: Path, more_options: Sequence[str] = ()) -> Job:
        run, variables = self.run, scratch / "variables.yml"
        variables.write_text(as_yaml(dict(run.variables)))
        options = {
            "--extra-vars": [f"@{variables}", *run.extra_vars],
            "--tags": run.tags,
            "--skip-tags": run.skip_tags,
            "--vault-password-file": run.vault_password_files,
        }
        return Job(
            project=str(self.target.project),
            playbook=str(run.playbook),
            playbook_text=playbook_text(run, self.target.document) if run.is_inline else "",
            options=[*(f"{name}={value}" for name in options for value in options[name]), *more_options],
            galaxy=str(self.galaxy) if self.galaxy else None,
            scratch=str(scratch),
            cache=str(self.cache) if self.cache else None,
            python=self.python,
            host_env=host.environment(self.epoch),
            connection=settings.connection(),
            verbose=self.verbose,
            provided=self.provided,
        )

    def _receive(
        self, channel: Channel, has_ended: Callable[[], bool], on_idle: Callable[[], None] = lambda: None
    ) -> Message:
        while not self.cancelled.is_set():
            ended = has_ended()
            if message := channel.receive(0.2):
                return message
            if ended:
                return messages.Closed()
            on_idle()
        raise Cancelled

    def _handle(self, message: Message, steps: StepHandler) -> None:
        """Shows or raises a message that needs no answer."""
        match message:
            case messages.Output(text):
                self._say(text)
            case messages.Warned(text):
                self.listener.warn(self._masked(text))
            case messages.StepSkipped():
                steps.skipped(message)
            case messages.RoleShadowed(role, path):
                if (notice := f"the role {shown(path)} hides the shipped {role}") not in self.notices:
                    self.notices.append(notice)
                    self._say(notice)
            case messages.StepFailed() if steps.running:
                steps.failed(message)
                masked = replace(
                    message,
                    task=self._masked(message.task),
                    output=self._masked(message.output),
                    command=self._masked(message.command),
                )
                raise failures.task_error(steps.running, masked, self.target, self.pins, steps.provided)
            case messages.Refused():
                self._refuse(message, in_step=steps.running is not None)
            case _:
                raise StepError("Ansible stopped before the end of the playbook", "its output is above.")

    def _refuse(self, refused: messages.Refused, in_step: bool) -> None:
        masked = replace(refused, message=self._masked(refused.message))
        raise failures.refusal(masked, self.target, in_step)

    def _say(self, text: str) -> None:
        if text.startswith(_ANSIBLE_WARNING):
            self.listener.warn(self._masked(text.removeprefix(_ANSIBLE_WARNING)))
        elif text.strip():
            self.listener.say(self._masked(text))

    def _masked(self, text: str) -> str:
        return hide_logins(mask(self.secrets.mask(text), self._passwords))

    @cached_property
    def _passwords(self) -> list[str]:
        """Those of `vars` and -e. They are no `Secrets`: one such as "postgres" may name a package too."""
        found = passwords_in({**self.run.variables, **extra_variables(self.run.extra_vars)})
        return [each for each in found if len(each) >= SHORTEST]
