"""Measures the CPU time and memory that `rolecast size` needs for images of 0.5 and 5 GB, in files.

It needs no engine, and 10 GB of disk. It exits with 1 above 300 MB, or if ten times the image takes over
fifteen times as long.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import HERE, table
from rolecast.oci import archive, tars
from rolecast.oci.image import OF_STEP, Image, canonical
from rolecast.oci.store import Store

LAYERS, FILES_IN_A_PACKAGE, SITE = 10, 500, "opt/venv/lib/python3.13/site-packages"
NOISE = random.Random(0).randbytes(1 << 20)


def package(name, file_size):
    names = [f"{name}/module_{n // 20}/generated/source_file_{n}.py" for n in range(FILES_IN_A_PACKAGE)]
    for path in names:
        yield from tars.member(f"{SITE}/{path}", file_size, [(path.encode() + NOISE[:file_size])[:file_size]])
    texts = {"METADATA": f"Name: {name}\nVersion: 1\n", "RECORD": "".join(f"{path},,\n" for path in names)}
    for path, text in texts.items():
        yield from tars.member(f"{SITE}/{name}-1.dist-info/{path}", len(text), [text.encode()])


def layer(number, packages, file_size):
    """Yields a layer of pip packages, which deletes the first package of the layer below."""
    yield from tars.member(f"{SITE}/.wh.package_{number - 1}_0", 0, [])
    for n in range(packages):
        yield from package(f"package_{number}_{n}", file_size)
    yield tars.END


def write_layout(folder, size, files):
    store, image = Store(folder), Image("linux/amd64", 0)
    for number in range(LAYERS):
        blob = store.add(layer(number, files // LAYERS // FILES_IN_A_PACKAGE, size // files))
        image = image.with_layer(blob, f"{OF_STEP}step_{number}")
    for document in archive.documents(image).values():
        store.add([document])
    (folder / "index.json").write_bytes(canonical({"manifests": [archive.index_entry(image, "large")]}))


def measure(size, files):
    """Returns the seconds, the seconds of CPU and the peak MB of one run with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        write_layout(Path(folder), size, files)
        env = os.environ | {"ROLECAST_CACHE_DIR": f"{folder}/cache", "PEAKS": f"{folder}/peaks"}
        command = [sys.executable, HERE / "measured.py", "size", f"oci:{folder}", "--json"]
        before, started = sum(os.times()[2:4]), time.perf_counter()
        report = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)
        seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
        if report["wasted"] != (LAYERS - 1) * FILES_IN_A_PACKAGE * (size // files):
            sys.exit(f"the report is wrong: {report['wasted']} bytes are wasted")
        return seconds, cpu, int(Path(env["PEAKS"]).read_text().split()[0]) / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=300_000, help="in 5 GB (default: %(default)s)")
    files = parser.parse_args().files
    images = [(500_000_000, files // 10), (5_000_000_000, files)]
    results = [measure(*image) for image in images]
    rows = [
        [f"{size / 1e9} GB, {count:,} files", f"{seconds:.1f}", f"{cpu:.1f}", f"{peak:.0f}"]
        for (size, count), (seconds, cpu, peak) in zip(images, results, strict=True)
    ]
    table(["image", "seconds", "of CPU", "MB"], rows)
    return int(results[1][2] > 300 or results[1][1] > 15 * results[0][1])


if __name__ == "__main__":
    sys.exit(main())
