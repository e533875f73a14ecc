"""Runs a check's script in the image and, if it fails, works out the cause."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rolecast.explain.findings import explain_text
from rolecast.explain.text import clean
from rolecast.verify.harness.blame import blame_variables
from rolecast.verify.harness.executor import ROOT, SAMPLES, SCRATCH, Run, RunContext
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.image_faults import obstacle_for, skip_if_confined
from rolecast.verify.harness.tools import program_in

#: Commands with which a script prepares for the tool that it is about.
_PREPARING = ("[", "cp", "echo", "export", "unset")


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
    compilers: Sequence[str] = (),
    explain: Callable[[Run], Fault] | None = None,
) -> Run:
    """Runs a script and returns the run. Raises a Fault if it fails or does not print the text `prints`.

    A failed script is run again without variables, to find out whether one of them breaks it. CC and CXX stay
    unless they are in `compilers`. That is skipped if the caller gives a `folder`, since the first run may
    have changed its files. `explain` replaces `diagnose`.
    """

    def attempt(before: str = "") -> Run:
        return image.run(before + script, context, folder=folder, timeout_factor=timeout_factor)

    def passed(run: Run) -> bool:
        return not run.timed_out and accept(run) and prints in run.stdout

    if passed(run := attempt()):
        return run
    skip_if_confined(image, run)
    fault = explain(run) if explain else diagnose(image, run, facts)
    if folder or run.timed_out:
        raise fault
    raise blame_variables(image, fault, lambda before: passed(attempt(before)), compilers)


def diagnose(image: ImageUnderTest, run: Run, facts: Mapping[str, str] | None = None) -> Fault:
    """Returns the most specific Fault for a failed command. `facts` fill the placeholders in known causes."""
    program, cause_id = _program(image, run), ""
    if run.timed_out:
        running = ", ".join(name for name in run.stuck if name != "sh")
        cause = f"{program} hangs: it timed out{f', with {running} still running' if running else ''}."
        fix = "See whether that is a wrapper which waits for input, a lock or the network. "
        fix += "On a slow machine, raise --timeout."
    elif obstacle := obstacle_for(image, run):
        return replace(obstacle, run=run, optional=False)
    elif findings := explain_text(_library_options(image, run) + run.output, facts, image.family):
        cause, fix, cause_id = findings[0].cause, findings[0].fix, findings[0].id
    elif run.ok:
        cause = f"`{run.command.replace(f'{SAMPLES}/', '')}` gives the wrong result: {_key_line(run)}"
        fix = f"See whether {program} is the real tool, and what its configuration adds."
    else:
        cause, fix = (
            f"{program} fails: {_key_line(run)}",
            f"Mend what the output names, or reinstall {program}.",
        )
    # Callers add to the cause, and the faults still have this one in common.
    return Fault(cause, fix, run, roots=(cause,), cause_id=cause_id)


def _library_options(image: ImageUnderTest, run: Run) -> str:
    """Returns a line for each -stdlib of the command. clang's errors do not say which library it wanted."""
    command = re.sub(r"\$(\w+)", lambda use: image.env.get(use[1], ""), run.command)
    return "".join(f"{option}\n" for option in re.findall(r"-stdlib=\S+", command))


def _program(image: ImageUnderTest, run: Run) -> str:
    """Returns the path of the first tool that a script runs, or else the name of its first program."""
    words = [word.strip("'\"") for word in run.command.split() if "=" not in word]
    names = [program_in(image.env.get(word[1:], word)) if word.startswith("$") else word for word in words]
    if names and names[0] in _PREPARING:
        names = [name for name in names if name in image.tools or name in image.helpers] or names
    name = "".join(names[:1])
    return image.tools[name].path if name in image.tools else name


def _key_line(run: Run) -> str:
    """Returns the line of output that most likely says what went wrong, without temporary folders' names."""
    lines = [line.strip() for line in clean(f"{run.stderr}\n{run.stdout}").splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("terminate called after")] or lines
    if "Traceback (most recent call last):" in lines:
        # The frames quote source lines, and a failed build's own output follows the exception.
        raised = [n for n, line in enumerate(lines) if re.match(r"[\w.]+(Error|Exception)\b.*:( |$)", line)]
        lines = lines[raised[-1] :] if raised else lines
        lines = [line for line in lines if re.search(r"\b(error|fatal) ?:", line)] or lines
    complaint = re.compile(
        r"error\b|fatal|cannot|can't|not found|no such|denied|undefined|unable|what\(\):", re.IGNORECASE
    )
    silent = f"it prints nothing, and ends with status {run.status}."
    index = next((n for n, line in enumerate(lines) if complaint.search(line)), len(lines) - 1)
    line = " ".join(lines[index : index + (2 if lines[index].endswith(":") else 1)]) if lines else silent
    return re.sub(rf"{re.escape(SCRATCH)}/(samples|work/\d+)/", "", line)[:300]
