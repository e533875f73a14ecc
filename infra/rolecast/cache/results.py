"""What records hold: one type for each kind of key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from rolecast.net.artifacts import Artifact, Sha256, Unpinned
from rolecast.oci.store import Blob


class RecordName(NamedTuple):
    """Names a record in any cache: the kind of its key, and the hashes of its key and inputs."""

    kind: str
    key: Sha256
    inputs: Sha256


class Result(Struct, frozen=True, forbid_unknown_fields=True):
    @property
    def blobs(self) -> list[Blob]:
        """The blobs without which the record is of no use."""
        return []


class DebianBase(Result, frozen=True):
    layer: Blob
    made_by: str
    config: Mapping[str, Sequence[str]]
    suites: Sequence[str]
    artifacts: Sequence[Artifact]

    @property
    def blobs(self) -> list[Blob]:
        return [self.layer]


class AptLists(Struct, frozen=True):
    """apt's package lists. They are kept beside the layers, and do not travel to a registry."""

    #: None if a step removed them.
    blob: Blob | None
    fetched: float


class StepOutput(Result, frozen=True):
    """What running a step did."""

    #: None if it changed no file.
    layer: Blob | None = None
    #: See `Changes.touched`.
    touched: Mapping[str, bool] = {}
    #: The files in /etc/rolecast and apt's lists, each if the step changed them.
    provides: Mapping[str, str] | None = None
    apt_lists: AptLists | None = None
    #: The facts and registered results that it left in Ansible.
    state: str = ""
    #: Why the record cannot stand in for the step, if it cannot.
    rerun: str = ""
    #: Whether every task was skipped.
    idle: bool = False
    #: The files that it took from the network.
    artifacts: Sequence[Artifact] = ()
    #: The hashes of those artifacts that a lock chose.
    pinned: Sequence[Sha256] = ()
    unpinned: Sequence[Unpinned] = ()
    #: Whether it could have taken more than its artifacts, since it ran with the network open.
    had_network: bool = False
    #: Whether it read a password, so that its record stays on this machine.
    private: bool = False
    #: The files with credentials that a waiver let through.
    credentials: Sequence[str] = ()
    #: All that the steps so far have left outside their layers, if this step changed that.
    carried: Blob | None = None
    #: For the step `python`: the interpreter in which Ansible's modules are to run.
    python: str = ""
    #: The archive of the Python that a base without one is lent.
    lent_python: Blob | None = None
    #: The bytes in the files of lower layers that it deleted.
    deleted: int = 0
    #: A layer for each large wheel that it installed. They lie below `layer`, which has the other changes.
    wheels: Sequence[Blob] = ()

    @property
    def layers(self) -> list[Blob]:
        return [*self.wheels, self.layer] if self.layer else []

    @property
    def whole(self) -> Blob | None:
        """Stands for all its layers in a report: the top one's digest, and the size of all."""
        return self.layer and Blob(self.layer.digest, sum(layer.size for layer in self.layers))

    @property
    def blobs(self) -> list[Blob]:
        return [*self.layers, *filter(None, (self.carried, self.lent_python))]


class RecordedStep(Struct, frozen=True):
    name: str
    roles: Sequence[str]
    output: StepOutput
    record: RecordName | None = None


class PlaybookSteps(Result, frozen=True):
    """A whole playbook's steps. It spares a build with nothing to do from starting Ansible."""

    steps: Sequence[RecordedStep]
    #: Messages to repeat whenever the record is used.
    notices: Sequence[str]
    #: The hashes of all the steps' artifacts.
    artifacts: Sequence[Sha256]

    @property
    def blobs(self) -> list[Blob]:
        return [blob for step in self.steps for blob in step.output.blobs]


class SingleLayer(Result, frozen=True):
    layer: Blob

    @property
    def blobs(self) -> list[Blob]:
        return [self.layer]


class LastStep(Result, frozen=True):
    """What a step ran on in an image's last build. It only explains why the step is stale."""

    #: The digest of each layer below, with the name of its step.
    below: Sequence[tuple[str, str]]
    source_hash: str = ""
    #: A hash of each other part of the step's key, by the words that name it.
    settings: Mapping[str, str] = {}
    #: Why it left no record that can be used, if it did not.
    rerun: str = ""


class LastRun(Result, frozen=True):
    """How a playbook went in an image's last build. It only helps to guess which step will run first."""

    steps: Sequence[RecordedStep]
    #: How many steps came before the first that ran, if one did.
    first_run: int | None
    variables: Mapping[str, str]


class Survey(Struct, frozen=True):
    """What the checks find when they enter an image, with and without a login shell."""

    #: A hash of the tools, the roles' promises, the umask and the limits.
    tools: str
    #: A hash of each variable's values, since one may be a secret.
    variables: Mapping[str, str]
    #: Variables that were searched for in the image's files, and that none names.
    unread: Sequence[str] = ()
    #: The top-level modules that the frameworks' checks looked for, found or not.
    imports: Sequence[str] = ()


class Passes(Result, frozen=True):
    """The checks that an image passed, and what a later image is compared with."""

    checks: Sequence[str]
    layers: Sequence[str]
    #: A hash of those parts of the configuration that can change how a command runs, ENV apart.
    config: str
    survey: Survey


class Member(NamedTuple):
    """A file, folder, link or deletion in a layer."""

    #: Its type, mode, owner, size and so on. Two members that differ here are different.
    header: str
    #: Where a regular file's content lies in the layer. The size of anything else is 0.
    offset: int
    size: int


class Listing(Result, frozen=True):
    """A layer's members by their absolute paths."""

    members: Mapping[str, Member]


#: By the kind of key.
RESULT_TYPES: Mapping[str, type[Result]] = {
    "base": DebianBase,
    "python": StepOutput,
    "step": StepOutput,
    "direct": StepOutput,
    "playbook": PlaybookSteps,
    "merged": SingleLayer,
    "last": LastStep,
    "forecast": LastRun,
    "passes": Passes,
    "listing": Listing,
}
