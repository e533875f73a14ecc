"""Reads layers and stacks them, whiteouts included, as a container's file system does."""

import posixpath
import tarfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from rolecast.oci.tars import OPAQUE, WHITEOUT

#: What a caller keeps of each member of a layer.
F = TypeVar("F")


def read_members(tar: tarfile.TarFile, describe: Callable[[str, tarfile.TarInfo], F]) -> dict[str, F]:
    """Returns `describe(path, header)` for each member, whiteouts included, by its absolute path.

    It reads the layer once, forwards. A hard link to an earlier member gets that member's object.
    """
    members: dict[str, F] = {}
    while header := tar.next():
        tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
        path = absolute(header.name)
        target = members.get(absolute(header.linkname)) if header.islnk() else None
        members[path] = describe(path, header) if target is None else target
    return members


@dataclass(slots=True)
class Node(Generic[F]):
    """A path in a stack of layers."""

    #: None for a deleted path, and for a folder that no layer has a member for.
    file: F | None
    #: None unless it is a folder. The keys are whole paths, which share memory with the layers' own.
    children: "dict[str, Node[F]] | None"
    #: Whether it hides everything that layers below the stack have at this path.
    hides: bool

    @property
    def is_deleted(self) -> bool:
        return self.file is None and self.children is None

    def walk(self, path: str) -> "Iterator[tuple[str, Node[F]]]":
        """Yields this node, which is at `path`, and all below it."""
        waiting = [(path, self)]
        while waiting:
            path, node = waiting.pop()
            yield path, node
            if node.children:
                waiting += sorted(node.children.items(), reverse=True)


class Stack(Generic[F]):
    """The files that some layers leave. It remembers deletions, since more layers may lie below."""

    def __init__(self, type_of: Callable[[F], bytes], link_of: Callable[[F], str]) -> None:
        """The two functions return a member's tar type and, for a hard link, its target."""
        self._type_of, self._link_of = type_of, link_of
        self.root: Node[F] = Node(None, {}, hides=False)
        self._hidden: list[tuple[str, Node[F]]] = []

    def add(self, members: Mapping[str, F]) -> list[tuple[str, Node[F]]]:
        """Puts a layer on top, and returns the nodes that it deleted or replaced, with their paths.

        Its whiteouts apply only to lower layers, wherever they stand in it.
        """
        self._hidden = []
        for path in filter(is_whiteout, members):
            folder, name = posixpath.split(path)
            if name == OPAQUE:
                emptied = self._folder(folder)
                self._hidden += (emptied.children or {}).items()
                emptied.children, emptied.hides = {}, True
            else:
                self._put(posixpath.join(folder, name.removeprefix(WHITEOUT)), Node(None, None, hides=True))
        for path, file in members.items():
            if is_whiteout(path):
                continue
            if (kind := self._type_of(file)) == tarfile.DIRTYPE or path == "/":
                self._folder(path).file = file
                continue
            target = self.get(absolute(self._link_of(file))) if kind == tarfile.LNKTYPE else None
            self._put(path, target if target and target.children is None else Node(file, None, hides=True))
        return self._hidden

    def get(self, path: str) -> Node[F] | None:
        """Returns the node at a path, or None if no file is there. It follows no symbolic link."""
        node: Node[F] | None = self.root
        for step in _steps_to(path):
            node = node.children.get(step) if node and node.children else None
        return None if node is None or node.is_deleted else node

    def walk(self) -> Iterator[tuple[str, Node[F]]]:
        """Yields every path with its node, deleted ones included: each folder, then its sorted children."""
        return self.root.walk("/")

    def files(self) -> dict[str, F]:
        """Returns the members that a container sees, by their absolute paths."""
        return {path: node.file for path, node in self.walk() if node.file is not None}

    def _folder(self, path: str) -> Node[F]:
        """Returns a folder. Like `mkdir -p` it makes what is missing, and it replaces any file in the way."""
        node = self.root
        for step in _steps_to(path):
            assert node.children is not None
            if (child := node.children.get(step)) is None or child.children is None:
                self._hidden += [(step, child)] if child else []
                child = node.children[step] = Node(None, {}, hides=child is not None)
            node = child
        return node

    def _put(self, path: str, node: Node[F]) -> None:
        children = self._folder(path.rpartition("/")[0]).children
        assert children is not None
        if old := children.get(path):
            self._hidden.append((path, old))
        children[path] = node


def _steps_to(path: str) -> Iterator[str]:
    """Yields /a, /a/b and /a/b/c for /a/b/c."""
    return accumulate(f"/{name}" for name in path.split("/") if name)


def is_whiteout(path: str) -> bool:
    return path.rpartition("/")[2].startswith(WHITEOUT)


def absolute(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/"))
