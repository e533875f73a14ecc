"""The forms that a value in a spec can have. Each reads such a value, and describes it in JSON Schema.

A spec is read more leniently than a validation library would, and each refusal names its line.
"""

import dataclasses
import re
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from rolecast.errors import UsageError, suggest
from rolecast.spec.reader import Document, Place
from rolecast.spec.values import by_name

Schema = dict[str, Any]


class Form(Protocol):
    def read(self, value: Any, place: Place) -> Any: ...

    def schema(self) -> Schema: ...


class RefusalError(Exception):
    def __init__(self, place: Place, message: str, hint: str = "") -> None:
        self.place, self.message, self.hint = place, message, hint


def as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _must(place: Place, requirement: str) -> RefusalError:
    return RefusalError(place, f"{'.'.join(map(str, place)) or 'the spec'} must {requirement}")


class Anything:
    def __init__(self, *usual: Form) -> None:
        """Editors are told of the `usual` forms alone."""
        self._usual = usual

    def read(self, value: Any, place: Place) -> Any:
        return value

    def schema(self) -> Schema:
        return {"anyOf": [form.schema() for form in self._usual]} if self._usual else {}


class Exactly:
    def __init__(self, value: int) -> None:
        self._value = value

    def read(self, value: Any, place: Place) -> int:
        if value != self._value:
            raise _must(place, f"be {self._value}")
        return self._value

    def schema(self) -> Schema:
        return {"const": self._value}


class Text:
    """A single value, read as text. A number or a truth value counts as its spelling."""

    def __init__(self, may_be_empty: bool = True) -> None:
        self._may_be_empty = may_be_empty

    def read(self, value: Any, place: Place) -> str:
        if not isinstance(text := as_text(value), str):
            raise _must(place, "be a single value")
        if not text and not self._may_be_empty:
            raise _must(place, "not be empty")
        return text

    def schema(self) -> Schema:
        return {"type": ["string", "number", "boolean"], **({} if self._may_be_empty else {"minLength": 1})}


class Flag:
    def read(self, value: Any, place: Place) -> bool:
        if not isinstance(value, bool):
            raise _must(place, "be true or false")
        return value

    def schema(self) -> Schema:
        return {"type": "boolean"}


class Task:
    """One of a play's tasks. Ansible checks what is in it."""

    def read(self, value: Any, place: Place) -> dict[Any, Any]:
        if not isinstance(value, dict):
            raise _must(place, "be a mapping, such as `command: make`")
        return value

    def schema(self) -> Schema:
        return {"type": "object"}


class Several:
    """A list, for which a single value may stand. `split` makes a list of a single text."""

    def __init__(self, item: Form, split: Callable[[str], list[str]] = lambda text: [text]) -> None:
        self._item, self._split = item, split

    def read(self, value: Any, place: Place) -> tuple[Any, ...]:
        items = (
            self._split(value) if isinstance(value, str) else value if isinstance(value, list) else [value]
        )
        return tuple(self._item.read(item, (*place, number)) for number, item in enumerate(items))

    def schema(self) -> Schema:
        return {"anyOf": [self._item.schema(), {"type": "array", "items": self._item.schema()}]}


class Named:
    """A mapping from names of the user's choice."""

    def __init__(self, item: Form, pattern: str = "") -> None:
        self._item, self._pattern = item, pattern

    def read(self, value: Any, place: Place) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise _must(place, "be a mapping")
        value = by_name(value)
        for name in value:
            if self._pattern and not re.fullmatch(self._pattern, name):
                raise _must((*place, name), f"have a name that matches {self._pattern}")
        return {name: self._item.read(item, (*place, name)) for name, item in value.items()}

    def schema(self) -> Schema:
        names = {"propertyNames": {"pattern": f"^{self._pattern}$"}} if self._pattern else {}
        return {"type": "object", "additionalProperties": self._item.schema(), **names}


class Section:
    """A mapping with the fields of a dataclass, each made by `key`. An empty key counts as left out."""

    def __init__(self, kind: Any, short_for: str = "") -> None:
        """A text may stand for a mapping with the key `short_for` alone."""
        self._kind, self._short_for = kind, short_for
        self._fields = {field.name.rstrip("_"): field for field in dataclasses.fields(kind)}
        self._required = [name for name, field in self._fields.items() if field.metadata["required"]]

    def read(self, value: Any, place: Place) -> Any:
        if self._short_for and isinstance(value, str):
            value = {self._short_for: value}
        if not isinstance(value, dict):
            raise _must(place, "be a mapping")
        value = by_name(value)
        if (unknown := next((name for name in value if name not in self._fields), None)) is not None:
            hint = suggest(unknown, self._fields) or f"the keys here are {', '.join(self._fields)}."
            raise RefusalError((*place, unknown), f'unknown key "{unknown}"', hint)
        if missing := next((name for name in self._required if value.get(name) is None), None):
            raise _must(place, f'have the key "{missing}"')
        given = {
            self._fields[name].name: self._fields[name].metadata["form"].read(item, (*place, name))
            for name, item in value.items()
            if item is not None
        }
        try:
            return self._kind(**given)
        except RefusalError as refusal:
            raise RefusalError((*place, *refusal.place), refusal.message, refusal.hint) from None

    def schema(self) -> Schema:
        properties = {}
        for name, field in self._fields.items():
            form, description = field.metadata["form"].schema(), field.metadata["description"]
            if name not in self._required:
                form = {"anyOf": [*form.get("anyOf", [form]), {"type": "null"}]}
            properties[name] = form | ({"description": description} if description else {})
        return {
            "type": ["object", "string"] if self._short_for else "object",
            "properties": properties,
            "additionalProperties": False,
            **({"required": self._required} if self._required else {}),
        }


def key(form: Form, description: str = "", default: Callable[[], Any] | None = None) -> Any:
    """Returns a field of a `Section`. It is required unless `default` is given. `from_` is the key `from`."""
    metadata = {"form": form, "description": description, "required": default is None}
    if default is None:
        return dataclasses.field(metadata=metadata)
    return dataclasses.field(metadata=metadata, default_factory=default)


_S = TypeVar("_S")


def validate(kind: type[_S], data: Any, document: Document, at: Place = ()) -> _S:
    try:
        section: _S = Section(kind).read(data, at)
    except RefusalError as refusal:
        raise UsageError(f"{document.where(refusal.place)}: {refusal.message}", refusal.hint) from None
    return section
