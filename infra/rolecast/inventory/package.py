"""A package, and what one of a package manager's files says."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field


class Paths:
    """A list of paths, kept as one text: that takes half the memory of many."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._text = "\0".join(paths)

    def __iter__(self) -> Iterator[str]:
        return filter(None, self._text.split("\0"))


@dataclass(frozen=True, order=True)
class Package:
    #: "deb", "rpm", "pypi" or "conda", as in a package URL.
    ecosystem: str
    name: str
    #: For deb and rpm: [EPOCH:]VERSION[-RELEASE].
    version: str
    #: A conda prefix or a folder of Python packages; empty for the system's packages.
    location: str = ""
    #: What else identifies it, under the names that package URLs use.
    qualifiers: tuple[tuple[str, str], ...] = ()
    licenses: tuple[str, ...] = ()
    #: Of the archive that it was installed from.
    sha256: str = ""
    #: For deb and rpm: the name and version of the source package, which is what advisories name.
    source: tuple[str, str] = ("", "")
    #: What it installed. A relative path starts at `location`.
    files: Paths = field(default=Paths(), compare=False, repr=False)
    #: The names of the packages that it depends on.
    needs: tuple[str, ...] = field(default=(), compare=False)
    #: Whether apt or pip noted that it was asked for by name.
    is_requested: bool = field(default=False, compare=False)
    #: Whether Debian counts it as a part of every system.
    is_essential: bool = field(default=False, compare=False)

    @property
    def title(self) -> str:
        return f"{self.ecosystem}/{self.name}"


@dataclass(frozen=True)
class Metadata:
    """What one file says. Each kind of file fills its own fields."""

    packages: tuple[Package, ...] = ()
    #: The metadata files of the Python packages that these packages brought, from their `location`.
    owns: tuple[str, ...] = ()
    #: The variables of an os-release file.
    system: Mapping[str, str] = field(default_factory=dict)
    damaged: bool = False
    #: Those in a Debian package's copyright file.
    licenses: tuple[str, ...] = ()
    #: The packages that apt installed only because others need them.
    automatic: frozenset[str] = frozenset()
    #: Those in the list of a Debian or pip package's files.
    files: Paths = field(default=Paths(), compare=False, repr=False)


def qualifiers(**values: str | None) -> tuple[tuple[str, str], ...]:
    """Returns those of a package's qualifiers that have a value."""
    return tuple((name, value) for name, value in values.items() if value)
