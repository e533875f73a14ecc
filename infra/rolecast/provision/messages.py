"""What passes between rolecast and the runner: the job, the messages, and the channel that carries them.

For each step the runner sends `StepReached`. rolecast may ask for fingerprints, and then answers with
`RunTasks`, `Restore` or `Skip`. After `RunTasks` the runner sends `StepEnded` and waits for `Continue`, or
sends `StepFailed`. Its last message is `Finished` or `Refused`.
"""

import json
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

#: Asks the runner for the present fingerprint of each of these inputs.
Fingerprint = Callable[[Iterable[str]], Mapping[str, str]]
#: Ansible refuses to start without a UTF-8 locale. It always gets this one, whatever the host's is.
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


@dataclass(frozen=True)
class Job:
    """What the runner is started with."""

    project: str
    playbook: str
    #: For a spec with `roles` or `tasks`: the YAML that is read in place of the spec at `playbook`.
    playbook_text: str
    #: Options for ansible-playbook.
    options: Sequence[str]
    #: Where the project's requirements are installed.
    galaxy: str | None
    #: A temporary folder, removed when the playbook ends.
    scratch: str
    #: The cache folder. None in a plan, which writes nothing.
    cache: str | None
    #: The interpreter in the container.
    python: str
    #: The environment variables that steps get from the host. They appear in facts, but not in records.
    host_env: Mapping[str, str]
    connection: str
    verbose: int
    #: The environment that the roles of earlier playbooks provide, for the variable `rolecast_env`.
    provided: Mapping[str, str] = field(default_factory=dict)
    #: The descriptor of the socket to rolecast.
    channel: int = -1


@dataclass(frozen=True)
class Message:
    """The base of all messages. Their fields must be serializable as JSON."""


# From the runner.


@dataclass(frozen=True)
class StepReached(Message):
    name: str
    roles: Sequence[str]
    #: The folders of a standalone step. Empty for any other.
    prefixes: Sequence[str]
    #: Whether a later step is standalone, and so can start in parallel now.
    standalone_follows: bool


@dataclass(frozen=True)
class Fingerprinted(Message):
    values: Mapping[str, str]


@dataclass(frozen=True)
class StepEnded(Message):
    #: The name and fingerprint of everything that the step read.
    inputs: dict[str, str]
    #: What it left in Ansible: a JSON list of lists, or nothing if that cannot be stored.
    state: str
    #: For each entry of that list, words that name the task that made it.
    tasks: Sequence[str]
    #: Why the step has to run again even if its inputs are the same. Empty if it does not.
    rerun: str
    #: False if a file changed while the step ran.
    inputs_unchanged: bool
    #: Whether every task was skipped.
    idle: bool
    downloads: list[dict[str, str]]
    #: Whether it read a password, which could be guessed from the fingerprints.
    private: bool = False


@dataclass(frozen=True)
class StepSkipped(Message):
    """A role has no task left to run."""

    name: str
    roles: Sequence[str]


@dataclass(frozen=True)
class StepFailed(Message):
    task: str
    action: str
    file: str | None
    line: int | None
    output: str
    #: The command that failed, if the task ran one, and the names that its `environment` sets.
    command: str = ""
    environment: Sequence[str] = ()
    #: Whether the step has used a password, or a vaulted or no_log value, which its files may now hold.
    sensitive: bool = False


@dataclass(frozen=True)
class TaskStarted(Message):
    """A task runs. None is sent for one that is skipped."""

    name: str
    #: Whether its output may hold a vaulted or no_log value.
    sensitive: bool = False


@dataclass(frozen=True)
class Output(Message):
    text: str


@dataclass(frozen=True)
class Warned(Message):
    text: str


@dataclass(frozen=True)
class RoleShadowed(Message):
    """The role at `path` is used in place of a shipped one."""

    role: str
    path: str


@dataclass(frozen=True)
class Finished(Message):
    #: Everything that the playbook read. None if that cannot be known, or changed meanwhile.
    inputs: Mapping[str, str] | None


@dataclass(frozen=True)
class Refused(Message):
    """Ansible raised an error, rather than fail a task."""

    message: str
    file: str | None = None
    line: int | None = None
    #: The role that was not found, and a sentence that offers the nearest name.
    role: str | None = None
    suggestion: str = ""
    #: Whether the machine or the installation is at fault, and not the project.
    by_surroundings: bool = False


# From rolecast.


@dataclass(frozen=True)
class AskFingerprints(Message):
    names: Sequence[str]


@dataclass(frozen=True)
class RunTasks(Message):
    #: A label that changes whenever the container does.
    container: str
    #: The locked files that the step is to use.
    pins: dict[str, Any]


@dataclass(frozen=True)
class Restore(Message):
    state: str


@dataclass(frozen=True)
class Skip(Message):
    pass


@dataclass(frozen=True)
class Continue(Message):
    pass


@dataclass(frozen=True)
class Closed(Message):
    """The other side is gone, or has given up."""


_KINDS = {kind.__name__: kind for kind in Message.__subclasses__()}


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._connection = Connection(descriptor)
        self._lock = threading.Lock()

    def send(self, message: Message) -> None:
        data = json.dumps([type(message).__name__, vars(message)]).encode()
        with self._lock:
            self._connection.send_bytes(data)

    def receive(self, timeout: float | None = None) -> Message | None:
        """Returns the next message, or None when the time is up."""
        try:
            if not self._connection.poll(timeout):
                return None
            kind, fields = json.loads(self._connection.recv_bytes())
        except (EOFError, ConnectionError):
            return Closed()
        return _KINDS[kind](**fields)

    def close(self) -> None:
        self._connection.close()
