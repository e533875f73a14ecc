"""Takes an image through one playbook: from its record if nothing has changed, or else with Ansible.

The modules that only Ansible needs are imported when it starts.
"""

import functools
import os
from typing import TYPE_CHECKING

from rolecast import provides
from rolecast.build.image_build import ImageBuild
from rolecast.build.progress import StepResult
from rolecast.build.steps.handler import Steps
from rolecast.build.steps.prefetch import StandalonePrefetcher
from rolecast.cache import keys
from rolecast.cache.inputs import InputHasher
from rolecast.cache.keys import Key
from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import PlaybookSteps
from rolecast.provision import process
from rolecast.provision.galaxy import SECTION, Requirements
from rolecast.spec import PlaybookRun
from rolecast.spec.values import as_yaml

if TYPE_CHECKING:
    from rolecast.provision.ansible_run import AnsibleRun


class Playbook:
    def __init__(self, build: ImageBuild, run: PlaybookRun) -> None:
        self._build, self._run, self._project = build, run, build.variant.target.project
        self._requirements = Requirements(build.cache, self._project, build.pins)
        self._paths = PathNames(self._project, self._requirements.folder)

    def install_requirements(self) -> None:
        """Installs them unless that is done, and holds them to the lock."""
        build = self._build
        if self._requirements.missing:
            self._requirements.install(build.progress.say, build.builder.cancelled)
        self._note_requirements()

    def _note_requirements(self) -> None:
        self._build.state.artifacts[SECTION] = self._requirements.artifacts
        self._build.pins.refuse_outdated(self._build.state.artifacts, finished=False)

    def check(self) -> None:
        """Refuses unknown roles and role variables, with no container. It needs the requirements."""
        from rolecast.spec.content import Content

        if not self._requirements.missing:
            content = Content(self._build.variant, self._run, self._requirements.folder)
            content.check_variables()
            if not content.is_plain:
                self._ansible(self._build).parse()

    def run(self) -> None:
        """Adds the playbook's steps to the image, running those that are stale."""
        build = self._build
        self.install_requirements()
        prefetcher = StandalonePrefetcher(build, self._run_standalone_steps)
        key, steps = self._key(), Steps(build, "all", prefetcher if build.builder.options.jobs > 1 else None)
        if self._replay(key, steps):
            return
        build.before_work()
        try:
            self._run_and_record(key, steps)
        finally:
            steps.abandon()
            prefetcher.close()

    def plan(self) -> None:
        """Reports each step as cached or stale, and runs none."""
        build, steps = self._build, Steps(self._build, "none")
        self._note_requirements()
        if self._requirements.missing:
            why = "its requirements are not installed yet"
            build.report(StepResult(self._run.playbook.name, [], "stale", why))
        elif build.result.first_stale or not self._replay(self._key(), steps):
            build.before_work()
            self._ansible(build).take_steps(steps)

    def _run_and_record(self, key: Key[PlaybookSteps], steps: Steps) -> None:
        from rolecast.build.steps.warm_start import WarmStart

        build = self._build
        ansible, warm_start = self._ansible(build), WarmStart(build, self._paths, self._run)
        try:
            inputs = ansible.take_steps(steps, warm_start.start_container)
        finally:
            warm_start.remember(steps.history, steps.first_run)
        if inputs is not None:
            artifacts = sorted(file.sha256 for step in steps.history for file in step.output.artifacts)
            result = PlaybookSteps(steps.history, ansible.notices, artifacts)
            build.state.records.append(build.cache.keep(key, Record({**inputs, **steps.location}, result)))

    def _run_standalone_steps(self, copy: ImageBuild) -> None:
        steps = Steps(copy, "standalone")
        try:
            self._ansible(copy).take_steps(steps)
        finally:
            steps.abandon()

    def _ansible(self, build: ImageBuild) -> "AnsibleRun":
        from rolecast.provision.ansible_run import AnsibleRun

        return AnsibleRun(
            build.variant.target,
            self._run,
            galaxy=self._requirements.folder,
            cache=build.cache.writable_folder,
            python=build.state.python,
            verbose=build.builder.options.verbose,
            epoch=build.builder.epoch,
            secrets=build.secrets,
            pins=build.pins,
            listener=build.progress,
            cancelled=build.builder.cancelled,
            provided=_provided(build),
        )

    def _key(self) -> Key[PlaybookSteps]:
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
        return keys.playbook(call, self._build.state.image, self._build.secrets.values, environment)

    def _replay(self, key: Key[PlaybookSteps], steps: Steps) -> bool:
        """Takes all the steps from a record whose inputs still hold. Returns False if there is none."""
        build = self._build
        hasher = InputHasher(self._paths, process.environment(self._project), build.cache.writable_folder)
        fingerprint = functools.cache(hasher.fingerprint)
        for record in build.cache.all_records(key):
            if all(fingerprint(name) == then for name, then in record.inputs.items()) and steps.replay(
                record
            ):
                build.state.records.append(build.cache.keep(key, record))
                for notice in record.result.notices:
                    build.progress.say(notice)
                return True
        return False


def _provided(build: ImageBuild) -> dict[str, str]:
    """Returns what the roles of earlier playbooks have added to the base's environment."""
    if not build.state.provides:
        return {}
    path = build.state.image.env.get("PATH", provides.DEFAULT_PATH)
    return provides.environment(provides.parse(build.state.provides), {"PATH": path})
