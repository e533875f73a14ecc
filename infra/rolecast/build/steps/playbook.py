"""Takes an image through one playbook: from its record if nothing has changed, or else with Ansible.

The modules that only Ansible needs are imported when it starts.
"""

import functools
import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from rolecast import provides
from rolecast.build.context import Build
from rolecast.build.failed import keep_failed_step
from rolecast.build.state import ImageState
from rolecast.build.steps.handler import Steps
from rolecast.build.steps.prefetch import StandalonePrefetcher
from rolecast.cache import keys
from rolecast.cache.inputs import InputHasher
from rolecast.cache.keys import Key
from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import PlaybookSteps
from rolecast.cache.work import CachedWork
from rolecast.errors import StepError
from rolecast.oci.image import Image
from rolecast.provision import process
from rolecast.provision.failures import RenameRefusedError
from rolecast.provision.galaxy import SECTION, Requirements
from rolecast.spec import PlaybookRun
from rolecast.spec.values import as_yaml

if TYPE_CHECKING:
    from rolecast.provision.ansible_run import AnsibleRun


class CachedFolderError(Exception):
    """A step failed only because an earlier one came from the cache, so the build must run them all."""


class Playbook:
    def __init__(self, build: Build, run: PlaybookRun) -> None:
        self._build, self._run, self._project = build, run, build.variant.target.project
        self._requirements = Requirements(build.cache, self._project, build.pins)
        self._paths = PathNames(self._project, self._requirements.folder)

    def check(self) -> None:
        """Refuses unknown roles and role variables, with no container."""
        from rolecast.spec.content import Content

        if self._has_requirements():
            content = Content(self._build.variant, self._run, self._requirements.folder)
            content.check_variables()
            if not content.is_plain:
                self._ansible(self._build, None).parse()

    def run(
        self, state: ImageState, preflight: Callable[[], None], on_layer: Callable[[Image], None]
    ) -> ImageState:
        """Returns the image after the playbook's steps. A plan only reports the stale ones."""
        build = self._build
        if not self._has_requirements():
            build.log.end(self._run.playbook.name, "stale", why="its requirements are not installed yet")
            return state
        state = state.with_artifacts(SECTION, self._requirements.artifacts)
        build.pins.refuse_outdated(state.artifacts, finished=False)
        prefetcher = StandalonePrefetcher(build, functools.partial(self._run_standalone_steps, state))
        steps = Steps(
            build, state, on_layer=on_layer, prefetcher=prefetcher if build.builder.options.jobs > 1 else None
        )
        work = build.work(self._key(state.image))
        if build.log.first_stale or not self._replay(work, steps):
            preflight()
            try:
                self._run_and_record(work, steps)
            except StepError as error:
                self._keep_failure(steps, error)
                raise
            finally:
                steps.close()
                prefetcher.close()
        return steps.state

    def _has_requirements(self) -> bool:
        """Installs the requirements unless that is done. A plan cannot, and gets False."""
        build = self._build
        if self._requirements.missing and not build.builder.is_plan:
            self._requirements.install(build.log.progress.say, build.builder.cancelled)
        return not self._requirements.missing

    def _run_and_record(self, work: CachedWork[PlaybookSteps], steps: Steps) -> None:
        from rolecast.build.steps.warm_start import WarmStart

        build, ansible = self._build, self._ansible(self._build, steps.state)
        if build.builder.is_plan:
            ansible.take_steps(steps)
            return
        warm_start = WarmStart(build, steps.state, self._paths, self._run)
        try:
            inputs = ansible.take_steps(steps, warm_start.start_container)
        finally:
            warm_start.remember(steps.history, steps.first_run)
        if inputs is not None:
            artifacts = sorted(file.sha256 for step in steps.history for file in step.output.artifacts)
            result = PlaybookSteps(steps.history, ansible.notices, artifacts)
            work.keep(Record({**inputs, **steps.location}, result))

    def _keep_failure(self, steps: Steps, error: StepError) -> None:
        """Keeps the image of a step that failed, unless it would have succeeded with no cache."""
        build = self._build
        if not (name := steps.running):
            return
        build.log.fail()
        reused = [
            s for s in build.log.steps if s.status in ("cached", "pulled") and s.layer and s.name != "base"
        ]
        is_rename = isinstance(error, RenameRefusedError) and (
            error.path[:1] != "/" or build.pool.has_folder(error.path)
        )
        if is_rename and reused and not build.cache.no_cache:
            raise CachedFolderError from error
        keep_failed_step(build, name, steps.failed_task, steps.state.image, error)

    def _run_standalone_steps(self, state: ImageState, build: Build) -> None:
        with closing(Steps(build, state, only_standalone=True)) as steps:
            self._ansible(build, state).take_steps(steps)

    def _ansible(self, build: Build, state: ImageState | None) -> "AnsibleRun":
        from rolecast.provision.ansible_run import AnsibleRun

        return AnsibleRun(
            build.variant.target,
            self._run,
            galaxy=self._requirements.folder,
            cache=build.cache.writable_folder,
            python=state.python if state else "python3",
            verbose=build.builder.options.verbose,
            epoch=build.builder.epoch,
            secrets=build.secrets,
            pins=build.pins,
            listener=build.log.progress,
            cancelled=build.builder.cancelled,
            provided=_provided(state) if state else {},
        )

    def _key(self, below: Image) -> Key[PlaybookSteps]:
        run, environment = self._run, process.environment(self._project)
        config = environment.pop("ANSIBLE_CONFIG", None)
        # Without a configuration of the project's, Ansible looks for one in the current folder.
        here = [self._paths.name(config or "ansible.cfg")] if config or os.path.exists("ansible.cfg") else []
        call = [
            self._paths.name(str(run.playbook)),
            as_yaml([run.roles, run.tasks, run.variables]),
            [run.extra_vars, run.tags, run.skip_tags, run.vault_password_files],
            [*here, self._requirements.folder and self._requirements.folder.name],
        ]
        return keys.playbook(call, below, self._build.mounts, environment)

    def _replay(self, work: CachedWork[PlaybookSteps], steps: Steps) -> bool:
        """Takes all the steps from a record whose inputs still hold. Returns False if there is none."""
        build = self._build
        hasher = InputHasher(self._paths, process.environment(self._project), build.cache.writable_folder)
        fingerprint = functools.cache(hasher.fingerprint)

        def fits(record: Record[PlaybookSteps]) -> bool:
            return all(fingerprint(n) == then for n, then in record.inputs.items()) and steps.can_replay(
                record
            )

        if record := work.find(fits):
            steps.replay(record)
            work.keep(record)
            for notice in record.result.notices:
                build.log.progress.say(notice)
        return record is not None


def _provided(state: ImageState) -> dict[str, str]:
    """Returns what the roles of earlier playbooks have added to the base's environment."""
    if not state.provides:
        return {}
    path = state.image.env.get("PATH", provides.DEFAULT_PATH)
    return provides.environment(provides.parse(state.provides), {"PATH": path})
