"""Confirms, inside the image, that an earlier image's passes still hold. Files alone cannot show that."""

import posixpath
import re
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from rolecast.cache.inputs import digest
from rolecast.cache.results import Survey
from rolecast.verify.reuse.rule import Edit, is_tool_variable, paths_in, slow_groups_reading
from rolecast.verify.sources import package_files

if TYPE_CHECKING:
    from rolecast.verify.harness.image import ImageUnderTest

#: They differ from one command or container to the next.
_VOLATILE = ("PWD", "OLDPWD", "HOSTNAME", "_")
#: Files that may pass a folder on to a tool.
_SETTINGS = "/etc/bazel.bazelrc /etc/bazel.bazelrc.d/* /etc/ld.so.conf /etc/ld.so.conf.d/* /etc/ccache.conf"
#: Only the checks of Python use them.
_PYTHON_TOOLS = ("pip", "pip3", "python3-config", "cython", "virtualenv", "wheel", "auditwheel", "pytest")


class Candidate(Struct, frozen=True):
    """An earlier image's passes that the changed files leave untouched."""

    checks: Sequence[str]
    survey: Survey
    edit: Edit


def reusable_checks(image: "ImageUnderTest", candidates: Sequence[Candidate]) -> tuple[Sequence[str], Survey]:
    """Returns the checks of the first candidate that holds, and the image's own survey."""
    survey = _survey_of(image)
    read: set[str] = set()
    for candidate in candidates:
        old, new, edit = candidate.survey.variables, survey.variables, candidate.edit
        changed = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        if survey.tools != candidate.survey.tools or any(map(is_tool_variable, changed)) or changed & read:
            continue
        if not edit.only_variables and (_variables_reach(image, edit) or _tools_reach(image, edit)):
            continue
        unread = set(candidate.survey.unread if edit.only_variables else ())
        if _may_be_read(image, changed - unread):
            read |= changed - unread
            continue
        stale, imports = slow_groups_reading(changed), candidate.survey.imports
        if imports and (edit.touches_modules(imports) or _adds_plugin(image, edit)):
            stale.add("framework")
        checks = [check for check in candidate.checks if check.partition(".")[0] not in stale]
        return checks, structs.replace(survey, unread=sorted(unread | changed), imports=imports)
    return (), survey


def _survey_of(image: "ImageUnderTest") -> Survey:
    views = image.views()
    tools = [(t.name, t.path, t.real, t.answer.status, t.answer.output) for t in image.tools.values()]
    promises = [(role.name, role.tools, role.features, role.library_path) for role in image.provisions]
    contexts = [(view.commands, view.umask, view.limits, view.complete, view.run.stderr) for view in views]
    environments = [image.env, *(view.env for view in views)]
    names = {name for env in environments for name in env if name not in _VOLATILE}
    return Survey(
        digest([tools, [promise for promise in promises if any(promise[1:])], contexts]),
        {name: digest([env.get(name) for env in environments]) for name in sorted(names)},
    )


def _may_be_read(image: "ImageUnderTest", variables: Collection[str]) -> bool:
    """Returns whether a check or a file of the image names one of the variables, or the search fails."""
    if not variables:
        return False
    word = re.compile(rf"\b({'|'.join(map(re.escape, variables))})\b".encode())
    checks = package_files(Path(__file__).parents[1])
    # The variables that the frameworks' checks name concern only them: see `slow_groups_reading`.
    if any(word.search(code) for name, code in checks.items() if "framework" not in name):
        return True
    # A program may put a name together from its start, as in TEAM_$key or TEAM_%s.
    starts = {name[: end.end()] for name in variables for end in re.finditer(r"(?<=[^_])_", name)}
    shortest = {re.sub(r"(?<=[^_]_).*", "", name) for name in variables}
    in_text = [rf"\b{each}\b" for each in (*variables, *starts)]
    in_others = [*variables, *(f"{start}[%{{$]" for start in starts)]  # linkers, Go and Rust join strings
    return not image.probe("readers", *map("\n".join, (shortest, in_text, in_others))).ok


def _adds_plugin(image: "ImageUnderTest", edit: Edit) -> bool:
    """Returns whether a changed Python package has an entry point that a framework or setuptools loads."""
    lists = [f"{path}/entry_points.txt" for path in edit.packages if path.endswith("-info")]
    files = f'for file in {shlex.join(lists)}; do [ ! -f "$file" ] || set -- "$@" "$file"; done'
    search = "grep -qE '^.(torch|triton|jax|distutils|setuptools).*]' /dev/null"
    return bool(lists) and image.run(f'{files}; {search} "$@"').status != 1


def _variables_reach(image: "ImageUnderTest", edit: Edit) -> bool:
    """Returns whether a path in any variable leads to something that the edit changed."""
    named = {
        (name, PurePosixPath(path))
        for env in (image.env, *(view.env for view in image.views()))
        for name, value in env.items()
        if name not in _VOLATILE
        for path in paths_in(value)
    }
    # A path that does not exist cannot be resolved whole, so each of its folders is.
    starts = {str(start) for _, path in named for start in (path, *path.parents)}
    real = image.resolve(*starts)
    return real.keys() != starts or any(
        edit.affects(name, posixpath.normpath(real[str(start)] / path.relative_to(start)))
        for name, path in named
        for start in (path, *path.parents)
    )


def _tools_reach(image: "ImageUnderTest", edit: Edit) -> bool:
    """Returns whether a tool lies in a changed place, or a wrapper or a settings file names one."""
    programs = image.helpers | {name: tool.real for name, tool in image.tools.items()}
    paths = sorted({path for name, path in programs.items() if name not in _PYTHON_TOOLS})
    if any(place in path for place in edit.places for path in paths):
        return True
    patterns = [*map(_pattern_of, edit.places)]
    # A new program's name as a word, outside comments.
    word = "^[[:space:]]*([^#[:space:]].*[^[:alnum:]_-])?{}([^[:alnum:]_-]|$)"
    patterns += [word.format(_pattern_of(name)) for name in edit.new_programs]
    patterns += ["^#!.*python", "^.{3}exec. .*python"] if "python packages" in edit.kinds else []
    if not patterns:
        return False
    # -I passes over compiled programs, and leaves the wrappers.
    files = f'for file in {shlex.join(paths)} {_SETTINGS}; do [ ! -f "$file" ] || set -- "$@" "$file"; done'
    search = shlex.join(["grep", "-lIE", *(f"-e{pattern}" for pattern in patterns)])
    return image.run(f'{files}; {search} /dev/null "$@"').status != 1


def _pattern_of(text: str) -> str:
    return re.sub(r"[][.+*?(){}|^$\\]", ".", text)
