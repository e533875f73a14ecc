"""What a caller can ask of a build or a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rolecast.spec import Overrides


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """The options of `rolecast build`, under the same names and with the same defaults."""

    base: str | None = None
    image: Sequence[str] = ()
    extra_vars: Sequence[str] = ()
    tags: Sequence[str] = ()
    skip_tags: Sequence[str] = ()
    only: Sequence[str] = ()
    vault_password_file: Sequence[str] = ()
    platform: str | None = None
    runtime: str | None = None
    pull: bool = False
    no_cache: bool = False
    cache_from: Sequence[str] = ()
    cache_to: Sequence[str] = ()
    locked: bool = False
    offline: Path | None = None
    #: The packages to take afresh in spite of the lock. Empty for all, and None for none.
    update: Sequence[str] | None = None
    #: False is --no-verify.
    verify: bool = True
    strict: bool = False
    #: In a plan: compare each image with what is published.
    push: bool = False
    attest: bool = False
    per_platform: bool = False
    #: Of the layers. By default they are pushed as gzip, and written to an output uncompressed.
    compression: Literal["gzip", "zstd"] | None = None
    #: Each is oci:DIR, oci-archive:FILE or docker-archive:FILE.
    output: Sequence[str] = ()
    #: More than the cores, since variants mostly wait: for a step that they share, or for the engine.
    jobs: int = 4
    verbose: int = 0

    @property
    def overrides(self) -> Overrides:
        return Overrides(
            self.base,
            self.image,
            self.extra_vars,
            self.tags,
            self.skip_tags,
            self.only,
            self.vault_password_file,
        )
