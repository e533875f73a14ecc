"""The Python package of a checkout: its backend, and what pyproject.toml, setup.cfg and setup.py require."""

import ast
import bisect
import configparser
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from packaging.dependency_groups import DependencyGroupInclude, DependencyGroupResolver
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from rolecast.checkout.files import MAX_DEPTH, Files, Found, at, list_at
from rolecast.checkout.python import PYPROJECT
from rolecast.errors import UsageError

#: A comment, a key at the start of a line, or a string on one line.
_TOKEN = re.compile(r"""(?m)#.*|^[ \t]*([\w-]+)[ \t]*=|"((?:\\.|[^"\\\n])*)"?|'([^'\n]*)'?""")
_FOR_TESTS, _FOR_DEVELOPMENT = r"(unit-?)?test(s|ing)?", r"dev(el(op(ment)?)?)?|build"


class Package:
    """A checkout that is no package may still have dependency groups."""

    def __init__(self, files: Files, pyproject: dict[str, Any]) -> None:
        self.files, self.pyproject = files, pyproject
        self.name = canonicalize_name(str(at(pyproject, "project", "name") or ""))
        self.build_requires = self._listed("build-system", "requires")
        self.dependencies = self._listed("project", "dependencies")
        extras = at(pyproject, "project", "optional-dependencies")
        self.extras: dict[str, list[Found]] = {
            canonicalize_name(name): self._listed("project", "optional-dependencies", name)
            for name in (extras if isinstance(extras, dict) else ())
        }
        #: Whether pyproject.toml has the whole list of dependencies.
        self.is_static = "project" in pyproject and "dependencies" not in list_at(
            pyproject, "project", "dynamic"
        )
        #: The module that builds the package, or "" if there is nothing to build.
        self.backend = str(at(pyproject, "build-system", "build-backend") or "")
        if not self.backend and (files.first("setup.py") or ("build-system" in pyproject and self.name)):
            self.backend = "setuptools.build_meta"
        if self.backend.startswith("setuptools") and not self.is_static:
            self._read_setup_cfg()
            self._read_setup_py()

    @property
    def exists(self) -> bool:
        return bool(self.backend or "project" in self.pyproject or at(self.pyproject, "tool", "poetry"))

    @property
    def place(self) -> str:
        """Where the backend is named."""
        has_table = "build-system" in self.pyproject
        return self.files.place_of(PYPROJECT, "build-backend") if has_table else "setup.py"

    def builds_with(self, *names: str) -> bool:
        """Returns whether one of these is a requirement of the build."""
        return any(name_of(each.value) in names for each in self.build_requires)

    @cached_property
    def groups(self) -> list[str]:
        table = self.pyproject.get("dependency-groups")
        return [canonicalize_name(name) for name in table] if isinstance(table, dict) else []

    def for_development(self, names: Iterable[str]) -> list[str]:
        """Returns those of the extras or groups that a developer installs."""
        names = list(names)
        tests = [name for name in names if re.fullmatch(_FOR_TESTS, name)]
        tests = tests or sorted((name for name in names if name.startswith("test")), key=len)[:1]
        by_default = [
            canonicalize_name(str(g)) for g in list_at(self.pyproject, "tool", "uv", "default-groups")
        ]
        return [n for n in names if n in tests or n in by_default or re.fullmatch(_FOR_DEVELOPMENT, n)]

    def in_groups(self, groups: list[str]) -> dict[str, list[Found]]:
        """Returns the requirements of these groups and of those that they include, by group."""
        found: dict[str, list[Found]] = {}

        def visit(group: str, outer: tuple[str, ...]) -> None:
            # The resolver's own expansion takes exponential time where each group includes the next twice.
            if group in outer or len(outer) > MAX_DEPTH:
                how = "in a circle" if group in outer else "too deeply"
                raise UsageError(f"{where}: the dependency groups include one another {how}, at {group}")
            if group not in found:
                found[group] = []
                for item, text in zip(resolver.lookup(group), resolver.dependency_groups[group], strict=True):
                    if isinstance(item, DependencyGroupInclude):
                        visit(canonicalize_name(item.include_group), (*outer, group))
                    else:
                        found[group].append(self._found(str(text), group))

        where = self.files.root / PYPROJECT
        try:
            resolver = DependencyGroupResolver(self.pyproject["dependency-groups"] if groups else {})
            for group in groups:
                visit(group, ())
        except ExceptionGroup as errors:
            said = str(errors.exceptions[0]).partition("\n")[0]
            raise UsageError(f"{where}: {errors.message}: {said}", "correct it.") from errors
        except RecursionError:
            raise UsageError(f"{where} is nested too deeply to be read") from None
        if older := self._listed("tool", "uv", "dev-dependencies"):
            found.setdefault("dev", []).extend(older)
        return found

    def _listed(self, *keys: str) -> list[Found]:
        texts = at(self.pyproject, *keys) or []
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise UsageError(f"{self.files.root / PYPROJECT}: {'.'.join(keys)} is not a list of strings")
        return [self._found(text, keys[-1]) for text in texts]

    def _found(self, text: str, key: str) -> Found:
        """Returns a string with the first line at which it stands after its key."""
        offsets = self._offsets[text]
        index = bisect.bisect(offsets, next(iter(self._offsets[f"{key} ="]), 0))
        return Found(text, self.files.place(PYPROJECT, offsets[index]) if offsets[index:] else PYPROJECT)

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        for token in _TOKEN.finditer(self.files.text(PYPROJECT) or ""):
            offsets[f"{token[1]} =" if token[1] else token[2] or token[3]].append(token.start())
        return offsets

    def _read_setup_cfg(self) -> None:
        parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=["#"])
        try:
            parser.read_string(self.files.text("setup.cfg") or "", "setup.cfg")
        except configparser.Error as error:
            raise UsageError(f"cannot read {self.files.root / 'setup.cfg'}", error.message[:200]) from error
        options = {name: dict(section) for name, section in parser.items()}
        given = {
            "name": at(options, "metadata", "name"),
            "extras_require": options.get("options.extras_require"),
        }
        self._take("setup.cfg", options.get("options", {}) | given)

    def _read_setup_py(self) -> None:
        """Takes the arguments that are written out, there or in a variable."""
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(self.files.text("setup.py") or "")))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return  # the build reports it
        values = {
            node.targets[0].id: node.value
            for node in nodes
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        }

        def literal(node: ast.expr | None, depth: int = 0) -> Any:
            node = values.get(node.id) if isinstance(node, ast.Name) else node
            if isinstance(node, ast.Dict) and not depth:
                return {
                    str(literal(k, 1)): literal(v, 1) for k, v in zip(node.keys, node.values, strict=True)
                }
            if isinstance(node, ast.List | ast.Tuple):
                return [each.value for each in node.elts if isinstance(each, ast.Constant)]
            return node.value if isinstance(node, ast.Constant) else None

        for call in (node for node in nodes if isinstance(node, ast.Call)):
            if getattr(call.func, "id", getattr(call.func, "attr", "")) == "setup":
                self._take("setup.py", {str(each.arg): literal(each.value) for each in call.keywords})
                return

    def _take(self, file: str, arguments: dict[str, Any]) -> None:
        def listed(*keys: str) -> Iterator[Found]:
            lines = (line.strip() for text in list_at(arguments, *keys) for line in str(text).splitlines())
            return (Found(line, file) for line in lines if line and not line.startswith(("#", "file:")))

        self.name = self.name or canonicalize_name(str(arguments.get("name") or ""))
        self.build_requires += listed("setup_requires")
        self.dependencies += listed("install_requires")
        extras = arguments.get("extras_require")
        for name in extras if isinstance(extras, dict) else ():
            self.extras.setdefault(canonicalize_name(name), []).extend(listed("extras_require", name))
        if for_tests := list(listed("tests_require")):
            self.extras.setdefault("test", []).extend(for_tests)


def parse(text: str) -> Requirement | None:
    try:
        return Requirement(text)
    except (InvalidRequirement, RecursionError):
        return None


def name_of(text: str) -> str:
    """Returns the normal form of the name with which a requirement starts."""
    return canonicalize_name(re.split(r"[^\w.-]", text.strip(), maxsplit=1)[0])


def applies(text: str, python: str, machine: str) -> bool:
    """Returns whether a requirement's marker holds in the image."""
    full = python if python.count(".") > 1 else f"{python}.99"
    environment = {
        **dict.fromkeys(["python_full_version", "implementation_version"], full),
        **dict.fromkeys(["platform_release", "platform_version"], "0"),
        "python_version": full.rpartition(".")[0],
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "os_name": "posix",
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": machine,
    }
    requirement = parse(text)
    try:
        return not (requirement and requirement.marker) or requirement.marker.evaluate(environment)
    except (ValueError, KeyError, RecursionError):
        return True  # pip decides
