"""Everything that one image's build needs, from the spec and the command line."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError
from rolecast.oci.files import ImageFile
from rolecast.spec import matrix, references, stages
from rolecast.spec.caches import cache_folders
from rolecast.spec.config import ConfigReader
from rolecast.spec.forms import validate
from rolecast.spec.model import Debian
from rolecast.spec.sizes import size_limit
from rolecast.spec.target import Target
from rolecast.spec.templates import Templates

_REFERENCE = re.compile(r"\w[\w.:/@-]*")


@dataclass(frozen=True)
class Overrides:
    """What the command line says."""

    base: str | None = None
    images: Sequence[str] = ()
    extra_vars: Sequence[str] = ()
    tags: Sequence[str] = ()
    skip_tags: Sequence[str] = ()
    only: Sequence[str] = ()
    vault_password_files: Sequence[str] = ()


@dataclass(frozen=True)
class PlaybookRun:
    """One call of ansible-playbook."""

    #: The playbook, or the spec if `roles` or `tasks` stands in for one.
    playbook: Path
    roles: Sequence[Any]
    variables: Mapping[str, Any]
    #: The words after -e, which outrank `variables`.
    extra_vars: Sequence[str]
    tags: Sequence[str]
    skip_tags: Sequence[str]
    vault_password_files: Sequence[str]
    tasks: Sequence[Any] = ()

    @property
    def is_inline(self) -> bool:
        """Whether the play stands in the spec, and not in a playbook."""
        return bool(self.roles or self.tasks)


@dataclass(frozen=True)
class CopyEntry:
    """An entry of `copy`, with its variables filled in."""

    sources: Sequence[str]
    dest: str
    #: Another spec's variant, an image reference, or None for the project.
    origin: "Variant | str | None"
    owner: str
    mode: int | None
    #: The spec's file and line.
    where: str
    #: Whether it lies under the roles.
    first: bool = False


@dataclass(frozen=True)
class Variant:
    target: Target
    values: Mapping[str, Any]
    #: A suite, an image, or another spec's variant.
    base: "Debian | str | Variant"
    runs: Sequence[PlaybookRun]
    refs: Sequence[str]
    #: What the spec sets, under the keys of an OCI configuration.
    config: Mapping[str, Any]
    expect: Mapping[str, str]
    tests: tuple[Path, ...]
    #: The checkout that the image must fit, and the Bazel configs with which it is built.
    checkout: Path | None = None
    configs: tuple[str, ...] = ()
    #: The shell commands that must succeed on a copy of the checkout.
    commands: tuple[str, ...] = ()
    #: In bytes, unpacked.
    max_size: int | None = None
    copies: Sequence[CopyEntry] = ()
    caches: Sequence[str] = ()
    vault_password_files: Sequence[str] = ()
    #: The variable rolecast_slim, which a Debian base follows as the roles do.
    slim: bool = True

    @cached_property
    def stages(self) -> list["Variant"]:
        """The variants of other specs that it builds on or copies from, directly or not."""
        direct = [each for each in (self.base, *(c.origin for c in self.copies)) if isinstance(each, Variant)]
        return list({id(each): each for stage in direct for each in (stage, *stage.stages)}.values())

    @property
    def lowest(self) -> "Variant":
        """Itself or, if it builds on other specs, the one of them whose base is no spec."""
        return self.base.lowest if isinstance(self.base, Variant) else self


def variants_of(target: Target, overrides: Overrides) -> list[Variant]:
    grid = matrix.combinations(target.spec.matrix, target.document)
    chain = stages.Chain()
    variants = [_variant(target, values, overrides, chain) for values in matrix.select(grid, overrides.only)]
    owners: dict[str, Variant] = {}
    for variant in variants:
        for ref in variant.refs:
            if (other := owners.setdefault(ref, variant)) is not variant:
                where = "--image" if overrides.images else target.document.where(["image"])
                raise UsageError(
                    f"{where}: {_listed(other.values)} and {_listed(variant.values)} would both be {ref}",
                    "put the variables that tell them apart into the name.",
                )
    return variants


def _listed(values: Mapping[str, Any]) -> str:
    return ",".join(f"{key}={matrix.spelled(value)}" for key, value in values.items())


def _variant(target: Target, values: Mapping[str, Any], overrides: Overrides, chain: stages.Chain) -> Variant:
    spec, where = target.spec, target.document.where
    variables = {**spec.vars, **values}
    extra = [_checked_extra(word) for word in overrides.extra_vars]
    templates = Templates(variables, extra)
    vault = [_existing(Path(name), "--vault-password-file") for name in overrides.vault_password_files]

    def run(playbook: Path, own: Mapping[str, Any], tags: Sequence[str], skip: Sequence[str]) -> PlaybookRun:
        tags, skip = overrides.tags or tags, [*skip, *overrides.skip_tags]
        return PlaybookRun(playbook, spec.roles, {**variables, **own}, extra, tags, skip, [*map(str, vault)])

    runs = [run(target.playbook(n), p.vars, p.tags, p.skip_tags) for n, p in enumerate(spec.playbook)]
    if spec.roles or spec.tasks:
        runs.append(replace(run(target.document.path, {}, (), ()), tasks=spec.tasks))
    return Variant(
        target=target,
        values=values,
        base=_base(target, values, overrides, templates, chain),
        runs=runs,
        copies=[_copy(target, n, values, overrides, templates, chain) for n in range(len(spec.copy))],
        caches=cache_folders(target, templates),
        refs=_refs(target, values, overrides.images, templates),
        config=ConfigReader(target, templates).settings(),
        expect={
            k: templates.render(v, where(["verify", "expect", k])) for k, v in spec.verify.expect.items()
        },
        tests=tuple(
            _existing(target.project / name, where(["verify", "tests", n]))
            for n, name in enumerate(spec.verify.tests)
        ),
        checkout=_checkout(target),
        commands=_commands(target, templates),
        max_size=_max_size(target, templates),
        slim=templates.is_on("rolecast_slim", default=True),
        vault_password_files=[*map(str, vault)],
        configs=tuple(
            config
            for n, text in enumerate(spec.verify.configs)
            for config in templates.render(text, where(["verify", "configs", n])).split()
        ),
    )


def _checkout(target: Target) -> Path | None:
    """Returns the folder of `verify.project`. Commands with no project run on the spec's own folder."""
    verify = target.spec.verify
    if not (verify.project or verify.run):
        return None
    path = Path(os.path.abspath(target.project / os.path.expanduser(verify.project or ".")))
    if not path.is_dir():
        raise UsageError(f"{target.document.where(['verify', 'project'])}: there is no folder {path}")
    return path


def _commands(target: Target, templates: Templates) -> tuple[str, ...]:
    """Returns the commands of `verify.run`, without those that a variable leaves empty."""
    commands = []
    for number, text in enumerate(target.spec.verify.run):
        command = templates.render(text, where := target.document.where(["verify", "run", number]))
        if not text.strip() or "\0" in command:
            raise UsageError(
                f"{where}: verify.run must list shell commands", "write one, as in cmake -B build."
            )
        commands.append(command)
    return tuple(filter(str.strip, commands))


def _max_size(target: Target, templates: Templates) -> int | None:
    if (text := target.spec.verify.max_size) is None:
        return None
    where = target.document.where(["verify", "max_size"])
    return size_limit(templates.render(text, where), where)


def _existing(path: Path, where: str) -> Path:
    if not path.exists():
        raise UsageError(f"{where}: there is no {path}")
    return Path(os.path.abspath(path))


def _checked_extra(word: str) -> str:
    if word.startswith("@"):
        return f"@{_existing(Path(word[1:]).expanduser(), '-e')}"
    if not word.startswith(("{", "[")) and "=" not in word:
        raise UsageError(f'-e takes KEY=VALUE, JSON or @FILE, not "{word}"')
    return word


def _base(
    target: Target, values: Mapping[str, Any], overrides: Overrides, templates: Templates, chain: stages.Chain
) -> Debian | str | Variant:
    is_for_stage = overrides.base and target.spec.base and stages.lacks_base(target)
    override = None if is_for_stage else overrides.base
    base, where = (override, "--base") if override else (target.spec.base, target.document.where(["base"]))
    if base is None:
        raise UsageError(f"{where}: no base", "give --base IMAGE, or `base: {debian: trixie}` in a spec.")
    if isinstance(base, dict):
        suite = templates.render(validate(Debian, base, target.document, ("base",)).debian, where)
        if not re.fullmatch(r"[a-z]+", suite):
            raise UsageError(f'{where}: "{suite}" is not the name of a suite', "Debian 13 is trixie.")
        return Debian(debian=suite)
    ref = templates.render(base, where) if isinstance(base, str) else ""
    if stages.is_spec(ref):
        stage = stages.find_stage(ref, Path() if override else target.project, where)
        return _stage(stage, target, values, overrides, where, chain)
    if not (_REFERENCE.fullmatch(ref) or ImageFile.parse(ref)):
        raise UsageError(f"{where}: the base must be an image reference, a spec or {{debian: SUITE}}")
    return ref


def _refs(target: Target, values: Mapping[str, Any], names: Sequence[str], templates: Templates) -> list[str]:
    where = "--image" if names else target.document.where(["image"])
    if names := names or target.spec.image:
        return list(dict.fromkeys(references.reference(name, templates, where) for name in names))
    axes = [key for key in values if key in target.spec.matrix] or list(values)
    tag = "-".join(filter(None, (matrix.spelled(values[key]) for key in axes)))
    return [references.joined(target.name, tag, where)]


def _copy(
    target: Target,
    number: int,
    values: Mapping[str, Any],
    overrides: Overrides,
    templates: Templates,
    chain: stages.Chain,
) -> CopyEntry:
    entry, where = target.spec.copy[number], target.document.where(["copy", number])
    origin, owner, mode = (
        text and templates.render(text, where) for text in (entry.from_, entry.owner, entry.mode)
    )
    dest, sources = templates.render(entry.dest, where), [templates.render(text, where) for text in entry.src]
    if not dest.startswith("/"):
        raise UsageError(f"{where}: dest must begin with /")
    if not sources or not all(sources) or "\0" in "".join([dest, *sources]):
        raise UsageError(f"{where}: src and dest must be paths")
    if mode is not None and not re.fullmatch(r"0?[0-7]{3,4}", mode):
        raise UsageError(f'{where}: "{mode}" is not a mode', "write it in octal, as in 0755.")
    source: Variant | str | None = origin
    if origin and stages.is_spec(origin):
        stage = stages.find_stage(origin, target.project, where)
        source = _stage(stage, target, values, overrides, where, chain)
    elif origin is not None and not _REFERENCE.fullmatch(origin):
        raise UsageError(f'{where}: "{origin}" is neither a spec nor an image reference')
    return CopyEntry(sources, dest, source, owner or "", int(mode, 8) if mode else None, where, entry.first)


def _stage(
    stage: Target, user: Target, values: Mapping[str, Any], given: Overrides, where: str, chain: stages.Chain
) -> Variant:
    """Returns the variant of a spec that `user` builds on or copies from, where that has these values."""
    chain, own = chain.through(user, stage, where), stages.values_of(stage, user, values, where)
    if (key := (stage.document.path, repr(own))) not in chain.known:
        base = given.base if given.base and stages.lacks_base(stage) else None
        passed_on = Overrides(base, (), given.extra_vars, vault_password_files=given.vault_password_files)
        chain.known[key] = _variant(stage, own, passed_on, chain)
    variant: Variant = chain.known[key]
    return variant
