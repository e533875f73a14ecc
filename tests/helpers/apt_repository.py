"""A flat apt repository on loopback, whose packages have any files, links and scripts."""

import hashlib
import io
import tarfile


def _tar(files):
    """A file is its text, or a dictionary of TarInfo's attributes and "data"."""
    folders = {"/".join(name.split("/")[:n]) for name in files for n in range(1, name.count("/") + 1)}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name in sorted({*folders, *files}):
            given = files.get(name, {"type": tarfile.DIRTYPE})
            given = {"mode": 0o755, "mtime": 1600000000} | (
                given if isinstance(given, dict) else {"data": given}
            )
            entry, data = tarfile.TarInfo(f"./{name}"), given.pop("data", "").encode()
            for attribute, value in {"size": len(data), **given}.items():
                setattr(entry, attribute, value)
            tar.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


def link_to(target):
    return {"type": tarfile.SYMTYPE, "linkname": target}


class AptRepository:
    def __init__(self, site):
        self.site, self._index = site, {}
        #: Makes it an image's only source.
        self.use = f"""rm -f /etc/apt/sources.list.d/*
            echo deb [trusted=yes] {site.url}/apt ./ > /etc/apt/sources.list; apt-get update"""

    def publish(self, name, version, files=None, depends="", **scripts):
        """Adds a version beside the earlier ones."""
        control = (
            f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: x\n"
        )
        control += depends and f"Depends: {depends}\n"
        members = {
            "debian-binary": b"2.0\n",
            "control.tar": _tar({"control": control, **scripts}),
            "data.tar": _tar({f"usr/share/{name}/version": f"{name}-{version}\n", **(files or {})}),
        }
        deb = b"!<arch>\n" + b"".join(
            f"{part:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data
            for part, data in members.items()
        )
        self.site.publish(f"apt/{(file := f'{name}_{version}_all.deb')}", deb)
        sha256 = hashlib.sha256(deb).hexdigest()
        self._index[file] = f"{control}Filename: ./{file}\nSize: {len(deb)}\nSHA256: {sha256}\n"
        self.site.publish("apt/Packages", "\n".join(self._index.values()).encode())
