"""Reads a build's secrets: those that the spec names, the host's logins and the vault's passwords."""

import configparser
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import PlaybookSteps, StepOutput
from rolecast.errors import UsageError
from rolecast.masking import Secrets, is_secret, passwords_in
from rolecast.net.urls import login_in, tokens_in
from rolecast.packages import host
from rolecast.provision import process
from rolecast.spec import Secret, Target, Variant
from rolecast.spec.templates import extra_variables


def read_secrets(variant: Variant) -> Secrets:
    target, addresses = variant.target, host.addresses()
    values = {name: _value(target, name, source) for name, source in target.spec.secrets.items()}
    tokens = [token for address in addresses for token in tokens_in(address)]
    files = [path for path in vault_files(variant) if path.is_file() and not os.access(path, os.X_OK)]
    variables = [item for run in variant.runs for item in extra_variables(run.extra_vars).items()]
    given = [value for name, value in variables if isinstance(value, str) and is_secret(str(name), value)]
    return Secrets(values, [*map(login_in, addresses)], tokens, [*map(Path.read_bytes, files)], given)


def secret_names(variant: Variant) -> Secrets:
    """Returns the spec's secrets without their values, which a plan does not need."""
    return Secrets(dict.fromkeys(variant.target.spec.secrets, b""))


def vault_files(variant: Variant) -> list[Path]:
    """Returns the files with the vault's passwords: from the command line, variables and ansible.cfg."""
    environment, parser = (
        process.environment(variant.target.project),
        configparser.RawConfigParser(strict=False),
    )
    config = Path(environment.get("ANSIBLE_CONFIG", "ansible.cfg"))
    with suppress(configparser.Error, UnicodeError):  # Ansible says what is wrong with it
        parser.read(config, encoding="utf-8")
    keys = ("vault_password_file", "vault_identity_list")
    texts = {Path(): [environment.get(f"ANSIBLE_{key.upper()}", "") for key in keys]}
    texts.setdefault(config.parent, []).extend(parser.get("defaults", key, fallback="") for key in keys)
    return [*map(Path, variant.vault_password_files)] + [
        (folder / os.path.expanduser(name.rpartition("@")[2].strip())).absolute()
        for folder in texts
        for name in filter(None, ",".join(texts[folder]).split(","))
    ]


def is_private(variant: Variant, record: Record[Any]) -> bool:
    """Says whether a record must stay on this machine, since a password could be guessed from its hashes."""
    result = record.result
    if isinstance(result, PlaybookSteps):  # its key is a hash of all that Ansible is given
        given = [{name: value for name, value in os.environ.items() if name.startswith("ANSIBLE_")}]
        given += [{**run.variables, **extra_variables(run.extra_vars)} for run in variant.runs]
        if any(map(passwords_in, given)) or any(step.output.private for step in result.steps):
            return True
    return (isinstance(result, StepOutput) and result.private) or has_secret_input(variant, record.inputs)


def has_secret_input(variant: Variant, inputs: Collection[str]) -> bool:
    """Says whether these inputs include a variable or a file with a secret or the vault's password."""
    sources, project = variant.target.spec.secrets.values(), variant.target.project
    files = [
        *vault_files(variant),
        *(project / os.path.expanduser(each.file) for each in sources if each.file),
    ]
    paths = PathNames(project)
    read = {paths.path(name.removeprefix("file:")) for name in inputs if name.startswith("file:")}
    return any(f"env:{each.env}" in inputs for each in sources if each.env) or not read.isdisjoint(
        map(os.path.abspath, files)
    )


def _value(target: Target, name: str, source: Secret) -> bytes:
    where = target.document.where(["secrets", name])
    if source.env is not None:
        if source.env not in os.environ:
            raise UsageError(f'{where}: the secret "{name}" needs the variable {source.env}, which is unset')
        return os.fsencode(os.environ[source.env])
    path = target.project / os.path.expanduser(source.file or "")
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f'{where}: cannot read the secret "{name}": {path}: {error.strerror}') from error
