"""Gives each large wheel of a step a layer of its own, which other packages' changes leave as it is."""

import csv
import posixpath
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from msgspec import structs

from rolecast.cache.results import StepOutput
from rolecast.oci.store import Store
from rolecast.packages.layer_parts import LayerParts

#: In bytes, as the RECORD lists them.
LARGE = 4_000_000
#: An engine holds about 125 layers. PyTorch for CUDA has some twenty large wheels.
MOST = 24
#: A layer is copied to be split. That does not pay if its wheels are less than this part of it.
_LEAST_SHARE = 0.1
#: conda's packages are no wheels, and every new virtual environment has a pip.
_INSTALLERS, _NEVER = ("pip", "uv", "poetry", "pdm"), re.compile(r".*/pip-[^/]+/RECORD")
_BYTECODE = re.compile(r"/__pycache__/([^/]+?)\.[^./]+(\.opt-\d)?\.pyc$")


def with_wheel_layers(store: Store, output: StepOutput, texts: Mapping[str, str]) -> StepOutput:
    """Splits a step's layer, with the largest wheel lowest. `texts` has each new INSTALLER and RECORD.

    The dist-info folders stay on top with the small packages, since they say whether a package was asked for.
    """
    listed = {path: dict(_files(path, texts[path])) for path in texts if _is_of_wheel(path, texts)}
    sizes = {record: size for record, files in listed.items() if (size := sum(files.values())) >= LARGE}
    if not output.layer or sum(sizes.values()) < _LEAST_SHARE * output.layer.size:
        return output
    largest = sorted(sizes, key=lambda record: (-sizes[record], record))[:MOST]
    owners = {path: record for record in reversed(largest) for path in listed[record]}
    parts, groups = LayerParts(store, output.layer), {record: set[str]() for record in largest}
    for path, header in parts.members.items():
        owner = owners.get(path) or owners.get(_BYTECODE.sub(r"/\1.py", path))
        if owner and header.isreg() and path not in parts.links:
            groups[owner].add(path)
    rest = parts.members.keys() - parts.with_folders(set().union(*groups.values()))
    if not any(groups.values()):
        return output
    with ThreadPoolExecutor(4) as pool:
        *wheels, top = pool.map(parts.store, [*filter(None, groups.values()), rest])
    return structs.replace(output, wheels=wheels, layer=top)


def _is_of_wheel(path: str, texts: Mapping[str, str]) -> bool:
    installer = texts.get(path.removesuffix("RECORD") + "INSTALLER", "").lower()
    return path.endswith(".dist-info/RECORD") and installer.startswith(_INSTALLERS) and not _NEVER.match(path)


def _files(record: str, text: str) -> Iterator[tuple[str, int]]:
    """Yields the path and size of each file that a RECORD lists outside its own folder."""
    folder = posixpath.dirname(record)
    for line in text.splitlines():
        row = next(csv.reader([line[:8192]]), [])
        if len(row) == 3 and not (path := posixpath.normpath(f"{folder}/../{row[0]}")).startswith(
            f"{folder}/"
        ):
            yield path, int(row[2]) if row[2].isdecimal() else 0
