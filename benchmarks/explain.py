"""Measures the CPU time and memory that `rolecast explain` needs for logs of 100 MB.

With --against, it also measures another installation, and exits with 1 if this one is slower on any log.
"""

import argparse
import base64
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import table

FAILURE = "/usr/bin/ld: cannot find -lstdc++: No such file or directory\n"


def progress(rng):
    return f"[{rng.randrange(9999)} / 9999] Compiling xla/service/{name(rng)}.cc; 3s local\n"


def warnings(rng):
    file = f"external/{name(rng)}/{name(rng)}.cc"
    return (
        f"/usr/bin/clang++ -O2 -Wall -Werror=return-type -std=c++17 -Iexternal/{name(rng)} -c {file}\n"
        f"{file}:{rng.randrange(999)}:7: \x1b[35mwarning:\x1b[0m unused variable \u2018{name(rng)}\u2019\n"
        f"   12 |   if (error) return absl::NotFoundError({name(rng)});\n"
    )


def errors(rng):
    return f"src/{name(rng)}.cc:{rng.randrange(999)}:7: error: '{name(rng)}' was not declared in this scope\n"


def encoded(rng):
    return base64.b64encode(rng.randbytes(3000)).decode() + "\n"


def buildkit(rng):
    return f"#7 {rng.randrange(999)}.5 {progress(rng)}"


def name(rng):
    return "_".join(rng.choices(["hlo", "gpu", "shape", "pass", "util", "fusion", "layout", "test"], k=3))


def write_log(path, line, megabytes):
    rng = random.Random(0)
    with path.open("wb") as log:
        while log.tell() < megabytes * 10**6:
            log.write("".join(line(rng) for _ in range(100)).encode())
        log.write(FAILURE.encode())


def measure(python, log):
    """Returns the CPU seconds and peak MB of one run, which must find the failure at the log's end."""
    with subprocess.Popen([python, "-m", "rolecast", "explain", log], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    if b"missing-libstdcxx" not in printed:
        sys.exit(f"{python} did not find the failure in {log}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="PYTHON", help="the Python of another installation of rolecast")
    parser.add_argument("--megabytes", type=int, default=100, help="default: %(default)s")
    args = parser.parse_args()
    pythons = [sys.executable, *filter(None, [args.against])]
    rows, slower = [], False
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "build.log")
        for line in (progress, warnings, errors, encoded, buildkit):
            write_log(log, line, args.megabytes)
            results = [measure(python, log) for python in pythons]
            rows.append([line.__name__, *(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in results)])
            slower = slower or results[0][0] > results[-1][0]
    table(["log", "this", "other"][: len(pythons) + 1], rows)
    return int(slower)


if __name__ == "__main__":
    sys.exit(main())
