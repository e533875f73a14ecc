"""Chooses the version of Python."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from rolecast.checkout import offers
from rolecast.checkout.choose.refusals import ask_conda, cannot_be_had
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Found
from rolecast.checkout.project import Project
from rolecast.checkout.python import Limit
from rolecast.checkout.uv_lock import UvLock
from rolecast.checkout.versions import minor, numbers
from rolecast.errors import UsageError

_HINT = f"these can be had: {', '.join(sorted(offers.PYTHONS, key=numbers))}."


def choose(project: Project, lock: UvLock | None, in_conda: Found | None, draft: Draft) -> str:
    """Returns the version that the image will have. `in_conda` is the conda environment's constraint."""
    needs = project.python
    hermetic = project.bazelrc_for(None).variables(list(draft.configs)).get("HERMETIC_PYTHON_VERSION")
    in_rc = [Found(minor(hermetic.value), hermetic.source)] if hermetic and minor(hermetic.value) else []
    for each in needs.others:
        draft.note(f'{each.place}: "{each.value}" is no version of CPython, and is left out.')
    if pinned := [each for each in needs.pinned or in_rc if each.value != "3"]:
        chosen = _pinned(pinned, needs.limits, draft)
    else:
        chosen = _in_range(_with_conda(needs.limits, in_conda), lock, draft)
    draft.set("install_deps_python", chosen.value, chosen.place)
    if lock and (lacking := lock.without_wheels(chosen.value)):
        draft.note(f"uv.lock has no wheel of {lacking[0]} for Python {chosen.value}, so pip will compile it.")
    return chosen.value


def _pinned(pinned: list[Found], limits: list[Limit], draft: Draft) -> Found:
    first, *others = pinned
    for limit in limits:
        if not limit.allows(first.value):
            raise UsageError(
                f"{first.place} asks for Python {first.value}, and {limit.place} for {limit.text}",
                "change one of them.",
            )
    for each in others:
        if numbers(each.value) < (3, 8):
            draft.note(f"{each.place}: Python {each.value} is older than 3.8, and is left out.")
        elif minor(each.value) != minor(first.value):
            draft.add("install_deps_extra_pythons", minor(each.value), each.place)
    return _installable(first, draft)


def _with_conda(limits: list[Limit], wanted: Found | None) -> list[Limit]:
    """Returns the limits, and the conda environment's too if a Python meets them all."""
    if not wanted:
        return limits
    series = re.fullmatch(r"=*\s*(3\.\d+)(\.[\d*]+|\*)?([ =].*)?", wanted.value)
    try:
        allowed = SpecifierSet(f"=={series[1]}.*" if series else wanted.value)
    except InvalidSpecifier:
        return limits
    both = [*limits, Limit((allowed,), wanted.value, wanted.place)]
    return both if any(all(limit.allows(version) for limit in both) for version in offers.PYTHONS) else limits


def _in_range(limits: list[Limit], lock: UvLock | None, draft: Draft) -> Found:
    why = "; ".join(f"{limit.place} allows {limit.text}" for limit in limits)
    fitting = [version for version in offers.PYTHONS if all(limit.allows(version) for limit in limits)]
    if lock and fitting and (lacking := lock.without_wheels(fitting[0])):
        why = f"uv.lock has no wheel of {lacking[0]} for Python {fitting[0]}"
        fitting.sort(key=lambda version: bool(lock.without_wheels(version)))
    for version in fitting:
        if version == offers.BASE_PYTHON or not ask_conda("python", f"={version}", draft).refusal:
            return Found(version, why)
    if exact := next(filter(None, (limit.exact_version for limit in limits)), None):
        return _installable(exact, draft)
    hint = offers.ask_conda("python", f"={fitting[0]}").refusal if fitting else _HINT
    raise UsageError(f"no Python that can be had fits: {why}", hint)


def _installable(wanted: Found, draft: Draft) -> Found:
    """Returns the version to ask the role for, with its comment."""
    if numbers(wanted.value) < (3, 8):
        raise cannot_be_had("Python", wanted, _HINT)
    if wanted.value == offers.BASE_PYTHON or not ask_conda("python", f"={wanted.value}", draft).refusal:
        return wanted
    series = minor(wanted.value)
    if series != offers.BASE_PYTHON and (refusal := ask_conda("python", f"={series}", draft).refusal):
        raise cannot_be_had("Python", wanted, refusal)
    draft.note(f"{wanted.place} says {wanted.value}, which conda-forge lacks, so Python is another {series}.")
    return Found(series, wanted.place)
