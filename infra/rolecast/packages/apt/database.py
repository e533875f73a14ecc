"""Reads dpkg's database: which packages are installed, and what each put where."""

import functools
import posixpath
import re
import tarfile
from pathlib import Path
from typing import NamedTuple

from debian.arfile import ArFile
from debian.deb822 import Deb822

from rolecast.oci.stack import read_members
from rolecast.oci.store import CHUNK
from rolecast.oci.streams import as_file, open_tar, uncompressed
from rolecast.oci.tree import FileTree

STATUS, INFO = "/var/lib/dpkg/status", "/var/lib/dpkg/info"


class Installed(NamedTuple):
    name: str
    architecture: str
    version: str
    is_held: bool


class OwnedFile(NamedTuple):
    package: str
    #: The package's list of its files, which dpkg writes whenever it unpacks the package.
    listed_in: str
    #: The name in the package, before links among its folders and diversions are followed.
    name: str
    #: The MD5 of the content as it was shipped. Only a regular file has one.
    md5: str


def installed(status: str) -> list[Installed]:
    return [
        Installed(each["Package"], each.get("Architecture", ""), each["Version"], state[0] == "hold")
        for each in Deb822.iter_paragraphs(status, use_apt_pkg=False)
        if (state := each.get("Status", "").split()) and state[-1] not in ("not-installed", "config-files")
    ]


def owned_files(tree: FileTree, folders: FileTree) -> dict[str, OwnedFile]:
    """Returns the files of the packages listed in `tree`, by their real paths among `folders`."""
    lines = folders.text("/var/lib/dpkg/diversions").splitlines()
    diversions = {name: (to, by) for name, to, by in zip(lines[::3], lines[1::3], lines[2::3], strict=False)}
    of_settings = dict(re.findall(r"(?m)^ (/.*) ([0-9a-f]{32})\b", tree.text(STATUS)))
    resolve, found = functools.cache(folders.resolve), {}
    for listing in tree.glob(f"{INFO}/*.list"):
        package = posixpath.basename(listing).removesuffix(".list").partition(":")[0]
        sums = re.findall(r"(?m)^([0-9a-f]{32}) [ *](?:\./)?(.*)", tree.text(listing[:-4] + "md5sums"))
        md5s = of_settings | {f"/{name}": md5 for md5, name in sums}
        for name in tree.text(listing).splitlines():
            diverted, by = diversions.get(name, (name, package))
            folder, last = posixpath.split(name if by == package else diverted)
            found[posixpath.join(resolve(folder), last)] = OwnedFile(
                package, listing, name, md5s.get(name, "")
            )
    return found


def headers_of(deb: Path) -> dict[str, tarfile.TarInfo]:
    """Returns the headers of a package's files, by their absolute names."""
    with deb.open("rb") as file:
        part = next(each for each in ArFile(fileobj=file).getmembers() if each.name.startswith("data.tar"))
        with open_tar(uncompressed(as_file(iter(lambda: part.read(CHUNK), b"")))) as archive:
            return read_members(archive, lambda _, header: header)
