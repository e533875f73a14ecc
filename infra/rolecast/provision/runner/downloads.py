"""Holds to the lock what tasks clone, and all that the controller downloads for them."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.urls import Request

from rolecast.errors import SurroundingsError
from rolecast.lock.fetcher import cached_path
from rolecast.net.artifacts import Artifact
from rolecast.net.urls import without_secrets
from rolecast.packages import git, url_hook
from rolecast.provision.messages import Job
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.network import ControllerNetwork
from rolecast.provision.runner.trace import OFF, Trace

#: Modules that download through url_hook or not at all. On the controller they keep the network.
_FETCH_ONLY_PINS = [
    f"ansible.builtin.{name}"
    for name in ("get_url", "uri", "unarchive", "file", "find", "slurp", "stat", "tempfile")
]
_SCP_ADDRESS = re.compile(r"([\w.-]+@[\w.-]+):/?")


class Downloads:
    """The running step's pins, and its download log. Workers and the conda role append JSON lines to that."""

    def __init__(self, job: Job, trace: Trace) -> None:
        self._pins_file = Path(job.scratch, "pins.json")
        self._log = Path(job.scratch, "download-log")
        self._trace = trace
        self._pins: dict[str, Any] = {"offline": False}
        self._network = ControllerNetwork(trace)

    def begin(self, pins: dict[str, Any]) -> None:
        self._pins = pins
        self._network.set_closed(pins["offline"])
        self._log.write_text("")
        self._pins_file.write_text(json.dumps({"version": 1, "receipts": str(self._log), **pins}))

    def end(self) -> list[dict[str, str]]:
        entries = [json.loads(line) for line in self._log.read_text().splitlines()]
        return [e | {"url": without_secrets(e["url"])} if e["url"][:4] != "ssh:" else e for e in entries]

    def install(self) -> None:
        os.environ[url_hook.PINS_VARIABLE] = str(self._pins_file)
        url_hook.install(Request, "")  # for the lookup `url`
        around(Request, "open")(self._network.opened)

    def pin_action(self, action: Any) -> None:
        """Holds a git task to its locked commit, and adapts other tasks to a step with no network."""
        task, is_offline = action._task, self._pins["offline"]
        if task.resolved_action in _FETCH_ONLY_PINS:
            around(action, "run")(self._network.opened)
        elif task.resolved_action == "ansible.builtin.git":
            around(action, "run")(lambda run, **kwargs: self._clone(action, run, kwargs))
        elif task.resolved_action == "ansible.builtin.apt_repository" and is_offline:
            # apt is told of no sources. This module must still find them, to add its own.
            task.args["update_cache"] = False
            _set_variables(action, {"APT_CONFIG": os.devnull})

    def _clone(self, action: Any, run: Function, kwargs: dict[str, Any]) -> Any:
        """Runs a git task, from the snapshot of its locked commit if it has one, and notes the commit."""
        args = action._task.args
        repo = str(args.get("repo") or args.get("name") or "")
        url = _SCP_ADDRESS.sub(r"ssh://\1/", repo) if _SCP_ADDRESS.match(repo) else repo
        if not re.match(r"(https?|git|ssh)://", url):
            return run(**kwargs)
        (path, server), depth = url_hook.identity(url), int(args.get("depth") or 0)
        name = f"{path}@{args.get('version') or 'HEAD'}"
        pins = (p for p in self._pins["files"] if p["kind"] == "git" and url_hook.is_pin_of(p, name, server))
        pin, folder = next(pins, None), ""
        if pin:
            locked = git.artifact_of(name, server, pin["version"], depth, url)
            folder = _unpack(
                action, (pin["sha256"] == locked.sha256 and pin["path"]) or self._fetch(locked, repo)
            )
            _set_variables(action, {"GIT_CONFIG_PARAMETERS": f"'url.file://{folder}.insteadOf={repo}'"})
        elif self._pins["offline"]:
            raise AnsibleActionFail(f"git {name} is not in the lock")
        result = run(**kwargs)
        if folder:
            action._low_level_execute_command(shlex.join(["rm", "-rf", folder]))
        if result.get("after") and not result.get("failed"):
            if pin and result["after"] != pin["version"]:
                raise AnsibleActionFail(f"refused git {name}: its commit should be {pin['version']}")
            with self._log.open("a") as log:
                print(json.dumps(vars(git.artifact_of(name, server, result["after"], depth, url))), file=log)
        return result

    def _fetch(self, locked: Artifact, repo: str) -> str:
        if self._pins["proxies"] is None:
            raise AnsibleActionFail(f"{locked} is not in the lock")
        try:
            with self._trace.limited(OFF):
                git.write_snapshot(locked, repo, path := cached_path(locked))
        except SurroundingsError as error:
            raise AnsibleActionFail(error.message) from None
        return str(path)


def _unpack(action: Any, snapshot: str) -> str:
    """Makes a repository of a snapshot, where the task runs, and returns its folder."""

    def shell(script: str) -> str:
        if (output := action._low_level_execute_command(script))["rc"]:
            raise AnsibleActionFail(f"cannot unpack the locked git repository: {output['stderr']}")
        return str(output["stdout"]).strip()

    folder = shell('mkdir -p "$ROLECAST_TMP" && mktemp -d "$ROLECAST_TMP/git-XXXXXX"').splitlines()[-1]
    action._connection.put_file(snapshot, f"{folder}/snapshot")
    shell(f"cd {shlex.quote(folder)} && {{ {git.UNPACK}; }} < snapshot")
    return folder


def _set_variables(action: Any, variables: dict[str, str]) -> None:
    action._task.environment = [*(action._task.environment or ()), variables]
