"""The only callback plugin. It tells rolecast what tasks print and why they fail."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from ansible.plugins.callback import CallbackBase

from rolecast.provision.messages import Output, StepFailed, Warned
from rolecast.provision.runner.describe import command_of
from rolecast.provision.runner.state import RunnerState

_TEXTS = ("msg", "response", "reason", "censored", "stdout", "module_stdout", "stderr", "module_stderr")
#: A traceback without its last line, which names the exception.
_FRAMES = re.compile(
    r"^(Traceback \(most recent call last\):\n( .*\n)*|\n(During handling of|The above exception) .*\n\n)",
    re.MULTILINE,
)


class Callback(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "rolecast"

    def __init__(self, runner: RunnerState) -> None:
        super().__init__()
        self._runner = runner
        #: The results of the running loop's failed items. From 2.21 on, the loop's own does not mark them.
        self._failed_items: list[Mapping[str, Any]] = []

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        # Ansible opens each role that has argument specs with a task of its own, and gives that a long name.
        is_ansibles = task.implicit or task.action == "ansible.builtin.validate_argument_spec"
        self._runner.unannounced = "" if is_ansibles else _name(task)

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self.v2_playbook_on_task_start(task, False)

    def v2_runner_on_ok(self, result: Any) -> None:
        self._note_run(result)
        # Most modules' warnings are for the role's author. This one's say what the user asked for in vain.
        if self._runner.job.verbose or result.task.action == "conda_env_link":
            for warning in result.warnings:
                self._runner.channel.send(Warned(warning.event.msg))
        if self._runner.job.verbose:
            shown = {key: value for key, value in result.result.items() if not key.startswith("_")}
            shown.pop("deprecations", None)  # they are for the role's author
            if self._runner.job.verbose < 2 and result.task.action.split(".")[-1] != "debug":
                text = _output(shown)
            else:
                text = json.dumps(shown, indent=2, default=str, ensure_ascii=False)
            self._runner.channel.send(Output(text))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        items = self._failed_items
        self._note_run(result)
        if ignore_errors:
            return
        task, origin = result.task, result.task._origin
        scopes = [each for each in task.environment or () if isinstance(each, Mapping)]
        self._runner.failure = StepFailed(
            task=_name(task),
            action=str(task.action),
            file=origin.path if origin else None,
            line=origin.line_num if origin and origin.path else None,
            output="\n".join(map(_item_output, items)) or _output(result.result),
            command=_command(task, items[0] if items else result.result),
            environment=[str(name) for scope in scopes for name in scope],
        )

    def v2_runner_item_on_failed(self, result: Any) -> None:
        self._failed_items.append(result.result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.v2_runner_on_failed(result)

    def _note_run(self, result: Any) -> None:
        self._runner.ran_a_task, self._failed_items = True, []
        self._runner.ran_no_log |= "censored" in result.result


def _name(task: Any) -> str:
    return str(task.name or task.action)


def _items(result: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [item for item in result.get("results") or () if isinstance(item, Mapping)]


def _command(task: Any, failed: Mapping[str, Any]) -> str:
    """Returns the command that failed, as a shell would take it."""
    if "censored" in failed:
        return ""
    command = failed.get("cmd") or (command_of(task) if "rc" in failed else "")
    text = (command if isinstance(command, str) else shlex.join(map(str, command))).strip()
    folder = task.args.get("chdir")
    return f"cd {shlex.quote(str(folder))}; {text}" if text and folder else text


def _item_output(item: Mapping[str, Any]) -> str:
    label = item.get("_ansible_item_label", item.get(item.get("ansible_loop_var", "item"), ""))
    return f"item {label}: {_output(item)}"


def _output(result: Mapping[str, Any]) -> str:
    texts = [str(result.get(key) or "").strip() for key in _TEXTS]
    if "cmd" not in result and ("rc" not in result or "module_stderr" in result):  # a module's own traceback
        texts = [_FRAMES.sub("", text).strip() for text in texts]
    # A module's message often repeats its command's output. A short output may be in it by chance.
    lines: list[str] = []
    for text in filter(None, dict.fromkeys(texts)):
        if len(text) < 20 or not any(text in earlier for earlier in lines):
            lines.append(text)
    return "\n".join([*lines, *filter(None, map(_output, _items(result)))])
