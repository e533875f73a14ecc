"""A spec in the making, in which every value has a comment that says where it came from."""

import os
import re
import sys
from dataclasses import dataclass, field

import yaml

from rolecast.checkout import offers

SUITE = "trixie"
#: The roles in order: those that change most often go last.
_ROLE_ORDER = (
    *("install_deps_tools", "clang-17", "bazel", "cuda", "oneAPI"),
    *("install_deps_packages", "conda_env", "install_deps_pip", "configure_env"),
)
#: The roles of every spec. The first is written as in `dev`, whose layers it then shares.
_ALWAYS = {
    "install_deps_tools": "GCC, CMake and Python, as in `dev`",
    "install_deps_packages": "the list of that name, if any",
    "install_deps_pip": "pip's packages, if any",
    "configure_env": "the user and the environment",
}
_ENTRIES = {
    "install_deps_tools": "{role: install_deps_tools, install_deps_interactive: [nano, bash-completion]}"
}
#: Where the commands build, in the copy of the checkout. The project may have a `build` of its own.
BUILD_FOLDER = "build-verify"


@dataclass
class Draft:
    #: The checkout's path from the spec.
    project: str = "."
    #: Each with its comment.
    roles: dict[str, str] = field(default_factory=_ALWAYS.copy)
    variables: dict[str, tuple[str, str]] = field(default_factory=dict)
    lists: dict[str, dict[str, str]] = field(default_factory=dict)
    configs: dict[str, str] = field(default_factory=dict)
    run: dict[str, str] = field(default_factory=dict)
    #: What the user should know or decide. They are printed, and stand at the end of the spec.
    notes: list[str] = field(default_factory=list)
    #: The checkout's files that were weighed: why each was left out, or "" if it was used.
    files: dict[str, str] = field(default_factory=dict)
    #: Whether a requirements file has hashes, which pip then wants of all that it installs with it.
    has_hashes: bool = False
    #: Whether the checkout's conda environment brings its libraries.
    has_environment: bool = False

    def set(self, variable: str, value: str, why: str) -> None:
        """Sets a variable, unless that is its default."""
        if value != offers.DEFAULTS.get(variable):
            self.variables[variable] = value, why
            self._add_role(variable)

    def add(self, variable: str, item: str, why: str) -> None:
        """Adds an item to a list, unless it is there, and the role that reads the list."""
        if variable == "install_deps_pip" and item in offers.PIP_DEFAULTS:
            return
        if variable == "install_deps_pip" and self.has_hashes:
            variable = "install_deps_pip_defaults"  # these are installed apart from a file with hashes
            self.lists.setdefault(variable, dict.fromkeys(offers.PIP_DEFAULTS, "as by default"))
        self.lists.setdefault(variable, {}).setdefault(item, why)
        self._add_role(variable)

    def _add_role(self, variable: str) -> None:
        if variable.startswith("conda_env_"):
            self.roles.setdefault("conda_env", "what comes from conda-forge")

    def note(self, text: str) -> None:
        if (text := printable(text)) not in self.notes[-100:]:
            self.notes.append(text)

    def use(self, *names: str) -> None:
        self.files.update(dict.fromkeys(names, ""))

    def leave(self, why: str, *names: str) -> None:
        """Records why these files are not used, unless they are."""
        for name in names:
            self.files.setdefault(name, why)

    def path_to(self, name: str) -> str:
        """Returns the path of a file of the checkout from the spec."""
        return os.path.normpath(os.path.join(self.project, name))

    def as_yaml(self) -> str:
        roles = sorted(self.roles, key=_ROLE_ORDER.index)
        lines = [_line(f"base: {{debian: {SUITE}}}", "as in the shipped images"), "roles:"]
        lines += [_line(f"  - {_ENTRIES.get(role, role)}", self.roles[role]) for role in roles]
        lines += ["vars:"] * bool(self.variables or self.lists)
        lines += [_line(f"  {name}: {_literal(value)}", why) for name, (value, why) in self.variables.items()]
        for name, items in self.lists.items():
            lines += _list(name, items)
        gate = (
            "the tag moves only if the commands below succeed on a copy of this checkout"
            if self.run
            else "the versions that its files name are checked, but no build is tried"
        )
        lines += [_line("config: {workdir: /src}", "as in the shipped images"), "verify:"]
        lines += [_line(f"  project: {_scalar(self.project)}", gate)]
        lines += [*_list("configs", self.configs), *_list("run", self.run)]
        return "\n".join([*lines, *(f"# Note: {printable(note)}" for note in self.notes), ""])


def printable(text: str) -> str:
    """Returns text for one line of a comment or a terminal, without the login of any URL."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return "".join(character if character.isprintable() else "?" for character in text)


def _list(name: str, items: dict[str, str]) -> list[str]:
    lines = [_line(f"    - {_literal(item)}", why) for item, why in items.items()]
    return lines and [f"  {name}:", *lines]


def _line(content: str, comment: str) -> str:
    return f"{content}  # {printable(comment)}"


def _scalar(text: str) -> str:
    """Returns YAML for a text: bare if it is simple words, and otherwise in quotes, on one line."""
    if re.fullmatch(r"[A-Za-z.][A-Za-z0-9_.+/= -]*", text) and yaml.safe_load(text) == text:
        return text
    style = "'" if '"' in text and "'" not in text and text.isascii() and text.isprintable() else '"'
    return yaml.safe_dump(text, default_style=style, width=sys.maxsize).strip()


def _literal(text: str) -> str:
    """Returns YAML for a text that must not be taken for a template."""
    return f"!unsafe {_scalar(text)}" if re.search(r"\{[{%#]|^#jinja2", text) else _scalar(text)
