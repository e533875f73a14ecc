"""Runs `synchronize` between the controller and the container.

The collection's action knows only ssh and the engines' clients. This one calls the same module, and gives
rsync the relay as its remote shell.
"""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.loader import connection_loader

from rolecast.provision.runner.routing import HOST, route
from rolecast.provision.runner.state import RunnerState
from rolecast.provision.runner.trace import OFF, UNTRACKED

MODULE = "ansible.posix.synchronize"
#: Options with which rsync depends on more than the source's files: other files, or times.
_UNTRACKABLE = re.compile(
    r"--(\w+-from|filter=.*merge|filter=.?[.:]|update|remove-source|log-file)|-\w*[fu]\b"
)
_FOLLOWS_LINKS = re.compile(r"--copy-\S*links|-\w*[Lk]\w*$")


def run(runner: RunnerState, action: Any, variables: dict[str, Any]) -> Any:
    """Runs the task, and notes the files that rsync reads on the controller."""
    task, args = action._task, dict(action._task.args)
    if not (args.get("src") and args.get("dest")):
        raise AnsibleActionFail("synchronize needs both src and dest.")
    options = args.get("rsync_opts") or []
    options = options.split(",") if isinstance(options, str) else [*map(str, options)]
    here, there = ("dest", "src") if args.get("mode") == "pull" else ("src", "dest")
    args[here], args[there] = _on_controller(action, str(args[here])), f"{HOST}:{args[there]}"
    if here == "dest":
        runner.trace.note(UNTRACKED + "writes a file on the controller")
    elif any(map(_UNTRACKABLE.match, options)):
        runner.trace.note(UNTRACKED + "gives rsync an option whose effect cannot be tracked")
    else:
        follows_links = boolean(args.get("copy_links") or False) or any(map(_FOLLOWS_LINKS.match, options))
        _note_source(runner, args["src"], follows_links)
    with runner.trace.limited(OFF):
        shell = _remote_shell(runner.job.scratch, getattr(action._connection, "container_user", "root"))
        args["rsync_opts"] = [*options, "--blocking-io", "--rsh=" + shlex.quote(shell)]
        if not task.delegate_to:
            action._connection = connection_loader.get("ansible.builtin.local", action._play_context)
        variables = variables | {"ansible_python_interpreter": sys.executable}
        try:
            return action._execute_module(MODULE, module_args=args, task_vars=variables)
        finally:
            action.cleanup()  # Ansible would call it later, and its command would be traced


def _on_controller(action: Any, path: str) -> str:
    """Returns the absolute path, with its final slash. A relative one starts from the role's `files`."""
    if ":" in path.partition("/")[0]:
        raise AnsibleActionFail(f"synchronize cannot copy between the image and another host ({path}).")
    role, loader = action._task._role, action._loader
    found = loader.path_dwim_relative(role._role_path if role else loader.get_basedir(), "files", path)
    return str(found).rstrip("/") + next((end for end in ("/", "/.") if path.endswith(end)), "")


def _note_source(runner: RunnerState, source: str, follows_links: bool) -> None:
    def note(kind: str, path: str | Path) -> None:
        runner.trace.note(f"{kind}:{runner.paths.name(str(path))}")

    note("file", source)
    note("owners", source)
    for folder in Path(source).parents:  # the module has rsync read these
        runner.trace.note_path("file", folder / ".rsync-filter")
    with runner.trace.limited(OFF):
        tree = list(os.walk(source, followlinks=follows_links))
    for parent, folders, files in tree:
        note("list", parent)
        for name in [*folders, *files]:
            note("file", os.path.join(parent, name))


def _remote_shell(scratch: str, user: str) -> str:
    """Returns a command that rsync calls as it would ssh: with a host, and then the words for a shell."""
    script = Path(scratch, "rsh")
    script.write_text(f'shift; exec {shlex.join(route.command(user))} /bin/sh -c "$*"\n')
    return f'/bin/sh "{script}"'
