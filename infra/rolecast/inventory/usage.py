"""Adds up an image's files by package and by folder."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rolecast.inventory.filesystem import FileInfo, Listing
from rolecast.inventory.installed import owners
from rolecast.inventory.package import Package


def owned_files(
    files: Listing, packages: Iterable[Package]
) -> Iterator[tuple[str, FileInfo, Package | None]]:
    """Yields each file that has content once, with its package.

    Of a file's hard links, one that a package installed counts: the others may be in a cache.
    """
    owner_of, seen = owners(files, packages), set()
    for is_owned in (True, False):
        for path, file in files.items():
            if file.size and bool(owner_of[path]) == is_owned and id(file) not in seen:
                seen.add(id(file))
                yield path, file, owner_of[path]


def package_sizes(files: Listing, packages: Iterable[Package]) -> Counter[str]:
    """Returns the bytes that each package has in the image, by "ECOSYSTEM/NAME"."""
    sizes: Counter[str] = Counter()
    for _, file, package in owned_files(files, packages):
        if package:
            sizes[package.title] += file.size
    return sizes


def folder_sizes(own: Counter[str]) -> Counter[str]:
    """Returns the bytes in and below each folder, given those directly in each. The root is left out."""
    sizes: Counter[str] = Counter()
    for folder, size in own.items():
        while folder:
            sizes[folder] += size
            folder = folder.rpartition("/")[0]
    return sizes
