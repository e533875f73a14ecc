"""Chooses the compilers that a checkout names. GCC is in every image."""

import re
from collections.abc import Sequence

from rolecast.checkout import bazel, offers
from rolecast.checkout.bazelrc import Setting
from rolecast.checkout.choose.refusals import ask_conda, cannot_be_had
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Found
from rolecast.checkout.project import Project
from rolecast.checkout.versions import clang_in, gcc_in


def choose(project: Project, draft: Draft) -> None:
    """Adds what the bazelrc files name: for this build, or else in another config for this machine."""
    rc, configs = project.bazelrc_for(None), list(draft.configs)
    variables, optional = rc.variables(configs), []
    if "bazel" in draft.roles:
        optional = _named(bazel.optional_settings(rc, offers.architecture()))
        if llvm := variables.get("LLVM_VERSION"):
            optional.insert(0, Found(f"clang-{llvm.value}", llvm.source))
        if reason := bazel.downloaded_compiler(variables, project.registered_toolchain):
            draft.note(
                f"{reason.place}: Bazel will download its own C++ compiler, and leave the image's unused."
            )
    add(_named(rc.settings(configs)), draft, optional)
    if package := project.cmake.packages.get("IntelSYCL"):
        draft.roles["oneAPI"] = package.place
    elif bazel.is_on(variables, "SYCL_BUILD_HERMETIC"):
        draft.note(
            f"{variables['SYCL_BUILD_HERMETIC'].source}: Bazel downloads oneAPI, so none is installed."
        )
    elif bazel.is_on(variables, "TF_NEED_SYCL"):
        draft.roles["oneAPI"] = variables["TF_NEED_SYCL"].source
    for problem in rc.problems(configs):
        draft.note(f"{problem.place}: {problem.text}. {problem.fix}")


def add(needed: Sequence[Found], draft: Draft, optional: Sequence[Found] = ()) -> None:
    """Adds the compilers of these names or paths. An optional one counts if it is a clang that can be had."""
    usable = [each for each in optional if int(clang_in(each.value) or 0) >= offers.OLDEST_CLANG]
    if named := next((each for each in [*needed, *usable] if clang_in(each.value)), None):
        _add_clang(named, named in needed, draft)
    for each in needed:
        if re.search(r"(^|/)clang(\+\+)?$", each.value):
            draft.roles.setdefault("clang-17", f"{each.place} names clang")
        elif (gcc := gcc_in(each.value)) in offers.BASE_GCCS:
            draft.add("install_deps_packages", f"g++-{gcc}", each.place)
        elif gcc:
            raise cannot_be_had("GCC", Found(gcc, each.place), f"Debian has {', '.join(offers.BASE_GCCS)}.")


def _add_clang(named: Found, is_needed: bool, draft: Draft) -> None:
    wanted = Found(clang_in(named.value), named.place)
    draft.roles["clang-17"] = f"{named.place} names clang {wanted.value}"
    draft.set("clang_version", wanted.value, named.place)
    if wanted.value in offers.BASE_CLANGS:
        return
    if int(wanted.value) < offers.OLDEST_CLANG:
        hint = f"clang {offers.OLDEST_CLANG} and later can; Debian has {', '.join(offers.BASE_CLANGS)}."
        raise cannot_be_had("clang", wanted, hint)
    if named.value.startswith("/usr/") and is_needed:
        draft.set("clang_source", "llvm", f"Debian lacks it, and LLVM's packages have {named.value}")
    elif refusal := ask_conda("clang", f"={wanted.value}", draft).refusal:
        raise cannot_be_had("clang", wanted, refusal)
    else:
        draft.set("clang_source", "conda", f"Debian lacks clang {wanted.value}")


def _named(settings: Sequence[Setting]) -> list[Found]:
    return [Found(each.value, each.source) for each in settings if bazel.COMPILERS.fullmatch(each.name)]
