"""Chooses pip's packages: those of uv.lock, or else those that the package and requirements files list."""

import re
from collections import Counter
from collections.abc import Iterable

from rolecast.checkout import offers, requirements, uv_lock
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files, Found, at
from rolecast.checkout.package import Package, applies, name_of, parse
from rolecast.checkout.project import COMPILED_BUILDS
from rolecast.checkout.python import PYPROJECT
from rolecast.checkout.requirements import RequirementsFile
from rolecast.checkout.uv_lock import UvLock

#: Requirements files by what they are for. Those for the docs, a GPU or one CI job often conflict with these.
_FOR_CODE = re.compile(r"requirements([-_./](base|common|main|requirements))?\.txt")
_FOR_DEVELOPMENT = re.compile(r"requirements[-_./]dev\.txt|dev[-_]requirements\.txt")
_FOR_BUILD = re.compile(r"requirements[-_./](build|tests?)\.txt|(build[-_]|tests?[-_/])requirements\.txt")


def choose(
    package: Package, lock: UvLock | None, python: str, from_conda: Iterable[str], draft: Draft
) -> list[Found]:
    """Returns the lines that were taken from requirements files. `from_conda` names conda's packages."""
    taken = _requirements_files(package, lock, draft)
    hashed = next((file.name for file in taken if file.has_hashes and not file.local), "")
    draft.has_hashes = bool(hashed)
    for each in package.build_requires:
        add(each, draft)
    declared = _declared(package, python, draft)
    if lock:
        _add_locked(package, lock, python, draft)
        locked = set(map(name_of, lock.entries))
        for each in (each for each in declared if name_of(each.value) not in locked):
            draft.note(
                f"{each.place}: uv.lock lacks {name_of(each.value)}, so it is not pinned. Run `uv lock`."
            )
            add(each, draft)
    elif hashed and declared:
        draft.note(f"The package's own requirements are left out: {hashed} has hashes, and they have none.")
    else:
        sources = at(package.pyproject, "tool", "uv", "sources")
        elsewhere = set(map(name_of, sources)) if isinstance(sources, dict) else set()
        for each in declared:
            if name_of(each.value) in elsewhere:
                draft.note(
                    f"{each.place}: {each.value} is left out, since tool.uv.sources has it and no uv.lock."
                )
            else:
                add(each, draft)
    for file in taken:
        _add_file(file, hashed, draft)
    lines = [line for file in taken for line in [*file.packages, *file.options]]
    listed = [*draft.lists.get("install_deps_pip", ()), *(line.value for line in lines)]
    # The tests of a package run in the Python that builds it. Others may as well use conda's.
    listed += [] if package.exists else list(from_conda)
    if "pytest" not in map(name_of, listed) and (place := _sign_of_pytest(package)):
        draft.add("install_deps_pip", "pytest", f"for the tests; {place}")
    return lines


def _declared(package: Package, python: str, draft: Draft) -> list[Found]:
    """Returns the package's dependencies, and those of its extras and groups for development."""
    groups = package.in_groups(package.for_development(package.groups))
    extras = dict.fromkeys(package.for_development(package.extras))
    waiting = [*package.dependencies, *(each for name in extras for each in package.extras[name])]
    waiting += [each for group in groups.values() for each in group]
    found = []
    for each in waiting:
        if not applies(each.value, python, offers.machine()):
            continue
        if name_of(each.value) != package.name:
            found.append(each)
        elif own := parse(each.value):  # as in NAME[test]; the project itself is not installed
            for name in sorted(set(map(name_of, own.extras)) - extras.keys()):
                extras[name] = None
                waiting += package.extras.get(name, [])
    for kind, names, taken in (
        ("extras", package.extras, extras),
        ("dependency groups", package.groups, groups),
    ):
        if others := [name for name in names if name not in taken]:
            draft.note(
                f"These {kind} are left out, as not for tests or development: {', '.join(others[:30])}."
            )
    if at(package.pyproject, "tool", "poetry", "dependencies") or at(
        package.pyproject, "tool", "poetry", "group"
    ):
        draft.note(f"The dependencies in {PYPROJECT}'s tool.poetry are left out: pip cannot read them.")
    if found or package.exists:
        draft.use(PYPROJECT, "setup.py")
    return found


def _add_locked(package: Package, lock: UvLock, python: str, draft: Draft) -> None:
    draft.use(uv_lock.FILE, PYPROJECT)
    required = str(at(package.pyproject, "tool", "uv", "required-version") or "").replace(" ", "")
    draft.add("conda_env_packages", "uv" + required * bool(re.fullmatch(r">=[\d.]+", required)), uv_lock.FILE)
    indexes = Counter(filter(None, (str(at(e, "source", "registry") or "") for e in lock.entries.values())))
    pypi = next((index for index in indexes if index.startswith("https://pypi.")), "")
    main = pypi or max(indexes, key=indexes.__getitem__, default="")
    if main != pypi:
        draft.note(
            "uv.lock was not made with PyPI. Its versions are taken from the index that pip is set to."
        )
    builds = [each.value for each in package.build_requires if applies(each.value, python, offers.machine())]
    ranges = {name_of(each.name): each for each in filter(None, map(parse, builds))}
    for pin in lock.for_python(python):
        name, _, version = pin.partition("==")
        index = str(at(lock.entries, pin, "source", "registry") or main)
        if pin in ("-e .", "."):
            continue
        if version and name in ranges and not ranges[name].specifier.contains(version, prereleases=True):
            draft.note(f"uv.lock's {pin} is left out, since the build requires {ranges[name]}.")
        elif index == main:
            add(Found(pin, uv_lock.FILE), draft)
        elif "+" in version and re.fullmatch(r"https?://[^@]*", index):  # PyPI cannot have such a version
            draft.add("install_deps_pip_extra_indexes", index, f"uv.lock takes {name} from it")
            add(Found(pin, uv_lock.FILE), draft)
        else:
            draft.note(
                f"uv.lock's {pin} is left out: it comes from {index}, and PyPI's may be another package."
            )
    for entry in lock.entries.values():
        if folder := at(entry, "source", "editable") or at(entry, "source", "virtual"):
            draft.use(f"{folder}/{PYPROJECT}")


def _requirements_files(package: Package, lock: UvLock | None, draft: Draft) -> list[RequirementsFile]:
    files = package.files
    is_compiled = bool(files.first(*COMPILED_BUILDS))
    has_c = any(name.endswith((".c", ".cc", ".cpp")) and name.count("/") < 2 for name in files.tree)
    is_made = has_c and files.first("configure", "Makefile")
    is_python = package.exists or not (is_compiled or is_made or "bazel" in draft.roles)
    taken = []
    for name in sorted(files.tree, key=lambda name: name != "requirements.txt"):
        if not any(pattern.fullmatch(name) for pattern in (_FOR_CODE, _FOR_DEVELOPMENT, _FOR_BUILD)):
            continue
        mention = rf"^[^#\n]*(?:[\s'\"(]|SOURCE_DIR\}}/){re.escape(name)}"
        is_named = any(files.search(build, mention) for build in (*COMPILED_BUILDS, PYPROJECT))
        if lock:
            draft.leave("uv.lock gives the versions", name)
        elif not (is_python or is_named or _FOR_BUILD.fullmatch(name)):
            draft.leave("the project is no Python package, and its build does not name the file", name)
        elif _FOR_CODE.fullmatch(name) and is_compiled and package.is_static and not is_named:
            draft.leave(f"{PYPROJECT} lists the dependencies", name)
        else:
            taken.append(requirements.read(files, name))
    return taken


def _add_file(file: RequirementsFile, hashed: str, draft: Draft) -> None:
    if hashed and not file.has_hashes:
        draft.leave(f"{hashed} has hashes, so pip wants them for all", file.name)
        return
    draft.use(*file.names)
    if not file.local:
        draft.add("install_deps_pip_requirements", draft.path_to(file.name), "in the checkout")
        return
    for each in file.packages:
        add(each, draft)
    for line in [*file.local, *file.options]:
        draft.note(
            f'{line.place}: "{line.value}" is left out, since {file.name} needs the checkout and was not '
            "taken whole."
        )


def add(requirement: Found, draft: Draft) -> None:
    """Adds a requirement, or notes why it cannot be added."""
    text, place = requirement.value, requirement.place
    if not requirements.is_installable(text):
        draft.note(f'{place}: pip cannot install "{text}" without the checkout, so it is left out.')
    elif "@" in text.partition("://")[2].partition("/")[0].removeprefix("git@"):
        draft.note(f"{place}: a URL with a login is left out.")
    else:
        draft.add("install_deps_pip", text, place)


def _sign_of_pytest(package: Package) -> str | None:
    """Returns a place that shows the project's tests to need pytest."""
    files = package.files
    if at(package.pyproject, "tool", "pytest") is not None:
        return f"{PYPROJECT} configures it"
    near = [
        name for name in files.tree if re.fullmatch(r"((python/|src/)?test\w*/((python|unit)/)?)?[^/]+", name)
    ]
    for name in near:
        if re.search(r"(^|/)(\.?pytest\.(ini|toml)|conftest\.py)$", name):
            return name
    candidates = re.compile(r"(^|/)(meson\.build|CMakeLists\.txt|Makefile\.am|test_\w*\.py|\w*_test\.py)$")
    return next(
        filter(None, (_pytest_in(files, name) for name in [*filter(candidates.search, near)][:50])), None
    )


def _pytest_in(files: Files, name: str) -> str | None:
    found = files.search(name, r"^[^#\n]*?\bpytest\b")
    if not (found or files.search(name, r"unittest|__main__")):
        found = files.search(name, r"^def test_")
    return found.place if found else None
