"""The checks `project.run[COMMAND]`: the commands of `verify.run` succeed on a copy of the checkout."""

import io
import time
from collections.abc import Callable, Sequence

import pytest

from rolecast.explain.findings import explain_log, explain_text
from rolecast.explain.text import clean
from rolecast.masking import hide
from rolecast.runtime import SandboxHost
from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.outcomes import CheckOutcome
from rolecast.verify.project_run.commands import FailedCommand, copy_of
from rolecast.verify.report import PROJECT_RUN

_LONGEST_NAME = 60
_MOST_CAUSES = 3


def run_project(
    runtime: SandboxHost, image: ImageUnderTest, progress: Callable[[str], None]
) -> tuple[list[CheckOutcome], str]:
    """Returns an outcome for each command, and the digest of the copy, or "" if none was made.

    A command that --check leaves out still runs if a chosen one follows it, and is reported then.
    """
    options = image.options
    if options.project and not options.run and options.chooses(PROJECT_RUN):
        reason = "No command was run on the checkout: give verify.run or --run."
        return [CheckOutcome(PROJECT_RUN, pytest.skip.Exception(reason))], ""
    checks = list(zip(_ids(options.run), options.run, strict=True))
    while checks and not options.chooses(checks[-1][0]):
        checks.pop()
    if not checks:
        return [], ""
    progress("copying the checkout")
    outcomes: list[CheckOutcome] = []
    with copy_of(runtime, image.info.id, options) as copy:
        for name, command in checks:
            progress(name)
            started, failed = time.monotonic(), copy.run(command)
            fault = _fault(image, name, failed) if failed else None
            outcomes.append(CheckOutcome(name, fault, time.monotonic() - started))
            if fault:
                break
    not_run = pytest.skip.Exception(f"It was not run, since {outcomes[-1].id} failed.")
    return outcomes + [CheckOutcome(name, not_run) for name, _ in checks[len(outcomes) :]], copy.digest


def _ids(commands: Sequence[str]) -> list[str]:
    """Names each check by the start of its command. Words with a "=" would not get through --waive."""
    ids: list[str] = []
    for number, command in enumerate(commands, 1):
        words = " ".join(word for word in clean(hide(command)).split() if "=" not in word)
        name = f"{PROJECT_RUN}[{words[:_LONGEST_NAME].rstrip() or number}]"
        ids.append(f"{name[:-1]} #{number}]" if name in ids else name)
    return ids


def _fault(image: ImageUnderTest, name: str, failed: FailedCommand) -> Fault:
    run = Run(failed.command, failed.status, failed.output)
    start = f"`{name.removeprefix(PROJECT_RUN)[1:-1]}`"
    if failed.stopped:
        fix = "See whether it waits for a lock or the network. `rolecast verify --timeout` gives it longer."
        return Fault(f"{start} timed out: it {failed.stopped}.", fix, run)
    start += f" ends with status {failed.status}"
    if findings := explain_text(failed.output, None, image.family)[:_MOST_CAUSES]:
        causes, fixes = (
            dict.fromkeys(texts) for texts in zip(*((f.cause, f.fix) for f in findings), strict=True)
        )
        return Fault(f"{start}. {' '.join(causes)}", " ".join(fixes), run)
    error = explain_log(io.BytesIO(failed.output.encode())).first_error
    line = error.text if error else clean(failed.output).strip().rpartition("\n")[2][:400]
    who = "" if image.is_host else ", for a uid with no passwd entry"
    fix = f"Add to {image.noun} what the output asks for. "
    fix += f"The command runs offline{who}, without what git ignores."
    return Fault(f"{start}: {line}" if line else f"{start}, and prints nothing.", fix, run)
