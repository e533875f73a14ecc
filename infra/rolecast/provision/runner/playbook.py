"""Sets Ansible up for a job, and runs ansible-playbook's own command line."""

import os
import re
import time
from types import SimpleNamespace
from typing import Any

import ansible.cli
import ansible.executor.task_queue_manager as queues
import ansible.release
from ansible import constants
from ansible._internal._datatag._tags import Origin
from ansible.cli.playbook import PlaybookCLI
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.role.definition import RoleDefinition
from ansible.plugins.loader import lookup_loader

from rolecast.cache.paths import PathNames, within
from rolecast.errors import suggest
from rolecast.provision.messages import Channel, Finished, Job, Refused, RoleShadowed
from rolecast.provision.runner import actions, locations, module_utils, reads, routing, start_up
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.report import Callback
from rolecast.provision.runner.state import RunnerState
from rolecast.provision.runner.strategy import StepStrategy
from rolecast.provision.runner.trace import OFF, UNTRACKED
from rolecast.settings import SHIPPED

_CONTROLLER_INPUTS = ("file:", "list:", "tree:", "owners:", "env:", "location:", "cwd:")


def run(job: Job, channel: Channel, started: int) -> None:
    runner = RunnerState(job, channel, started)
    _replace_plugins(runner)
    _set_search_paths(runner)
    routing.install(job, runner.trace)
    reads.install(runner.trace, runner.journal, runner.describer)
    locations.install(runner.trace, runner.paths)
    lookup_loader.add_directory(os.path.join(os.path.dirname(__file__), "lookup_plugins"))
    runner.journal.install()
    runner.downloads.install()
    module_utils.install()
    actions.install(runner)
    start_up.install(job, runner.trace)
    runner.trace.install()
    inventory = [] if _has_inventory() else ["--inventory", ","]
    try:
        failed = PlaybookCLI(["ansible-playbook", *inventory, *job.options, job.playbook]).run()
    except AnsibleError as error:
        origin = Origin.get_tag(error.obj) if not isinstance(error.obj, Origin) else error.obj
        where = (origin.path, origin.line_num) if origin else (None, None)
        channel.send(Refused(str(error), *where, **getattr(error, "missing_role", {})))
        return
    if not failed:
        channel.send(Finished(_everything_read(runner, started)))


def _has_inventory() -> bool:
    """Says whether the project names an inventory, to be read for its variables. /etc/ansible is not."""
    return bool(constants.config.get_config_value_and_origin("DEFAULT_HOST_LIST")[1] != "default")


def _everything_read(runner: RunnerState, started: int) -> dict[str, str] | None:
    """Returns what the playbook read. None if it depends on more than that, or a file changed meanwhile."""
    runner.trace.collect()
    names = runner.trace.everything
    if any(name.startswith(UNTRACKED) for name in names):
        return None
    names |= _read_for_settings(runner.paths)
    runner.hasher.newest = 0
    inputs = {name: runner.read(name) for name in sorted(names) if name.startswith(_CONTROLLER_INPUTS)}
    return inputs if runner.hasher.newest < started <= time.time_ns() and not runner.file_vanished else None


def _read_for_settings(paths: PathNames) -> set[str]:
    """Returns the inputs that Ansible read while it was imported, before reads were traced."""
    files = [ansible.release.__file__, *filter(None, [constants.CONFIG_FILE])]
    if "ANSIBLE_CONFIG" not in os.environ:
        files += [os.path.expanduser("~/.ansible.cfg"), "/etc/ansible/ansible.cfg"]
    values = [value for name, value in os.environ.items() if name.startswith("ANSIBLE_")]
    for parser in constants.config._parsers.values():
        values += [value for section in parser.sections() for _, value in parser.items(section, raw=True)]
    expanded = {name for value in values for name in re.findall(r"\$\{?(\w+)", value)} - {"ROLECAST_TMP"}
    return {f"file:{paths.name(path)}" for path in files} | {f"env:{name}" for name in expanded}


def _replace_plugins(runner: RunnerState) -> None:
    """Replaces the project's strategy and callback plugins with ours."""
    strategy: Any = StepStrategy
    if runner.job.connection == "mitogen":
        from rolecast.provision.runner import mitogen_support

        mitogen_support.install(runner.trace)
        strategy = mitogen_support.MitogenStepStrategy
    constants.DEFAULT_INTERNAL_POLL_INTERVAL = 0.01  # the default, 1 ms, takes CPU from the tasks
    queues.strategy_loader = SimpleNamespace(get=lambda _name, queue: strategy(queue, runner))

    @around(queues.TaskQueueManager, "load_callbacks")
    def load_callbacks(_: Function, queue: Any) -> None:
        if not queue._callback_plugins:
            queue._callback_plugins.append(Callback(runner))
            queue._callback_plugins[0]._init_callback_methods()

    @around(PlaybookCLI, "parse")
    def parse(original: Function, cli: Any) -> None:
        with runner.trace.limited(OFF):
            original(cli)


def _set_search_paths(runner: RunnerState) -> None:
    job, shipped = runner.job, SHIPPED / "roles"
    own = [job.project, *filter(None, [job.galaxy])]
    configured = list(constants.DEFAULT_ROLES_PATH)
    constants.DEFAULT_ROLES_PATH = [*(os.path.join(f, "roles") for f in own), *configured, str(shipped)]

    @around(ansible.cli, "init_plugin_loader")
    def find_collections(original: Function, first: list[str]) -> None:
        original([*first, *(os.path.join(folder, "collections") for folder in own)])

    unread = [job.playbook_text] if job.playbook_text else []

    @around(DataLoader, "_get_file_contents")
    def read(original: Function, loader: Any, name: str) -> Any:
        """Reads a spec as a playbook, so that its folder is `playbook_dir`. A task gets the file itself."""
        if unread and loader.path_dwim(name) == job.playbook:
            return Origin(path=job.playbook).tag(unread.pop().encode()), True
        return original(loader, name)

    @around(RoleDefinition, "_load_role_path")
    def find_role(original: Function, definition: Any, name: str) -> Any:
        try:
            found, path = original(definition, name)
        except AnsibleError as error:
            if "was not found" in error.message:
                with runner.trace.limited(OFF):
                    known = [
                        r for f in constants.DEFAULT_ROLES_PATH if os.path.isdir(f) for r in os.listdir(f)
                    ]
                error.missing_role = {"role": str(name), "suggestion": suggest(name, known)}
            raise
        if (
            (shipped / found).is_dir()
            and not (shipped / found).samefile(path)
            and _surprises(job, name, path)
        ):
            runner.channel.send(RoleShadowed(str(found), str(path)))
        return found, path


def _surprises(job: Job, name: str, path: str) -> bool:
    """Says whether a role that hides a shipped one may not be the one that was meant.

    It is meant if the project both names it and holds it.
    """
    asker = getattr(Origin.get_tag(name), "path", None)
    if not asker or any(within(asker, str(SHIPPED / part)) for part in ("roles", "playbooks", "images")):
        return True
    return not (within(asker, job.project) and within(path, job.project))
