"""What roles say that they provide, in the files that they leave under /etc/rolecast."""

import io
import json
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rolecast.errors import UsageError

FOLDER = "/etc/rolecast"
#: The name of the record that holds a spec's `config.env`, and no role's promises.
OF_CONFIG = "config.env"
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Provision:
    name: str
    #: Where two roles disagree, the higher rank wins, and then the later name.
    rank: int = 50
    env: Mapping[str, str] = field(default_factory=dict)
    path: Sequence[str] = ()
    library_path: Sequence[str] = ()
    #: Each with "path" and, where the role knows it, "version".
    tools: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: What else the role promises, for its own checks to read.
    features: Mapping[str, Any] = field(default_factory=dict)


def parse(files: Mapping[str, str]) -> list[Provision]:
    """Returns what the files say, given by name and text, with the lowest rank first."""
    return sorted((_parse_one(name, text) for name, text in files.items()), key=lambda p: (p.rank, p.name))


def files_in(archive: Iterable[bytes] | None) -> dict[str, str]:
    """Returns the names and texts of the files in an archive of FOLDER."""
    if archive is None:
        return {}
    with tarfile.open(fileobj=io.BytesIO(b"".join(archive))) as tar:
        return {
            member.name.partition("/")[2]: file.read().decode(errors="replace")
            for member in tar
            if member.isfile() and member.name.endswith(".json") and member.name.count("/") == 1
            if (file := tar.extractfile(member))
        }


def environment(provisions: Sequence[Provision], inherited: Mapping[str, str]) -> dict[str, str]:
    """Returns the image's ENV: that of its base, with what the roles set."""
    env = dict(inherited)
    for provision in provisions:
        env |= provision.env
    if folders := [folder for provision in reversed(provisions) for folder in provision.path]:
        env["PATH"] = ":".join(dict.fromkeys([*folders, *env.get("PATH", DEFAULT_PATH).split(":")]))
    return env


def _parse_one(name: str, text: str) -> Provision:
    try:
        document = dict(json.loads(text))
        if (version := document.pop("version")) != 1:
            raise ValueError(f"it has format {version}, and this rolecast knows 1")
        return Provision(name.removesuffix(".json"), **document)
    except (KeyError, RecursionError, TypeError, ValueError) as error:
        raise UsageError(
            f"cannot read {FOLDER}/{name} in the image: {error}",
            "write such files with the role rolecast_provide; a newer format needs a newer rolecast.",
        ) from error
