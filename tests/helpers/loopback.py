"""A web server on loopback, and small packages to publish on it."""

import functools
import hashlib
import http.server
import io
import json
import tarfile
import zipfile
from pathlib import Path

import pysequoia
from uv import find_uv_bin

from rolecast.packages.uv import VERSION

KEY = pysequoia.Tsk.generate("Test repository")
ARMOURED = str(KEY.extract_certificate())
PLACEHOLDER = "/opt/placeholder_placeholder"
_BACKEND = """
import os, sys, zipfile
def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/NAME-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("NAME.py", f"print({os.getcwd()!r}, {sys.prefix!r})")
        wheel.writestr("NAME-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: NAME\\nVersion: 1\\n")
        wheel.writestr("NAME-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("NAME-1.dist-info/RECORD", "")
    return "NAME-1-py3-none-any.whl"
"""


class Site(http.server.ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), functools.partial(Pages, directory=folder))
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def publish(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)
        return f"{self.url}/{path}"


class Pages(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requests.append(self.path)

    def log_error(self, *_):
        pass


def tar_of(files):
    folders = {"/".join(name.split("/")[:n]) for name in files for n in range(1, name.count("/") + 1)}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz", format=tarfile.GNU_FORMAT) as tar:
        for name in sorted({*folders, *files}):
            entry = tarfile.TarInfo(f"./{name}")
            entry.mode, entry.size = 0o755, len(files.get(name, b""))
            entry.type = tarfile.REGTYPE if name in files else tarfile.DIRTYPE
            tar.addfile(entry, io.BytesIO(files.get(name, b"")))
    return archive.getvalue()


def deb_of(control, programs):
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": tar_of({"control": control.encode()}),
        "data.tar.gz": tar_of(dict.fromkeys(programs, b"#!/bin/sh\necho from the repository\n")),
    }
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
        for name, data in members.items()
    )


def publish_repository(site, folder, suite, packages):
    index = ""
    for name, programs in packages.items():
        control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: a test\n"
        site.publish(f"{folder}/pool/{name}.deb", deb := deb_of(control, programs))
        digest = hashlib.sha256(deb).hexdigest()
        index += f"{control}Filename: pool/{name}.deb\nSize: {len(deb)}\nSHA256: {digest}\n\n"
    release = f"Suite: {suite}\nDate: Sat, 01 Jan 2000 00:00:00 UTC\nComponents: main\nSHA256:\n"
    for path in ("main/binary-amd64/Packages", "main/binary-arm64/Packages"):
        site.publish(f"{folder}/dists/{suite}/{path}", index.encode())
        release += f" {hashlib.sha256(index.encode()).hexdigest()} {len(index)} {path}\n"
    signed = pysequoia.sign(KEY.signer(), release.encode(), mode=pysequoia.SignatureMode.CLEAR)
    site.publish(f"{folder}/dists/{suite}/InRelease", signed)
    return {"name": folder, "uris": f"{site.url}/{folder}", "suites": suite, "components": "main"}


def publish_wheel(site, name, version, requires="", files=None, index="extra"):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        folder = f"{name}-{version}.dist-info"
        for path, content in (files or {f"{name}.py": ""}).items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if "/scripts/" in path else 0o100644) << 16
            archive.writestr(entry, content)
        archive.writestr(f"{folder}/METADATA", metadata + (requires and f"Requires-Dist: {requires}\n"))
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{folder}/RECORD", "")
    site.publish(f"{index}/{name}/{name}-{version}-py3-none-any.whl", wheel.getvalue())
    return hashlib.sha256(wheel.getvalue()).hexdigest()


def publish_uv(site):
    """Publishes the uv that is installed here, which the roles fetch when nobody lends them one."""
    program = {f"uv-{VERSION}.data/scripts/uv": Path(find_uv_bin()).read_bytes()}
    publish_wheel(site, "uv", VERSION, files=program)


def publish_source(site, name, index="extra"):
    """Publishes a package whose module prints where it was built, as debug information does."""
    project = b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {"pyproject.toml": project, "backend.py": _BACKEND.replace("NAME", name).encode()}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for path, content in files.items():
            entry = tarfile.TarInfo(f"{name}-1/{path}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return site.publish(f"{index}/{name}/{name}-1.tar.gz", archive.getvalue())


def publish_conda(folder, name, version, files, depends=()):
    """Writes a package whose files are group-writable, as conda-forge's are, and adds it to the index."""
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": list(depends)}
    index["subdir"] = folder.name
    paths = [
        {"_path": path, "path_type": "hardlink", "prefix_placeholder": PLACEHOLDER, "file_mode": "text"}
        if PLACEHOLDER in text
        else {"_path": path, "path_type": "hardlink"}
        for path, text in files.items()
    ]
    info = {"index": index, "paths": {"paths": paths, "paths_version": 1}}
    archive = folder / f"{name}-{version}-0.tar.bz2"
    with tarfile.open(archive, "w:bz2") as tar:
        for path, text in (
            {f"info/{key}.json": json.dumps(value) for key, value in info.items()} | files
        ).items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode, entry.uid = len(text), 0o775 if path.startswith("bin/") else 0o664, 1000
            tar.addfile(entry, io.BytesIO(text.encode()))
    repodata = json.loads((folder / "repodata.json").read_text())
    repodata["packages"][archive.name] = index | {"sha256": hashlib.sha256(archive.read_bytes()).hexdigest()}
    (folder / "repodata.json").write_text(json.dumps(repodata))
    return archive
