"""Prepares each task's action plugin, in the worker and just before it runs. A skipped task has none."""

import re
import subprocess
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.executor.task_executor import TaskExecutor
from ansible.module_utils.parsing.convert_bool import boolean

from rolecast.provision.messages import TaskStarted
from rolecast.provision.runner import locations, reads, synchronize
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.describe import command_of
from rolecast.provision.runner.routing import route
from rolecast.provision.runner.state import RunnerState
from rolecast.runtime.paths import UV

#: These would wait for minutes for the machine to go down.
_RESTARTING = ("ansible.builtin.reboot", "community.general.shutdown")
#: What the apt module says if its lists are absent, incomplete or out of date.
_LACKS_LISTS = re.compile(
    r"No package(\(s\))? matching '[^']*' (is )?available|no (available )?installation candidate"
    r"|Unable to locate package|Unable to find a source package|Dependency is not satisfiable"
    r"|[Uu]nmet dependencies|invalid for APT::Default-Release|404 +Not Found"
)
_APT_COMMAND = re.compile(r"\bapt(?:-get)?\s[^;&|\n]*?\b(update|install|build-dep|download|source)\b")
_FETCH_IF_NONE = "ls /var/lib/apt/lists/*_Packages* || apt-get update"


def install(runner: RunnerState) -> None:
    @around(TaskExecutor, "_get_action_handler_with_module_context")
    def get_action(original: Function, *args: Any, **kwargs: Any) -> Any:
        """Each of these may wrap `action.run`, so a later one runs outside the earlier ones."""
        action, module = original(*args, **kwargs)
        _announce(runner, action)
        # Innermost: it suspends the trace for a shipped plugin, and must do so for that plugin alone.
        reads.watch_action(action, runner.trace, runner.journal)
        # Before the next adds variables, so that it sees the task as the role wrote it.
        locations.watch_action(action, runner.trace, runner.paths)
        runner.downloads.pin_action(action)
        # Outermost: it may run all the above twice, or not at all.
        _adapt_server_task(runner, action)
        return action, module


def _announce(runner: RunnerState, action: Any) -> None:
    """Tells rolecast that the task runs, once for all the items of a loop."""
    name, runner.unannounced = runner.unannounced, ""
    if name:
        has_secrets = action._loader._vault.secrets or runner.sensitive or runner.ran_no_log
        runner.channel.send(TaskStarted(name, sensitive=bool(has_secrets or action._task.no_log)))


def _adapt_server_task(runner: RunnerState, action: Any) -> None:
    """Adapts tasks that assume a server (`synchronize`, `reboot`, apt with no update), and lends uv."""
    task = action._task
    if task.resolved_action == synchronize.MODULE and task.delegate_to in (None, *constants.LOCALHOST):
        around(action, "run")(lambda _, task_vars: synchronize.run(runner, action, task_vars))
    elif task.resolved_action in _RESTARTING:
        around(action, "run")(_refuse_restart)
    elif task.delegate_to in constants.LOCALHOST:
        pass
    elif task.resolved_action in ("ansible.builtin.apt", "ansible.builtin.package"):
        around(action, "run")(lambda run, **kwargs: _run_package_task(task, run, kwargs))
    elif (apt := _APT_COMMAND.search(command_of(task))) and apt[1] != "update":
        _fetch_if_none()  # beforehand, since a command cannot safely be run twice
    elif task.action == "install_deps_venv":
        _in_container("/bin/sh", "-c", ":", UV)


def _refuse_restart(_: Function, **__: Any) -> None:
    raise AnsibleActionFail("There is no machine to restart.")


def _run_package_task(task: Any, run: Function, kwargs: dict[str, Any]) -> Any:
    """Runs `apt` or `package`, and once more with fresh lists if it fails for lack of them.

    A task that succeeds in a plain run therefore does the same here, and uses no more of the network.
    """
    args = task.args
    updates = boolean(args.get("update_cache") or False, strict=False) and not args.get("cache_valid_time")
    if task.async_val and not updates:  # its result comes too late for a second attempt
        _fetch_if_none()
    result = run(**kwargs)
    output = f"{result.get('msg')} {result.get('stderr')}"
    if updates or not result.get("failed") or not _LACKS_LISTS.search(output):
        return result
    args.pop("update-cache", None)
    args.update(update_cache=True, cache_valid_time=0, update_cache_retries=2)
    return run(**kwargs)


def _fetch_if_none() -> None:
    """Fetches apt's lists unless there are some. If that fails, so does the task, which says why."""
    _in_container("/bin/sh", "-c", _FETCH_IF_NONE)


def _in_container(*argv: str) -> None:
    with route.untraced():
        subprocess.run([*route.command("root"), *argv], stdin=subprocess.DEVNULL, capture_output=True)
