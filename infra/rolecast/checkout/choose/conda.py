"""Chooses the conda environment that a checkout is developed in. The role conda_env reads it."""

import os
import re
from typing import Any

from rolecast.checkout import offers
from rolecast.checkout.choose import pip
from rolecast.checkout.choose.refusals import ask_conda
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files, Found, at, list_at
from rolecast.checkout.package import Package
from rolecast.checkout.python import PYPROJECT
from rolecast.spec.reader import read

_PIXI, _PIXI_LOCK = "pixi.toml", "pixi.lock"
_BASE = r"((conda[-_])?env(ironment)?|conda)"
#: Environment files, the best first. Beside one for development, the plain one is often a demo's.
_NAMES = (
    rf"{_BASE}[-_.]dev(el(op(ment)?)?)?|dev[-_]{_BASE}",
    rf"{_BASE}[-_.](tests?|build)|(test|build)[-_]{_BASE}",
    "environment",
    rf"{_BASE}([-_.]linux)?",
)
#: A selector for another system, as in `# [win]` or `# [not linux]`.
_FOR_ELSEWHERE = re.compile(r"#\s*\[\s*((win|osx)\w*(\s+or\s+(win|osx)\w*)?|not\s+(linux|unix))\s*\]")
#: conda-forge is asked about each package, which takes too long for an exported environment.
#: In a longer list it is asked only about those with a constraint.
_MOST_PACKAGES = 50


def choose(package: Package, draft: Draft) -> dict[str, Found]:
    """Returns the packages that the environment lists, each with its constraint."""
    listed = _choose_pixi(package, draft)
    if listed is None:
        listed = _choose_file(package.files, draft)
    draft.has_environment = "conda_env" in draft.roles
    if "python" in listed or "pip" in listed:
        draft.note(
            "conda's Python packages are for /opt/conda-env/bin/python and for their own commands. "
            "`python` is that of the virtual environment, which has pip's packages."
        )
    return listed


def _choose_pixi(package: Package, draft: Draft) -> dict[str, Found] | None:
    """Returns None if pixi is not used."""
    files, subdir = package.files, offers.conda_subdir()
    name = files.first(_PIXI) or PYPROJECT
    manifest = files.toml(_PIXI) if name == _PIXI else at(package.pyproject, "tool", "pixi")
    if not (workspace := at(manifest, "workspace") or at(manifest, "project")):
        draft.leave("it has no table [workspace]", _PIXI)
        return None
    if subdir not in str(list_at(workspace, "platforms") or subdir):
        draft.leave(f"pixi's platforms lack {subdir}", _PIXI, _PIXI_LOCK)
        if name == PYPROJECT:
            draft.note(f"{PYPROJECT}'s tool.pixi is left out, since its platforms lack {subdir}.")
        return None
    chosen = files.first(_PIXI_LOCK) or name
    draft.use(name, chosen)
    draft.set("conda_env_file", draft.path_to(chosen), "pixi's packages")
    _note_channels(name, list_at(workspace, "channels"), draft)
    environments = at(manifest, "environments")
    features = _features(at(environments, "default"))
    if isinstance(environments, dict) and not package.for_development(features):
        for other in sorted(package.for_development(environments), key=lambda each: each == "build")[:1]:
            draft.set("conda_env_environment", other, f"{name}; the default one is not for development")
            features = _features(environments[other])
    parts = [manifest, *(at(manifest, "feature", feature) for feature in features)]
    tables = (at(part, f"{kind}dependencies") for part in parts for kind in ("host-", ""))
    return {key: Found(str(table[key]), name) for table in tables if isinstance(table, dict) for key in table}


def _features(environment: Any) -> list[str]:
    return list(map(str, environment if isinstance(environment, list) else list_at(environment, "features")))


def _choose_file(files: Files, draft: Draft) -> dict[str, Found]:
    for name in (name for stem in _NAMES for name in files.tree if re.fullmatch(rf"({stem})\.ya?ml", name)):
        document = read(files.root / name)
        if not isinstance(dependencies := at(document.data, "dependencies"), list):
            draft.leave("it lists no dependencies, as a conda environment would", name)
            continue
        channels, listed, for_pip = list(list_at(document.data, "channels")), {}, []
        lines = (files.text(name) or "").split("\n")
        for number, entry in enumerate(dependencies):
            line = document.lines.get(("dependencies", number), 1)
            if isinstance(entry, str) and not _FOR_ELSEWHERE.search("".join(lines[line - 1 : line])):
                channel, _, spec = entry.rpartition("::")
                channels.append(channel or "conda-forge")
                package, constraint = re.split(r"(?=[^\w.-]|$)", spec, maxsplit=1)
                listed[package.lower()] = Found(constraint.strip(), f"{name}:{line}")
            for_pip += [Found(str(text), f"{name}:{line}") for text in list_at(entry, "pip")]
        _note_channels(name, channels, draft)
        if (available := _available(listed, draft)) != listed:
            _copy(name, available, for_pip, draft)
            return listed
        draft.use(name)
        draft.set("conda_env_file", draft.path_to(name), "in the checkout")
        for each in for_pip:
            if included := re.match(r"(?:-r|--requirement)[\s=]*(?:file:)?(\S+)", each.value):
                draft.use(os.path.normpath(included[1]))
        return listed
    return {}


def _available(listed: dict[str, Found], draft: Draft) -> dict[str, Found]:
    """Returns the packages as conda-forge, or its mirror, has them: in a wider range, or not at all."""

    def is_lacking(package: str, constraint: str, *beside: str) -> bool:
        answer = ask_conda(package, _spec("", constraint), draft, *beside)
        return not (answer.version or answer.error)

    asked = [name for name in listed if listed[name].value or len(listed) <= _MOST_PACKAGES]
    if not 0 < len(asked) <= _MOST_PACKAGES:
        return listed
    first, *others = listed
    if not is_lacking(first, listed[first].value, *(_spec(name, listed[name].value) for name in others)):
        return listed
    available = {}
    for name, wanted in listed.items():
        oldest = [f">={version}" for version in re.findall(r"^>?=*\s*(\d+(?:\.\d+)*)", wanted.value)]
        ranges = dict.fromkeys([wanted.value, *oldest, ""])
        offered = (each for each in ranges if name not in asked or not is_lacking(name, each))
        if (found := next(offered, None)) is None:
            draft.note(f"{wanted.place}: {name} is left out, since conda-forge lacks it.")
        elif found == wanted.value:
            available[name] = wanted
        else:
            available[name] = Found(found, f"{wanted.place} says {wanted.value}, which conda-forge lacks")
    return available


def _copy(name: str, listed: dict[str, Found], for_pip: list[Found], draft: Draft) -> None:
    """Lists a file's packages in the spec, where they can differ from the file's."""
    draft.use(name)
    draft.note(f"{name} asks for what conda-forge lacks, so what that has is copied into the spec.")
    for package, each in listed.items():
        draft.add("conda_env_packages", _spec(package, each.value), each.place)
    for each in for_pip:
        pip.add(each, draft)


def _spec(package: str, constraint: str) -> str:
    return (
        f"{package} {constraint}"
        if constraint[:1].isalnum() or constraint[:1] == "*"
        else package + constraint
    )


def _note_channels(name: str, channels: list[Any], draft: Draft) -> None:
    names = dict.fromkeys(str(at(channel, "channel") or channel) for channel in channels)
    if others := [each for each in names if not re.search(r"(^|/)conda-forge/?$|^(no)?defaults$", each)]:
        listed = re.sub(r"/t/[^/]+", "", ", ".join(others))  # a channel's address may hold a token
        draft.note(f"{name}: these channels are left out, since packages come from conda-forge: {listed}.")
