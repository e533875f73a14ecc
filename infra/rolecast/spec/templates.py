"""Fills variables into the spec's own fields. Ansible does the same for everything that roles read."""

import functools
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from rolecast.errors import UsageError, suggest
from rolecast.spec.matrix import spelled
from rolecast.spec.reader import MAX_BYTES, read
from rolecast.spec.values import ANSIBLE_TAGS


class Templates:
    def __init__(self, variables: Mapping[str, Any], extra: Sequence[str]) -> None:
        self._variables = variables
        self._extra = extra

    def is_on(self, name: str, default: bool) -> bool:
        """Returns a variable's value as Ansible's filter `bool` reads it."""
        value = {**self._variables, **extra_variables(self._extra)}.get(name, default)
        text = self.render(str(value), name).lower()
        if text not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise UsageError(f'the variable {name} is "{text}"', "give true or false.")
        return text in ("true", "yes", "on", "1")

    def render(self, text: str, where: str) -> str:
        if "{{" not in text and "{%" not in text:
            return text
        import jinja2

        variables = {**self._variables, **extra_variables(self._extra)}
        try:
            return _Renderer(variables).text(text)
        except jinja2.UndefinedError as error:
            name = str(error).partition("'")[2].partition("'")[0]
            raise UsageError(f"{where}: {error}", suggest(name, variables) or "set it under vars.") from error
        except RecursionError:
            raise UsageError(f'{where}: a variable in "{text}" refers to itself') from None
        except _VaultError:
            message = f'{where}: "{text}" uses a vaulted value, which the image would hold in the clear'
            raise UsageError(
                message, "give it unencrypted, or pass it to the container when that starts."
            ) from None
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            hint = "Jinja's own filters work here; Ansible's filters and lookups do not."
            raise UsageError(f'{where}: cannot fill in "{text}": {error}', hint) from error


class _VaultError(Exception):
    pass


class _Renderer:
    """Fills in a variable's own templates, at any depth, when it is used."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        import jinja2.runtime
        import jinja2.sandbox

        variable = functools.cache(lambda name: self._value(variables[name]))

        class Context(jinja2.runtime.Context):
            def resolve_or_missing(self, key: str) -> Any:
                is_ours = key in variables and key not in self.vars and key not in self.parent
                return variable(key) if is_ours else super().resolve_or_missing(key)

        def finish(value: Any) -> Any:
            return value if isinstance(value, jinja2.Undefined) else spelled(value)

        self._jinja = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined, finalize=finish)
        self._jinja.context_class = Context

    def text(self, template: str) -> str:
        if len(text := self._jinja.from_string(template).render()) > MAX_BYTES:
            raise ValueError(f"it is longer than {MAX_BYTES >> 20} MiB")
        return text

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            if list(value) == [ANSIBLE_TAGS["!vault"]]:
                raise _VaultError
            is_unsafe = list(value) == [ANSIBLE_TAGS["!unsafe"]]
            return value[ANSIBLE_TAGS["!unsafe"]] if is_unsafe else _LazyMapping(value, self._value)
        if isinstance(value, list):
            return [*map(self._value, value)]
        if not isinstance(value, str) or not ("{{" in value or "{%" in value):
            return value
        whole = re.fullmatch(
            r"\{\{((?:(?!\}\}).)*)\}\}", value, re.DOTALL
        )  # it keeps its type, as in Ansible
        found = self._jinja.compile_expression(whole[1].strip("-+"), False)() if whole else None
        return found if isinstance(found, list | Mapping | int) else self.text(value)


class _LazyMapping(Mapping[Any, Any]):
    """Fills in only the values that are used. Others may need Ansible's filters, or be vaulted."""

    def __init__(self, values: Mapping[Any, Any], fill: Callable[[Any], Any]) -> None:
        self._values, self._fill = values, fill

    def __getitem__(self, key: Any) -> Any:
        return self._fill(self._values[key])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


def extra_variables(words: Sequence[str]) -> dict[str, Any]:
    """Returns the variables of -e. Ansible reads the same words, and reports what is wrong with them."""
    return {name: value for word in words for name, value in _variables_in(word).items()}


def _variables_in(word: str) -> Mapping[str, Any]:
    try:
        if word.startswith("@"):
            data = read(Path(word[1:])).data
        elif word.startswith(("{", "[")):
            data = yaml.safe_load(word)
        else:
            data = dict(pair.split("=", 1) for pair in shlex.split(word))
    except (RecursionError, UsageError, ValueError, yaml.YAMLError):
        return {}
    return data if isinstance(data, dict) else {}
