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
#: In the words of apt, pip, uv, git, curl and get_url: a server is out of reach.
_UNREACHABLE = re.compile(
    r"Temporary failure (in name resolution|resolving)|Could not resolve|Network is unreachable|"
    r"(Could not|Unable to|Failed to) connect to \S+(:| port)|(urlopen error|Connection failure:) .*refused"
)
#: It is overloaded, silent, or stops short.
_FAILING = re.compile(
    r"(Failed to fetch \S+ +|too many |returned error: |HTTP Error |Tunnel connection failed: )(429|5\d\d)\b|"
    r"Failed to fetch \S+ +(Connection (failed|timed out)|Undetermined Error)|"
    r"(Connection failure:|urlopen error) .*(timed out|reset)|Read timed out|Incomplete ?[Rr]ead"
)
#: It has another file or commit than the lock.
_ALTERED = re.compile(r"refused (?:url|git) (\S+): its \w+ should be")
_UNRESOLVED = re.compile(
    r"\(constraint\)|No matching distribution|[Uu]nmet dependencies|broken packages|checksum for .* did not"
)
#: What else tools say where there is no network, and no package but the locked ones.
_NOT_LOCKED = re.compile(
    r"not in the lock|the lock has no|No package(\(s\))? matching|Unable to locate package|EAI_AGAIN"
    r"|installation candidate|No match for argument|No solution found"
    r"|[Cc]onnection refused|unable to (access|connect)"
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
    lines = task.output.splitlines()
    if len(lines) > _LAST_LINES + 1:
        lines = [lines[0], f"[{len(lines) - _LAST_LINES - 1} lines left out]", *lines[-_LAST_LINES:]]
    command = [f"{'>' if n else '$'} {line}" for n, line in enumerate(task.command.splitlines())]
    output = "".join(f"\n  {line}" for line in [*command, *lines])
    if task.action.endswith("validate_argument_spec"):
        return UsageError(f"{shown(target.document.path)}: wrong variables for the role {step}:{output}")
    message, said = f'in {step}, the task "{task.task}"{where} failed:{output}', task.output
    if altered := _ALTERED.search(said):
        hint = f"if the new file is to be trusted, run `rolecast lock --update {altered[1]}`."
        return SurroundingsError(message, hint)
    if pins.is_closed(step) and not _FAILING.search(said):
        advice = [f"{step} has no network, and gets only what the lock pins. For a new download, run "]
        advice[0] += f"`rolecast lock{' --vendor DIR' * bool(pins.offline)}`; {cure(step)}"
        if any(pattern.search(said) for pattern in (_UNREACHABLE, _UNRESOLVED, _NOT_LOCKED)):
            return UsageError(f"the lock is outdated, or cannot pin what a step takes: {message}", advice[0])
    else:
        advice = [_LOCKED] if pins.locked and _UNRESOLVED.search(said) else []
    is_network = _UNREACHABLE.search(said) or _FAILING.search(said)
    causes = [*hints.for_environment(task, provided), *hints.for_collection(said)]
    causes += [] if is_network else hints.for_server_task(task)
    advice[:0] = causes or [f"{finding.cause} {finding.fix}" for finding in explain_text(said)]
    if "No space left on device" in said:
        advice.append("`rolecast prune` frees the cache, and what builds left on the engine.")
        return SurroundingsError(f"the disk is full: {message}", "\n".join(advice))
    if is_network:
        advice.append("the server or the network failed; the steps so far are kept.")
        return SurroundingsError(message, "\n".join(advice))
    if renaming := _RENAME_REFUSED.search(said):
        error = RenameRefusedError(message, "\n".join(advice))
        error.path = renaming[1] or renaming[2] or ""
        return error
    return StepError(message, "\n".join(advice))


def refusal(refused: Refused, target: Target, in_step: bool) -> RolecastError:
    """Returns the error for a playbook, a role or a setting that Ansible refuses."""
    if refused.by_surroundings or "No space left on device" in refused.message:
        is_full = "No space left on device" in refused.message
        return SurroundingsError(
            refused.message, "free some space, or point TMPDIR at another disk." * is_full
        )
    where = f"{shown(refused.file)}:{refused.line}: " if refused.file and refused.line else ""
    names = [*map(role_name, target.spec.roles)]
    if names and refused.file == str(target.document.path) and (refused.role in names or refused.line == 1):
        place = [names.index(refused.role)] if refused.role in names else []
        where = f"{target.document.where(['roles', *place])}: "
    hint = "".join(hints.for_collection(refused.message))
    if refused.role and not hint:
        looked = f"Looked in {shown(target.project / 'roles')}, requirements.yml and among the shipped roles."
        return UsageError(f'{where}no role named "{refused.role}"', f"{refused.suggestion} {looked}".strip())
    if "vault secrets" in refused.message:
        hint = "give --vault-password-file, or set vault_password_file in ansible.cfg."
    return (StepError if in_step and not hint else UsageError)(where + refused.message, hint)
