"""What a build takes from the network: files that a lock can pin, and downloads that it cannot."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Annotated

from msgspec import Meta

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


@dataclass(frozen=True, order=True)
class Artifact:
    """A file that came from the network."""

    kind: str
    name: str
    version: str
    sha256: Sha256
    #: Its path in the repository or channel, or else its name.
    file: str
    #: For the base's packages their suite; for conda's, which request and channel they answer; for a URL, a
    #: hash of its server; for an image, a hash of its settings.
    group: str = ""
    #: Where it came from this time. Records keep that, and locks do not.
    url: str = field(default="", compare=False)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, self.name, self.version]))

    @property
    def filename(self) -> str:
        return PurePosixPath(self.file).name

    @property
    def is_security_update(self) -> bool:
        """Debian's security archive has a pool of its own."""
        return self.kind == "apt" and self.file.startswith("pool/updates/")


@dataclass(frozen=True, order=True)
class Unpinned:
    """Something that came from the network in a way that no lock can hold."""

    tool: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} (by {self.tool})"


def plain_name(name: str) -> str:
    """Returns a package's name in the form in which pip compares names."""
    return re.sub(r"[-_.]+", "-", name).lower()
