#!/usr/bin/python
"""Unpacks NVIDIA's redistributable archives into one folder, after checking them against their manifests."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import tarfile
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urljoin

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.urls import open_url

PLATFORMS = {"x86_64": "linux-x86_64", "aarch64": "linux-sbsa", "ppc64le": "linux-ppc64le"}
STAMP = "rolecast.json"
DICTS = {"type": "list", "elements": "dict", "default": []}


class Archive(NamedTuple):
    name: str
    url: str
    sha256: str


def download(url: str, file: Path) -> str:
    """Saves the URL in the file, and returns its SHA-256."""
    digest = hashlib.sha256()
    try:
        with open_url(url, timeout=120) as response, file.open("wb") as copy:
            while chunk := response.read(1 << 20):
                digest.update(chunk)
                copy.write(chunk)
    except (OSError, HTTPException) as error:
        raise ValueError(f"cannot fetch {url}: {error}") from error
    return digest.hexdigest()


def listed(manifest: dict[str, Any], variant: str, scratch: Path) -> Iterator[Archive]:
    url, wanted = manifest["url"], PLATFORMS.get(platform.machine(), platform.machine())
    download(url, scratch / "manifest.json")
    try:
        document = dict(json.loads((scratch / "manifest.json").read_bytes()))
    except (RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{url} is not a manifest: {error}") from error
    builds = {name: entry.get(wanted, {}) for name, entry in document.items() if isinstance(entry, dict)}
    builds = {name: build.get(variant, build) for name, build in builds.items()}
    builds = {name: build for name, build in builds.items() if {"relative_path", "sha256"} <= set(build)}
    for name in dict.fromkeys(
        [*manifest["components"], *(n for n in manifest.get("if_listed", ()) if n in builds)]
    ):
        if name not in builds:
            others = ", ".join(sorted(builds)) or "nothing"
            raise ValueError(f"{url} has no {name} for {wanted} and {variant}. For those it has {others}.")
        yield Archive(name, urljoin(url, builds[name]["relative_path"]), builds[name]["sha256"])


def unpack(archive: Archive, file: Path, prefix: Path) -> None:
    """Unpacks an archive without its one top folder, its owners and its times."""
    with tarfile.open(file) as tar:
        for member in tar:
            parts = PurePosixPath(member.name).parts[1:]
            if len(parts) == 1 and member.isfile():  # every archive has a LICENSE
                parts = ("share", "doc", archive.name, *parts)
            path = prefix.joinpath(*parts)
            if member.isdir():
                continue
            if prefix.resolve() not in path.resolve().parents:
                raise ValueError(f"{archive.url} has {member.name}, which leads out of {prefix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if member.issym():
                path.symlink_to(member.linkname)
            elif content := tar.extractfile(member):
                with path.open("wb") as copy:
                    shutil.copyfileobj(content, copy, 1 << 20)
                path.chmod(0o755 if member.mode & 0o100 else 0o644)


def install(params: dict[str, Any], prefix: Path, scratch: Path) -> dict[str, str]:
    """Fills the prefix once every archive is downloaded and checked, and returns their digests."""
    archives = [
        archive for each in params["manifests"] for archive in listed(each, params["variant"], scratch)
    ]
    archives += [Archive(**archive) for archive in params["archives"]]
    for archive in archives:
        if (found := download(archive.url, scratch / archive.name)) != archive.sha256.lower():
            raise ValueError(f"{archive.url} has the SHA-256 {found}, and not {archive.sha256}")
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir(parents=True, exist_ok=True)
    (prefix / STAMP).write_text("{}")  # so that an interrupted installation is started afresh
    for archive in archives:
        unpack(archive, scratch / archive.name, prefix)
        (scratch / archive.name).unlink()
    return {archive.name: archive.sha256.lower() for archive in archives}


def request_digest(params: dict[str, Any]) -> str:
    """Returns a hash of what is asked for, which is the same for every mirror."""
    manifests = [{**each, "url": each["url"].rpartition("/")[2]} for each in params["manifests"]]
    request = [manifests, [archive["sha256"] for archive in params["archives"]]]
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def main() -> None:
    text = {"type": "str", "required": True}
    module = AnsibleModule(
        {"prefix": text, "variant": text, "manifests": DICTS, "archives": DICTS}, supports_check_mode=True
    )
    os.umask(0o022)
    prefix = Path(module.params["prefix"])
    stamp = {"version": 1, "request": request_digest(module.params)}
    if (prefix / STAMP).exists():
        if stamp.items() <= json.loads((prefix / STAMP).read_bytes()).items():
            module.exit_json(changed=False)
    elif prefix.exists() and any(prefix.iterdir()):
        module.fail_json(msg=f"{prefix} holds a CUDA from elsewhere. Remove it, or use cuda_source=hermetic.")
    if not module.check_mode:
        try:
            digests = install(module.params, prefix, Path(module.tmpdir))
        except (OSError, ValueError, tarfile.TarError) as error:
            module.fail_json(msg=re.sub(r"(?<=://)[^/\s]+@", "", str(error)))  # a mirror's login
        (prefix / STAMP).write_text(json.dumps({**stamp, "archives": digests}, sort_keys=True) + "\n")
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
