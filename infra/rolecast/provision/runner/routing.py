"""Keeps every play in the container. Only a task that is delegated to localhost reaches the controller.

An inventory is not enough for that: a play, a task or a variable can each choose a connection.
"""

import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from ansible import constants
from ansible._internal._templating._engine import TemplateEngine
from ansible.errors import AnsibleError
from ansible.executor.task_executor import TaskExecutor
from ansible.inventory.host import Host
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.playbook import Playbook
from ansible.plugins.loader import connection_loader
from ansible.vars.plugins import get_vars_from_inventory_sources, get_vars_from_path

from rolecast.provision.messages import Job
from rolecast.provision.runner import plugins
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.trace import OFF, UNTRACKED, Trace
from rolecast.runtime.paths import WORK

HOST = "rolecast"
#: Modules that restart in the system's Python if theirs lacks a library. That fails under Mitogen.
_RESPAWNING = ("apt", "apt_repository", "dnf", "dnf5", "package", "package_facts", "yum")
#: Actions that run nothing on their host, wherever they are delegated to.
_NEED_NO_HOST = [
    f"ansible.builtin.{name}"
    for name in (
        "add_host",
        "assert",
        "debug",
        "fail",
        "group_by",
        "include_vars",
        "pause",
        "set_fact",
        "set_stats",
        "validate_argument_spec",
    )
]
#: The flags with which sudo and su start a login shell.
_LOGIN = re.compile(r"(^|\s)(-|--login|-[A-Za-z]*[il][A-Za-z]*)(\s|$)")
#: What roles expect `ansible_connection` to be in a container. It never chooses the connection.
_CONNECTION = "docker"
CONNECTION_PLUGINS = os.path.join(os.path.dirname(__file__), "connection_plugins")
_RELAY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "relay.py")


@dataclass
class Route:
    """Where the step that is running goes. Workers inherit it when they are forked."""

    #: Suspends the trace, so that starting the relay does not count as a command on the controller.
    untraced: Callable[[], AbstractContextManager[None]] = nullcontext
    #: The path of rolecast's socket. The variable is set for the Ansible that `host_facts` starts.
    exec_server: str = os.environ.get("ROLECAST_EXEC_SERVER", "")
    python: str = ""
    #: It differs whenever the container does, so that Mitogen opens a new connection.
    container: str = ""

    def command(self, user: str) -> list[str]:
        """Returns a command that runs the words appended to it in the container."""
        return [sys.executable, "-I", "-S", _RELAY, self.exec_server, self.container, user]


route = Route()


def install(job: Job, trace: Trace) -> None:
    route.exec_server, route.python = os.path.join(job.scratch, "exec_server"), job.python
    route.untraced = lambda: trace.limited(OFF)
    connection_loader.add_directory(CONNECTION_PLUGINS)

    @around(Playbook, "_load_playbook_data")
    def load(original: Function, playbook: Any, file_name: str, variable_manager: Any, **kwargs: Any) -> None:
        original(playbook, file_name=file_name, variable_manager=variable_manager, **kwargs)
        for play in playbook.get_plays():
            if play.hosts != [HOST]:
                _retarget(play, variable_manager, play._included_path or playbook._basedir)
                variable_manager._inventory.hosts[HOST].vars.setdefault("rolecast_env", dict(job.provided))

    @around(TaskExecutor, "_get_connection")
    def connect(original: Function, executor: Any, variables: Any, templar: Any, asked: str) -> Any:
        if executor._task.delegate_to in constants.LOCALHOST:
            if executor._task.resolved_action not in _NEED_NO_HOST:
                trace.note(UNTRACKED + "runs on the controller")
            with trace.limited(OFF):
                # By its short name Mitogen would take it over, and start commands with the network open.
                return original(executor, variables, templar, "ansible.builtin.local")
        if variables.get("ansible_python_interpreter") is None:  # delegated to a host that is not there
            variables.update(_host_variables())
        elif templar.template(variables["ansible_python_interpreter"]) in (
            sys.executable,
            "auto",
            "auto_silent",
        ):
            variables["ansible_python_interpreter"] = job.python
        fast = job.connection == "mitogen" and _suits_mitogen(executor._task)
        fast = fast and not _becomes(executor._task, variables, templar)[1]
        return original(executor, variables, templar, "rolecast_mitogen" if fast else "rolecast_plain")

    @around(TaskExecutor, "_set_become_plugin")
    def become(original: Function, executor: Any, variables: Any, templar: Any, connection: Any) -> None:
        """Has the runtime start commands as the become user, so the image needs neither sudo nor su."""
        if not hasattr(connection, "container_user"):
            original(executor, variables, templar, connection)
            return
        user, connection.login_shell = _becomes(executor._task, variables, templar)
        connection.container_user = executor._play_context.remote_user = user
        connection.set_become_plugin(None)


def _becomes(task: Any, variables: Any, templar: Any) -> tuple[str, bool]:
    """Returns the user as whom a task runs, and whether it runs in that user's login shell."""

    def setting(name: str) -> Any:
        value = variables.get(f"ansible_{name}")
        return getattr(task, name) if value is None else templar.template(value)

    if not boolean(setting("become") or False):
        return "root", False
    options = f"{setting('become_exe') or ''} {setting('become_flags') or ''}"
    return str(setting("become_user") or "root").removeprefix("#"), bool(_LOGIN.search(options))


def _suits_mitogen(task: Any) -> bool:
    """Says whether a task can run inside Mitogen's long-lived interpreter. Not every module can."""
    paths = [plugins.resolve(kind, task.action, task.collections) for kind in ("action", "modules")]
    is_foreign = any(path and plugins.origin(path) == plugins.FOREIGN for path in paths)
    # The interpreter and the loader read these variables only at the start.
    configures_python = re.search(r"'(PYTHON|LD_|HOME'|TZ')", repr(task.environment))
    return not (
        is_foreign or configures_python or task.async_val or task.action.rpartition(".")[2] in _RESPAWNING
    )


def _host_variables() -> dict[str, str]:
    return {"ansible_python_interpreter": route.python, "ansible_async_dir": f"{WORK}/tmp"}


def _retarget(play: Any, manager: Any, folder: str) -> None:
    """Points a play at our host, and gives that the group_vars and host_vars of the play's own hosts."""
    inventory, loader = manager._inventory, play._loader
    if HOST not in inventory.hosts:
        inventory.add_host(HOST, "all")
        inventory.hosts[HOST].vars.update(_host_variables())
        manager.set_host_facts(HOST, {"discovered_interpreter_python": route.python})
    host, patterns = inventory.hosts[HOST], play.hosts
    play.name = play.name or play.get_name()
    play.hosts, play.serial = [HOST], []
    try:
        patterns = TemplateEngine(loader=loader, variables=manager.get_vars(play=play)).template(patterns)
    except AnsibleError:  # it names hosts by a variable that only a real inventory has
        patterns = []
    text = patterns if isinstance(patterns, str) else ",".join(map(str, patterns))
    for name in (word.strip().removeprefix("&") for word in re.split(r"[,:]", text)):
        if name == "all" or not re.fullmatch(r"[\w.-]+", name):
            continue
        namesake = inventory.hosts.get(name) or Host(name)
        host.vars.update(namesake.vars)
        host.vars.update(get_vars_from_inventory_sources(loader, inventory._sources, [namesake], "task"))
        host.vars.update(get_vars_from_path(loader, folder, [namesake], "task"))
        groups = [group.name for group in namesake.get_groups()]
        if name not in inventory.hosts and name not in constants.LOCALHOST:
            groups = [inventory.add_group(name)]
        for group in groups:
            inventory.add_host(HOST, group)
    host.vars["ansible_connection"] = _CONNECTION
    inventory.reconcile_inventory()
