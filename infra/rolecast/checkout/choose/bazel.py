"""Chooses Bazel and its version."""

import re

from rolecast.checkout import offers
from rolecast.checkout.choose.refusals import ask_conda, cannot_be_had
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Found
from rolecast.checkout.project import Project

_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", ".bazelrc", ".bazelversion")


def choose(project: Project, draft: Draft, *, is_only_build: bool) -> None:
    """Adds Bazel if nothing else builds the project, or if its version or a config is named."""
    project.bazelrc_for(None).require([c for c in draft.configs if not c.startswith("rolecast_")])
    wanted = project.bazel_version
    if not (is_only_build or wanted or draft.configs):
        draft.leave("the project builds without Bazel, and names no version of it", *_FILES)
        return
    draft.use(*_FILES)
    draft.note(
        "Bazel downloads a project's dependencies, so verify.run, which is offline, has no step of it."
    )
    if wanted:
        draft.roles["bazel"] = f"{wanted.place} says {wanted.value}"
        _choose_version(wanted, draft)
    else:
        draft.roles["bazel"] = f"{project.workspace_file}; no version is named, so it is the role's default"


def _choose_version(wanted: Found, draft: Draft) -> None:
    fork, _, version = wanted.value.rpartition("/")
    is_release = re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+(rc[0-9]+)?", version)
    series = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(?:\.[x*])?|latest", version)
    if is_release and re.fullmatch(r"[A-Za-z0-9-]+", fork) and fork != "bazelbuild":
        draft.set("bazel_version", version, wanted.place)
        draft.set("bazel_source", "release", f"{wanted.place} names the fork {fork}")
        draft.set("bazel_release_url", f"https://github.com/{fork}/bazel/releases/download", wanted.place)
        return
    if not (is_release or series):
        hint = offers.ask_conda("bazel", "==0").refusal
        raise cannot_be_had("Bazel", wanted, f"name a release, such as 7.7.1. {hint}")
    constraint = f"={series[1]}" if series and series[1] else "" if series else f"=={version}"
    answer = ask_conda("bazel", constraint, draft)
    if is_release:
        draft.set("bazel_version", version, wanted.place)
        if answer.refusal:
            draft.set("bazel_source", "release", f"conda-forge lacks {version}")
            draft.note(f"Bazel {version} is the release binary, since conda-forge lacks it. {answer.refusal}")
    elif answer.refusal:
        raise cannot_be_had("Bazel", wanted, f"name a release in full, for its binary. {answer.refusal}")
    elif chosen := answer.version or constraint.lstrip("="):
        draft.set("bazel_version", chosen, f"{wanted.place} says {version}; conda-forge's newest that fits")
