"""How long `rolecast shell -- true` takes beside a bare `docker run`, on both of Docker's stores.

It starts Debian 13's Docker for each store, which takes root. The exit status is 1 if a limit is missed.
"""

import argparse
import os
import runpy
import statistics
import sys
import tempfile
import time
from pathlib import Path

import yaml

from harness import BASE, HERE, LOCAL, run, spread, table

ENGINES = runpy.run_path(str(HERE.parent / "tests/engines/conftest.py"))
IMAGE = f"{LOCAL}/shell:latest"
ROLECAST = [sys.executable, "-m", "rolecast"]
SHELL = [*ROLECAST, "shell", "--", "true"]
BARE = ["docker", "run", "--rm", "--pull=never", "--network=host", IMAGE, "true"]


def timed(command):
    started = time.perf_counter()
    run(*command)
    return time.perf_counter() - started


def measure(project, archive, runs):
    """Returns the seconds of bare runs, of shells, and of the first shells after an edit was built."""
    project.mkdir()
    os.chdir(project)
    first = []
    for number in range(3):
        spec = {"base": f"docker-archive:{archive}", "image": IMAGE, "roles": ["configure_env"]}
        spec["vars"] = {"configure_env_vars": {"EDIT": str(number)}}
        Path("rolecast.yaml").write_text(yaml.safe_dump(spec))
        run(*ROLECAST, "build")
        os.sync()
        first.append(timed(SHELL))
    bare, shell = zip(*((timed(BARE), timed(SHELL)) for _ in range(runs)), strict=True)
    return bare, shell, first[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--image", help="an image of the current engine to enter; by default `dev` is built")
    parser.add_argument("--base", help="a Debian 13 image to install Docker in; by default `base` is built")
    parser.add_argument("--runs", type=int, default=7, help="default: %(default)s")
    args, rows = parser.parse_args(), []
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed rolecast is not compiled at each start
    for given, target, ref in ((args.base, "base", BASE), (args.image, "dev", IMAGE)):
        if not given:
            run(*ROLECAST, "build", target, "--no-verify", "--image", ref)
    with ENGINES["engines_root"](args.base or BASE) as root, tempfile.NamedTemporaryFile() as archive:
        run("sh", "-c", 'docker save "$0" > "$1"', args.image or IMAGE, archive.name)
        size = os.path.getsize(archive.name)
        for store in ("classic", "containerd"):  # the engine sees no folder of this machine but its own
            with (
                tempfile.TemporaryDirectory(prefix="engine-", dir="/tmp") as folder,
                ENGINES["dockerd"](root, Path(folder), containerd=store == "containerd"),
            ):
                os.environ.update(DOCKER_HOST=f"unix://{folder}/socket", ROLECAST_CACHE_DIR=f"{folder}/cache")
                version = run("docker", "version", "--format={{.Server.Version}}").strip()
                rows.append((store, *measure(Path(folder, "project"), archive.name, args.runs)))
                os.chdir(HERE)
    print(f"{os.cpu_count()} cores, Docker {version}, an image of {size / 1e6:.0f} MB; seconds\n")
    lines, is_met = [], True
    for store, bare, shell, first in rows:
        limit = 1.5 * statistics.median(bare) + 0.3
        is_met &= statistics.median(shell) <= limit and statistics.median(first) <= limit + 3
        lines.append([store, spread(bare), spread(shell), f"{limit:.2f}", spread(first), f"{limit + 3:.2f}"])
    table(["store", "docker run", "shell", "limit", "first shell after an edit", "limit"], lines)
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
