"""Turns what Ansible reports into an error that says where, what, and what to do."""

import re
from collections.abc import Mapping

from rolecast.errors import RolecastError, StepError, SurroundingsError, UsageError
from rolecast.explain.findings import explain_text
from rolecast.lock.pins import Pins, cure
from rolecast.provision import hints
from rolecast.provision.messages import Refused, StepFailed
from rolecast.spec import Target
from rolecast.spec.model import role_name
from rolecast.spec.reader import shown

_LAST_LINES = 40
_DISK_FULL = "No space left on device"
#: The lines with which apt, dpkg, git, pip, curl and wget show progress.
_PROGRESS = re.compile(
    r"\(Reading database \.\.\.|(Reading (package lists|state information)|Building dependency tree)\.\.\."
    r"|Solving dependencies\.\.\.|Selecting previously unselected|Preparing to unpack |(Get|Hit):\d+ "
    r"|(remote: )?[A-Z][a-z]+ (objects|deltas|files|templates from packages): +\d+%"
    r"| *[\u2501\u2578\u257a]+ +[\d.]+/[\d.]+ [kMG]?B| *\d+K[ .]{10,}\d+%"
    r"| *(\d+ +[\d.]+[kMG]? +){3}(\S+ +){2}(\S+:\S\S +){3}\S+ *$| *% Total +% Received| +Dload +Upload"
)
#: In the words of apt, pip, uv, git, curl and get_url: a server is out of reach.
_UNREACHABLE = re.compile(
    r"Temporary failure (in name resolution|resolving)|Could not resolve|Network is unreachable|"
    r"(Could not|Unable to|Failed to) connect to \S+(:| port)|(urlopen error|Connection failure:) .*refused"
    r"|tcp connect error|dns error"
)
#: A server is overloaded, silent, or stops short.
_FAILING = re.compile(
    r"(Failed to fetch \S+ +|too many |returned error: |HTTP Error |Tunnel connection failed: )(429|5\d\d)\b|"
    r"Failed to fetch \S+ +(Connection (failed|timed out)|Undetermined Error)|"
    r"(Connection failure:|urlopen error) .*(timed out|reset)|Read timed out|Incomplete ?[Rr]ead|"
    r"HTTP status \w+ error \((429|5\d\d)|operation timed out"
)
#: A server has another file or commit than the lock.
_ALTERED = re.compile(r"refused (?:url|git) (\S+): its \w+ should be")
#: The versions that a task asks for conflict with the pins.
_UNRESOLVED = re.compile(
    r"\(constraint\)|No matching distribution|No solution found|[Uu]nmet dependencies|broken packages"
    r"|checksum for .* did not"
)
#: Other ways in which tools report that the network or a package is missing.
_NOT_LOCKED = re.compile(
    r"not in the lock|the lock has no|No package(\(s\))? matching|Unable to locate package|EAI_AGAIN"
    r"|installation candidate|No match for argument"
    r"|Address family not supported|[Cc]onnection refused|unable to (access|connect)"
)
#: An overlay refuses to rename a folder of a lower layer. The group is that folder, if it is named.
_RENAME_REFUSED = re.compile(
    r"""Invalid cross-device link: b?'([^']*)' -> |(?i:(?:rename|move)\w* (?:\S*? )??['"]?(/[^\s'",:]*)?"""
    r".*cross-device link)"
)
_LOCKED = (
    "the lock holds packages to their versions. One that has left its index can come from the cache or "
    "ROLECAST_VENDOR_DIR; `rolecast lock --update NAME` lets it move."
)


class RenameRefusedError(StepError):
    """A task could not rename `path`. That may be a folder which a run with no cache would have made anew."""

    path = ""


def task_error(
    step: str, task: StepFailed, target: Target, pins: Pins, provided: Mapping[str, str]
) -> RolecastError:
    """Returns the error for a failed task. `provided` holds the files in /etc/rolecast before its step."""
    where = f" ({shown(task.file)}:{task.line})" if task.file else ""
    command = [f"{'>' if n else '$'} {line}" for n, line in enumerate(task.command.splitlines())]
    details = "".join(f"\n  {line}" for line in [*command, *last_lines(task.output)])
    if task.action.endswith("validate_argument_spec"):
        return UsageError(f"{shown(target.document.path)}: wrong variables for the role {step}:{details}")
    message, output = f'in {step}, the task "{task.task}"{where} failed:{details}', task.output
    if altered := _ALTERED.search(output):
        hint = f"if the new file is to be trusted, run `rolecast lock --update {altered[1]}`."
        return SurroundingsError(message, hint)
    lock_hint = _LOCKED if pins.locked and _UNRESOLVED.search(output) else ""
    if pins.is_closed(step) and not _FAILING.search(output):
        lock_hint = f"{step} has no network, and gets only what the lock pins. For a new download, run "
        lock_hint += f"`rolecast lock{' --vendor DIR' * bool(pins.offline)}`; {cure(step)}"
        if any(pattern.search(output) for pattern in (_UNREACHABLE, _UNRESOLVED, _NOT_LOCKED)):
            return UsageError(f"the lock is outdated, or cannot pin what a step takes: {message}", lock_hint)
    if _DISK_FULL in output:
        hint = "`rolecast prune` frees the cache, and what builds left on the engine."
        return SurroundingsError(f"the disk is full: {message}", hint)
    if _UNREACHABLE.search(output) or _FAILING.search(output):
        return SurroundingsError(message, "the server or the network failed; the steps so far are kept.")
    hint = (  # the most specific first
        hints.for_collection(output)
        or hints.for_server_task(task)
        or hints.for_environment(task, provided)
        or (lock_hint if _UNRESOLVED.search(output) else "")
        or next((f"{finding.cause} {finding.fix}" for finding in explain_text(output)), "")
        or lock_hint
    )
    if renaming := _RENAME_REFUSED.search(output):
        error = RenameRefusedError(message, hint)
        error.path = renaming[1] or renaming[2] or ""
        return error
    return StepError(message, hint)


def last_lines(output: str) -> list[str]:
    """Returns the first line and the last lines of a task's output, without those that only show progress."""
    lines = [line for line in output.splitlines() if not _PROGRESS.match(line)]
    lines = [
        line for line, before in zip(lines, ["", *lines], strict=False) if line.strip() or before.strip()
    ]
    if len(lines) <= _LAST_LINES + 1:
        return lines
    return [lines[0], f"[{len(lines) - _LAST_LINES - 1} lines left out]", *lines[-_LAST_LINES:]]


def refusal(refused: Refused, target: Target, in_step: bool) -> RolecastError:
    """Returns the error for a playbook, a role or a setting that Ansible refuses."""
    if _DISK_FULL in refused.message:
        return SurroundingsError(refused.message, "free some space, or point TMPDIR at another disk.")
    if refused.by_surroundings:
        return SurroundingsError(refused.message)
    where = f"{shown(refused.file)}:{refused.line}: " if refused.file and refused.line else ""
    names = [*map(role_name, target.spec.roles)]
    if names and refused.file == str(target.document.path) and (refused.role in names or refused.line == 1):
        place = [names.index(refused.role)] if refused.role in names else []
        where = f"{target.document.where(['roles', *place])}: "
    hint = hints.for_collection(refused.message)
    if refused.role and not hint:
        looked = f"Looked in {shown(target.project / 'roles')}, requirements.yml and among the shipped roles."
        return UsageError(f'{where}no role named "{refused.role}"', f"{refused.suggestion} {looked}".strip())
    if "vault secrets" in refused.message:
        hint = "give --vault-password-file, or set vault_password_file in ansible.cfg."
    return (StepError if in_step and not hint else UsageError)(where + refused.message, hint)
