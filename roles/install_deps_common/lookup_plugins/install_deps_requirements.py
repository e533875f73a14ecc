"""Reads pip's requirements files, and the files that they name, so that the target can be given them all.

The result has `texts`, the files' contents under new, flat names, and `requirements`, the names of those
that were asked for. The option `text` stands in for their content, as for a `pip:` section.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

#: A line that names another file, but not a URL.
REFERENCE = re.compile(
    r"""^[ \t]*(-[rc]|--requirement|--constraint)[ \t=]*(?!\w+://)("[^"]+"|'[^']+'|[^\s=]\S*)""", re.MULTILINE
)


class Files:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def add(self, path: Path, text: str = "") -> str:
        """Reads a file and those that it names, and returns its new name."""
        key = os.path.normpath(path)
        if key not in self._names:
            name = self._names[key] = f"{len(self._names)}-{re.sub(r'[^A-Za-z0-9._-]', '_', path.name)}"
            try:
                text = text or path.read_text(encoding=json.detect_encoding(path.read_bytes()))
            except (OSError, UnicodeError) as error:
                raise AnsibleLookupError(f"cannot read the requirements file {path}: {error}") from None
            self.texts[name] = REFERENCE.sub(lambda found: self._follow(path, *found.groups()), text)
        return self._names[key]

    def _follow(self, origin: Path, option: str, target: str) -> str:
        name = self.add(origin.parent / target.strip("\"'"))
        return f"{option} {name}"


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(
        self, terms: list[list[str]], variables: Any = None, text: str = "", **_: object
    ) -> list[dict[str, Any]]:
        files, folder = Files(), self._loader.get_basedir()
        try:
            requirements = [files.add(Path(folder, path), text) for path in terms[0] if path]
        except RecursionError:
            raise AnsibleLookupError("the requirements files include one another too deeply") from None
        return [{"requirements": requirements, "texts": files.texts}]
