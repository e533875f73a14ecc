"""What differs between two images."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from rolecast.inventory.filesystem import Listing
from rolecast.inventory.package import Package
from rolecast.oci.image import Image, ImageInfo

_ASPECTS = ("type", "content", "mode", "owner", "xattrs", "time")


@dataclass(frozen=True)
class Difference:
    name: str
    #: "added", "removed" or "changed", going from the first image to the second.
    change: str
    #: None in the image that lacks it.
    a: str | None
    b: str | None


@dataclass(frozen=True)
class PackageDifference(Difference):
    #: The bytes of its files in the second image, or in the first if it was removed.
    size: int
    #: Those in the second image, less those in the first.
    growth: int


@dataclass(frozen=True)
class FileDifference:
    path: str
    change: str
    #: For a changed file, which of _ASPECTS differ, and "hard links" if its other names do.
    differs: tuple[str, ...]


@dataclass(frozen=True)
class LayerDifference:
    #: "added", "removed", "changed" or "moved".
    change: str
    #: Its place in each image that has it, counted from 1 at the bottom.
    a: int | None
    b: int | None
    #: The members that differ, apart from the files that also differ in the images as a whole.
    files: Sequence[FileDifference] = ()
    #: If no member differs: "order of members", or "encoding" for the archive's headers and padding.
    differs: str = ""


def differences(a: Mapping[str, str], b: Mapping[str, str]) -> list[Difference]:
    return [
        Difference(name, _change(name in a, name in b), a.get(name), b.get(name))
        for name in sorted({*a, *b})
        if a.get(name) != b.get(name)
    ]


def with_sizes(package: Difference, a: Counter[str], b: Counter[str]) -> PackageDifference:
    """Adds a package's size to its difference, given the sizes of all packages in each image."""
    before, after = a[package.name], b[package.name]
    return PackageDifference(
        **vars(package), size=before if package.b is None else after, growth=after - before
    )


def file_differences(a: Listing, b: Listing) -> list[FileDifference]:
    found, links_a, links_b = [], _hard_links(a), _hard_links(b)
    for path in sorted({*a, *b}):
        if path not in a or path not in b:
            found.append(FileDifference(path, _change(path in a, path in b), ()))
            continue
        differs = [name for name in _ASPECTS if getattr(a[path], name) != getattr(b[path], name)]
        if links_a.get(path) != links_b.get(path):
            differs.append("hard links")
        if differs:
            found.append(FileDifference(path, "changed", tuple(differs)))
    return found


def layer_differences(
    a: Sequence[tuple[str, Listing]], b: Sequence[tuple[str, Listing]], known: Collection[str]
) -> Iterator[LayerDifference]:
    """Yields how two images' layers differ, each given with its digest. `known` paths are left out."""
    matcher = SequenceMatcher(None, [digest for digest, _ in a], [digest for digest, _ in b], autojunk=False)
    gaps = [([*range(*op[1:3])], [*range(*op[3:])]) for op in matcher.get_opcodes() if op[0] != "equal"]
    for old, _ in gaps:
        for n in [*old]:
            if twin := next(((new, m) for _, new in gaps for m in new if b[m][0] == a[n][0]), None):
                old.remove(n)
                twin[0].remove(twin[1])
                yield LayerDifference("moved", n + 1, twin[1] + 1)
    for i, j in (pair for old, new in gaps for pair in zip_longest(old, new)):
        before, after = {} if i is None else a[i][1], {} if j is None else b[j][1]
        change, files = _change(i is not None, j is not None), file_differences(before, after)
        differs = "encoding" if [*before] == [*after] else "order of members"
        yield LayerDifference(
            change,
            None if i is None else i + 1,
            None if j is None else j + 1,
            [file for file in files if file.path not in known],
            differs if change == "changed" and not files else "",
        )


def metadata_differences(a: ImageInfo, b: ImageInfo) -> list[Difference]:
    """Returns what changes the digest and not the container: times, history and the order of variables."""

    def metadata(image: ImageInfo) -> dict[str, str]:
        found = {"Created": image.created}
        if environment(a) == environment(b):
            found["Env order"] = " ".join(entry.partition("=")[0] for entry in image.config.get("Env") or ())
        if a.history is not None and b.history is not None:
            found |= {f"History.{n}": line for n, line in enumerate(image.history or (), 1)}
        return found

    return differences(metadata(a), metadata(b))


def package_versions(packages: Iterable[Package]) -> dict[str, str]:
    """Returns the versions by "ECOSYSTEM/NAME". A package that is installed several times has several."""
    versions: dict[str, list[str]] = {}
    for package in packages:
        build = dict(package.qualifiers).get("build")
        version = f"{package.version} {build}" if build else package.version
        versions.setdefault(package.title, []).append(version)
    return {name: ", ".join(found) for name, found in versions.items()}


def environment(image: ImageInfo) -> dict[str, str]:
    return Image.of(image, 0).env


def configuration(image: ImageInfo) -> dict[str, str]:
    """Returns the platform, the labels and every other setting apart from the environment."""
    settings = {**Image.of(image, 0).config, "Platform": image.platform}
    settings.pop("Env", None)
    settings |= {f"Labels.{name}": value for name, value in settings.pop("Labels", {}).items()}
    return {k: v if isinstance(v, str) else json.dumps(v, sort_keys=True) for k, v in settings.items()}


def _hard_links(files: Listing) -> dict[str, set[str]]:
    """Returns all the names of each file that has several."""
    names = defaultdict(set)
    for path, entry in files.items():
        names[id(entry)].add(path)
    return {path: group for group in names.values() if len(group) > 1 for path in group}


def _change(in_a: bool, in_b: bool) -> str:
    return "changed" if in_a and in_b else "removed" if in_a else "added"
