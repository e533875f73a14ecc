"""Notes when a step depends on the project's path, even if that path ends up in none of its files.

A path that is only used to reach a file does not count, so that another checkout finds the same records.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any

from ansible._internal._templating._jinja_bits import AnsibleContext, AnsibleEnvironment
from ansible._internal._templating._jinja_plugins import JinjaPluginIntercept
from ansible._internal._templating._utils import TemplateContext

from rolecast.cache.paths import PathNames
from rolecast.provision.runner import plugins
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.trace import Trace

#: Jinja that can look into a text with no filter or test: a method, an index, a comparison, a loop, or
#: another template that does.
_INSPECTS = re.compile(
    r"\{[{%](?:(?![}%]\}).)*?"
    r"(\.\w+\(|\.\d|[\w)\]]\s*\[\s*[^'\"\s]|[=!]=|[<>]|\b(in|include|import|extends)\b)",
    re.DOTALL,
)
_QUOTED = re.compile(r"""'[^'{}]*'|"[^"{}]*\"""")
#: Tests whose answer does not depend on the folder's name.
_BLIND = re.compile(
    r"(un)?defined|none|string|mapping|sequence|iterable|number|truthy|falsy|bool|type_debug"
    r"|(is_)?(abs|file|dir|link|mount|same_file)|directory|(link_)?exists"
)
#: Actions that run on the controller alone.
_LOCAL = ("assert", "debug", "fail", "include_vars", "set_fact", "validate_argument_spec")
#: Actions whose `src` is a file on the controller.
_UPLOADING = ("assemble", "copy", "template", "unarchive", "uri")


def install(trace: Trace, paths: PathNames) -> None:
    folders_in = functools.partial(_folders_in, paths)

    def fetch(original: Function, *args: Any, **kwargs: Any) -> Any:
        """Notes a template that gets the path from a variable or a lookup, and looks into it."""
        value = original(*args, **kwargs)
        if folders_in(value) and _inspects(TemplateContext.current().template_value):
            trace.note("location:")
        return value

    around(AnsibleContext, "resolve_or_missing")(fetch)
    for method in ("getattr", "getitem", "call"):
        around(AnsibleEnvironment, method)(fetch)

    @around(JinjaPluginIntercept, "__getitem__")
    def find_function(original: Function, functions: Any, name: str) -> Any:
        """Notes a filter or test that is given the path, and whose result no longer holds it."""
        function, short = original(functions, name), name.rpartition(".")[2]

        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            for value in (*args, *kwargs.values()):
                for folder in folders_in(value):
                    is_file_name = (
                        short == "basename" and f"{folder}/" in value and not value.endswith(paths.project)
                    )
                    if not is_file_name and folder not in folders_in(result):
                        trace.note("location:")
            return result

        return function if _BLIND.fullmatch(short) else watched


def watch_action(action: Any, trace: Trace, paths: PathNames) -> None:
    """Notes a task that sends the path into the container, where its use cannot be followed."""
    if plugins.origin(action._original_path) != plugins.SHIPPED and _folders_in(paths, _sent(action._task)):
        trace.note("location:")


def _folders_in(paths: PathNames, value: object) -> list[str]:
    return [f for f in (paths.project, paths.checkout) if f in value] if isinstance(value, str) else []


def _inspects(source: object) -> bool:
    text = _QUOTED.sub("''", str(source))
    return bool(_INSPECTS.search(text if "{{" in text or "{%" in text else "{{" + text))


def _sent(task: Any) -> str:
    """Returns, as one text, the arguments and the environment that a task sends into the container."""
    action = task.action.rpartition(".")[2]
    args = dict(task.args)
    if action in _LOCAL:
        return ""
    if action in _UPLOADING:
        args.pop("src", None)
    for name in ("cmd", "_raw_params") if action == "script" else ():
        args[name] = re.sub(r"""^\s*('[^']*'|"[^"]*"|\S+)""", "", str(args.get(name, "")))
    return _flat([args, task.environment])


def _flat(value: object) -> str:
    if isinstance(value, Mapping):
        value = list(value.values())
    return "\n".join(map(_flat, value)) if isinstance(value, list) else str(value)
