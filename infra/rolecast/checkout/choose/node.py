"""Chooses the version of Node.js."""

import re

import nodesemver

from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files, Found, at

FILE = "package.json"
_LONGEST_RANGE = 200


def choose(files: Files, draft: Draft) -> None:
    """Adds Node.js if package.json names a version, or is all that the checkout has."""
    if not files.first(FILE):
        return
    if engine := at(files.json(FILE), "engines", "node"):
        wanted = Found(str(engine), files.place_of(FILE, "node"))
    elif (name := files.first(".nvmrc", ".node-version")) and (lines := files.lines(name)):
        wanted = Found(lines[0].value.partition(".")[0], lines[0].place)
        draft.use(name)
    elif draft.run or "bazel" in draft.roles:
        draft.leave("it names no version of Node.js, and the project has another build", FILE)
        return
    else:
        wanted = Found("*", FILE)
    draft.use(FILE)
    try:
        constraint = _for_conda(wanted.value)
    except ValueError:
        constraint = ""
        draft.note(
            f'{wanted.place}: "{wanted.value[:80]}" is no range of versions, so Node.js is the newest.'
        )
    draft.add("conda_env_packages", f"nodejs{constraint}", wanted.place)
    draft.note(
        "npm's packages need the network, so they are not installed, and verify.run has no step of npm."
    )


def _for_conda(npm_range: str) -> str:
    """Returns a range such as "^20.1 || >=22" as conda writes it."""
    if len(npm_range) > _LONGEST_RANGE:
        raise ValueError(npm_range)

    def term(operator: str, version: str) -> str:
        version = version.partition("-")[0]
        return operator + re.sub(r"(\.0)+$", "", version) if operator.strip("=") else f"=={version}"

    choices = [
        ",".join(term(each.operator, each.semver.version) for each in terms if each.operator is not None)
        for terms in nodesemver.make_range(npm_range, loose=False).set
    ]
    return "|".join(choices) if all(choices) else ""
