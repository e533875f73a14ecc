"""For each step that Ansible reaches: reuses its record, or has it run and records its layer."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from rolecast import credentials, provides
from rolecast.build.context import Build
from rolecast.build.last_build import LastBuild
from rolecast.build.progress import Status
from rolecast.build.secrets import has_secret_input
from rolecast.build.state import ImageState
from rolecast.build.steps.lost_edits import lost_edits
from rolecast.build.steps.prefetch import StandalonePrefetcher
from rolecast.cache import keys, reasons
from rolecast.cache.inputs import digest
from rolecast.cache.records import Record
from rolecast.cache.results import PlaybookSteps, RecordedStep, StepOutput
from rolecast.cache.work import CachedWork
from rolecast.errors import CheckError
from rolecast.lock.step_pins import StepPins
from rolecast.masking import Secrets, hide_logins
from rolecast.net.artifacts import Artifact
from rolecast.net.urls import hashed
from rolecast.oci.image import Image
from rolecast.provision import messages
from rolecast.provision.messages import Fingerprint, Message
from rolecast.runtime import Process
from rolecast.runtime.agent.files import names_path
from rolecast.text import in_units

#: In bytes.
_MUCH_DELETED = 10_000_000


@dataclass(frozen=True)
class _Running:
    step: messages.StepReached
    work: CachedWork[StepOutput]
    below: Image
    pins: StepPins


class Steps:
    """The `StepHandler` of one run of a playbook. Its `state` is the image after the steps so far."""

    def __init__(
        self,
        build: Build,
        state: ImageState,
        *,
        on_layer: Callable[[Image], None] = lambda _: None,
        prefetcher: StandalonePrefetcher | None = None,
        only_standalone: bool = False,
    ) -> None:
        """`on_layer` hears of each step that has run. A step that may not run is reported as stale."""
        self._build, self.state, self._on_layer = build, state, on_layer
        self._prefetcher, self._only_standalone = prefetcher, only_standalone
        self._last_build = LastBuild(build)
        self._running: _Running | None = None
        #: Each step so far, as the record of the whole playbook keeps it.
        self.history: list[RecordedStep] = []
        #: How many of them came before the first that ran.
        self.first_run: int | None = None
        #: The input that ties the playbook to this checkout, once a step has used the checkout's path.
        self.location: dict[str, str] = {}
        self.failed_task: messages.StepFailed | None = None

    @property
    def running(self) -> str | None:
        return self._running.step.name if self._running else None

    @property
    def provided(self) -> Mapping[str, str]:
        return self.state.provides

    def spawn(self, argv: Sequence[str], user: str) -> Process:
        return self._build.pool.spawn(argv, user)

    def can_replay(self, playbook: Record[PlaybookSteps]) -> bool:
        return not any(self._why_not_locked(s.name, s.output, playbook.made) for s in playbook.result.steps)

    def replay(self, playbook: Record[PlaybookSteps]) -> None:
        """Takes all the steps from a whole playbook's record."""
        for step in playbook.result.steps:
            refuse_credentials(self._build, step.name, step.output)
            if step.record and not step.output.rerun:
                self._build.log.records.append(step.record)
            self._add(step, playbook.status)

    def skipped(self, step: messages.StepSkipped) -> None:
        self._add(RecordedStep(step.name, step.roles, StepOutput(idle=True)), "skipped")

    def reached(self, step: messages.StepReached, fingerprint: Fingerprint) -> Message:
        """Tells Ansible to restore the step from a record, to run it, or to skip it as stale."""
        build, name = self._build, step.name
        earlier = build.log.first_stale
        if earlier and not (step.prefixes and self.state.has_base):
            return self._skip(step, f"follows {earlier.name}, which is stale")
        below, is_standalone = self.state.below(step.prefixes)
        work = build.work(keys.step(name, step.prefixes, below, build.mounts))
        may_run = not build.builder.is_plan and (is_standalone or not self._only_standalone)
        if self._prefetcher and (prefetch := self._prefetcher.begun.get(name)):
            build.log.progress.step_started(name, prefetch.why)
        now: dict[str, str] = {}

        def holds(record: Record[Any]) -> bool:
            if unknown := record.inputs.keys() - now.keys():
                now.update(fingerprint(unknown))
            return not reasons.changed_inputs(record.inputs, now)

        try:
            if record := work.find(lambda each: holds(each) and not self._why_unusable(name, each), may_run):
                return self._restore(step, work, below, record)
            if matching := next(filter(holds, work.candidates), None):
                why = self._why_unusable(name, matching) or "its layer is no longer in the cache"
            elif build.cache.no_cache:
                why = "--no-cache"
            else:
                if last := self._last_build.find(name):
                    holds(last)
                why = self._last_build.why_stale(last, work.candidates, now, below, step.prefixes)
            return self._start(step, work, why) if may_run else self._skip(step, why)
        finally:
            if not self._running:
                work.release()

    def ended(self, step: messages.StepEnded) -> None:
        """Takes the layer of the running step, and records it."""
        build, running = self._build, self._running
        assert running is not None
        name, inputs, project = running.step.name, step.inputs, str(build.variant.target.project)
        read_a_secret = has_secret_input(build.variant, inputs) or build.pool.secret_was_read()
        output, names_project = build.pool.finish_step(
            name, project.encode(), running.step.prefixes, read_a_secret
        )
        self._screen(name, output, read_a_secret)
        if names_project or names_path(step.state.encode(), project.encode()):
            self.location = {"location:": digest(project)}
            inputs |= self.location
        output = self._completed(output, step, running)
        record = (
            running.work.keep(Record(inputs, output), not output.rerun) if step.inputs_unchanged else None
        )
        if not record and not output.rerun:
            build.log.progress.say(f"a file changed while {name} read it, so the step is not cached")
        rerun = output.rerun or ("" if record else "a file changed while the last build read it")
        self._remember(running.step, inputs, running.below, rerun)
        self.close()
        self._add(RecordedStep(name, running.step.roles, output, record), "built")

    def failed(self, step: messages.StepFailed) -> None:
        self.failed_task = step

    def close(self) -> None:
        """Lets other builds go on with the running step, if there is one."""
        if self._running:
            self._running.work.release()
        self._running = None

    def _skip(self, step: messages.StepReached, why: str) -> Message:
        self._build.log.end(step.name, "stale", roles=step.roles, why=why)
        return messages.Skip()

    def _restore(
        self,
        step: messages.StepReached,
        work: CachedWork[StepOutput],
        below: Image,
        record: Record[StepOutput],
    ) -> Message:
        """Adds a step from its record. One that the prefetcher has just run counts as built."""
        self._remember(step, record.inputs, below)
        refuse_credentials(self._build, step.name, record.result)
        recorded = RecordedStep(step.name, step.roles, record.result, work.keep(record))
        prefetch = self._prefetcher.begun.get(step.name) if self._prefetcher else None
        if prefetch and record.made >= prefetch.time:
            self._add(recorded, "built", prefetch.why, record.made - prefetch.time)
        else:
            self._add(recorded, record.status)
        return messages.Restore(record.result.state)

    def _start(self, step: messages.StepReached, work: CachedWork[StepOutput], why: str) -> Message:
        build, state = self._build, self.state
        below, is_standalone = state.below(step.prefixes)
        self.first_run = len(self.history) if self.first_run is None else self.first_run
        build.log.start(step.name, why, step.roles)
        if step.standalone_follows and self._prefetcher:
            self._prefetcher.start()
        pins = StepPins.for_step(build.pins, step.name)
        self._running = _Running(step, work, below, pins)
        container = build.pool.expect_step(
            below, None if is_standalone else state.apt_lists, state.python, pins
        )
        return messages.RunTasks(container, pins.for_ansible())

    def _completed(self, output: StepOutput, step: messages.StepEnded, running: _Running) -> StepOutput:
        """Adds what Ansible reports of a step to what its container showed, and leaves out secrets."""
        secrets, pins = self._build.secrets, running.pins
        state, rerun = step.state, step.rerun
        if secrets.found_in(state) or hide_logins(state) != state:
            state, rerun = "", rerun or _holds_a_secret(step, secrets)
        files = [*output.artifacts, *(Artifact(**each) for each in step.downloads)]
        files = [_without_secrets(file, secrets) for file in files]
        held = (lock := self._build.pins).lockable(running.step.name, files)
        files = [
            *lock.accept(lock.section(running.step.name), held, list(pins.local_files or ())),
            *(file for file in files if file not in held),
        ]
        return structs.replace(
            output,
            state=state,
            rerun=rerun,
            idle=step.idle,
            private=step.private,
            artifacts=files,
            pinned=sorted({file.sha256 for file in files} & {pin.sha256 for pin in pins.pins}),
            unpinned=[replace(each, name=secrets.mask(each.name)) for each in output.unpinned],
        )

    def _remember(
        self, step: messages.StepReached, inputs: Mapping[str, str], below: Image, rerun: str = ""
    ) -> None:
        if not self._only_standalone:
            self._last_build.remember(step.name, inputs, below, step.prefixes, rerun)

    def _add(self, step: RecordedStep, status: Status, why: str = "", seconds: float = 0) -> None:
        """Adds a step to the image, reports it, and holds it to the lock."""
        build, output, before = self._build, step.output, self.state.image
        self.state = self.state.after(step.name, output, build.pins)
        self.history.append(structs.replace(step, output=structs.replace(output, state="")))
        if output.idle and step.roles:
            status, why = "skipped", "none of its tasks applies"
        build.log.end(step.name, status, output.whole, step.roles, why, seconds)
        if status == "built":
            self._on_layer(self.state.image)
        for warning in (
            lost_edits(build.cache.store, before.carried, output.carried) if output.carried else ()
        ):
            build.log.progress.warn(f"{step.name} {warning}")
        if output.deleted >= _MUCH_DELETED:
            build.log.progress.warn(
                f"{step.name} deletes {in_units(output.deleted)} of lower layers' files, which saves "
                "nothing. Delete them in the step that adds them; `rolecast size` names both."
            )
        build.pins.refuse_unpinned(step.name, output.unpinned)
        if output.artifacts:
            build.pins.refuse_outdated(self.state.artifacts, finished=False)

    def _why_not_locked(self, name: str, output: StepOutput, made: float) -> str:
        pins = self._build.pins
        if output.had_network and not output.idle and pins.is_closed(name):
            return "it last ran with the network open"
        return pins.why_not_locked(
            pins.section(name), pins.lockable(name, output.artifacts), made, output.pinned
        )

    def _screen(self, name: str, output: StepOutput, read_a_secret: bool) -> None:
        """Raises if a new layer holds a credential or a secret, and removes it from the store."""
        store, secrets = self._build.cache.store, self._build.secrets
        if read_a_secret and (secrets.needles or secrets.words):
            from rolecast.build.leaks import refuse_secrets

            for blob in output.blobs:
                refuse_secrets(store, blob, secrets, name)
        try:
            refuse_credentials(self._build, name, output)
        except CheckError:
            for blob in output.blobs:
                store.path(blob.digest).unlink(missing_ok=True)
            raise

    def _why_unusable(self, name: str, record: Record[StepOutput]) -> str:
        """Returns why a record whose inputs hold cannot stand in for its step, or ""."""
        return record.result.rerun or self._why_not_locked(name, record.result, record.made)


def refuse_credentials(build: Build, step: str, output: StepOutput) -> None:
    """Raises if a step leaves a credential that the spec does not waive. It has not been shared yet."""
    env = provides.environment(provides.parse(output.provides or {}), {})
    subjects = [*output.credentials, *credentials.variables_among(env)]
    credentials.refuse(step, subjects, build.variant.target.spec.verify.waive)


def _holds_a_secret(step: messages.StepEnded, secrets: Secrets) -> str:
    """Returns the reason for a step whose results are not kept, naming the task that has the secret."""
    entries = json.loads(step.state)
    holders = (
        task for entry, task in zip(entries, step.tasks, strict=False) if secrets.found_in(json.dumps(entry))
    )
    return f"the result of {next(holders, 'a task')} holds a secret, and is not kept"


def _without_secrets(file: Artifact, secrets: Secrets) -> Artifact:
    """Returns the file's entry as records and locks may hold it. An address may have a token in its path."""
    if not secrets.found_in(f"{file.url} {file.name} {file.file}"):
        return file
    name = hashed(file.name) if secrets.found_in(file.name) else file.name
    return replace(file, url=secrets.mask(file.url), name=name, file=secrets.mask(file.file))
