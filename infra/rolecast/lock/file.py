"""The lock: for each variant and platform, the files that its base and steps downloaded."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import yaml

from rolecast.atomic import write_file
from rolecast.errors import UsageError
from rolecast.net.artifacts import Artifact
from rolecast.packages.managers import LOCKABLE

#: The section that holds the updates of `lock --patch`, and the name of the step that installs them.
PATCH = "patch"
#: A lock gets the second version only if it has a patch, which an older rolecast would silently leave out.
_PLAIN, _PATCHED = "1", "2"
KINDS = ("image", *LOCKABLE)
_HEADER = "# Written by `rolecast lock`. Commit it beside its spec, and change it with that command.\n"


def section_of(step: str) -> str:
    """Returns the name under which a lock lists a step's files. Two names are reserved."""
    return f"role {step}" if step in ("base", PATCH) else step


@dataclass(frozen=True)
class LockedImage:
    #: "debian SUITE", or an image reference.
    base: str
    #: The suites in a Debian base's apt sources.
    suites: Sequence[str]
    #: By the name of the step, with the base's own under "base" and the patch's under PATCH.
    steps: Mapping[str, Sequence[Artifact]]


Lock = Mapping[str, LockedImage]


def read_lock(path: Path) -> Lock | None:
    try:
        text = path.read_bytes()
        if re.search(rb"(?:[\[{-] *){20}|[&*]\w+[\s,\]]", re.sub(rb'"[^"\n]*"', b"", text)):
            raise ValueError("it is nested too deep, or has aliases")  # either could crash the C parser
        document = yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if document["version"] not in (_PLAIN, _PATCHED):
            raise UsageError(f"{path} has format {document['version']}", "it needs a newer rolecast.")
        return {
            key: LockedImage(
                image["base"],
                tuple(image["suites"]),
                _steps(image["steps"], document["version"]),
            )
            for key, image in document["images"].items()
        }
    except FileNotFoundError:
        return None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError, yaml.YAMLError) as error:
        hint = "take it from version control again, or delete it and run `rolecast lock`."
        raise UsageError(f"{path} is not a lock of rolecast's: {error}", hint) from error


def write_lock(path: Path, lock: Lock) -> None:
    """Writes a line for each file, so that a review shows what moved."""
    is_patched = any(image.steps.get(PATCH) for image in lock.values())
    lines = [f"version: {_PATCHED if is_patched else _PLAIN}", "images:"]
    names = {} if is_patched else {section_of(PATCH): PATCH}  # the first version does not reserve that name
    for key, image in sorted(lock.items()):
        lines += [f"  {json.dumps(key)}:", f"    base: {json.dumps(image.base)}"]
        steps = {step: files for step, files in sorted(image.steps.items()) if files}
        lines += [f"    suites: {json.dumps(list(image.suites))}", "    steps:" if steps else "    steps: {}"]
        for step, files in steps.items():
            lines.append(f"      {json.dumps(names.get(step, step))}:")
            lines += [f"        - {{{_fields(file)}}}" for file in sorted(set(files))]
    write_file(path, [(_HEADER + "\n".join(lines) + "\n").encode()])


def _steps(sections: Mapping[str, Sequence[Mapping[str, str]]], version: str) -> dict[str, list[Artifact]]:
    """Reads the sections of one image. Release 0.1 put the files of a role named "base" among the base's."""
    steps: dict[str, list[Artifact]] = {}
    for section, entries in sections.items():
        for file in (_checked(Artifact(**entry)) for entry in entries):
            is_of_base = file.kind == "image" or (file.kind == "apt" and file.group)
            is_of_patch = (section, version) == (PATCH, _PATCHED)
            if is_of_patch and file.kind != "apt":
                raise ValueError(f"its patch has {file}")
            steps.setdefault(section if is_of_base or is_of_patch else section_of(section), []).append(file)
    return steps


def _fields(file: Artifact) -> str:
    fields = asdict(replace(file, url=""))
    return ", ".join(f"{k}: {json.dumps(v)}" for k, v in fields.items() if v or k not in ("group", "url"))


def _checked(file: Artifact) -> Artifact:
    """Returns an entry, having checked the fields that go into paths and into tools' settings."""
    if file.kind not in KINDS or not re.fullmatch(r"[0-9a-f]{64}", file.sha256):
        raise ValueError(f"the kind or the sha256 of {file.name} is malformed")
    if file.filename in ("", "..") or re.search(r"\s", file.name + file.version):
        raise ValueError(f"the name, version or file of {file.name} is malformed")
    return replace(file, url="")
