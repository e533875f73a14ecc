"""A suite's InRelease file: Debian's signed list of the hashes of its indexes."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import pysequoia
from debian import deb822

from rolecast.cache import downloads
from rolecast.cache.downloads import Download
from rolecast.errors import SurroundingsError
from rolecast.net.urls import without_secrets
from rolecast.packages.apt.mirror import Mirror

#: Debian's archive keys, shipped so that trust comes neither from the mirror nor from the host.
KEYRING = Path(__file__).parent / "data" / "debian-archive-keys.asc"


@dataclass(frozen=True, repr=False)
class Release:
    suite: str
    #: The address of dists/SUITE.
    folder: str
    fields: deb822.Release

    def index(self, architecture: str) -> Download:
        """Returns the download of the xz-compressed list of the packages in `main`."""
        return self._file(f"main/binary-{architecture}", "Packages.xz", f"packages for {architecture}")

    def contents(self, architecture: str) -> list[Download]:
        """Returns the downloads of the gzipped lists of the files in those packages."""
        return [self._file("main", f"Contents-{each}.gz", "list of files") for each in (architecture, "all")]

    def _file(self, folder: str, file: str, what: str) -> Download:
        for entry in self.fields.get("SHA256", ()):
            if entry["name"] == f"{folder}/{file}":
                # The address by hash stays valid while the mirror is being updated.
                names = [f"by-hash/SHA256/{entry['sha256']}"] if self.fields.get("Acquire-By-Hash") else []
                urls = tuple(f"{self.folder}/{folder}/{name}" for name in [*names, file])
                return Download(f"{self.suite}/{entry['name']}", urls, entry["sha256"], int(entry["size"]))
        raise SurroundingsError(f"Debian's {self.suite} has no {what}")


def read_release(mirror: Mirror, suite: str) -> Release:
    folder = f"{mirror.url_of(suite)}/dists/{suite}"
    refused = f"refused {without_secrets(folder)}/InRelease"
    fields = deb822.Release(_signed_text(downloads.read(f"{folder}/InRelease"), refused))
    if (codename := fields.get("Codename")) != suite:
        raise SurroundingsError(f"{refused}: it describes {codename}, not {suite}", "try another mirror.")
    until = fields.get("Valid-Until")
    if mirror.check_valid_until and until and parsedate_to_datetime(until) < datetime.now(UTC):
        raise SurroundingsError(
            f"{refused}: it expired on {until}",
            "check the clock, or try another mirror. For one that is old on purpose, set "
            "Acquire::Check-Valid-Until to false in apt's configuration or in a file named by APT_CONFIG.",
        )
    return Release(suite, folder, fields)


def _signed_text(document: bytes, refused: str) -> bytes:
    """Returns the part of a document that Debian's signature covers, and raises if there is none."""
    keys = pysequoia.Cert.split_file(str(KEYRING))
    try:
        verified = pysequoia.verify(bytes=document, store=lambda _ids: keys)
        if verified.valid_sigs and verified.bytes:
            return verified.bytes
        reason = "no valid signature"
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]
    raise SurroundingsError(
        f"{refused}: it has no valid signature by Debian's archive keys ({reason})",
        "check the clock, and set ROLECAST_DEBIAN_MIRROR to an unaltered mirror of Debian.",
    )
