"""Finds the variables that break a command, by running it again without them."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.image import ImageUnderTest

#: Without them a script would run other programs, or none, or not find its own folder.
_NEVER_UNSET = ("PATH", "CC", "CXX", "PWD")
#: Variables that say where something is installed. A command often needs them.
_PLACES = re.compile(r"\w*(PATH|HOME|ROOT|PREFIX)|VIRTUAL_ENV")
#: The usual culprits. Trying them first spares a search of all variables, with a slow build for each trial.
_SETTINGS = re.compile(
    r"(?!\w*_VERSION$)((PY)?TORCH|TRITON|JAX|XLA|CUDA_|CU[BD][LN]|NVCC|CARGO|C?GO|\w*FLAGS$)\w*"
)
#: Runs the failed command again after a shell's statement, and returns whether it works.
Works = Callable[[str], bool]


def blame_variables(image: ImageUnderTest, fault: Fault, works: Works, also: Sequence[str] = ()) -> Fault:
    """Returns the fault with the variables that cause it, or as it is if none does.

    `also` has those of CC and CXX that the command can do without.
    """
    output = fault.run.output if fault.run else ""

    def works_without(names: Sequence[str]) -> bool:
        return works(f"unset {' '.join(names)}; ")

    groups = dict.fromkeys(filter(None, _suspects(image, output, also)))
    if group := next(filter(works_without, groups), None):
        names = _fewest(group, works_without)
        settings = " and ".join(f"{name}={shlex.quote(image.env[name])}" for name in names)
        cause = f"{settings} breaks it: it works once {names[0]} is unset."
        if names[1:]:
            cause = f"{settings} break it: it works once they are unset."
        fix = (
            f"Correct {' and '.join(names)} in {image.env_source}, or remove {'them' if names[1:] else 'it'}."
        )
    elif folder := _guilty_library_folder(image, works):
        names = ("LD_LIBRARY_PATH",)
        cause = f"{folder} on LD_LIBRARY_PATH breaks it: it works without that folder."
        fix = f"Take {folder} off LD_LIBRARY_PATH."
    else:
        return fault
    if works(""):  # It fails only now and then, so the trials prove nothing.
        return fault
    image.guilty_variables.update(names)
    return replace(
        fault,
        cause=f"{cause} {fault.cause}",
        fix=f"{fix} {fault.fix}" if fault.cause_id else fix,
        subject=names[0],
        roots=(*fault.roots, *names),
    )


def _suspects(image: ImageUnderTest, output: str, also: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yields groups of variables to unset, the likeliest first."""
    names = [n for n in image.env if n.isidentifier() and n not in (*_NEVER_UNSET, *image.redirects)]
    compilers = [name for name in also if name in image.env]
    yield tuple(name for name in [*names, *compilers] if name in image.guilty_variables)
    yield tuple(name for name in names if len(name) > 4 and re.search(rf"\b{name}\b", output))
    yield tuple(name for name in names if _SETTINGS.fullmatch(name) and not _PLACES.fullmatch(name))
    yield tuple(name for name in names if _SETTINGS.fullmatch(name) and _PLACES.fullmatch(name))
    yield tuple(name for name in names if not _PLACES.fullmatch(name))
    yield tuple(name for name in names if name not in ("LD_LIBRARY_PATH", "PYTHONPATH"))
    yield tuple(name for name in names if name != "LD_LIBRARY_PATH")
    yield tuple(names)
    yield tuple(compilers)


def _fewest(
    names: tuple[str, ...], works_without: Callable[[Sequence[str]], bool], unset: tuple[str, ...] = ()
) -> tuple[str, ...]:
    """Returns those of `names` that must go, given that the command works without them all and `unset`."""
    if len(names) == 1:
        return names
    first, second = names[: len(names) // 2], names[len(names) // 2 :]
    for half in (first, second):
        if works_without(unset + half):
            return _fewest(half, works_without, unset)
    needed = _fewest(first, works_without, unset + second)
    return needed + _fewest(second, works_without, unset + needed)


def _guilty_library_folder(image: ImageUnderTest, works: Works) -> str:
    """Returns the folder on LD_LIBRARY_PATH that breaks a command which needs the others, as for a driver."""
    folders = image.search_path("LD_LIBRARY_PATH")
    for folder in folders if folders[1:] else ():
        others = ":".join(other for other in folders if other != folder)
        if works(f"LD_LIBRARY_PATH={shlex.quote(others)}; "):
            return folder
    return ""
