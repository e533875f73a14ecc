"""Turns the checks' outcomes into a report's entries: applies waivers, merges duplicates, heeds --strict."""

import re
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import pytest

from rolecast.errors import UsageError, suggest
from rolecast.explain.text import clean
from rolecast.verify.harness.executor import ROOT, SAMPLES
from rolecast.verify.harness.fault import Fault
from rolecast.verify.options import Options, may_report, selects
from rolecast.verify.report import Check

_OUTPUT_LINES = 24


@dataclass(frozen=True)
class CheckOutcome:
    """How a check or a user's test ended. `error` is what it raised, and None if it passed."""

    id: str
    error: BaseException | None = None
    seconds: float = 0
    reused: bool = False


def conclude(outcomes: Sequence[CheckOutcome], options: Options) -> list[Check]:
    for pattern in () if options.only_if_present else options.only:
        if not any(may_report(outcome.id, pattern) for outcome in outcomes):
            raise UsageError(f'no check "{pattern}" applies here', "without --check, all are listed.")
    # Waivers come first, so that a waived finding takes no other with it.
    entries = [
        (_waive(check, fault, options), fault) for outcome in outcomes for check, fault in _entries(outcome)
    ]
    checks = _merge(entries)
    checks += _unmatched_waivers(checks, options)
    return [replace(c, status="fail") if options.strict and c.status == "warn" else c for c in checks]


def _entries(outcome: CheckOutcome) -> Iterator[tuple[Check, Fault | None]]:
    """Yields the report's entries for an outcome, each with its fault if it has one."""
    check = Check(outcome.id, "pass", seconds=round(outcome.seconds, 2), reused=outcome.reused)
    match outcome.error:
        case None:
            yield check, None
        case pytest.skip.Exception() as skip:
            yield replace(check, status="skip", cause=skip.msg or ""), None
        case Fault() as fault:
            name = f"{check.id}[{fault.subject}]" if fault.needs_named_waiver else check.id
            yield _finding(replace(check, id=name), fault), fault
        case ExceptionGroup() as group if all(isinstance(error, Fault) for error in group.exceptions):
            for fault in cast(Sequence[Fault], group.exceptions):
                name = f"{check.id}[{fault.subject}]" if fault.subject else check.id
                yield _finding(replace(check, id=name), fault), fault
        case error:
            said = str(error).partition("\n")[0]
            output = _shorten("".join(traceback.format_exception(error)))
            fix = "See the output; if the toolchain is sound, this is a bug in the check."
            yield replace(check, status="fail", cause=f"{check.id}: {said}", fix=fix, output=output), None


def _finding(check: Check, fault: Fault) -> Check:
    check = replace(check, status="warn" if fault.optional else "fail", cause=fault.cause, fix=fault.fix)
    if not (run := fault.run):
        return check
    where = "" if run.context == ROOT else f"  # {run.context.description}"
    command, output = (text.replace(f"{SAMPLES}/", "") for text in (run.command + where, run.output))
    return replace(check, command=command, output=_shorten(output))


def _shorten(output: str) -> str:
    lines = [line[:400] for line in clean(output).strip().splitlines()]
    if (spare := len(lines) - _OUTPUT_LINES) > 1:
        lines[_OUTPUT_LINES // 2 : -_OUTPUT_LINES // 2] = [f"[{spare} lines left out]"]
    return "\n".join(lines)


def _merge(entries: list[tuple[Check, Fault | None]]) -> list[Check]:
    """Keeps the most severe of the findings with one root cause, and adds the others' texts to it."""
    checks = [check for check, _ in entries]
    faults = {
        n: fault
        for n, (check, fault) in enumerate(entries)
        if fault and check.is_finding and not fault.needs_named_waiver
    }
    #: For each finding that stays, those that it stands for, itself first.
    groups: dict[int, list[int]] = {}
    for n in sorted(faults, key=lambda n: (faults[n].optional, faults[n].is_evidence)):
        related = (
            root for root, group in groups.items() if any(_same_root(faults[m], faults[n]) for m in group)
        )
        group = groups.setdefault(root := next(related, n), [])
        kept, merged = checks[root], checks[n]
        # Another case of one check, about the same subject, has nothing to add.
        repeats = any(
            (_name(checks[m]), faults[m].subject) == (_name(merged), faults[n].subject) for m in group
        )
        group.append(n)
        if root != n:
            if not repeats:
                checks[root] = replace(
                    kept, cause=_join(kept.cause, merged.cause), fix=_join(kept.fix, merged.fix)
                )
            checks[n] = Check(
                merged.id, "skip", f"It has the same cause as {kept.id}.", seconds=merged.seconds
            )
    return checks


def _name(check: Check) -> str:
    return check.id.partition("[")[0]


def _same_root(root: Fault, other: Fault) -> bool:
    if {root.cause, root.subject, *root.roots} & {other.cause, other.subject, *other.roots} - {""}:
        return True
    if root.cause_id and other.cause_id and not (root.subject or other.subject):
        return root.fix == other.fix  # as for two missing files of one package
    word = rf"(?<![\w/.+-]){re.escape(other.subject)}(?![\w/+-]|\.\w)"
    return other.is_evidence and not root.is_evidence and bool(re.search(word, f"{root.cause} {root.fix}"))


def _join(text: str, more: str) -> str:
    """Returns the text with those sentences of `more` that it lacks."""
    return " ".join([text, *(sentence for sentence in re.split(r"(?<=\.) ", more) if sentence not in text)])


def _waive(check: Check, fault: Fault | None, options: Options) -> Check:
    start = f"{_name(check)}[" if fault and fault.needs_named_waiver else ""
    reasons = (
        why for name, why in options.waive.items() if name.startswith(start) and selects(name, check.id)
    )
    reason = next(reasons, "")
    return replace(check, waived=reason, status="skip" if reason and check.is_finding else check.status)


def _unmatched_waivers(checks: list[Check], options: Options) -> list[Check]:
    names = {name for check in checks for name in (check.id, _name(check))}
    return [
        Check(
            f"waivers.match[{pattern}]",
            "warn",
            f'The waiver of "{pattern}" ({reason}) matches no check.',
            f"Correct or remove it; {suggest(pattern, names) or '`rolecast verify -v` lists the checks.'}",
        )
        for pattern, reason in options.waive.items()
        if not options.only and not any(may_report(check.id, pattern) for check in checks)
    ]
