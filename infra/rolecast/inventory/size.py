"""Where an image's bytes are, and how to drop the large ones. Sizes are those of the files, unpacked."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rolecast.inventory import advice
from rolecast.inventory.installed import take_inventory
from rolecast.inventory.package import Package
from rolecast.inventory.usage import folder_sizes, owned_files
from rolecast.inventory.waste import How, Layers

T = TypeVar("T", bound="Item")
#: A thing is large if it is one part in so many of the image, and a folder is listed if it is.
_LARGE, _LISTED = 100, 1000


@dataclass(frozen=True)
class Item:
    name: str
    size: int


@dataclass(frozen=True)
class StepSize(Item):
    #: Its digest.
    layer: str
    #: The bytes in it that no container sees, or that a lower layer has too.
    wasted: int


@dataclass(frozen=True)
class PackageSize(Item):
    ecosystem: str
    version: str
    location: str
    #: The step that holds most of it. Empty if it has no files.
    step: str


@dataclass(frozen=True)
class Advice(Item):
    hint: str


@dataclass(frozen=True)
class WasteSize(Advice):
    how: How
    #: The step that first had the bytes, and the later one.
    step: str
    by: str


@dataclass(frozen=True)
class SizeReport:
    """The steps are in their order. In the other lists the largest comes first."""

    size: int
    wasted: int
    #: The bytes in the files that a container sees, and that belong to no package.
    unpackaged: int
    steps: Sequence[StepSize]
    packages: Sequence[PackageSize]
    #: Each with all that is below it.
    folders: Sequence[Item]
    waste: Sequence[WasteSize]
    advice: Sequence[Advice]
    warnings: Sequence[str]


def size_report(layers: Layers, digests: Sequence[str], steps: Sequence[str]) -> SizeReport:
    """Returns the report on an image, given each layer's digest and the name of its step."""
    size, inventory = sum(layers.sizes), take_inventory(layers.files)
    large = max(1, size // _LARGE)
    # The bytes that each thing has in each layer.
    of_package: dict[int, Counter[int]] = defaultdict(Counter)
    of_folder: dict[str, Counter[int]] = defaultdict(Counter)
    in_folder: Counter[str] = Counter()
    loose: Counter[tuple[str, int]] = Counter()
    for path, file, package in owned_files(layers.files, inventory.packages):
        folder, number = path.rpartition("/")[0], layers.number_of(file)
        in_folder[folder] += file.size
        if package:
            of_package[id(package)][number] += file.size
        else:
            loose[path if file.size >= large else folder + "/", number] += file.size
        if (not package or folder.startswith("/usr/share/")) and (spare := advice.spare_folder(folder)):
            of_folder[spare][number] += file.size

    def step_of(parts: Counter[int]) -> str:
        return steps[parts.most_common(1)[0][0]] if parts else ""

    def sized(package: Package) -> PackageSize:
        parts = of_package[id(package)]
        facts = package.ecosystem, package.version, package.location, step_of(parts)
        return PackageSize(package.name, parts.total(), *facts)

    packages, dependencies = (
        {each: sized(each) for each in inventory.packages},
        advice.Dependencies(inventory.packages),
    )
    ways = [
        *(
            Advice(path, each.total(), advice.for_folder(path, step_of(each)))
            for path, each in of_folder.items()
        ),
        *(Advice(path, total, advice.for_folder(path, steps[n])) for path, total, n in _gathered(loose)),
        *(
            Advice(package.title, each.size, dependencies.advice(package, each.step))
            for package, each in packages.items()
            if each.size >= large
        ),
    ]
    waste, wasted_in = layers.waste(large), Counter[int]()
    for each in waste:
        wasted_in[each.by if each.how == "copied" else each.layer] += each.size
    return SizeReport(
        size=size,
        wasted=wasted_in.total(),
        unpackaged=loose.total(),
        steps=[StepSize(steps[n], total, digests[n], wasted_in[n]) for n, total in enumerate(layers.sizes)],
        packages=_largest_first(packages.values()),
        folders=_largest_first(
            Item(path, total)
            for path, total in folder_sizes(in_folder).items()
            if total * _LISTED >= size or path.count("/") == 1
        ),
        waste=[
            WasteSize(w.path, w.size, advice.for_waste(w, steps), w.how, steps[w.layer], steps[w.by])
            for w in waste
        ],
        advice=_largest_first(each for each in ways if each.size >= large),
        warnings=inventory.warnings,
    )


def _gathered(loose: Mapping[tuple[str, int], int]) -> list[tuple[str, int, int]]:
    """Returns the path, size and layer of each large file of no package, and of each tree of small ones.

    `loose` has the bytes by path and layer. A path that ends with "/" stands for a folder's small files.
    """
    trees: dict[tuple[str, int], list[str]] = defaultdict(list)
    for path, number in loose:
        if not advice.spare_folder(path.rpartition("/")[0]):
            trees["/".join(path.split("/")[:3]) if path.endswith("/") else path, number].append(path)
    return [
        (os.path.commonpath(paths), sum(loose[path, number] for path in paths), number)
        for (_, number), paths in trees.items()
    ]


def _largest_first(items: Iterable[T]) -> list[T]:
    return sorted(items, key=lambda item: (-item.size, item.name))
