"""This machine's settings, certificates and disks."""

import os
import shutil
import ssl
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rich.filesize import decimal

from rolecast import settings
from rolecast.doctor import Finding
from rolecast.errors import UsageError
from rolecast.net import trust
from rolecast.runtime.docker.identity import Identity

#: Free bytes below which hardly any image can be built, and below which the larger shipped ones cannot.
_NO_ROOM, _LITTLE_ROOM = 10**9, 10 * 10**9


def examine_settings() -> Iterator[Finding]:
    for read in (settings.epoch, settings.connection):
        try:
            read()
        except UsageError as error:
            yield Finding("settings", "fail", error.message, error.hint)


def examine_certificates() -> Iterator[Finding]:
    """Checks that the CA bundles can be read. The mirrors' checks show whether they are the right ones."""
    variables = trust.named_bundles()
    if not variables:
        yield Finding("certificates", "pass", "the system's own")
    for path, names in variables.items():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        fix = f"point {', '.join(names)} at a bundle in PEM format, or unset it."
        if problem := trust.load(context, path):
            yield Finding("certificates", "fail", problem, fix)
        else:
            yield Finding("certificates", "pass", f"{context.cert_store_stats()['x509']} in {path}")


def examine_disks(engine: Identity | None) -> Iterator[Finding]:
    cache = settings.cache_dir()
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.exists(folder))
    elsewhere = "point ROLECAST_CACHE_DIR at another folder."
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        yield Finding("disk.cache", "fail", f"cannot write to {cache}: {error.strerror}", elsewhere)
    else:
        yield disk_finding(
            "disk.cache", cache, shutil.disk_usage(nearest).free, f"run `rolecast prune`, or {elsewhere}"
        )
    if engine and not engine.remote and os.path.isdir(engine.folder):
        fix = "run `rolecast prune`, and remove images that you no longer need."
        yield disk_finding("disk.engine", Path(engine.folder), shutil.disk_usage(engine.folder).free, fix)
    else:
        yield Finding("disk.engine", "skip", "the engine's disk cannot be seen from here")


def disk_finding(name: str, folder: Path, free: int, fix: str) -> Finding:
    if free >= _LITTLE_ROOM:
        return Finding(name, "pass", f"{decimal(free)} free for {folder}")
    return Finding(
        name, "fail" if free < _NO_ROOM else "warn", f"only {decimal(free)} free for {folder}", fix
    )
