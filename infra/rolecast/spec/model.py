"""The keys of a spec. The descriptions go into the JSON Schema, which editors show."""

from dataclasses import dataclass
from typing import Any

from rolecast.spec.forms import (
    Anything,
    Exactly,
    Flag,
    Named,
    RefusalError,
    Section,
    Several,
    Task,
    Text,
    key,
)

_TEXTS = Several(Text())
_TAGS = Several(Text(), lambda text: [tag.strip() for tag in text.split(",")])
_COMMAND = Several(Text(), lambda text: ["/bin/sh", "-c", text] if " " in text else [text])
_VARIABLES = Named(Anything())


def role_name(entry: object) -> str:
    """Returns the name of the role in an entry of a play's `roles`."""
    return str(entry.get("role", entry.get("name")) if isinstance(entry, dict) else entry)


def _none() -> None:
    return None


@dataclass(frozen=True)
class Debian:
    debian: str = key(
        Text(may_be_empty=False), "A Debian suite, such as trixie, to make from the mirror's packages."
    )


@dataclass(frozen=True)
class Playbook:
    file: str = key(
        Text(), "Looked for beside the spec, in playbooks/ beside it, then among the shipped ones."
    )
    vars: dict[str, Any] = key(
        _VARIABLES, "Variables for this run alone. They outrank the spec's and the matrix.", dict
    )
    tags: tuple[str, ...] = key(_TAGS, default=tuple)
    skip_tags: tuple[str, ...] = key(_TAGS, default=tuple)


@dataclass(frozen=True)
class Copy:
    src: tuple[str, ...] = key(
        Several(Text(may_be_empty=False)),
        "Files or folders, which may have wildcards. Of a folder, the content.",
    )
    dest: str = key(Text(may_be_empty=False), "Where in the image. With a final /, it is a folder.")
    from_: str | None = key(
        Text(may_be_empty=False),
        "Another spec (NAME.yaml or ./FOLDER) or an image. By default the project.",
        _none,
    )
    owner: str | None = key(Text(may_be_empty=False), "USER or USER:GROUP, by name or number.", _none)
    mode: str | None = key(Text(), "The mode of the files, in octal. New folders follow it.", _none)
    first: bool = key(Flag(), "true puts it under the roles, so that tasks can use it.", bool)


@dataclass(frozen=True)
class Healthcheck:
    test: tuple[str, ...] = key(
        Several(Text(), lambda text: [text] if text == "NONE" else ["CMD-SHELL", text]),
        "A shell command, [CMD, WORD, ...], or NONE to turn off the base's.",
    )
    interval: str | None = key(Text(), "A duration, such as 30s or 1m30s.", _none)
    timeout: str | None = key(Text(), default=_none)
    start_period: str | None = key(Text(), default=_none)
    retries: str | None = key(Text(), default=_none)


@dataclass(frozen=True)
class Config:
    workdir: str | None = key(Text(), default=_none)
    user: str | None = key(Text(), default=_none)
    entrypoint: tuple[str, ...] | None = key(_COMMAND, default=_none)
    cmd: tuple[str, ...] | None = key(_COMMAND, default=_none)
    labels: dict[str, str] = key(Named(Text()), default=dict)
    env: dict[str, str] = key(Named(Text(), r"[^=\s]+"), "They outrank the base's and the roles'.", dict)
    expose: tuple[str, ...] = key(_TEXTS, "PORT, PORT/udp or FIRST-LAST.", tuple)
    volumes: tuple[str, ...] = key(_TEXTS, default=tuple)
    stop_signal: str | None = key(Text(), "Such as SIGINT.", _none)
    healthcheck: Healthcheck | None = key(Section(Healthcheck), default=_none)


@dataclass(frozen=True)
class Secret:
    env: str | None = key(Text(), "The variable of the caller's environment that holds it.", _none)
    file: str | None = key(Text(), "The file that holds it, from the spec's folder.", _none)

    def __post_init__(self) -> None:
        if (self.env is None) == (self.file is None):
            raise RefusalError((), "a secret takes either env or file")


@dataclass(frozen=True)
class Verify:
    tests: tuple[str, ...] = key(_TEXTS, "Files or folders of testinfra tests of your own.", tuple)
    expect: dict[str, str] = key(Named(Text()), "Tools that must be there, with their versions.", dict)
    waive: dict[str, str] = key(
        Named(Text(may_be_empty=False)), "Checks that may fail, each with the reason.", dict
    )
    project: str | None = key(
        Text(may_be_empty=False), "A checkout that the image must fit, from the spec's folder.", _none
    )
    configs: tuple[str, ...] = key(_TEXTS, "The Bazel configs with which it is built, in order.", tuple)
    run: tuple[str, ...] = key(
        Several(Text(may_be_empty=False)), "Commands that must succeed on a copy of the checkout.", tuple
    )
    max_size: str | None = key(Text(), "The most that the image may be unpacked, such as 2GB.", _none)

    def __post_init__(self) -> None:
        if self.configs and not (self.project or self.run):
            raise RefusalError(("configs",), "verify.configs needs verify.project", "add `project: .`.")


@dataclass(frozen=True)
class Run:
    ports: tuple[str, ...] = key(_TEXTS, "To publish: PORT, or HOST_PORT:PORT.", tuple)
    env: dict[str, str] = key(Named(Text()), default=dict)
    mounts: tuple[str, ...] = key(
        _TEXTS, "SOURCE:TARGET or SOURCE:TARGET:ro. The source is a folder or the name of a volume.", tuple
    )
    devices: tuple[str, ...] = key(_TEXTS, default=tuple)
    shm_size: str | None = key(Text(), "The size of /dev/shm, such as 16g.", _none)
    privileged: str | None = key(Text(), "true gives every capability and the host's devices.", _none)
    cap_add: tuple[str, ...] = key(_TEXTS, "Further capabilities, such as SYS_PTRACE.", tuple)
    args: tuple[str, ...] = key(_TEXTS, "Further options of `docker run`, such as --ipc=host.", tuple)


@dataclass(frozen=True)
class Spec:
    version: int = key(Exactly(1), "The version of this format.", lambda: 1)
    #: Checked for each variant, since --base may replace it.
    base: Any = key(Anything(Text(), Section(Debian)), "An image, another spec, or {debian: SUITE}.", _none)
    playbook: tuple[Playbook, ...] = key(
        Several(Section(Playbook, short_for="file")),
        "One playbook, or several that run in order into one image.",
        tuple,
    )
    roles: tuple[Any, ...] = key(Several(Anything()), "Instead of a playbook: a play's list of roles.", tuple)
    tasks: tuple[Any, ...] = key(
        Several(Task()), "A play's tasks, run after the roles or the playbook.", tuple
    )
    copy: tuple[Copy, ...] = key(Several(Section(Copy)), "Files to add, each entry as a layer.", tuple)
    vars: dict[str, Any] = key(_VARIABLES, "Extra variables, ranking just below -e.", dict)
    matrix: dict[str, tuple[Any, ...]] = key(
        Named(Several(Anything())), "A list of values for each variable; also include and exclude.", dict
    )
    image: tuple[str, ...] = key(_TEXTS, "The names to tag. They may use variables.", tuple)
    config: Config = key(Section(Config), "Settings of the image. Those left out are the base's.", Config)
    caches: tuple[str, ...] = key(
        _TEXTS, "Folders that are kept from build to build, and in no layer.", tuple
    )
    secrets: dict[str, Secret] = key(
        Named(Section(Secret), r"\w[\w.-]*"), "Each is the file /run/secrets/NAME while a step runs.", dict
    )
    unpinned: dict[str, str] = key(
        Named(Text(may_be_empty=False)), "Steps that keep the network under --locked, each with why.", dict
    )
    verify: Verify = key(Section(Verify), default=Verify)
    run: Run = key(Section(Run), "For `rolecast shell` and the devcontainer.", Run)
    cache_from: tuple[str, ...] = key(_TEXTS, "Repositories of a registry from which to take steps.", tuple)

    def __post_init__(self) -> None:
        if self.playbook and self.roles:
            raise RefusalError(
                ("roles",), "a spec takes either playbook or roles", "list the roles in the playbook."
            )
