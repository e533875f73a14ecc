"""Records what a step changes in Ansible's state, and replays that when the step is cached.

Changes are noted as they are made. Comparing before and after would miss a fact set to the value it had.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import ansible.playbook.role
from ansible.executor.play_iterator import PlayIterator
from ansible.inventory.manager import InventoryManager
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.role_include import IncludeRole
from ansible.plugins.loader import add_all_plugin_dirs, get_all_plugin_loaders
from ansible.vars.manager import VariableManager

from rolecast.cache.inputs import digest
from rolecast.cache.paths import PathNames
from rolecast.provision.runner import codec
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.describe import Describer, plain
from rolecast.provision.runner.host_facts import HostFacts
from rolecast.provision.runner.routing import HOST
from rolecast.provision.runner.trace import Trace

_SETTERS = ("set_host_facts", "set_nonpersistent_facts", "set_host_variable", "clear_facts")
_INCLUDE_FIELDS = (
    "_role_name",
    "_from_files",
    "vars",
    "args",
    "public",
    "allow_duplicates",
    "rolespec_validate",
)


class Journal:
    def __init__(self, trace: Trace, paths: PathNames, host_facts: HostFacts) -> None:
        self._trace, self._paths, self._host_facts = trace, paths, host_facts
        self._describer = Describer(paths)
        self._entries: list[list[Any]] | None = None
        self._tasks: Sequence[Any] = ()
        self._play: Any = None
        self._restored_roles: dict[str, list[bool]] = {}
        self._roles_before: dict[str, list[bool]] = {}
        #: Whether the running task is `setup` in the container.
        self.gathering = False
        #: Whether `meta: end_role` is still skipping tasks, because its role goes on in the next step.
        self.ending_role = False
        #: Why the step cannot be restored, if it cannot.
        self.rerun_reason = ""
        #: The variables that the step has set so far, in order, each with words that name its task.
        self.names: list[tuple[str, str]] = []
        #: For each entry, words that name the task that made it.
        self.made_by: list[str] = []
        #: The variables that now hold a result or a fact from this step, and not from an earlier one.
        self.own: set[str] = set()
        #: The plugin folders of roles that were included while the play ran.
        self.plugin_folders: set[str] = set()
        #: A hash of the controller's facts, which `hostvars` can reach.
        self.controller_state = ""

    def begin_play(self, play: Any) -> None:
        self._play, self._restored_roles, self.ending_role = play, {}, False

    def begin(self, tasks: Sequence[Any]) -> None:
        self._entries, self._tasks, self.rerun_reason, self.names = [], tasks, "", []
        self.own, self.made_by = set(), []
        self._roles_before = self.roles_run(self._play)

    def add(self, *entry: Any) -> None:
        if self._entries is not None:
            self._entries.append(list(entry))
            self.made_by.append(self._trace.task)

    def end(self) -> str:
        """Returns the step's entries as a JSON list of lists."""
        for role, flags in self.roles_run(self._play).items():
            if flags != self._roles_before.get(role):
                self.add("ran", role, flags)
        entries, self._entries = self._entries, None
        try:
            return codec.encode(entries, self._paths.name)
        except (TypeError, ValueError):
            pairs = zip(entries or (), self.made_by, strict=True)
            task = next((task for entry, task in pairs if not codec.can_encode(entry)), "a task")
            self.rerun_reason = f"the result of {task} cannot be stored"
            return ""

    def replay(self, text: str, tasks: Sequence[Any], iterator: Any) -> None:
        for kind, *args in codec.decode(text, self._paths.path):
            if kind in _SETTERS:
                getattr(iterator._variable_manager, kind)(*args)
            elif kind == "gathered":
                setter, host, stored = args
                facts = _map_facts(stored, self._host_facts.restore, setter)
                getattr(iterator._variable_manager, setter)(host, facts)
            elif kind == "ending_role":
                self.ending_role = True
            elif kind == "notified":
                iterator.add_notification(HOST, args[0])
            elif kind == "flushed":
                iterator.get_state_for_host(HOST).handler_notifications.clear()
                for handler in iterator.handlers:
                    handler.clear_hosts()
            elif kind == "ended":
                iterator.end_host(HOST)
                iterator.end_play = args[0]
            elif kind == "ran":
                self._restored_roles[args[0]] = args[1]
            elif kind == "plugins":
                ansible.playbook.role.add_all_plugin_dirs(self._paths.path(args[0]))
            elif kind == "named":
                self._play.roles.append(_name_only(*args))
            elif kind == "included":
                self._include_again(tasks[args[0]], args[1], iterator)

    def roles_run(self, play: Any) -> dict[str, list[bool]]:
        """Returns for each role that has begun whether a task of it ran and whether it is complete."""
        roles = [role for same_path in play.role_cache.values() for role in same_path if role._had_task_run]
        return self._restored_roles | {self._describer.role_id(r): [True, bool(r._completed)] for r in roles}

    def _include_again(self, task: Any, fields: Mapping[str, Any], iterator: Any) -> None:
        include = task.copy()
        for name, value in fields.items():
            setattr(include, name, value)
        include.get_block_list(self._play, iterator._variable_manager, self._play._loader)
        iterator.handlers = [handler for block in self._play.handlers for handler in block.block]

    def install(self) -> None:
        for name in _SETTERS:
            around(VariableManager, name)(self._set_variables)
        for name in ("add_dynamic_host", "add_dynamic_group"):
            around(InventoryManager, name)(self._change_inventory)
        around(PlayIterator, "add_notification")(self._notify)
        around(Play, "_get_cached_role")(self._get_role)
        around(IncludeRole, "get_block_list")(self._include_role)
        around(ansible.playbook.role, "add_all_plugin_dirs")(self._add_plugins)

    def _set_variables(self, original: Function, manager: Any, host: str, *args: Any) -> Any:
        kept = list(args)
        if args and isinstance(args[0], Mapping):
            kept[0] = {name: _storable(name, value) for name, value in args[0].items()}
            self.names += [(str(name), self._trace.task) for name in args[0]]
        elif args:
            self.names.append((str(args[0]), self._trace.task))
        if host != HOST:
            self.controller_state = digest([self.controller_state, plain(kept)])
        elif original.__name__ == "set_nonpersistent_facts":
            self.own.update(args[0])
        if self.gathering and original.__name__ in ("set_host_facts", "set_nonpersistent_facts"):
            stored = _map_facts(kept[0], self._host_facts.withhold, original.__name__)
            self.add("gathered", original.__name__, host, stored)
            return original(manager, host, _map_facts(stored, self._host_facts.restore, original.__name__))
        self.add(original.__name__, host, *kept)
        return original(manager, host, *args)

    def _change_inventory(self, original: Function, *args: Any) -> Any:
        self.rerun_reason = f"{self._trace.task} changes the inventory"
        return original(*args)

    def _notify(self, original: Function, iterator: Any, host: str, notification: str) -> Any:
        self.add("notified", notification)
        return original(iterator, host, notification)

    def _get_role(self, original: Function, play: Any, role: Any) -> Any:
        """Marks a role as run if a restored step ran it. At the replay, the role may not have been loaded."""
        cached, identity = original(play, role), self._describer.role_id(role)
        self._trace.note(f"ran:{identity}")
        if flags := self._restored_roles.get(identity):
            cached._had_task_run[HOST] = True
            cached._completed.update({HOST: True} if flags[1] else {})
        return cached

    def _include_role(self, original: Function, include: Any, *args: Any, **kwargs: Any) -> Any:
        blocks, handlers = original(include, *args, **kwargs)
        if self._entries is not None:
            role = self._play.roles[-1]
            position = next((n for n, task in enumerate(self._tasks) if task._uuid == include._uuid), None)
            if not handlers and not role.public:
                self.add("named", role.get_name(), [each.get_name() for each in role.get_all_dependencies()])
            elif position is None:
                self.rerun_reason = (
                    f"{self._describer.mention(include)} is a nested include with handlers or variables"
                )
            else:
                self.add("included", position, {name: getattr(include, name) for name in _INCLUDE_FIELDS})
        return blocks, handlers

    def _add_plugins(self, _: Function, role_path: str) -> None:
        add_all_plugin_dirs(role_path)
        folders = {
            os.path.join(role_path, each.subdir) for _, each in get_all_plugin_loaders() if each.subdir
        }
        if folders := set(filter(os.path.isdir, folders)):
            self.plugin_folders |= folders
            self.add("plugins", self._paths.name(role_path))
            for folder in folders:
                self._trace.note_path("tree", folder)


def _storable(name: str, value: Any) -> Any:
    if name == "ansible_failed_task":  # a dump of Ansible's objects
        return {key: value.get(key) for key in ("name", "action")}
    return value


def _map_facts(variables: Mapping[str, Any], change: Function, setter: str) -> Any:
    """Applies `change` to the facts of a `setup` task: to the host's facts, or to those in its result."""

    def visit(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {
                k: change(v) if k == "ansible_facts" and isinstance(v, Mapping) else visit(v)
                for k, v in value.items()
            }
        return [*map(visit, value)] if isinstance(value, list) else value

    return change(variables) if setter == "set_host_facts" else visit(variables)


def _name_only(name: str, dependencies: Sequence[str] = ()) -> Any:
    """Returns an empty role with this name, so that `ansible_role_names` lists a restored include."""
    role = Role(from_include=True, public=False, static=False)
    role._role_name, role._dependencies = name, [_name_only(each) for each in dependencies]
    return role
