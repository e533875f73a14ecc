"""Images in files, made of a few given layers, and the commands that read them."""

import json
import random

from rolecast import cli
from rolecast.oci.image import canonical
from rolecast.oci.store import digest_of
from rolecast.oci.tars import tar_of


def noise(size, seed=0):
    """Returns bytes that do not compress."""
    return random.Random(f"{size} {seed}").randbytes(size)


def write_image(path, layers, history=()):
    """Writes a docker-archive of these tar archives, and returns its reference."""
    names = [f"{number}.tar" for number in range(len(layers))]
    rootfs = {"type": "layers", "diff_ids": [*map(digest_of, layers)]}
    config = {"os": "linux", "architecture": "amd64", "rootfs": rootfs, "history": history}
    files = {"c.json": canonical(config), "manifest.json": canonical([{"Config": "c.json", "Layers": names}])}
    path.write_bytes(tar_of(files | dict(zip(names, layers, strict=True))))
    return f"docker-archive:{path}"


def printed(capsys, *words, status=0):
    """Runs a command in this process. Returns what it prints, parsed if that is JSON."""
    assert cli.main(words) == status, capsys.readouterr().err
    out = capsys.readouterr().out
    return json.loads(out) if "--json" in words else out
