"""Every internal of Ansible and Mitogen on which the runner relies, and what differs between their releases.

The runner checks the list when it starts. tests/contract holds the runner's source to the list.
"""

import dis
import functools
import importlib.util
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

Function = Callable[..., Any]

#: For each module or class, the names that are imported, read, assigned, wrapped or overridden.
ANSIBLE = {
    "ansible._internal": "setup",
    "ansible._internal._datatag._tags": "Origin SourceWasEncrypted TrustedAsTemplate",
    "ansible._internal._errors._captured": "CapturedErrorSummary",
    "ansible._internal._json._profiles._cache_persistence": "Decoder Encoder",
    "ansible._internal._templating._engine:TemplateEngine": "template",
    "ansible._internal._templating._jinja_bits:AnsibleContext": "resolve_or_missing",
    "ansible._internal._templating._jinja_bits:AnsibleEnvironment": "call getattr getitem",
    "ansible._internal._templating._jinja_plugins:JinjaPluginIntercept": "__getitem__ _plugin_loader",
    "ansible._internal._templating._utils:TemplateContext": "current template_value",
    "ansible.cli": "init_plugin_loader",
    "ansible.cli.playbook:PlaybookCLI": "parse run",
    "ansible.config.manager:ConfigManager": "_parsers get_config_value_and_origin",
    "ansible.constants": (
        "CONFIG_FILE DEFAULT_HASH_BEHAVIOUR DEFAULT_INTERNAL_POLL_INTERVAL DEFAULT_ROLES_PATH LOCALHOST "
        "_ACTION_FACT_GATHERING config"
    ),
    "ansible.errors": "AnsibleActionFail AnsibleError AnsibleFileNotFound AnsibleParserError",
    "ansible.executor.module_common:LegacyModuleUtilLocator": "_find_module source_code",
    "ansible.executor.play_iterator": "IteratingStates",
    "ansible.executor.play_iterator:HostState": "handler_notifications run_state",
    "ansible.executor.play_iterator:PlayIterator": (
        "_blocks _get_next_task_from_state _play _variable_manager add_notification all_tasks cur_task "
        "end_host end_play get_next_task_for_host get_state_for_host handlers set_state_for_host"
    ),
    "ansible.executor.playbook_executor": "become_loader connection_loader shell_loader",
    "ansible.executor.task_executor:TaskExecutor": (
        "_get_action_handler_with_module_context _get_connection _play_context _set_become_plugin _task"
    ),
    "ansible.executor.task_queue_manager": "strategy_loader",
    "ansible.executor.task_queue_manager:TaskQueueManager": "_callback_plugins load_callbacks",
    "ansible.inventory.host:Host": "vars",
    "ansible.inventory.manager:InventoryManager": "_sources add_dynamic_group add_dynamic_host",
    "ansible.module_utils._internal._datatag:AnsibleTagHelper": "tag_copy",
    "ansible.module_utils._internal._messages": "ErrorSummary",
    "ansible.module_utils.common.sentinel": "Sentinel",
    "ansible.module_utils.parsing.convert_bool": "boolean",
    "ansible.module_utils.urls:Request": "open",
    "ansible.parsing.dataloader:DataLoader": (
        "_FILE_CACHE _get_file_contents _vault load_from_file path_dwim_relative"
    ),
    "ansible.parsing.vault": "EncryptedString",
    "ansible.parsing.vault:VaultHelper": "get_ciphertext",
    "ansible.parsing.vault:VaultLib": "decrypt_and_get_vault_id secrets",
    "ansible.playbook:Playbook": "_basedir _load_playbook_data",
    "ansible.playbook.base:FieldAttributeBase": "_loader _origin _uuid fattributes get_ds",
    "ansible.playbook.block:Block": "_parent filter_tagged_tasks get_tasks has_tasks",
    "ansible.playbook.handler:Handler": "clear_hosts notified_hosts",
    "ansible.playbook.play:Play": (
        "_get_cached_role _included_path _removed_hosts compile force_handlers hosts role_cache serial"
    ),
    "ansible.playbook.role": "add_all_plugin_dirs",
    "ansible.playbook.role:Role": (
        "_completed _dependencies _get_hash_dict _had_task_run _metadata _role_name _role_path from_include "
        "get_default_vars get_role_params get_vars"
    ),
    "ansible.playbook.role.definition:RoleDefinition": "_load_role_path",
    "ansible.playbook.role_include:IncludeRole": (
        "_from_files _role_name allow_duplicates get_block_list public rolespec_validate"
    ),
    "ansible.playbook.task:Task": (
        "_get_meta _role args environment get_dep_chain implicit no_log register resolved_action"
    ),
    "ansible.playbook.task_include": "TaskInclude",
    "ansible.plugins.action:ActionBase": (
        "_configure_module _connection _execute_module _loader _low_level_execute_command "
        "_play_context _task cleanup run"
    ),
    "ansible.plugins.callback:CallbackBase": (
        "_init_callback_methods v2_playbook_on_handler_task_start v2_playbook_on_task_start "
        "v2_runner_item_on_failed v2_runner_on_failed v2_runner_on_ok v2_runner_on_unreachable"
    ),
    "ansible.plugins.connection:ConnectionBase": (
        "_connect _connected close exec_command fetch_file is_pipelining_enabled put_file reset "
        "set_become_plugin"
    ),
    "ansible.plugins.loader": (
        "add_all_plugin_dirs connection_loader get_all_plugin_loaders lookup_loader shell_loader"
    ),
    "ansible.plugins.loader:PluginLoader": (
        "_get_paths _original_path find_plugin_with_context get_with_context"
    ),
    "ansible.plugins.lookup:LookupBase": "run",
    "ansible.plugins.strategy.linear:StrategyModule": (
        "_copy_included_file _execute_meta _inventory _loader _queue_task _set_hosts_cache "
        "_variable_manager run search_handlers_by_notification"
    ),
    "ansible.utils.collection_loader:AnsibleCollectionConfig": "",
    "ansible.utils.collection_loader._collection_finder": "_meta_yml_to_dict",
    "ansible.vars.manager": "combine_vars",
    "ansible.vars.manager:VariableManager": (
        "_inventory clear_facts get_vars set_host_facts set_host_variable set_nonpersistent_facts"
    ),
    "ansible.vars.plugins": "get_vars_from_inventory_sources get_vars_from_path",
}
MITOGEN = {
    "ansible_mitogen.affinity": "Policy policy",
    "ansible_mitogen.connection:Connection": "_build_stack _connect exec_command get_chain get_task_var "
    "matches_name on_action_run reset",
    "ansible_mitogen.planner": "invoke",
    "ansible_mitogen.process": "_setup_responder",
    "ansible_mitogen.process:ClassicWorkerModel": "__init__",
    "ansible_mitogen.process:MuxProcess": "worker_main",
    "ansible_mitogen.strategy:StrategyMixin": "_smuggle_to_connection_reset",
    "mitogen.master:ModuleResponder": "add_source_modifier",
    "mitogen.minify": "minimize_source",
    "mitogen.parent:Connection": "get_boot_command",
}
#: Text in a module's source that the runner replaces, or whose effect it replaces or depends on.
ANSIBLE_SOURCE = {
    "ansible.executor.process.worker": ["os.setsid()"],
    "ansible.vars.manager": ["def _combine_and_track(data, new_data, source)", '"set_fact"', '"magic vars"'],
}
MITOGEN_SOURCE = {
    "ansible.module_utils.basic": [
        " stdout = b''\n",
        " stderr = b''\n",
        " rc = cmd.returncode\n",
        "prompt_re",
    ],
    "ansible_mitogen.module_finder": ["compile("],
    "ansible_mitogen.runner": ["class EnvironmentFileWatcher", "def check(self)", "self._revert_cwd()"],
    "ansible_mitogen.target": ["[get_user_shell(), "],
    "mitogen.master": ["compile("],
    "mitogen.parent": ["os.execl(sys.executable,", "'import sys;"],
}


def check(with_mitogen: bool) -> str:
    """Returns an error message if an internal is missing, else nothing."""
    from ansible.release import __version__

    names, texts = (
        (ANSIBLE | MITOGEN, ANSIBLE_SOURCE | MITOGEN_SOURCE) if with_mitogen else (ANSIBLE, ANSIBLE_SOURCE)
    )
    if not (missing := [*_missing_names(names), *_missing_texts(texts)]):
        return ""
    packages = f"ansible-core {__version__}" + " and the installed Mitogen" * with_mitogen
    return (
        f"rolecast cannot work with {packages}: it needs {', '.join(missing)}. "
        "Upgrade rolecast, or install the versions in its constraints.txt."
    )


def _missing_names(listed: Mapping[str, str]) -> Iterator[str]:
    for place, names in listed.items():
        module, _, kind = place.partition(":")
        try:
            owner = (
                getattr(importlib.import_module(module), kind) if kind else importlib.import_module(module)
            )
        except (ImportError, AttributeError):
            yield place
        else:
            yield from (f"{place}.{name}" for name in names.split() if not _has(owner, name))


def _has(owner: object, name: str) -> bool:
    """Says whether a module or class has a name, or one of the class's methods assigns such an attribute."""
    if name in dir(owner) or hasattr(owner, name):  # a keyword's descriptor cannot be read from its class
        return True
    members = (member for kind in getattr(owner, "__mro__", ()) for member in vars(kind).values())
    methods = [m for m in members if isinstance(m, FunctionType) and name in m.__code__.co_names]
    methods.sort(key=lambda method: method.__name__ != "__init__")
    return any(
        i.opname == "STORE_ATTR" and i.argval == name for m in methods for i in dis.get_instructions(m)
    )


def _missing_texts(listed: Mapping[str, list[str]]) -> Iterator[str]:
    for module, texts in listed.items():
        spec = importlib.util.find_spec(module)
        source = Path(spec.origin).read_text(encoding="utf-8") if spec and spec.origin else ""
        yield from (f"`{text.strip()}` in {module}" for text in texts if text not in source)


def around(owner: object, name: str) -> Callable[[Function], Function]:
    """Replaces a function with the decorated one, which gets the original as its first argument."""

    def install(wrapper: Function) -> Function:
        original = getattr(owner, name)

        @functools.wraps(original)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        setattr(owner, name, replacement)
        return replacement

    return install


def registered_names(task: Any) -> list[str]:
    """Returns the variables that a task registers. From 2.21 on, `register` is a mapping."""
    return [task.register] if isinstance(task.register, str) else list(task.register or ())


def is_skipped(result: Any) -> bool:
    """Says whether a meta task was skipped. From 2.21 on, a result holds that in `utr`."""
    return bool(result.utr.skipped if hasattr(result, "utr") else result.is_skipped())
