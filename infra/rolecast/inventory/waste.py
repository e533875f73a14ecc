"""Finds the bytes of an image that a later layer deletes, replaces or repeats."""

import copy
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rolecast.inventory.filesystem import FileInfo, Listing, empty_stack

#: A smaller file that equals one at another path does so by chance, as pip's INSTALLER does.
_SMALLEST_COPY = 4096

How = Literal["deleted", "replaced", "rewritten", "copied"]


@dataclass
class Waste:
    """Files that were wasted in the same way."""

    #: A file, or the folder that holds them all. For "copied", that of the copies.
    path: str
    size: int
    #: "rewritten" is at the same path with the same content, and "copied" at another path.
    how: How
    #: The layer that first had the bytes, and the later one, counted from 0.
    layer: int
    by: int


class Layers:
    """What an image's layers leave, and what they waste. A file with several names counts once."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        """The listings must have the files' hashes."""
        #: The bytes in each layer's files.
        self.sizes: list[int] = []
        self._numbers: dict[int, int] = {}
        #: Each file that lost a name, as the last time left it. It may still have others.
        self._hidden: dict[int, tuple[FileInfo, str, How, int]] = {}
        stack = empty_stack()
        for number, listing in enumerate(listings):
            if any(listing is earlier for earlier in listings[:number]):  # an engine exports a layer once
                listing = copy.deepcopy(listing)
            own = {id(file): file.size for file in listing.values() if file.size}
            self._numbers.update(dict.fromkeys(own, number))
            self.sizes.append(sum(own.values()))
            for top, hidden in stack.add(listing):
                for path, node in hidden.walk(top):
                    if (file := node.file) and file.size:
                        self._hidden[id(file)] = file, path, _how(file, listing.get(path)), number
        #: What a container sees.
        self.files: Listing = stack.files()
        for file in self.files.values():
            self._hidden.pop(id(file), None)

    def number_of(self, file: FileInfo) -> int:
        """Returns the layer that holds the content of a file that is not empty."""
        return self._numbers[id(file)]

    def waste(self, large: int) -> list[Waste]:
        """Returns the waste, the largest first. Files under `large` bytes are gathered by their folders."""
        groups: dict[tuple[object, ...], Waste] = {}
        for each in self._wasted_files():
            place = each.path if each.size >= large else tuple(each.path.split("/")[:-1][:4])
            if (group := groups.setdefault((place, each.how, each.layer, each.by), each)) is not each:
                group.size += each.size
                if not each.path.startswith(group.path + "/"):
                    group.path = os.path.commonpath([group.path, each.path])
        return sorted(groups.values(), key=lambda group: (-group.size, group.path))

    def _wasted_files(self) -> Iterator[Waste]:
        for file, path, how, by in self._hidden.values():
            yield Waste(path, file.size, how, self.number_of(file), by)
        candidates = {id(file): path for path, file in self.files.items() if file.size >= _SMALLEST_COPY}
        first: dict[object, int] = {}
        for path in sorted(candidates.values(), key=lambda path: self.number_of(self.files[path])):
            number = self.number_of(file := self.files[path])
            if first.setdefault(file.content, number) < number:
                yield Waste(path, file.size, "copied", first[file.content], number)


def _how(old: FileInfo, new: FileInfo | None) -> How:
    return "deleted" if new is None else "rewritten" if new.content == old.content else "replaced"
