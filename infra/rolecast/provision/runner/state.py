"""What the parts of the runner share while a playbook runs."""

import os
from pathlib import Path
from typing import Any

from rolecast.cache.inputs import ABSENT, InputHasher
from rolecast.cache.paths import PathNames
from rolecast.provision.messages import Channel, Job, StepFailed
from rolecast.provision.runner.describe import Describer
from rolecast.provision.runner.downloads import Downloads
from rolecast.provision.runner.host_facts import HostFacts
from rolecast.provision.runner.journal import Journal
from rolecast.provision.runner.trace import OFF, PLAYBOOK, Trace


class RunnerState:
    #: Ansible's variable manager and the one host of every play, from the first play on.
    variables: Any
    host: Any

    def __init__(self, job: Job, channel: Channel, started: int) -> None:
        self.job = job
        self.channel = channel
        #: When the process started, in nanoseconds.
        self.started = started
        self.host_facts = HostFacts(job)
        self.paths = PathNames(Path(job.project), Path(job.galaxy) if job.galaxy else None)
        self.hasher = InputHasher(self.paths, dict(os.environ), Path(job.cache) if job.cache else None)
        self.describer = Describer(self.paths)
        self.trace = Trace(job, self.paths)
        self.journal = Journal(self.trace, self.paths, self.host_facts)
        self.downloads = Downloads(job, self.trace)
        #: Variables that were set from a vault or a password, or under no_log.
        self.sensitive: set[str] = set()
        #: The name of the task that is about to run, until its worker has told rolecast.
        self.unannounced = ""
        #: The step's last failed task, and whether any task of it ran.
        self.failure: StepFailed | None = None
        self.ran_a_task = False
        #: Whether a task of the step ran under no_log.
        self.ran_no_log = False
        #: Whether a file was deleted after Ansible saw it, and before it was hashed.
        self.file_vanished = False

    def read(self, name: str) -> str:
        """Returns the fingerprint of an input that needs no Ansible."""
        self.trace.note(name, PLAYBOOK)
        with self.trace.limited(OFF):
            fingerprint = self.hasher.fingerprint(name) or ABSENT
            if fingerprint == ABSENT and name in self.trace.present:
                self.file_vanished = True
        return fingerprint
