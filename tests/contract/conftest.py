"""Drives the real runner with no engine. Commands meant for the container run here, in a temporary folder."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from rolecast.provision import messages
from rolecast.provision.exec_server import ExecServer
from rolecast.provision.messages import Job
from rolecast.provision.process import ansible_process

PINS = {"files": [], "offline": False, "proxies": {}}


class LocalProcess:
    """Stands in for a command in the container."""

    def __init__(self, argv, folder, env):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            argv, cwd=folder, env=env, bufsize=0, stdin=-1, stdout=-1, stderr=self._errors
        )

    def write(self, data):
        self._process.stdin.write(data)

    def frames(self):
        while data := self._process.stdout.read(1 << 16):
            yield 1, data
        self._errors.seek(0)
        yield 2, self._errors.read()

    def wait(self):
        return self._process.wait()

    def hang_up(self):
        self._process.kill()

    def close(self):
        self._process.kill()
        self._process.communicate()
        self._errors.close()


@dataclass
class Outcome:
    reached: list = field(default_factory=list)
    #: How each step that ran ended, by its name.
    ran: dict = field(default_factory=dict)
    last: object = None
    said: list = field(default_factory=list)
    #: The tasks that were announced.
    started: list = field(default_factory=list)


class Runner:
    """A project, a folder that stands for the image, and records that are found by a step's name."""

    def __init__(self, folder):
        self.project, self.image, self.records = folder / "project", folder / "image", []
        self.image.mkdir()
        self.host_env, self.connection, self.pins = {}, "mitogen", PINS

    def write(self, files):
        for name, content in files.items():
            (path := self.project / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))

    def roles(self, roles, **play):
        """Writes each role's tasks, and a playbook that runs the roles in order."""
        self.write({f"roles/{name}/tasks/main.yml": tasks for name, tasks in roles.items()})
        self.write({"site.yml": [{"hosts": "all", "gather_facts": False, "roles": list(roles), **play}]})

    def run(self, *options, ends=messages.Finished):
        outcome = Outcome()
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(
                project=str(self.project),
                playbook=str(self.project / "site.yml"),
                playbook_text="",
                options=options,
                galaxy=None,
                scratch=scratch,
                cache=str(self.image.with_name("cache")),
                python=sys.executable,
                host_env=self.host_env,
                connection=self.connection,
                verbose=1,
            )
            env = {"PATH": os.defpath, "HOME": scratch, "ROLECAST_TMP": scratch, **self.host_env}
            env["ROLECAST_CONDA_LOCK"] = f"{scratch}/pins.json"  # a container has its pins at a fixed path
            server = ExecServer(
                Path(scratch, "exec_server"), lambda argv, _: LocalProcess(argv, self.image, env)
            )
            with closing(server), ansible_process(job, outcome.said.append) as (channel, _):
                self._answer(channel, outcome)
        assert isinstance(outcome.last, ends), (outcome.last, "\n".join(outcome.said))
        return outcome

    def _answer(self, channel, outcome):
        while True:
            match message := channel.receive(120):
                case messages.StepReached():
                    outcome.reached.append(message)
                    channel.send(self._order(channel, message.name))
                case messages.StepEnded():
                    outcome.ran[outcome.reached[-1].name] = message
                    self.records.append((outcome.reached[-1].name, message))
                    channel.send(messages.Continue())
                case messages.Output(text):
                    is_debug = text.startswith("{\n") and '\n  "msg": ' in text
                    outcome.said.append(json.loads(text)["msg"] if is_debug else text)
                case messages.TaskStarted():
                    outcome.started.append(message)
                case messages.StepSkipped() | messages.Warned():
                    pass
                case _:
                    outcome.last = message
                    return

    def _order(self, channel, name):
        for record in (record for step, record in self.records if step == name and not record.rerun):
            channel.send(messages.AskFingerprints(list(record.inputs)))
            if channel.receive(120).values == record.inputs and record.inputs_unchanged:
                return messages.Restore(record.state)
        return messages.RunTasks("1", self.pins)


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)
