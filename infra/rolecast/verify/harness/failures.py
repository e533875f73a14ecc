"""Runs a check's script in the image and, if it fails, works out the cause."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace

from rolecast.explain.findings import explain_text
from rolecast.explain.text import clean
from rolecast.verify.harness.executor import ROOT, SAMPLES, SCRATCH, Run, RunContext
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.image_faults import obstacle_for, skip_if_confined
from rolecast.verify.harness.tools import program_in

#: Never suspected of breaking a script: without them it would run other programs, or none.
_NEVER_UNSET = ("PATH", "CC", "CXX")


def require(
    image: ImageUnderTest,
    script: str,
    context: RunContext = ROOT,
    *,
    prints: str = "",
    accept: Callable[[Run], bool] = lambda run: run.ok,
    facts: Mapping[str, str] | None = None,
    folder: str = "",
    timeout_factor: float = 1,
) -> Run:
    """Runs a script and returns the run. Raises a Fault if it fails or does not print the text `prints`.

    A failed script is run again with variables of the image unset, to find out whether one of them breaks it.
    That is skipped if the caller gives a `folder`, since the first run may have changed its files.
    """

    def attempt(*unset: str) -> Run:
        prefix = f"unset {' '.join(unset)}; " if unset else ""
        return image.run(prefix + script, context, folder=folder, timeout_factor=timeout_factor)

    def passed(run: Run) -> bool:
        return not run.timed_out and accept(run) and prints in run.stdout

    if passed(run := attempt()):
        return run
    skip_if_confined(image, run)
    fault = diagnose(image, run, facts)
    suspects = [
        name for name in image.env if name.isidentifier() and name not in (*_NEVER_UNSET, *image.redirects)
    ]
    if folder or run.timed_out or not suspects or not passed(attempt(*suspects)):
        raise fault
    while len(suspects) > 1:
        first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        suspects = first if passed(attempt(*first)) else second
    name = suspects[0]
    if not passed(attempt(name)):
        raise fault
    cause = f"{name}={shlex.quote(image.env[name])} breaks it: it works once {name} is unset."
    known = bool(explain_text(run.output, facts, image.family))
    fix = f"Correct {name} in {image.env_source}, or remove it."
    raise Fault(f"{cause} {fault.cause}", f"{fix} {fault.fix}" if known else fix, run, subject=name)


def diagnose(image: ImageUnderTest, run: Run, facts: Mapping[str, str] | None = None) -> Fault:
    """Returns the most specific Fault for a failed command. `facts` fill the placeholders in known causes."""
    program = _program(image, run)
    if run.timed_out:
        running = ", ".join(name for name in run.stuck if name != "sh")
        return Fault(
            f"{program} hangs: it timed out{f', with {running} still running' if running else ''}.",
            "See whether that is a wrapper which waits for input, a lock or the network. "
            "On a slow machine, raise --timeout.",
            run,
        )
    if obstacle := obstacle_for(image, run):
        return replace(obstacle, run=run, optional=False)
    if findings := explain_text(_library_options(image, run) + run.output, facts, image.family):
        return Fault(findings[0].cause, findings[0].fix, run)
    if run.ok:
        return Fault(
            f"`{run.command.replace(f'{SAMPLES}/', '')}` gives the wrong result: {_key_line(run)}",
            f"See whether {program} is the real tool, and what its configuration adds.",
            run,
        )
    return Fault(
        f"{program} fails: {_key_line(run)}", f"Mend what the output names, or reinstall {program}.", run
    )


def _library_options(image: ImageUnderTest, run: Run) -> str:
    """Returns a line for each -stdlib of the command. clang's errors do not say which library it wanted."""
    command = re.sub(r"\$(\w+)", lambda use: image.env.get(use[1], ""), run.command)
    return "".join(f"{option}\n" for option in re.findall(r"-stdlib=\S+", command))


def _program(image: ImageUnderTest, run: Run) -> str:
    """Returns the path of the script's first program, or its name if the path is not known."""
    word = next((word for word in run.command.split() if "=" not in word), "").strip("'\"")
    name = program_in(image.env.get(word[1:], word)) if word.startswith("$") else word
    return image.tools[name].path if name in image.tools else name


def _key_line(run: Run) -> str:
    """Returns the line of output that most likely says what went wrong, without temporary folders' names."""
    lines = [line.strip() for line in clean(f"{run.stderr}\n{run.stdout}").splitlines() if line.strip()]
    complaint = re.compile(
        r"error\b|fatal|cannot|can't|not found|no such|denied|undefined|unable", re.IGNORECASE
    )
    silent = f"it prints nothing, and ends with status {run.status}."
    index = next((n for n, line in enumerate(lines) if complaint.search(line)), len(lines) - 1)
    line = " ".join(lines[index : index + (2 if lines[index].endswith(":") else 1)]) if lines else silent
    return re.sub(rf"{re.escape(SCRATCH)}/(samples|work/\d+)/", "", line)[:300]
