"""`rolecast init --try`: completes a draft by running it, and says how that ended."""

import textwrap
from pathlib import Path

from rolecast import api
from rolecast.atomic import write_file
from rolecast.checkout.draft import Draft, printable
from rolecast.cli import build_options
from rolecast.cli.display import Display
from rolecast.cli.outcome import Outcome, show, show_error
from rolecast.errors import CheckError
from rolecast.explain.findings import explain_text
from rolecast.fit.needs import Failure
from rolecast.fit.search import Fit, fit_by_trying

_SHOWN_LINES = 20
#: The causes which show that a step downloads.
_DOWNLOADS = ("network-no-dns", "network-unreachable", "cmake-download-failed")


def run(draft: Draft, spec: Path) -> Outcome:
    """Adds to the spec what its configure step lacks. Once that passes, verifies and tags the image."""

    def save(draft: Draft) -> None:
        write_file(spec, [draft.as_yaml().encode()])

    if not draft.run:
        return _no_fit(CheckError("there is no configure step to try", f"add one to verify.run in {spec}."))
    with Display(show_steps=False, show_tasks=False) as display:
        display.say(f"building {spec}, to run: {printable('; '.join(draft.run))}")
        fit = fit_by_trying(draft, spec, save, display)
    if fit.failure:
        outcome = _no_fit(_note_failure(fit, fit.failure))
        save(fit.draft)
    else:
        show("the configure step passes" + f", with {', '.join(map(str, fit.kept))}" * bool(fit.kept))
        with Display(show_steps=False) as display:
            outcome = build_options.outcome(api.build(spec, reporter=display), "")
    added = [{"variable": each.variable, "packages": each.packages} for each in fit.kept]
    return Outcome(outcome.status, {**outcome.document, "added": added, "notes": fit.draft.notes})


def _no_fit(error: CheckError) -> Outcome:
    show_error(error.message, error.hint)
    return Outcome(error.exit_status, {"error": error.to_json()})


def _note_failure(fit: Fit, failure: Failure) -> CheckError:
    """Shows the step's error, notes in the draft what is still wrong, and returns that as an error."""
    lines = [printable(line.expandtabs()) for line in textwrap.dedent(failure.error).splitlines()]
    show("\n".join([f"$ {printable(failure.command)}", *(f"> {line}" for line in lines[:_SHOWN_LINES])]))
    findings = explain_text(failure.output, family="debian")
    if any(finding.id in _DOWNLOADS for finding in findings):
        fit.draft.run.clear()
        message = "the configure step needs the network, so verify.run is left empty and no fit is claimed"
        hint = "if an option turns the download off, add the command to verify.run with that option."
    else:
        message = f"the configure step still fails: {findings[0].cause if findings else ' '.join(lines[:2])}"
        hints = [findings[0].fix] if findings else []
        hints += [f"These did not help: {', '.join(map(str, fit.dropped))}."] * bool(fit.dropped)
        hint = "\n".join([*hints, "Edit the spec; `rolecast build` tags the image once the step passes."])
    fit.draft.note(message)
    return CheckError(printable(message), hint)
