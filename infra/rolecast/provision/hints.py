"""Hints for a failed task: what an image build cannot do, what a small image lacks, and the way out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from rolecast import provides
from rolecast.provision.messages import StepFailed
from rolecast.provision.series import ansible_folder

_TABLE = Path(__file__).with_name("hints.yaml")
_MISSING_PLUGIN = re.compile(
    r"(?:resolve module/action|[Cc]annot resolve|filter named|test named|lookup plugin|the role) "
    r"['\"(]([\w.]+)"
)
#: A program that is not on PATH, in the words of shells, of the command module, of other modules and of make.
_MISSING_PROGRAM = re.compile(
    r"([\w.+-]+): (?:command )?not found|No such file or directory: b?'(?:/usr/sbin/)?([\w.+-]+)'"
    r"|required executable \"([\w.+-]+)\"|(?:make|env)(?:\[\d+\])?: '?([\w.+-]+)'?: No such file"
)
_TAKE_ENVIRONMENT = 'add `environment: "{{ rolecast_env }}"` to the task, its block or its role.'


def for_server_task(task: StepFailed) -> str:
    """Returns the hint of the first entry in hints.yaml that fits, or ""."""
    module = task.action.rpartition(".")[2]
    text = "\n".join([task.output, *(f"missing program {name}" for name in _missing_programs(task))])
    for entry in yaml.safe_load(_TABLE.read_text(encoding="utf-8")):
        is_for_module = module in entry.get("modules", [module])
        if is_for_module and (match := re.search(entry.get("match", ""), text, re.MULTILINE)):
            found = next(filter(None, match.groups()), "")
            return str(entry["hint"]).replace("FOUND", found)
    return ""


def for_environment(task: StepFailed, provided: Mapping[str, str]) -> str:
    """Returns a hint if the task seems to lack a variable or a program that earlier roles provide.

    `provided` holds the files in /etc/rolecast.
    """
    provisions = provides.parse(provided)
    names = sorted({name for each in provisions for name in each.env} - set(task.environment))
    missing = set(_missing_programs(task))
    lacks_compiler = missing & {"cc", "gcc", "c++", "g++"} or re.search(r"\bcompiler\b", task.output)
    for name in names:
        is_used = re.search(rf"\$[{{(]?{re.escape(name)}\b", task.command)
        if is_used or re.search(rf"\b{re.escape(name)}\b", task.output) or (name == "CC" and lacks_compiler):
            return f"an earlier role provides ${name}, but tasks do not get it: {_TAKE_ENVIRONMENT}"
    if "PATH" in task.environment or not (folders := [f for each in provisions for f in each.path]):
        return ""
    if lacking := min(missing, default="a Python package" if "No module named" in task.output else ""):
        where = f"{', '.join(dict.fromkeys(folders))}, which earlier roles put on PATH"
        return f"if {lacking} comes from {where}, {_TAKE_ENVIRONMENT}"
    return ""


def for_collection(message: str) -> str:
    """Returns a hint if a message is about a module or plugin that is removed or not installed."""
    if "'ansible.builtin.include' action plugin has been removed" in message:
        return (
            "the role was written for Ansible before 2.16, which removed `include`. Take a newer version of "
            "it, or copy it to roles/ and write `import_tasks` for each `include`."
        )
    if not (match := _MISSING_PLUGIN.search(message)):
        return ""
    name = re.sub(r"^ansible\.(builtin|legacy)\.", "", match[1])
    if name.count(".") >= 2:
        cause = f"if the collection {'.'.join(name.split('.')[:2])} is missing, list it"
    elif "the role" not in match[0] and (collection := _collection_of(name)):
        cause = f"{name} is in the collection {collection}, which is not installed. List it"
    else:
        return ""
    return (
        f"{cause} under `collections:` in requirements.yml. "
        "`pip install 'rolecast[community]'` brings the community collections."
    )


def _collection_of(name: str) -> str:
    """Returns the collection to which Ansible redirects a short name, or nothing."""
    routing = (ansible_folder() / "config/ansible_builtin_runtime.yml").read_text(encoding="utf-8")
    found = re.search(
        rf"^    {re.escape(name)}:\n(?:      .*\n)*?      redirect: (\w+\.\w+)\.", routing, re.M
    )
    return found[1] if found and found[1] != "ansible.builtin" else ""


def _missing_programs(task: StepFailed) -> Iterator[str]:
    for match in _MISSING_PROGRAM.finditer(task.output):
        yield next(filter(None, match.groups()))
    if "Error executing command" in task.output and (
        first := re.match(r"(?:cd .*?; )?([\w.+-]+)", task.command)
    ):
        yield first[1]
