"""Everything that one image's build needs, from the spec and the command line."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rolecast.errors import UsageError
from rolecast.spec import matrix, references
from rolecast.spec.forms import validate
from rolecast.spec.model import Debian
from rolecast.spec.target import Target
from rolecast.spec.templates import Templates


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

    #: The playbook, or the spec if `roles` stands in for one.
    playbook: Path
    roles: Sequence[Any]
    variables: Mapping[str, Any]
    #: The words after -e, which outrank `variables`.
    extra_vars: Sequence[str]
    tags: Sequence[str]
    skip_tags: Sequence[str]
    vault_password_files: Sequence[str]


@dataclass(frozen=True)
class Variant:
    target: Target
    values: Mapping[str, Any]
    base: Debian | str
    runs: Sequence[PlaybookRun]
    refs: Sequence[str]
    #: What the spec sets, under the keys of an OCI configuration.
    config: Mapping[str, Any]
    expect: Mapping[str, str]
    tests: tuple[Path, ...]


def variants_of(target: Target, overrides: Overrides) -> list[Variant]:
    grid = matrix.combinations(target.spec.matrix, target.document)
    variants = [_variant(target, values, overrides) for values in matrix.select(grid, overrides.only)]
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


def _variant(target: Target, values: Mapping[str, Any], overrides: Overrides) -> Variant:
    spec, where = target.spec, target.document.where
    variables = {**spec.vars, **values}
    extra = [_checked_extra(word) for word in overrides.extra_vars]
    templates = Templates(variables, extra)
    vault = [_existing(Path(name), "--vault-password-file") for name in overrides.vault_password_files]

    def run(playbook: Path, own: Mapping[str, Any], tags: Sequence[str], skip: Sequence[str]) -> PlaybookRun:
        tags, skip = overrides.tags or tags, [*skip, *overrides.skip_tags]
        return PlaybookRun(playbook, spec.roles, {**variables, **own}, extra, tags, skip, [*map(str, vault)])

    runs = [run(target.playbook(n), p.vars, p.tags, p.skip_tags) for n, p in enumerate(spec.playbook)]
    return Variant(
        target=target,
        values=values,
        base=_base(target, overrides.base, templates),
        runs=[run(target.document.path, {}, (), ())] if spec.roles else runs,
        refs=_refs(target, values, overrides.images, templates),
        config=_config(target, templates),
        expect={
            k: templates.render(v, where(["verify", "expect", k])) for k, v in spec.verify.expect.items()
        },
        tests=tuple(
            _existing(target.project / name, where(["verify", "tests", n]))
            for n, name in enumerate(spec.verify.tests)
        ),
    )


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


def _base(target: Target, override: str | None, templates: Templates) -> Debian | str:
    base, where = (override, "--base") if override else (target.spec.base, target.document.where(["base"]))
    if base is None:
        raise UsageError(f"{where}: no base", "give --base IMAGE, or `base: {debian: trixie}` in a spec.")
    if isinstance(base, dict):
        suite = templates.render(validate(Debian, base, target.document, ("base",)).debian, where)
        if not re.fullmatch(r"[a-z]+", suite):
            raise UsageError(f'{where}: "{suite}" is not the name of a suite', "Debian 13 is trixie.")
        return Debian(debian=suite)
    if not isinstance(base, str) or not re.fullmatch(r"\w[\w.:/@-]*", ref := templates.render(base, where)):
        raise UsageError(f"{where}: the base must be an image reference or {{debian: SUITE}}")
    return ref


def _refs(target: Target, values: Mapping[str, Any], names: Sequence[str], templates: Templates) -> list[str]:
    where = "--image" if names else target.document.where(["image"])
    if names := names or target.spec.image:
        return list(dict.fromkeys(references.reference(name, templates, where) for name in names))
    axes = [key for key in values if key in target.spec.matrix] or list(values)
    tag = "-".join(filter(None, (matrix.spelled(values[key]) for key in axes)))
    return [references.joined(target.name, tag, where)]


def _config(target: Target, templates: Templates) -> dict[str, Any]:
    config = target.spec.config

    def filled(text: str, key: str) -> str:
        return templates.render(text, target.document.where(["config", key]))

    found: dict[str, Any] = {"Labels": {name: filled(text, "labels") for name, text in config.labels.items()}}
    if config.workdir is not None:
        found["WorkingDir"] = filled(config.workdir, "workdir")
        if not found["WorkingDir"].startswith("/"):
            raise UsageError(f"{target.document.where(['config', 'workdir'])}: workdir must begin with /")
    if config.user is not None:
        found["User"] = filled(config.user, "user")
    if config.entrypoint is not None:  # the base's command was meant for the base's entry point
        found |= {"Entrypoint": [filled(word, "entrypoint") for word in config.entrypoint], "Cmd": []}
    if config.cmd is not None:
        found["Cmd"] = [filled(word, "cmd") for word in config.cmd]
    return found
