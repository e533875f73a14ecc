"""Chooses the Debian mirror."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from rolecast.errors import UsageError
from rolecast.net.urls import without_secrets
from rolecast.packages.apt import host_config
from rolecast.packages.apt.host_config import Source

_CODENAMES = ("buster", "bullseye", "bookworm", "trixie", "forky", "duke", "sid")
#: Third parties use these names as well.
_ALIASES = ("oldoldstable", "oldstable", "stable", "testing", "unstable")
NO_SECURITY = "none"
_SYSTEM_FILES = ("sources.list", "debian.list", "debian.sources")


@dataclass(frozen=True, repr=False)
class Mirror:
    #: Both addresses may hold a credential: show and store them only through `without_secrets`.
    url: str
    #: Where the security archive is, if someone said so. NO_SECURITY says that there is none.
    security_url: str = ""
    #: Whether a release is refused after its Valid-Until date.
    check_valid_until: bool = True

    @property
    def key(self) -> str:
        """Identifies the mirror in cache keys, without its credentials."""
        urls = [without_secrets(url) for url in (self.url, self._security)]
        return " ".join(urls if self.check_valid_until else [*urls, "check-valid-until=no"])

    def url_of(self, suite: str) -> str:
        return self._security if suite.endswith("-security") else self.url

    @property
    def _security(self) -> str:
        """The security archive's address. Unless one was given, it lies beside the main archive."""
        return self.security_url or (f"{self.url}-security" if urlsplit(self.url).path else self.url)

    def __repr__(self) -> str:
        return f"Mirror({self.key})"


def pool_url(archive: str, path: str) -> str:
    """Returns the address of a file in an archive. Like apt it encodes `+`, which S3 reads as a space."""
    return f"{archive.rstrip('/')}/{quote(path)}"


def debian_mirror(apt_folder: Path = Path("/etc/apt")) -> Mirror | None:
    """Returns the mirror in ROLECAST_DEBIAN_MIRROR, or else the host's own Debian source, if it has one."""
    sources = [source for source in host_config.sources(apt_folder) if _is_web_address(source.url)]
    urls = _from_setting() or _from_sources(sources)
    if not urls:
        return None
    options = host_config.options(apt_folder)
    checks = [
        host_config.is_on(own.get(name, options.get(f"acquire::{name}", "yes")))
        for own in [source.options for source in sources if source.url in urls] or [{}]
        for name in ("check-valid-until", "check-date")
    ]
    return Mirror(urls[0], "".join(urls[1:]), all(checks))


def _from_setting() -> list[str]:
    urls = [url.rstrip("/") for url in os.environ.get("ROLECAST_DEBIAN_MIRROR", "").split()]
    if len(urls) > 2 or not all(map(_is_web_address, urls[:1] if NO_SECURITY in urls[1:] else urls)):
        raise UsageError(
            "ROLECAST_DEBIAN_MIRROR is not the http or https address of a mirror",
            "give the folder that holds dists/ and pool/, as in https://mirror.example/debian, and "
            "optionally, after a space, that of the security archive or `none`. Percent-encode a password.",
        )
    return urls


def _from_sources(sources: Sequence[Source]) -> list[str]:
    """Returns the main archive's address, followed by the security archive's if there is one."""
    main = [s.url for s in sources if s.suite in _CODENAMES + _ALIASES and _is_debians(s, sources)]
    security = [s.url for s in sources if s.suite.endswith("-security") and _is_debians(s, sources)]
    return main[:1] + security[:1] if main else []


def _is_debians(source: Source, sources: Sequence[Source]) -> bool:
    """Returns whether a source is Debian's own. Third parties use the same names for their suites."""
    release = source.suite.removesuffix("-security")
    if release not in _CODENAMES + _ALIASES or not {"main", "updates/main"} & set(source.components):
        return False
    if keys := source.options.get("signed-by"):
        return "/debian-archive-" in keys
    if release != source.suite:
        return True
    if any(other.url == source.url and other.suite == f"{release}-updates" for other in sources):
        return True
    return source.file in _SYSTEM_FILES and source is sources[0] and release in _CODENAMES


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(re.fullmatch(r"https?://[^?#]+", url) and parts.hostname and parts.port != 0)
    except ValueError:
        return False
