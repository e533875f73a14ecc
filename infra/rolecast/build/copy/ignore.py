"""Reads .dockerignore, and says which paths it leaves out."""

import posixpath
import re
from pathlib import Path

from rolecast.errors import UsageError
from rolecast.spec.reader import read_text, shown

_TOKEN = re.compile(r"\*{2,}/?|\\.|\[(?:\\.|[^\]\\])+\]|.", re.DOTALL)
#: Each further ** multiplies the time that a pattern can take.
_MOST_DOUBLE_STARS = 3


class IgnoreRules:
    """The rules of one folder. The last pattern that matches a path, or a folder above it, decides."""

    def __init__(self, folder: Path) -> None:
        self._folder, file = folder, folder / ".dockerignore"
        #: Each pattern, whether it leaves out, and whether it can match outside the folder.
        self._rules: list[tuple[re.Pattern[str], bool, bool]] = []
        #: For each exception, what precedes its first wildcard.
        self._exceptions: list[str] = []
        for number, line in enumerate(read_text(file).splitlines() if file.is_file() else (), 1):
            if line.strip() and not line.startswith("#"):
                try:
                    self._add(line.strip())
                except re.error as error:
                    message = f'{shown(file)}:{number}: "{line.strip()[:200]}" is not a valid pattern'
                    raise UsageError(message, f"{error.msg}.") from None

    def ignores(self, path: str) -> bool:
        """Takes an absolute path. Outside the folder, only patterns that begin with ../ or ** apply."""
        name = self._relative(path)
        if set(name.split("/")) <= {".", ".."}:
            return False
        rules = (rule for rule in reversed(self._rules) if rule[2] or not name.startswith("../"))
        return next((excludes for pattern, excludes, _ in rules if pattern.fullmatch(name)), False)

    def may_keep_some_of(self, folder: str) -> bool:
        """Returns whether an exception could apply inside an ignored folder."""
        name = f"{self._relative(folder)}/"
        return any(start.startswith(name) or name.startswith(start) for start in self._exceptions)

    def _relative(self, path: str) -> str:
        inner = path.removeprefix(f"{self._folder}/")
        return inner if inner != path else posixpath.relpath(path, self._folder)

    def _add(self, line: str) -> None:
        excludes, pattern = not line.startswith("!"), posixpath.normpath(line.removeprefix("!").strip())
        tokens = _TOKEN.findall(pattern := pattern.lstrip("/"))
        expression = re.compile(f"{_expression(tokens)}(?:/.*)?", re.DOTALL)
        self._rules.append((expression, excludes, pattern.startswith(("../", "**"))))
        if not excludes:
            self._exceptions.append(re.split(r"[*?[\\]", pattern)[0])


def _expression(tokens: list[str]) -> str:
    """Returns the regular expression for a pattern. An unclosed [ gives an invalid one."""
    if sum(token.startswith("**") for token in tokens) > _MOST_DOUBLE_STARS:
        raise re.error(f"it may have ** at most {_MOST_DOUBLE_STARS} times")
    parts = [["", ""]]  # each wildcard of any length, with the expression for what follows it
    for token in tokens:
        if token.startswith("*"):
            parts.append([token, ""])
        else:
            parts[-1][1] += "[^/]" if token == "?" else token if token[0] == "[" else re.escape(token[-1])
    expression = parts[0][1]
    for (star, fixed), (following, _) in zip(parts[1:], [*parts[2:], ["", ""]], strict=False):
        if star == following == "*":  # the first match is the best, and trying others takes exponential time
            expression += f"(?>[^/]*?{fixed})"
        else:
            expression += ("[^/]*" if star == "*" else "(?:.*/)?" if star.endswith("/") else ".*") + fixed
    return expression
