"""Notes the reads that only Ansible sees: of variables, plugins, handlers and vaults."""

import json
import os
from functools import partial
from typing import Any

from ansible._internal._datatag._tags import SourceWasEncrypted
from ansible._internal._templating._jinja_bits import AnsibleContext
from ansible._internal._templating._jinja_plugins import JinjaPluginIntercept
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import PluginLoader
from ansible.vars.manager import VariableManager

from rolecast.masking import passwords_in
from rolecast.provision.runner import compat, plugins
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.describe import Describer
from rolecast.provision.runner.host_facts import HostFacts
from rolecast.provision.runner.journal import Journal
from rolecast.provision.runner.routing import route
from rolecast.provision.runner.trace import DECRYPTED, OFF, PASSWORD, PLAYBOOK, STEP, Trace

#: The variables that encrypted files define.
vaulted_names: set[str] = set()


def install(trace: Trace, journal: Journal, describer: Describer) -> None:
    _watch_plugins(trace)  # first, so that the wrappers below lie outside its limits on the trace
    _watch_variables(trace, journal, describer)
    _watch_vaults(trace)


def _watch_variables(trace: Trace, journal: Journal, describer: Describer) -> None:
    note = partial(_note_variable, trace, journal)

    @around(AnsibleContext, "resolve_or_missing")
    def resolve(original: Function, context: Any, key: str) -> Any:
        note(key)
        return original(context, key)

    @around(VariableManager, "get_vars")
    def get_vars(original: Function, *args: Any, **kwargs: Any) -> Any:
        """Ansible calls this before it runs a task or takes its result, which tells whose turn it is."""
        if task := kwargs.get("task"):
            trace.task = describer.mention(task)
        with trace.limited(STEP, for_variables=True):
            return original(*args, **kwargs)

    @around(PluginLoader, "get_with_context")
    def load(original: Function, loader: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Notes the variables that a lookup reads without a template."""
        found = original(loader, *args, **kwargs)
        if loader.type == "lookup" and found.object is not None and not kwargs.get("class_only"):
            origin, name = plugins.origin(found.object._original_path), found.object.ansible_name
            if origin == plugins.FOREIGN or name.endswith(".config"):
                _watch_foreign(found.object, trace)
            elif name.endswith(".varnames"):
                note("vars")
            elif name.endswith(".inventory_hostnames"):
                note("groups")
            elif name.endswith(".vars"):
                around(found.object, "run")(look_up_by_name)
        return found

    def look_up_by_name(original: Function, terms: list[object], **kwargs: Any) -> Any:
        for term in terms:
            note(term)
        return original(terms, **kwargs)


def watch_action(action: Any, trace: Trace, journal: Journal) -> None:
    """Notes the variables that an action plugin reads without a template."""
    origin, task = plugins.origin(action._original_path), action._task
    if origin == plugins.SHIPPED:  # it reads only its arguments and the network
        action.run = trace.limited(OFF)(action.run)
    elif origin == plugins.FOREIGN:
        _watch_foreign(action, trace)
    elif task.args.get("hash_behaviour") == "merge":
        _note_variable(trace, journal, "vars")
    elif action.ansible_name.endswith(".validate_argument_spec"):
        for name in task.args.get("argument_spec") or ():
            _note_variable(trace, journal, name)
    elif action.ansible_name.endswith(".package"):
        _note_variable(trace, journal, "ansible_pkg_mgr")

    @around(action, "run")
    def run(original: Function, *args: Any, **kwargs: Any) -> Any:
        """Marks the registered name as the step's own at once, since `until` and the like read it."""
        result = original(*args, **kwargs)
        journal.own.update(compat.registered_names(task))
        if _includes_a_password(task, result):
            trace.note(PASSWORD)
        return result


def _includes_a_password(task: Any, result: Any) -> bool:
    """Says whether this is `include_vars`, and has read a password from outside the task's own role."""
    files = result.get("ansible_included_var_files") or ()
    own = f"{task._role._role_path}/" if task._role else ()
    is_given = any(not os.path.abspath(file).startswith(own) for file in files)
    return is_given and bool(passwords_in(result.get("ansible_facts") or {}))


def _note_variable(trace: Trace, journal: Journal, name: object) -> None:
    kind = "own" if str(name) in journal.own else "var"
    trace.note("var:*" if name in ("vars", "hostvars") else f"{kind}:{name}")


def _watch_foreign(plugin: Any, trace: Trace) -> None:
    """Notes all variables and settings, since a project's own plugin may read any of them directly."""

    @around(plugin, "run")
    def run(original: Function, *args: Any, **kwargs: Any) -> Any:
        trace.note("var:*")
        trace.note("config:*")
        if route.container and (variables := kwargs.get("variables") or kwargs.get("task_vars")):
            HostFacts.current.fill_in(variables)
        return original(*args, **kwargs)


def _watch_plugins(trace: Trace) -> None:
    """Notes each plugin by the name that was asked for. Loaders cache, so files would be missed."""

    def watch(method: str) -> None:
        @around(PluginLoader, method)
        def find(original: Function, loader: Any, /, name: str, *args: Any, **kwargs: Any) -> Any:
            if loader.type in plugins.LOADERS and loader.type not in ("filter", "test"):
                trace.note("plugin:" + json.dumps([loader.type, name, kwargs.get("collection_list") or None]))
            with trace.limited(PLAYBOOK):
                return original(loader, name, *args, **kwargs)

    watch("find_plugin_with_context")
    watch("get_with_context")

    @around(JinjaPluginIntercept, "__getitem__")
    def find_function(original: Function, functions: Any, name: str) -> Any:
        trace.note("plugin:" + json.dumps([functions._plugin_loader.type, name, None]))
        with trace.limited(PLAYBOOK):
            return original(functions, name)

    @around(ActionBase, "_configure_module")
    def pack_module(original: Function, action: Any, module_name: str, *args: Any, **kwargs: Any) -> Any:
        plugins.LOADERS["modules"].find_plugin_with_context(
            module_name, collection_list=action._task.collections
        )
        with trace.limited(OFF):
            return original(action, module_name, *args, **kwargs)


def _watch_vaults(trace: Trace) -> None:
    @around(VaultLib, "decrypt_and_get_vault_id")
    def decrypt(original: Function, *args: Any, **kwargs: Any) -> Any:
        if not trace.for_variables:
            trace.note(DECRYPTED)
        return original(*args, **kwargs)

    @around(DataLoader, "load_from_file")
    def load(original: Function, *args: Any, **kwargs: Any) -> Any:
        data = original(*args, **kwargs)
        if SourceWasEncrypted.is_tagged_on(data):
            for mapping in data if isinstance(data, list) else [data]:
                vaulted_names.update(map(str, mapping if isinstance(mapping, dict) else ()))
        return data
