"""Turns Ansible's values and parsed tasks into plain data, which can be hashed."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible.module_utils._internal._messages import ErrorSummary
from ansible.module_utils.common.sentinel import Sentinel
from ansible.parsing.vault import EncryptedString, VaultHelper
from ansible.playbook.base import FieldAttributeBase
from ansible.playbook.block import Block
from ansible.playbook.task_include import TaskInclude

from rolecast.cache.inputs import digest
from rolecast.cache.paths import PathNames
from rolecast.provision.runner.host_facts import is_stand_in

#: Keywords that hold other objects, or that select tasks rather than change them.
_STRUCTURE = frozenset(["block", "rescue", "always", "tags"])
_PLAY_ONLY = frozenset(
    [
        "name",
        "hosts",
        "vars",
        "vars_files",
        "vars_prompt",
        "roles",
        "handlers",
        "pre_tasks",
        "tasks",
        "post_tasks",
        "connection",
        "strategy",
        "serial",
        "order",
        "force_handlers",
        "gather_facts",
        "gather_subset",
        "gather_timeout",
        "fact_path",
    ]
)


def plain(value: Any) -> Any:
    """Returns a value as data for a hash: untemplated, and with keys in order, since loops follow it."""
    if isinstance(value, EncryptedString):
        return {"vault": VaultHelper.get_ciphertext(value, with_tags=False)}
    if isinstance(value, str):
        return {"template": value} if _is_template(value) else value
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        return {
            "mapping": [[plain(key), plain(item)] for key, item in value.items() if not is_stand_in(item)]
        }
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [plain(item) for item in value]}
    if isinstance(value, ErrorSummary):
        return {"error": value.event.msg}
    if isinstance(value, set | frozenset):
        return {"set": sorted((plain(item) for item in value), key=repr)}
    return keywords(value) if isinstance(value, FieldAttributeBase) else {"other": repr(value)}


def _is_template(text: str) -> bool:
    return ("{" in text or text.startswith("#jinja2:")) and TrustedAsTemplate.is_tagged_on(text)


def keywords(thing: Any, leave_out: Iterable[str] = ()) -> dict[str, Any]:
    """Returns the keywords written on the object itself. Its attributes would give inherited ones too."""
    names = sorted(thing.fattributes.keys() - _STRUCTURE - set(leave_out))
    found = ((name, getattr(thing, f"_{name}", Sentinel)) for name in names)
    return {
        name: plain(value)
        for name, value in found
        if value is not Sentinel and not (isinstance(value, list | dict) and not value)
    }


def command_of(task: Any) -> str:
    """Returns what a `command`, `shell`, `raw` or `script` task runs. Empty for any other task."""
    if task.action.rpartition(".")[2] not in ("command", "shell", "raw", "script"):
        return ""
    args = task.args
    return str(args.get("_raw_params") or args.get("cmd") or shlex.join(map(str, args.get("argv") or ())))


def parents(task: Any) -> Iterator[Any]:
    while task := task._parent:
        yield task


def roles_of(task: Any) -> list[Any]:
    """Returns the roles that led to the task's role, and then that role."""
    chain = list(task.get_dep_chain() or ())
    return [*chain, task._role] if task._role and not any(task._role is r for r in chain) else chain


def scopes(task: Any) -> list[Mapping[str, Any]]:
    """Returns the variables that a task's role adds to those of the play."""
    if not (role := task._role):
        return []
    chain = task.get_dep_chain()
    return [
        role.get_default_vars(chain),
        role.get_vars(chain, include_params=False),
        role.get_role_params(chain),
    ]


class Describer:
    def __init__(self, paths: PathNames) -> None:
        self._paths = paths

    def play(self, play: Any) -> Any:
        return [keywords(play, _PLAY_ONLY), self._paths.name(play._loader.get_basedir())]

    def role_id(self, role: Any) -> str:
        """Returns an id that two roles share if Ansible treats them as one, and so runs them once."""
        identity = dict(role._get_hash_dict())
        return digest(plain(identity | {"path": self._paths.name(identity["path"])}))[:16]

    def file(self, task: Any) -> str:
        path = task._origin.path if task._origin else None
        return self._paths.name(path) if path else ""

    def mention(self, task: Any) -> str:
        """Returns words that name a task. Its name is left untemplated, since a value may be a secret."""
        written = task.get_ds()
        name = written.get("name") if isinstance(written, Mapping) else None
        file = self.file(task).removeprefix("./")
        return f'the task "{name or task.action}"' + (f" ({file}:{task._origin.line_num})" if file else "")

    def task(self, task: Any) -> Any:
        own = keywords(task)
        if task.action == "ansible.builtin.validate_argument_spec":  # Ansible puts the role's path in there
            own["args"] = plain({k: v for k, v in task.args.items() if k != "validate_args_context"})
        return [own, sorted(map(str, task.tags)) if isinstance(task, TaskInclude) else None]

    def item(self, item: Any) -> Any:
        """Describes a task with all that it inherits, or a block of such."""
        if isinstance(item, Block):
            return [[self.item(child) for child in part] for part in (item.block, item.rescue, item.always)]
        roles = [[self.role_id(r), keywords(r), r._metadata.allow_duplicates] for r in roles_of(item)]
        return [self.task(item), self.file(item), [keywords(parent) for parent in parents(item)], roles]
