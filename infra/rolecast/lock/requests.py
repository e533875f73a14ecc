"""Finds the versions that a project asks for by name. apt and pip keep no record of that."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from rolecast.cache.paths import PathNames
from rolecast.cache.records import Records
from rolecast.cache.results import RecordName
from rolecast.spec import Variant
from rolecast.spec.values import as_yaml
from rolecast.text import decode

#: Where Ansible looks for tasks and variables, beside the spec and each playbook.
_FOLDERS = ("roles", "tasks", "vars", "group_vars", "host_vars")
_LARGEST = 1 << 20
#: What may follow a Python package's name to keep it from its newest version.
_LIMIT = r"(\[[^]]*\])?\s*([(<=~!@$]|\{[{%]|>.*([<!~]|==))"


class Requests:
    """The text of a variant's variables, and of the files that its playbooks read."""

    def __init__(self, variant: Variant, records: Records, used: Sequence[RecordName]) -> None:
        """`used` are a build's records. Without those of its playbooks, the usual folders are read."""
        found = [records.get(name) for name in used if name.kind == "playbook"]
        #: Whether the text has every file that was read.
        self.is_complete = all(found) and len(found) >= len(variant.runs)
        inputs = (name.partition(":") for record in found if record for name in record.inputs)
        names, paths = {name for kind, _, name in inputs if kind == "file"}, PathNames(variant.target.project)
        shipped = {name for name in names if name.startswith("<")}
        own = [*map(paths.path, names - shipped), *(() if self.is_complete else _usual_files(variant))]
        settings = [[run.roles, run.tasks, run.variables, run.extra_vars] for run in variant.runs]
        self.text = as_yaml(settings) + _text_of(own)
        self._of_shipped_roles = [*map(paths.path, shipped)]

    def apt_versions(self, name: str) -> list[str]:
        """Returns what follows each `NAME=`: a version, a pattern, or the start of a variable."""
        pattern = rf"(?<![\w.+-]){re.escape(name)}(?::\w+)?=([\d*][\w.+:~*-]*|\{{\{{|\$)"
        return sorted(set(re.findall(pattern, self.text))) if name in self.text else []

    def holds(self, name: str, installed: str, newer: str) -> bool:
        """Returns whether an apt package was asked for in a way that admits only the installed version."""
        return any(
            installed in self.text
            if asked in ("{{", "$")
            else fnmatchcase(installed, asked) and not fnmatchcase(newer, asked)
            for asked in self.apt_versions(name)
        )

    def limits(self, distribution: str) -> bool:
        """Returns whether anything may keep a Python package from its newest version."""
        name = "[-_.]+".join(map(re.escape, distribution.split("-")))
        text = self.text + _text_of(path for path in self._of_shipped_roles if path.endswith(".yml"))
        return not self.is_complete or bool(re.search(rf"(?i)(?<![\w-]){name}{_LIMIT}", text))


def _text_of(paths: Iterable[str]) -> str:
    """Returns the text of those files that exist, without comments."""
    texts = []
    for path in map(Path, sorted(set(paths))):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size < _LARGEST:
                texts.append(decode(path.read_bytes(), "replace"))
    return re.sub(r"(?m)(^|\s)#.*", "", "\n".join(texts))


def _usual_files(variant: Variant) -> Iterator[str]:
    playbooks = [run.playbook for run in variant.runs if not run.is_inline]
    yield from map(str, playbooks)
    yield from (each[1:] for run in variant.runs for each in run.extra_vars if each.startswith("@"))
    for parent in {variant.target.project, *(playbook.parent for playbook in playbooks)}:
        for folder, _, names in (each for name in _FOLDERS for each in os.walk(parent / name)):
            yield from (os.path.join(folder, name) for name in names if not name.endswith((".md", ".rst")))
