"""For each step that Ansible reaches: reuses its record, or has it run and records its layer."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import structs

from rolecast import credentials, provides
from rolecast.build.image_build import ImageBuild
from rolecast.build.last_build import LastBuild
from rolecast.build.progress import Status, StepResult
from rolecast.build.secrets import secret_inputs
from rolecast.build.steps.lost_edits import lost_edits
from rolecast.build.steps.prefetch import StandalonePrefetcher
from rolecast.cache import keys, reasons
from rolecast.cache.inputs import digest
from rolecast.cache.keys import Key
from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import PlaybookSteps, RecordedStep, RecordName, StepOutput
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


@dataclass
class _Running:
    step: messages.StepReached
    key: Key[StepOutput]
    below: Image
    why: str
    started: float
    #: Holds the lock on the key.
    lock: ExitStack
    pins: StepPins = field(default_factory=StepPins)


class Steps:
    """The steps of one run of a playbook. It is the `StepHandler` of that run."""

    def __init__(
        self,
        build: ImageBuild,
        may_run: Literal["all", "standalone", "none"],
        prefetcher: StandalonePrefetcher | None = None,
    ) -> None:
        """A step that has no record and may not run is reported as stale."""
        self._build, self._may_run, self._prefetcher = build, may_run, prefetcher
        self._last_build = LastBuild(build)
        self._running: _Running | None = None
        #: Each step so far, as the record of the whole playbook keeps it.
        self.history: list[RecordedStep] = []
        #: How many of them came before the first that ran.
        self.first_run: int | None = None
        #: The input that ties the playbook to this checkout, once a step has used the checkout's path.
        self.location: dict[str, str] = {}

    @property
    def running(self) -> str | None:
        return self._running.step.name if self._running else None

    @property
    def provided(self) -> Mapping[str, str]:
        return self._build.state.provides

    def spawn(self, argv: Sequence[str], user: str) -> Process:
        return self._build.pool.spawn(argv, user)

    def replay(self, playbook: Record[PlaybookSteps]) -> bool:
        """Takes a whole playbook's steps from its record. Returns False if one of them cannot be used."""
        steps = playbook.result.steps
        if not self._build.cache.has_blobs(playbook.result):
            return False
        if any(self._lock_objection(step.name, step.output, playbook.made) for step in steps):
            return False
        for step in steps:
            self._add(step, playbook.status)
        return True

    def skipped(self, step: messages.StepSkipped) -> None:
        self._add(RecordedStep(step.name, step.roles, StepOutput(idle=True)), "skipped")

    def reached(self, step: messages.StepReached, fingerprint: Fingerprint) -> Message:
        """Tells Ansible to restore the step from a record, to run it, or to skip it as stale."""
        build, name = self._build, step.name
        earlier = build.result.first_stale
        if earlier and not (step.prefixes and build.state.has_base):
            return self._skip(step, f"follows {earlier.name}, which is stale")
        below, is_standalone = build.state.below(step.prefixes)
        key = keys.step(name, step.prefixes, below, build.secrets.values)
        may_run = self._may_run == "all" or (self._may_run == "standalone" and is_standalone)
        if self._prefetcher and (prefetch := self._prefetcher.begun.get(name)):
            build.progress.step_started(name, prefetch.why)
        with ExitStack() as lock:
            found = self._find(step, key, below, fingerprint, lock if may_run else None)
            if isinstance(found, Record):
                return self._restore(step, key, below, found)
            if not may_run:
                return self._skip(step, found)
            self._running = _Running(step, key, below, found, time.monotonic(), lock.pop_all())
        return self._start(self._running, is_standalone)

    def ended(self, step: messages.StepEnded) -> None:
        """Takes the layer of the running step, and records it."""
        build, running = self._build, self._running
        assert running is not None
        name, inputs, project = running.step.name, step.inputs, str(build.variant.target.project)
        read_a_secret = self._read_a_secret(inputs)
        output, names_project = build.pool.finish_step(name, project.encode(), running.step.prefixes)
        self._screen(name, output, read_a_secret)
        if names_project or names_path(step.state.encode(), project.encode()):
            self.location = {"location:": digest(project)}
            inputs |= self.location
        output = self._completed(output, step, running)
        record = build.cache.keep(running.key, Record(inputs, output)) if step.inputs_unchanged else None
        if not record and not output.rerun:
            build.progress.say(f"a file changed while {name} read it, so the step is not cached")
        rerun = output.rerun or ("" if record else "a file changed while the last build read it")
        self._remember(running.step, inputs, running.below, rerun)
        self._running = None
        running.lock.close()
        seconds = time.monotonic() - running.started
        self._add(RecordedStep(name, running.step.roles, output, record), "built", running.why, seconds)

    def failed(self, step: messages.StepFailed) -> None:
        self._build.failed_task = step

    def abandon(self) -> None:
        """Reports the running step, if there is one, as failed."""
        if running := self._running:
            self._running = None
            running.lock.close()
            step, seconds = running.step, time.monotonic() - running.started
            self._build.report(StepResult(step.name, step.roles, "failed", running.why, None, seconds))

    def _find(
        self,
        step: messages.StepReached,
        key: Key[StepOutput],
        below: Image,
        fingerprint: Fingerprint,
        lock: ExitStack | None,
    ) -> Record[StepOutput] | str:
        """Returns a record that can stand in for the step, or the reason why there is none.

        Before it gives up it takes the key's lock into `lock`, since another build may be running the step.
        """
        name = step.name
        cache, last = self._build.cache, self._last_build.find(name)

        def made_meanwhile(key: Key[StepOutput]) -> list[Record[StepOutput]]:
            if lock:
                lock.enter_context(cache.locked(key.digest, self._build.builder.cancelled))
            return cache.local_records(key)

        candidates: list[Record[StepOutput]] = []
        now: dict[str, str] = {}
        for find in (cache.local_records, cache.remote_records, made_meanwhile):
            candidates += find(key)
            wanted = {each for record in candidates for each in record.inputs} | set(
                last.inputs if last else ()
            )
            if unknown := wanted - now.keys():
                now |= fingerprint(unknown)
            matching = [record for record in candidates if not reasons.changed_inputs(record.inputs, now)]
            if usable := next((record for record in matching if not self._obstacle(name, record)), None):
                return usable
        if matching:
            return self._obstacle(name, matching[0])
        return (
            "--no-cache"
            if cache.no_cache
            else self._last_build.why_stale(last, candidates, now, below, step.prefixes)
        )

    def _skip(self, step: messages.StepReached, why: str) -> Message:
        self._build.report(StepResult(step.name, step.roles, "stale", why))
        return messages.Skip()

    def _restore(
        self, step: messages.StepReached, key: Key[StepOutput], below: Image, record: Record[StepOutput]
    ) -> Message:
        """Adds a step from its record. One that the prefetcher has just run counts as built."""
        self._remember(step, record.inputs, below)
        name: RecordName = self._build.cache.keep(key, record)
        recorded = RecordedStep(step.name, step.roles, record.result, name)
        prefetch = self._prefetcher.begun.get(step.name) if self._prefetcher else None
        if prefetch and record.made >= prefetch.time:
            self._add(recorded, "built", prefetch.why, record.made - prefetch.time)
        else:
            self._add(recorded, record.status)
        return messages.Restore(record.result.state)

    def _start(self, running: _Running, is_standalone: bool) -> Message:
        build, step = self._build, running.step
        self.first_run = len(self.history) if self.first_run is None else self.first_run
        build.progress.step_started(step.name, running.why)
        if step.standalone_follows and self._prefetcher:
            self._prefetcher.start()
        done = None if is_standalone else build.state.artifacts
        running.pins = StepPins.for_step(build.pins, step.name, done)
        lists = None if is_standalone else build.state.apt_lists
        container = build.pool.expect_step(running.below, lists, build.state.python, running.pins)
        return messages.Run(container, running.pins.for_ansible())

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
            artifacts=files,
            pinned=sorted({file.sha256 for file in files} & {pin.sha256 for pin in pins.pins}),
            unpinned=[replace(each, name=secrets.mask(each.name)) for each in output.unpinned],
        )

    def _remember(
        self, step: messages.StepReached, inputs: Mapping[str, str], below: Image, rerun: str = ""
    ) -> None:
        if self._may_run == "all":
            self._last_build.remember(step.name, inputs, below, step.prefixes, rerun)

    def _add(self, step: RecordedStep, status: Status, why: str = "", seconds: float = 0) -> None:
        """Adds a step to the image, reports it, and holds it to the lock."""
        build, output = self._build, step.output
        lost = (
            lost_edits(build.cache.store, build.state.image.carried, output.carried) if output.carried else []
        )
        refuse_credentials(build, step.name, output)
        build.state.apply(step.name, output, build.pins)
        if step.record and not output.rerun:
            build.state.records.append(step.record)
        self.history.append(structs.replace(step, output=structs.replace(output, state="")))
        if output.idle and step.roles:
            status, why = "skipped", "none of its tasks applies"
        build.report(StepResult.of(step.name, step.roles, status, why, output.layer, seconds))
        for warning in lost:
            build.progress.say(f"warning: {step.name} {warning}")
        build.pins.refuse_unpinned(step.name, output.unpinned)
        if output.artifacts:
            build.pins.refuse_outdated(build.state.artifacts, finished=False)

    def _lock_objection(self, name: str, output: StepOutput, made: float) -> str:
        pins = self._build.pins
        if output.had_network and not output.idle and pins.is_closed(name):
            return "it last ran with the network open"
        return pins.objection(pins.section(name), pins.lockable(name, output.artifacts), made, output.pinned)

    def _read_a_secret(self, inputs: Mapping[str, str]) -> bool:
        """Returns whether the running step may have read a secret, in the container or on the controller."""
        variant = self._build.variant
        sources, paths = secret_inputs(variant), PathNames(variant.target.project)
        files = {paths.path(name.removeprefix("file:")) for name in inputs if name.startswith("file:")}
        return not {*inputs, *files}.isdisjoint(sources) or self._build.pool.secret_was_read()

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

    def _obstacle(self, name: str, record: Record[StepOutput]) -> str:
        """Returns why a record whose inputs hold cannot be used, or "" if it can."""
        if reason := record.result.rerun or self._lock_objection(name, record.result, record.made):
            return reason
        return "" if self._build.cache.has_blobs(record.result) else "its layer is no longer in the cache"


def refuse_credentials(build: ImageBuild, step: str, output: StepOutput) -> None:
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
