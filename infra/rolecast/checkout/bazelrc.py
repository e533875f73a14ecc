"""Reads bazelrc files, and works out which options a build gets, by Bazel's own rules.

Bazel reads the system's file and then the workspace's, each with its imports in place. It takes the lines
of the most general command first, whichever file they are in: `always`, `common`, `build`, then `test` or
`run`. A `--config` is replaced, where it stands, by that config's lines in the same order.
"""

import itertools
import operator
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rolecast.checkout.files import MAX_DEPTH, Files, plain_text
from rolecast.checkout.versions import numbers
from rolecast.errors import UsageError, suggest

SYSTEM_RC = "/etc/bazel.bazelrc"
#: Each command that compiles, after the commands whose options it inherits.
_COMMANDS = {
    "build": ("always", "common", "build"),
    "test": ("always", "common", "build", "test"),
    "run": ("always", "common", "build", "run"),
}
#: Where two of these set one variable, a repository rule sees the later one's value.
_ENV_OPTIONS = ("--host_action_env", "--action_env", "--repo_env")
_PLATFORM_OPTIONS = ("--enable_platform_specific_config", "--noenable_platform_specific_config")
#: A quoted part, an escaped character, a comment, a space or plain text. A quote may stay open.
_PIECE = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)(\1?)|\\(.?)|(#.*)|(\s+)|([^\s"'\\#]+)""")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
#: A limit on expansion: configs or files that each name another twice would take exponential time.
_MAX_OPTIONS, _MAX_CHARACTERS = 200_000, 2_000_000


@dataclass(frozen=True)
class Setting:
    """A variable that a bazelrc sets."""

    name: str
    value: str
    #: FILE:LINE. The path of one of the image's files is absolute.
    place: str
    #: The config whose line this is, or "".
    config: str
    option: str = "--action_env"

    @property
    def source(self) -> str:
        return f"{self.place} under --config={self.config}" if self.config else self.place

    @property
    def is_from_image(self) -> bool:
        return self.place.startswith("/")


@dataclass(frozen=True)
class Problem:
    """A fault of a bazelrc itself."""

    place: str
    text: str
    fix: str
    stops_bazel: bool = True


@dataclass(frozen=True)
class _Option:
    name: str
    value: str
    place: str
    config: str


class Bazelrc:
    """The bazelrc files of a checkout, and those of an image if `read_image` is given.

    An absolute import is a file of the image. Without `bazel_version`, every conditional import is read.
    """

    def __init__(
        self, files: Files, bazel_version: str = "", read_image: Callable[[str], bytes | None] | None = None
    ) -> None:
        self._files, self._version, self._read_image = files, bazel_version, read_image
        #: By command and config.
        self._options: dict[tuple[str, str], list[_Option]] = defaultdict(list)
        self._seen: set[str] = set()
        self._characters = 0
        self._problems: list[Problem] = []
        self._read(SYSTEM_RC, ())
        self._read(".bazelrc", ())
        if ".bazelrc.user" not in self._seen:  # the bazel role's launcher adds it
            self._read(".bazelrc.user", ())

    @property
    def configs(self) -> list[str]:
        return list(dict.fromkeys(config for _, config in self._options if config))

    def require(self, configs: Sequence[str]) -> None:
        """Raises a UsageError for a config that no file defines."""
        for config in configs:
            if config not in self.configs:
                known = f"the configs are {', '.join(sorted(self.configs))}." if self.configs else ""
                raise UsageError(
                    f'no bazelrc of {self._files.root} defines the config "{config}"',
                    suggest(config, self.configs) or known or "it defines no config at all.",
                )

    def problems(self, configs: Sequence[str] = ()) -> list[Problem]:
        """Returns the faults of the files, and of the configs that a build with these configs uses."""
        return list(dict.fromkeys([*self._problems, *self._effective(_COMMANDS["build"], configs)[1]]))

    def settings(self, configs: Sequence[str] = ()) -> list[Setting]:
        """Returns the values that win in `bazel build`, `test` or `run` with these configs, in this order."""
        return list(dict.fromkeys(s for command in _COMMANDS for s in self._winners(command, configs)))

    def variables(self, configs: Sequence[str] = ()) -> dict[str, Setting]:
        """Returns the variables that a repository rule sees in `bazel build` with these configs."""
        ranked = sorted(self._winners("build", configs), key=lambda s: _ENV_OPTIONS.index(s.option))
        return {setting.name: setting for setting in ranked}

    def _winners(self, command: str, configs: Sequence[str]) -> list[Setting]:
        last: dict[tuple[str, str], Setting] = {}
        for option in self._effective(_COMMANDS[command], configs)[0]:
            if option.name in _ENV_OPTIONS:
                # NAME alone takes the caller's value, and =NAME removes the variable.
                name, _, value = option.value.removeprefix("=").partition("=")
                last[option.name, name] = Setting(name, value, option.place, option.config, option.name)
        return [setting for setting in last.values() if setting.value]

    def _effective(
        self, commands: Sequence[str], configs: Sequence[str]
    ) -> tuple[list[_Option], list[Problem]]:
        """Returns the options with every config expanded, and the loops among those configs."""
        loops: list[Problem] = []
        steps = itertools.count()

        def expanded(config: str, outer: tuple[str, ...] = ()) -> Iterator[_Option]:
            for option in (o for command in commands for o in self._options.get((command, config), ())):
                if next(steps) > _MAX_OPTIONS or len(outer) > MAX_DEPTH:
                    raise UsageError(f"{option.place}: the configs include too many others to be expanded")
                if option.name != "--config":
                    yield option
                elif option.value in (*outer, config):
                    loops.append(
                        Problem(option.place, f"--config={option.value} includes itself", "Remove the loop.")
                    )
                else:
                    yield from expanded(option.value, (*outer, config))

        options = [option for config in ("", *configs) for option in expanded(config)]
        switches = [n for n, option in enumerate(options) if option.name in _PLATFORM_OPTIONS]
        if switches and _is_on(options[switches[-1]]):
            options[switches[-1] : switches[-1]] = expanded("linux")
        return options, loops

    def _read(self, name: str, importers: tuple[str, ...]) -> bool:
        """Reads a file and its imports. Returns False if it is missing."""
        if not os.path.isabs(name):
            text = self._files.text(name)
        elif self._read_image:
            text = None if (data := self._read_image(name)) is None else plain_text(data)
        else:
            return True
        self._seen.add(name)
        self._characters += len(text or "")
        for number, line in _lines(text or ""):
            place = f"{name}:{number}"
            first, *words = self._words(line, place) or [""]
            command, _, config = first.partition(":")
            if first in ("import", "try-import", "try-import-if-bazel-version"):
                self._import(first, words, place, (*importers, name))
            elif any(command in commands for commands in _COMMANDS.values()):
                self._options[command, config] += _options(words, place, config)
        return text is not None

    def _import(self, directive: str, words: list[str], place: str, importers: tuple[str, ...]) -> None:
        conditional = directive.endswith("version")
        if len(words) != 1 + conditional:
            takes = "a condition and a path" if conditional else "one path"
            return self._note(place, f"{directive} takes {takes}", "Quote a path that has a space.")
        name = os.path.normpath(words[-1].removeprefix("%workspace%/").removeprefix(f"{self._files.root}/"))
        if os.path.isabs(importers[-1]) and not os.path.isabs(name):
            return None  # what is read of the checkout must not depend on the image: see Project.digest
        if conditional and self._version and not _holds(words[0], self._version):
            return None
        if len(importers) > MAX_DEPTH or self._characters > _MAX_CHARACTERS:
            raise UsageError(f"{place}: the bazelrc files import too many others", "import each file once.")
        if name in importers:
            self._note(place, f"{name} imports itself", "Remove the loop.")
        elif not self._read(name, importers) and directive == "import":
            fix = "Create the file, as by running the project's configure script, or use try-import."
            self._note(place, f"{name} is imported, and does not exist", fix)
        return None

    def _words(self, line: str, place: str) -> list[str]:
        """Splits a line as Bazel does. Unlike in a shell, # starts a comment in the middle of a word."""
        words = [""]
        for quote, quoted, closed, escaped, comment, space, plain in _PIECE.findall(line):
            if quote and not closed:
                text = "a quote is never closed, so Bazel takes the rest of the line as one word"
                self._note(place, text, "Close it.", stops_bazel=False)
            if space or comment:
                words.append("")
            words[-1] += re.sub(r"\\(.)", r"\1", quoted) + escaped + plain
        return [word for word in words if word]

    def _note(self, place: str, text: str, fix: str, stops_bazel: bool = True) -> None:
        self._problems.append(Problem(place, text, fix, stops_bazel))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line with its number. A backslash at its end continues a line, even a comment."""
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        yield number, line.replace("\\\n", "")
        number += line.count("\n") + 1


def _options(words: list[str], place: str, config: str) -> Iterator[_Option]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in _PLATFORM_OPTIONS:
            yield _Option(name, value, place, config)
        elif name in (*_ENV_OPTIONS, "--config"):
            yield _Option(name, value if equals else following, place, config)


def _is_on(switch: _Option) -> bool:
    return not switch.name.startswith("--no") and switch.value.lower() not in ("false", "no", "0", "f", "n")


def _holds(condition: str, version: str) -> bool:
    """Returns whether a version meets a condition such as >=8.0.0, or ~8.1 for any 8.1."""
    sign = re.sub(r"\d.*", "", condition)
    wanted, actual = numbers(condition.removeprefix(sign)), numbers(version)
    if sign == "~":
        return actual >= wanted and actual[: len(wanted[:2])] == wanted[:2]
    return sign in _COMPARISONS and bool(_COMPARISONS[sign]((*actual, 0, 0)[:3], (*wanted, 0, 0)[:3]))
