"""Adds packages to a draft, one guess at a time, until its configure step passes."""

import copy
import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from rolecast.build.commands import building
from rolecast.build.options import BuildOptions
from rolecast.build.progress import Reporter
from rolecast.checkout.draft import SUITE, Draft, printable
from rolecast.errors import StepError
from rolecast.fit.needs import Failure, Need
from rolecast.fit.providers import APT, Addition, Providers
from rolecast.fit.trial import Trials
from rolecast.spec import find_target

#: The search ends after this many wrong guesses about one failure, or this many right ones in all.
_MOST_GUESSES, _MOST_ADDITIONS = 6, 60

Guesser = Callable[[Failure], Iterator[tuple[Need, Addition]]]
#: Builds a draft and runs its step. Returns None if that passes.
Attempt = Callable[[Draft], Failure | None]


@dataclass
class Fit:
    """What the search has found."""

    draft: Draft
    #: How the configure step fails in the draft's image. None if it passes.
    failure: Failure | None
    #: The additions that helped.
    kept: list[Addition] = field(default_factory=list)
    #: The guesses that did not help with `failure`.
    dropped: list[Addition] = field(default_factory=list)


def fit_by_trying(draft: Draft, spec: Path, save: Callable[[Draft], None], reporter: Reporter) -> Fit:
    """Builds the draft, which `save` writes to the file `spec`, and adds to it what its checkout lacks."""
    with building(find_target(spec), BuildOptions(), reporter) as builder, ExitStack() as images:
        trials = Trials(builder, spec, images)
        fit = Fit(draft, trials.run(reporter))
        if fit.failure:
            providers = Providers(trials.mirror(), SUITE, builder.platform, reporter.say)

            def attempt(guess: Draft) -> Failure | None:
                save(guess)
                return trials.run(reporter)

            try:
                search(
                    fit, lambda failure: guesses(failure, providers, trials.installed), attempt, reporter.say
                )
            finally:
                save(fit.draft)  # also after an interruption, no unproved guess stays
    return fit


def search(fit: Fit, guess: Guesser, attempt: Attempt, say: Callable[[str], None]) -> None:
    """Gets past one failure after another, until none is left or no guess helps."""
    while fit.failure and len(fit.kept) < _MOST_ADDITIONS:
        if not _get_past(fit, fit.failure, guess, attempt, say):
            return


def _get_past(
    fit: Fit, failure: Failure, guess: Guesser, attempt: Attempt, say: Callable[[str], None]
) -> bool:
    """Tries the guesses about a failure in turn, and keeps the fewest that get past it.

    One error may be about several needs. So a guess that meets its need stays while the others are tried.
    """
    fit.dropped = []
    held: dict[Need, Addition] = {}

    def outcome_with(additions: dict[Need, Addition]) -> Failure | None:
        try:
            return attempt(_with(fit.draft, additions))
        except StepError:  # they cannot be installed
            return failure

    fresh = (
        each for each in guess(failure) if each[0] not in held and each[1] not in (*fit.kept, *fit.dropped)
    )
    for need, addition in itertools.islice(fresh, _MOST_GUESSES):
        say(printable(f"trying {addition}, for {need}"))
        after = outcome_with(held | {need: addition})
        is_met = not (after and after.lacks(need))
        if is_met and _signature(after) != failure.signature:
            needed = held | {need: addition}
            for doubtful in held:
                fewer = {each: needed[each] for each in needed if each != doubtful}
                needed = fewer if _signature(outcome_with(fewer)) == _signature(after) else needed
            fit.draft, fit.failure = _with(fit.draft, needed), after
            fit.kept += needed.values()
            return True
        if is_met and need.kind != "word":
            held[need] = addition
        fit.dropped.append(addition)
    return False


def _signature(failure: Failure | None) -> object:
    return failure and failure.signature


def _with(draft: Draft, additions: dict[Need, Addition]) -> Draft:
    draft = copy.deepcopy(draft)
    for need, addition in additions.items():
        for package in addition.packages:
            draft.add(addition.variable, package, f"the configure step failed without {need}")
    return draft


def guesses(failure: Failure, providers: Providers, installed: set[str]) -> Iterator[tuple[Need, Addition]]:
    """Yields what may meet each need. conda-forge is for what Debian lacks, or has in too old a version."""
    for need in failure.needs:
        new = (
            each
            for each in providers.from_debian(need)
            if not (each.variable == APT and installed.issuperset(each.packages))
        )
        for addition in itertools.chain(new, providers.from_conda(need)):
            yield need, addition
