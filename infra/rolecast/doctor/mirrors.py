"""Asks each mirror that this host names for one file. No other address is contacted."""

import configparser
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from rolecast.doctor import Finding, in_background
from rolecast.errors import RolecastError, UsageError
from rolecast.net.transfer import NotFoundError, transfer
from rolecast.net.urls import without_secrets
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.packages.apt.release import read_release
from rolecast.packages.conda import ask_installer
from rolecast.packages.pip import pip_settings

#: The Debian release of the shipped images.
_SUITE = "trixie"
#: The role that installs conda packages knows where to look. It changes the environment, so it runs apart.


@dataclass(frozen=True)
class _Probe:
    url: str
    ask: Callable[[], object]


def examine_mirrors(timeout: float) -> list[Finding]:
    kinds = [
        ("mirror.debian", _debian, "ROLECAST_DEBIAN_MIRROR or apt's sources"),
        ("mirror.pip", _pip, "PIP_INDEX_URL or pip.conf"),
        ("mirror.conda", _conda, "CONDA_CHANNEL_ALIAS, .condarc or pixi's config.toml"),
    ]
    findings, asked = [], []
    for name, probes, setting in kinds:
        try:
            started = [(name, setting, probe.url, in_background(probe.ask, timeout)) for probe in probes()]
        except UsageError as error:
            findings.append(Finding(name, "fail", error.message, error.hint or f"correct {setting}."))
            continue
        asked += started
        if not started:
            findings.append(Finding(name, "skip", f"none in {setting}; builds take the public source"))
    return sorted([*findings, *(_finding_of(*each) for each in asked)], key=lambda finding: finding.id)


def _finding_of(name: str, setting: str, url: str, answer: Callable[[], object]) -> Finding:
    shown = without_secrets(url)
    try:
        answer()
    except RolecastError as error:
        cause = error.message if shown in error.message else f"{shown}: {error.message}"
        return Finding(name, "fail", cause, error.hint or f"check the network, and the address in {setting}.")
    return Finding(name, "pass", shown)


def _debian() -> Iterator[_Probe]:
    """Probes the Debian mirror. A release's signature and date also reveal tampering and a wrong clock."""
    if mirror := debian_mirror():
        for suite in [_SUITE, f"{_SUITE}-security"] if mirror.security_url else [_SUITE]:
            yield _Probe(mirror.url_of(suite), partial(read_release, mirror, suite))


def _pip() -> Iterator[_Probe]:
    try:
        found = pip_settings()
    except configparser.Error as error:
        raise UsageError(f"cannot read pip's settings: {str(error).splitlines()[0]}") from error
    for url in found.get("index-url", "").split():
        yield _Probe(url, partial(_fetch, url, "pip/"))
    for url in found.get("extra-index-url", "").split():
        yield _Probe(url, partial(_reach, url))


def _conda() -> Iterator[_Probe]:
    if "error" in (answer := ask_installer({"locate": "conda-forge"})):
        raise UsageError(answer["error"].strip().rpartition("\n")[2])
    if "://" in (url := answer["url"]):
        yield _Probe(url, partial(_fetch, url, "noarch/repodata.json"))


def _reach(url: str) -> None:
    """Checks only that an index answers. An extra one may lack any given project."""
    with suppress(NotFoundError):
        _fetch(url, "pip/")


def _fetch(url: str, name: str) -> None:
    """Downloads the beginning of a file."""
    transfer(f"{url.rstrip('/')}/{name}", io.BytesIO(), limit=1)
