"""Reads YAML as Ansible does, but keeps each value's line and each number's spelling."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rolecast.errors import UsageError
from rolecast.spec.values import ANSIBLE_TAGS, YAML, TaggedList, TaggedMapping, TaggedText
from rolecast.text import decode

MAX_BYTES = 1 << 20
MAX_DEPTH = 64
#: Counted with aliases expanded.
MAX_VALUES = 100_000

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Document:
    path: Path
    data: Any
    lines: dict[Place, int]

    def where(self, place: Sequence[str | int] = ()) -> str:
        """Returns FILE:LINE of a value, or of the nearest thing around it."""
        known = (self.lines[key] for n in range(len(place), 0, -1) if (key := tuple(place[:n])) in self.lines)
        return f"{shown(self.path)}:{next(known, 1)}"


def shown(path: Path | str) -> str:
    """Returns a path for a message: from the current folder, if it lies below."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def read(path: Path) -> Document:
    text = read_text(path)
    try:
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        builder = _Builder(path, loader)
        return Document(path, builder.value(root, ()) if root else None, builder.lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        said = ", ".join(filter(None, [error.context, error.problem]))
        hint = "quote a value that begins with {{ or holds a colon and a space."
        if r"'\t'" in said:
            said, hint = "a tab where YAML allows only spaces", "indent with spaces."
        elif (pasted := text.find("\N{NO-BREAK SPACE}")) >= 0:
            hint = (
                f"line {text.count(chr(10), 0, pasted) + 1} has a no-break space, which is no space to YAML."
            )
        raise UsageError(f"{shown(path)}:{line}: {said}", hint) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{shown(path)}:{line}: a control character, which YAML does not allow") from error
    except RecursionError:
        raise UsageError(f"{shown(path)}:1: nested more than {MAX_DEPTH} deep") from None


def read_text(path: Path) -> str:
    """Returns the text of a file in UTF-8 or UTF-16."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {shown(path)}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise UsageError(f"{shown(path)}:1: larger than {MAX_BYTES >> 20} MiB", "move data to a vars file.")
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{shown(path)}:{line}: not UTF-8 or UTF-16", "save the file as UTF-8.") from error


class _Builder:
    def __init__(self, path: Path, loader: yaml.SafeLoader) -> None:
        self._path = path
        self._loader = loader
        self._count = 0
        self.lines: dict[Place, int] = {}

    def value(self, node: yaml.Node, place: Place, depth: int = 0, unsafe: bool = False) -> Any:
        self._count += 1
        if self._count > MAX_VALUES:
            raise self._error(node, f"more than {MAX_VALUES:,} values once aliases are expanded")
        if depth > MAX_DEPTH:
            raise self._error(node, f"nested more than {MAX_DEPTH} deep")
        if not node.tag.startswith(YAML) and node.tag not in ANSIBLE_TAGS:
            raise self._error(node, f"unknown tag {node.tag}", "quote a value that begins with !.")
        self.lines.setdefault(place, node.start_mark.line + 1)
        unsafe = unsafe or node.tag == "!unsafe"
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth + 1, unsafe)
        if isinstance(node, yaml.SequenceNode):
            items = TaggedList(
                self.value(v, (*place, n), depth + 1, unsafe) for n, v in enumerate(node.value)
            )
            items.tag = node.tag if node.tag.startswith(YAML) else YAML + "seq"
            return items
        assert isinstance(node, yaml.ScalarNode)
        if node.tag == "!vault":
            return {ANSIBLE_TAGS["!vault"]: node.value}
        # Ansible gives what follows !unsafe the type that it would have without quotes.
        if unsafe and self._implicit_tag(node) == YAML + "str" and node.tag in ("!unsafe", YAML + "str"):
            return {ANSIBLE_TAGS["!unsafe"]: node.value}
        return self._scalar(node)

    def _implicit_tag(self, node: yaml.ScalarNode) -> str:
        return str(self._loader.resolve(yaml.ScalarNode, node.value, (True, False)))  # type: ignore[no-untyped-call]

    def _scalar(self, node: yaml.ScalarNode) -> Any:
        tag = self._implicit_tag(node) if node.tag == "!unsafe" else node.tag
        kind = tag.removeprefix(YAML)
        if kind not in ("null", "bool", "int", "float", "timestamp", "binary"):
            return node.value
        try:
            value = self._loader.construct_object(yaml.ScalarNode(tag, node.value, node.start_mark))
        except (AttributeError, KeyError, ValueError):
            return node.value
        if kind in ("timestamp", "binary"):
            text = TaggedText(node.value)
            text.tag = tag
            return text
        # 3.10, 0755 and 1e3 would not survive as numbers.
        return value if kind in ("null", "bool") or str(value) == node.value else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int, unsafe: bool) -> TaggedMapping:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        spellings: dict[Any, str] = {}
        lines: dict[Any, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be text", "quote a value that begins with {{.")
            if key.tag == YAML + "merge":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise self._error(key, "<< takes a mapping or a list of mappings")
                    more = self.value(source, place, depth, unsafe)
                    merged, spellings = more | merged, more.spellings | spellings
                continue
            if (name := self._scalar(key)) in own:
                raise self._error(
                    key, f'"{key.value}" is given twice', f"it also stands on line {lines[name]}."
                )
            if not isinstance(name, str):
                spellings[name] = key.value
            lines[name] = self.lines[(*place, key.value)] = key.start_mark.line + 1
            own[name] = self.value(value, (*place, key.value), depth, unsafe)
        mapping = TaggedMapping(merged | own)
        mapping.tag, mapping.spellings = node.tag if node.tag.startswith(YAML) else YAML + "map", spellings
        return mapping

    def _error(self, node: yaml.Node, message: str, hint: str = "") -> UsageError:
        return UsageError(f"{shown(self._path)}:{node.start_mark.line + 1}: {message}", hint)
