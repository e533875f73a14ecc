"""Computes the fingerprint that each input has at the start of a step."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import ansible.release
import ansible.vars.manager
from ansible import constants

from rolecast.cache.inputs import ABSENT, digest
from rolecast.cache.paths import within
from rolecast.masking import passwords_in
from rolecast.provision.runner import describe, plugins, reads
from rolecast.provision.runner.describe import plain
from rolecast.provision.runner.host_facts import is_stand_in
from rolecast.provision.runner.split import Step
from rolecast.provision.runner.state import RunnerState
from rolecast.provision.runner.trace import OFF, PLAYBOOK

#: Settings that change what Ansible prints or how it connects, and no file.
_NO_EFFECT = re.compile(
    r"colou?r|callback|display|verbos|warning|cow|ssh|connection|forks|timeout|log_|diff|retry|pipelining"
    r"|host_key|strategy|galaxy|vault|caching|cache_plugin|_te?mp$|stats|task_path|^ansible_(config|home)$"
    r"|_pass(word)?$",
    re.IGNORECASE,
)
#: Settings that rolecast makes anew for each run.
_OF_THIS_PROCESS = re.compile(r"^ANSIBLE_(CONFIG|LOCAL_TEMP)$")
#: Facts that change with the clock or the host's load.
_TRANSIENT = re.compile(r"ansible_(date_time|uptime_seconds|loadavg|memfree_mb|memory_mb|swapfree_mb|mounts)")
_PATHS = ("playbook_dir", "inventory_dir", "inventory_file", "ansible_config_file")
_OF_THIS_RUN = (
    "vars",
    "hostvars",
    "ansible_playbook_python",
    "ansible_verbosity",
    "ansible_inventory_sources",
)
#: Variables that Ansible and its plugins read by themselves, with no template. A container needs no password.
_READ_DIRECTLY = re.compile(r"mitogen_.*|ansible_(?!(play|role|dependent_role|run|skip)_|\w*pass(word)?$).*")
#: The sources of variables that the user did not give: a role's own files, and Ansible.
_NOT_GIVEN = ("role ", "facts", "set_fact", "magic vars")


class Fingerprints:
    def __init__(self, runner: RunnerState, step: Step, strategy: Any, iterator: Any, tasks: int) -> None:
        self._runner = runner
        self._strategy, self._iterator = strategy, iterator
        self._play = iterator._play
        self._variables, self._sources = self._probe()
        self._hostvars = self._other_hosts()
        self._handler_ids = {handler._uuid for block in self._play.handlers for handler in block.block}
        self._ran = runner.journal.roles_run(self._play)
        self._plugin_folders = runner.journal.plugin_folders.copy()
        first_of_each = {tuple(map(id, describe.roles_of(task))): task for task in step.tasks}
        self._scopes = [scope for task in first_of_each.values() for scope in describe.scopes(task)]
        #: The inputs that every step has.
        self.fixed = self._fixed(step, tasks)
        self._on_demand = {
            "handlers:": digest(self._handlers()),
            "tags:": digest([sorted(self._play.only_tags), sorted(self._play.skip_tags)]),
        }

    def of(self, names: Iterable[str]) -> dict[str, str]:
        with self._runner.trace.limited(PLAYBOOK):
            return {
                name: self.fixed.get(name) or self._on_demand.get(name) or self._one(name) for name in names
            }

    def holds_vault(self, name: str) -> bool:
        values = [scope[name] for scope in [self._variables, *self._scopes] if name in scope]
        return '{"vault":' in json.dumps(plain(values))

    def holds_password(self, name: str) -> bool:
        """Says whether the user gave a password in this variable, or in any if the name is "*"."""
        given = {
            key: self._variables[key]
            for key in (self._sources if name == "*" else self._sources.keys() & {name})
            if key in self._variables and not self._sources[key].startswith(_NOT_GIVEN)
        }
        scopes = [given, *self._scopes[2::3]]  # every third is a role's parameters
        return any(passwords_in({k: v for k, v in each.items() if name in ("*", k)}) for each in scopes)

    def _one(self, name: str) -> str:
        kind, _, argument = name.partition(":")
        if kind == "var":
            return self._all_variables() if argument == "*" else self._variable(argument)
        if kind == "own":
            return self._own_variable(argument)
        if kind == "plugin":
            return self._plugin(*json.loads(argument))
        if kind == "handler":
            found = self._strategy.search_handlers_by_notification(argument, self._iterator)
            return "defined" if any(handler._uuid in self._handler_ids for handler in found) else ABSENT
        if name == "config:*":
            return digest(self._settings(_OF_THIS_PROCESS))
        if kind == "ran":
            return digest(self._ran.get(argument))
        return self._runner.read(name)

    def _probe(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Returns the play's variables, and for each the kind of source that it comes from.

        The source decides precedence: -e overrides a task's `vars`, and the play's `vars` do not.
        """
        module, trace, sources = ansible.vars.manager, self._runner.trace, {}
        combine = module.combine_vars

        def combine_and_note(variables: Any, more: Any) -> Any:
            if source := sys._getframe(1).f_locals.get("source"):
                sources.update(dict.fromkeys(more, re.sub(r"['\"].*['\"]", "", source)))
            return combine(variables, more)

        trace.variable_files = frozenset()
        trace.collect()
        module.combine_vars = combine_and_note
        try:
            variables = self._runner.variables.get_vars(play=self._play, host=self._runner.host)
        finally:
            module.combine_vars = combine
        trace.variable_files = frozenset(
            name for name in trace.collect() if name.startswith(("file:", "list:"))
        )
        return variables, sources

    def _other_hosts(self) -> Any:
        manager = self._runner.variables
        hosts = [host for host in manager._inventory.hosts.values() if host != self._runner.host]
        hosts += filter(None, [manager._inventory.localhost])
        with self._runner.trace.limited(PLAYBOOK):
            return {host.name: manager.get_vars(host=host, include_hostvars=False) for host in hosts}

    def _value(self, name: str, value: Any) -> Any:
        if name in reads.vaulted_names or name in self._runner.sensitive:
            # Records are shared, and a short value could be guessed from a hash of it alone.
            passwords = [secret.bytes.hex() for _, secret in self._strategy._loader._vault.secrets or ()]
            return [passwords, plain(value)]
        if name in _PATHS and isinstance(value, str):
            return self._runner.paths.name(value)
        if _TRANSIENT.fullmatch(name) or name in _OF_THIS_RUN[:2]:
            return None
        if name == "ansible_facts" and isinstance(value, Mapping):
            keys = sorted(key for key in value if not is_stand_in(value[key]))
            return [[key, self._value(f"ansible_{key}", value[key])] for key in keys]
        if name == "ansible_env" and isinstance(value, Mapping):
            return plain(dict(sorted(value.items())))
        return plain(value)

    def _variable(self, name: str) -> str:
        return self._in_scopes(name, self._variables, self._sources.get(name))

    def _own_variable(self, name: str) -> str:
        """Fingerprints a variable that the step set before reading it, ignoring an earlier step's result."""
        if self._sources.get(name) == "set_fact" and constants.DEFAULT_HASH_BEHAVIOUR == "replace":
            return self._in_scopes(name, {}, None)
        return self._variable(name)

    def _in_scopes(self, name: str, of_play: Mapping[str, Any], source: str | None) -> str:
        scopes = enumerate([of_play, *self._scopes])
        found = [[number, self._value(name, scope[name])] for number, scope in scopes if name in scope]
        return digest([source, found]) if found else ABSENT

    def _all_variables(self) -> str:
        names = sorted({str(name) for scope in [self._variables, *self._scopes] for name in scope})
        names = [name for name in names if not is_stand_in(self._variables.get(name))]
        others = [
            [host, name, self._value(name, value)]
            for host, variables in self._hostvars.items()
            for name, value in variables.items()
            if name not in _OF_THIS_RUN and host not in constants.LOCALHOST
        ]
        on_controller = self._runner.journal.controller_state
        ours = [[name, self._variable(name)] for name in names if name not in _OF_THIS_RUN]
        return digest([ours, others, on_controller])

    def _plugin(self, kind: str, name: str, collections: list[str] | None) -> str:
        path = plugins.resolve(kind, name, collections)
        # A role included during the step brings plugins that were not there at its start.
        # Their folders are inputs of their own.
        later = [os.path.realpath(f) for f in self._runner.journal.plugin_folders - self._plugin_folders]
        if path and any(within(path, folder) for folder in later):
            path = None
        code = [
            f"{part}:{self._runner.paths.name(where)}"
            for part, where in plugins.code_of(kind, path)
            if not any(within(where, folder) for folder in later)
        ]
        found = [fingerprint for part in code if (fingerprint := self._runner.read(part)) != ABSENT]
        return digest([path and os.path.basename(path), found])

    def _handlers(self) -> Any:
        describer, handlers = self._runner.describer, [h for b in self._play.handlers for h in b.block]
        pending = self._iterator.get_state_for_host(self._runner.host.name).handler_notifications
        described = [[describer.item(h), plain(describe.scopes(h)), bool(h.notified_hosts)] for h in handlers]
        return [plain(pending), described]

    def _fixed(self, step: Step, task_count: int) -> dict[str, str]:
        describer = self._runner.describer
        by_file: dict[str, list[Any]] = {}
        for task in step.tasks:
            if file := describer.file(task):
                by_file.setdefault(f"tasks:{file}", []).append(describer.task(task))
        written = {name for name, source in self._sources.items() if source not in ("facts", "magic vars")}
        names = sorted(map(str, written.union(*self._scopes)))
        direct = {name: self._variable(name) for name in names if _READ_DIRECTLY.fullmatch(name)}
        direct = {name: value for name, value in direct.items() if not name.startswith("ansible_failed_")}
        return {
            **{name: digest(tasks) for name, tasks in by_file.items()},
            "definition": digest([task_count, *(describer.item(block) for block in step.blocks)]),
            "play:": digest(describer.play(self._play)),
            "connection:": digest(direct),
            "config:": digest(self._settings(_NO_EFFECT)),
            "ansible:": digest(ansible.release.__version__),
        }

    def _settings(self, left_out: re.Pattern[str]) -> Any:
        with self._runner.trace.limited(OFF):
            found = [[name, value] for name, value in os.environ.items() if name.startswith("ANSIBLE_")]
            for path, parser in constants.config._parsers.items():
                where = self._runner.paths.name(path)
                for section in parser.sections():
                    found += [
                        [f"{section}.{key}", where, value] for key, value in parser.items(section, raw=True)
                    ]
        return sorted(entry for entry in found if not left_out.search(entry[0]))
