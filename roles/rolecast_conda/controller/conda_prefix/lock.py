"""Follows rolecast's lock, and tells rolecast which packages were taken.

ROLECAST_CONDA_LOCK names a file of JSON with the step's locked `files`, whether they are the `whole` of what
it took, whether the build is `offline`, and where `receipts` go. Under plain Ansible there is none.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import rattler

from . import solve
from .host import Network
from .request import Request, RequestError, UnavailableError

_NO_LOCK: dict[str, Any] = {"files": [], "whole": False, "offline": False}


async def records_for(
    request: Request, network: Network, workspace: Path, fixed: list[rattler.RepoDataRecord]
) -> list[rattler.RepoDataRecord]:
    """Returns the locked records, or else solved ones. Both are rebuilt alike, to give the same files.

    `fixed` has the records of pixi's lock, which are part of what is asked.
    """
    if not request.packages and not fixed:
        return []
    path = os.environ.get("ROLECAST_CONDA_LOCK")
    lock = json.loads(Path(path).read_text()) if path else _NO_LOCK
    pins = [file for file in lock["files"] if file["kind"] == "conda"]
    asked: list[object] = [request.prefix, request.packages, request.exclude_packages]
    asked += [request.subdir, request.glibc, *sorted((record.sha256 or b"").hex() for record in fixed)]
    group = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:8]
    channels = [str(rattler.Channel(network.locate(name)).base_url).rstrip("/") for name in request.channels]
    files = [pin for pin in pins if pin["group"].startswith(group)] if lock["whole"] else []
    if not files:
        if lock["offline"]:
            raise UnavailableError(
                f"the lock has no conda packages for {request.prefix}: run `rolecast lock`."
            )
        constraints = ["{} =={} {}".format(*_parts(pin["file"])) for pin in pins]
        records = await solve.records_for(request, network, constraints, fixed)
        files = [_entry(record, group, channels) for record in records]
    for file in files:
        file["url"] = f"{channels[int(file['group'].partition('.')[2]) % len(channels)]}/{file['file']}"
    if path:
        with open(lock["receipts"], "a") as receipts:
            receipts.writelines(
                json.dumps({k: v for k, v in file.items() if k != "path"}) + "\n" for file in files
            )
    return [_record(file, workspace) for file in sorted(files, key=lambda file: file["name"])]


def _entry(record: rattler.RepoDataRecord, group: str, channels: list[str]) -> dict[str, str]:
    if not record.sha256:
        raise RequestError(f"the channel gives no sha256 for {record.file_name}.")
    channel = next((n for n, url in enumerate(channels) if str(record.url).startswith(url + "/")), 0)
    return {
        "kind": "conda",
        "name": record.name.normalized,
        "version": str(record.version),
        "sha256": record.sha256.hex(),
        "file": f"{record.subdir}/{record.file_name}",
        "group": f"{group}.{channel}",
    }


def _parts(file: str) -> list[str]:
    """Returns the name, version and build in an archive's path."""
    return file.rpartition("/")[2].removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)


def _record(file: dict[str, str], workspace: Path) -> rattler.RepoDataRecord:
    (subdir, _, name), url = file["file"].partition("/"), file["url"]
    if file.get("path"):  # rattler tells the kind of archive by its name
        (workspace / name).symlink_to(file["path"])
        url = (workspace / name).as_uri()
    package, version, build = _parts(name)
    record = rattler.PackageRecord(
        package, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(file["sha256"])
    )
    return rattler.RepoDataRecord(record, name, url, url.rpartition(f"/{subdir}/")[0] or url)
