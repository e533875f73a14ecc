"""Reads what an environment.yml, or pixi's manifest or lock, asks for on one platform."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import rattler
import yaml

from . import selectors
from .request import Request, RequestError

#: In characters. PyYAML takes seconds for more, and no person writes that much.
LARGEST_MANIFEST = 256 << 10
PIXI_LISTS = ("build-dependencies", "host-dependencies", "dependencies")
#: Keys of pixi's tables that would change what is installed, and that are not followed.
PIXI_UNUSED = ("constraints", "pypi-options", "exclude-newer", "solve-strategy")


@dataclass
class Environment:
    specs: list[str] = field(default_factory=list)
    #: The packages of pixi's lock. No solver may replace them.
    locked: list[rattler.RepoDataRecord] = field(default_factory=list)
    #: Lines of a pip requirements file. They are the caller's to install.
    pip: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    #: What the file asks for and does not get.
    warnings: list[str] = field(default_factory=list)


def read(request: Request, workspace: Path) -> Environment:
    """Returns what the request's file asks for. With no file, that is nothing."""
    reader = _Reader(request)
    try:
        if request.file.endswith(".lock"):
            reader.pixi_lock(workspace / "pixi.lock")
        elif len(request.text) > LARGEST_MANIFEST:
            raise ValueError(f"it is larger than {LARGEST_MANIFEST >> 10} KiB")
        elif request.file.endswith(".toml"):
            reader.pixi_manifest(tomllib.loads(request.text))
        elif request.file:
            reader.environment_yml(selectors.apply(request.text, request.machine))
    except (ValueError, yaml.YAMLError) as error:
        raise RequestError(f"cannot use {request.file}: {error}") from error
    except RecursionError:
        raise RequestError(f"cannot use {request.file}: it is nested too deeply.") from None
    return reader.found


class _Reader:
    """Fills `found` from one kind of file. A fault in the file is a ValueError."""

    def __init__(self, request: Request) -> None:
        self._request, self.found = request, Environment()

    def environment_yml(self, text: str) -> None:
        if self._request.environment != "default":
            raise ValueError(f"only pixi's files have environments such as {self._request.environment}.")
        document = yaml.load(text, yaml.BaseLoader)  # all values are text, so 3.10 stays 3.10
        if not isinstance(document, dict) or "dependencies" not in document:
            raise ValueError("it has no `dependencies`. Name an environment.yml, or pixi's manifest or lock.")
        for key in sorted(document.keys() - {"name", "prefix", "channels", "dependencies", "variables"}):
            self._warn(f"`{key}` is not used.")
        self._channels(_list(document, "channels"))
        for entry in _list(document, "dependencies"):
            self._dependency(entry)
        for name, value in _table(document, "variables").items():
            self.found.variables[name] = _text(value, f"the variable {name}")

    def _dependency(self, entry: object) -> None:
        if not isinstance(entry, dict):
            self.found.specs += filter(None, [_text(entry, "a dependency")])
            return
        for key, value in entry.items():
            if key == "pip":
                for line in _list(entry, "pip"):
                    self._pip(_text(line, "an entry of `pip`"))
            elif not (selector := re.fullmatch(r"sel\((.*)\)", key)):
                raise ValueError(f"`{key}:` is no dependency. Write a match spec, such as python=3.12.")
            elif selectors.holds(selector[1], self._request.machine):
                self._dependency(value)

    def pixi_manifest(self, document: dict[str, Any]) -> None:
        is_pyproject = self._request.file.endswith("pyproject.toml")
        pixi = _table(_table(document, "tool"), "pixi") if is_pyproject else document
        if not (workspace := _table(pixi, "workspace") or _table(pixi, "project")):
            raise ValueError(f"it has no table [{'tool.pixi.' * is_pyproject}workspace].")
        project = _table(document, "project") if is_pyproject else {}
        # pixi makes a feature of each extra and each dependency group.
        extras = _table(project, "optional-dependencies") | _table(document, "dependency-groups")
        features: dict[str, Any] = dict.fromkeys(extras) | _table(pixi, "feature")
        names, has_default = self._features(_table(pixi, "environments"))
        if unknown := [name for name in names if name not in features]:
            raise ValueError(f"it has no feature {unknown[0]}.")
        for table in [pixi] * has_default + [_table(features, name) for name in names]:
            self._feature(table)
        self._unused(workspace)
        if has_default and project:
            self.found.specs.append(f"python {project.get('requires-python', '*')}")
        for line in _list(project, "dependencies") * has_default + list(_groups(extras, names)):
            self._pip(_text(line, "a requirement"))

    def _features(self, environments: dict[str, Any]) -> tuple[list[str], bool]:
        """Returns the features of the chosen environment, and whether the default one is among them."""
        environments = {"default": [], **environments}
        if (chosen := environments.get(self._request.environment)) is None:
            raise self._no_environment(list(environments))
        table = chosen if isinstance(chosen, dict) else {"features": chosen}
        for key in sorted(table.keys() - {"features", "no-default-feature", "solve-group"}):
            self._warn(f"`{key}` of the environment {self._request.environment} is not used.")
        names = [_text(name, "a feature's name") for name in _list(table, "features")]
        return names, not table.get("no-default-feature")

    def _feature(self, feature: dict[str, Any]) -> None:
        targets = [_table(_table(feature, "target"), key) for key in ("unix", "linux", self._request.subdir)]
        conda: dict[str, object] = {}
        pypi: dict[str, object] = {}
        for table in (feature, *targets):  # a target's entry replaces the general one
            for key in PIXI_LISTS:
                conda |= _table(table, key)
            pypi |= _table(table, "pypi-dependencies")
            self._activation(_table(table, "activation"))
            self._unused(table)
        self.found.specs += [_match_spec(name, wanted) for name, wanted in conda.items()]
        for name, wanted in pypi.items():
            self._pip(_requirement(name, wanted))

    def _activation(self, activation: dict[str, Any]) -> None:
        for script in _list(activation, "scripts"):
            self._warn(f"the activation script {script} is not run.")
        for name, value in _table(activation, "env").items():
            parts = re.split(r"\$CONDA_PREFIX\b|\$\{CONDA_PREFIX\}", _text(value, f"the variable {name}"))
            if any("$" in part for part in parts):
                self._warn(f"the variable {name} is not set, since its value needs a shell.")
            else:
                self.found.variables[name] = self._request.prefix.join(parts)

    def _unused(self, table: dict[str, Any]) -> None:
        self._channels([c.get("channel") if isinstance(c, dict) else c for c in _list(table, "channels")])
        for key in filter(table.get, PIXI_UNUSED):
            self._warn(f"`{key}` is not used. pixi.lock has its effect.")

    def pixi_lock(self, copy: Path) -> None:
        copy.write_text(self._request.text, encoding="utf-8")
        try:
            lock = rattler.LockFile.from_path(copy)
        except Exception as error:  # rattler's have no common base
            raise ValueError(f"it is no lock of pixi's: {error}") from error
        if not (environment := lock.environment(self._request.environment)):
            raise self._no_environment([name for name, _ in lock.environments()])
        platforms = sorted(environment.platforms(), key=lambda each: each.name != self._request.subdir)
        if not (platform := next((p for p in platforms if str(p.subdir) == self._request.subdir), None)):
            raise ValueError(
                f"it locks nothing for {self._request.subdir}. "
                f"Run `pixi workspace platform add {self._request.subdir}`."
            )
        for package in environment.packages(platform) or ():
            if isinstance(package, rattler.PypiLockedPackage):
                self._pip(_locked_requirement(package))
            elif not isinstance(package, rattler.CondaLockedBinaryPackage):
                self._warn(f"{package.name} is left out, since pixi builds it from source.")
            elif not self._request.has_channel(channel := package.location.rsplit("/", 2)[0]):
                raise ValueError(f"{package.name} is locked to the channel {channel}. {self._only}")
            else:
                self.found.locked.append(package.repo_data_record())

    def _channels(self, channels: list[Any]) -> None:
        for channel in (_text(each, "a channel") for each in channels):
            if channel != "nodefaults" and not self._request.has_channel(channel):
                self._warn(f"the channel {channel} is not used. {self._only}")

    def _pip(self, line: str) -> None:
        if re.match(r"(-e|--editable)?[ =]*([./]|file:)|(-e|--editable)[ =]*[\w-]+(/|$)|\S+ *@ *file:", line):
            self._warn(f"`{line}` is left out, since an image holds no checkout. Install it in the shell.")
        elif re.search(r"https?://[^/\s]+@", line):  # the prefix's stamp keeps these lines
            raise ValueError("an address for pip holds a login, which would stay in the image. Remove it.")
        elif line:
            self.found.pip.append(line)

    @property
    def _only(self) -> str:
        return f"Packages come only from {', '.join(self._request.channels)}."

    def _no_environment(self, names: list[str]) -> ValueError:
        return ValueError(f"it has no environment {self._request.environment}, only {', '.join(names)}.")

    def _warn(self, text: str) -> None:
        self.found.warnings.append(f"{self._request.file}: {text}")


def _match_spec(name: str, wanted: object) -> str:
    """Returns the match spec for an entry of pixi's dependencies."""
    table = wanted if isinstance(wanted, dict) else {"version": wanted}
    fields = {key: _text(value, f"the {key} of {name}") for key, value in table.items()}
    channel = f"{fields.pop('channel')}::" if "channel" in fields else ""
    if others := sorted(fields.keys() - {"version", "build", "build-number", "md5", "sha256"}):
        raise ValueError(f"{name} has `{others[0]}`, and only packages of a channel can be installed.")
    listed = ", ".join(f'{key.replace("-", "_")}="{value}"' for key, value in fields.items())
    return channel + name + (f"[{listed}]" if listed else "")


def _requirement(name: str, wanted: object) -> str:
    """Returns pip's requirement for an entry of pixi's pypi-dependencies."""
    table = wanted if isinstance(wanted, dict) else {"version": wanted}
    if "index" in table:
        raise ValueError(f"{name} has an `index` of its own, which pip cannot give to one package.")
    if extras := ",".join(_text(extra, f"an extra of {name}") for extra in _list(table, "extras")):
        name += f"[{extras}]"
    if "path" in table:
        source = f" @ file:{table['path']}"
    elif "git" in table:
        revision = next((f"@{table[key]}" for key in ("rev", "tag", "branch") if key in table), "")
        folder = f"#subdirectory={table['subdirectory']}" if "subdirectory" in table else ""
        source = f" @ git+{table['git']}{revision}{folder}"
    elif "url" in table:
        source = f" @ {table['url']}"
    else:
        source = _text(table.get("version", "*"), f"the version of {name}").lstrip("*")
    return name + source + (f" ; {table['env-markers']}" if "env-markers" in table else "")


def _locked_requirement(package: rattler.PypiLockedPackage) -> str:
    """Returns pip's requirement for a locked package. The locked wheel may be for another Python."""
    location = package.location
    if location.startswith("git+"):  # git+ADDRESS?subdirectory=FOLDER&branch=NAME#COMMIT
        folder = "".join(f"#{found}" for found in re.findall(r"subdirectory=[^&#]+", location))
        return f"{package.name} @ {re.split('[?#]', location)[0]}@{location.rpartition('#')[2]}{folder}"
    if location.startswith("direct+"):
        return f"{package.name} @ {location.removeprefix('direct+')}"
    if location.startswith(("http:", "https:")):
        return f"{package.name}=={package.version}"
    return f"{package.name} @ file:{location}"


def _groups(groups: dict[str, Any], names: list[str]) -> Iterator[object]:
    """Yields the requirements of these extras or dependency groups, and of those that they include."""
    ahead = list(names)
    for name in ahead:
        for entry in _list(groups, name):
            if not isinstance(entry, dict):
                yield entry
            elif (included := _text(entry.get("include-group"), f"an entry of {name}")) not in ahead:
                ahead.append(included)


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value := parent.get(key) or {}, dict):
        raise ValueError(f"`{key}` must hold names with their values.")
    return value


def _list(parent: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := parent.get(key) or [], list):
        raise ValueError(f"`{key}` must be a list.")
    return value


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{what} must be text.")
    return value
