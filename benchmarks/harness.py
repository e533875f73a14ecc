"""What the benchmarks share: an engine and a cache of their own, a clock, and tables."""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rolecast.packages import host
from rolecast.runtime.docker.client import Engine

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests/helpers"))

from private_engine import private_engine  # noqa: E402

#: No builder goes to a registry for a name on loopback.
LOCAL = "127.0.0.1:1/benchmark"
BASE, PEER_BASE = f"{LOCAL}/base:latest", f"{LOCAL}/peer-base:latest"
#: Small packages, one for each run.
ADDED_APT = ["tree", "bc", "time", "ed", "dos2unix"]
ADDED_PIP = ["requests", "jinja2", "click", "attrs", "tqdm"]


@dataclass
class Build:
    seconds: float = 0
    #: Seconds of CPU on the whole machine, and so with the engine's.
    cpu: float = 0
    #: Peak resident memory in MB, of rolecast and of the largest process that it started.
    own: float = 0
    child: float = 0
    images: list = field(default_factory=list)

    @property
    def ran(self):
        return {step["name"] for image in self.images for step in image["steps"] if step["status"] == "built"}


@dataclass
class Comparison:
    """A row of a table: rolecast's builds and a peer's, and how many times as fast rolecast must be."""

    title: str
    peer: str
    target: float
    ours: list = field(default_factory=list)
    theirs: list = field(default_factory=list)

    @staticmethod
    def report(rows):
        """Prints the rows, and returns 1 if one misses its target."""
        lines, missed = [], False
        for row in rows:
            ours, theirs = ([build.seconds for build in builds] for builds in (row.ours, row.theirs))
            ratio = statistics.median(theirs) / statistics.median(ours) if theirs else math.nan
            missed |= ratio < row.target
            cpu = [f"{statistics.median(b.cpu for b in each):.1f}" for each in (row.theirs, row.ours) if each]
            times = [spread(theirs), spread(ours), f"{ratio:.2f}", row.target or ""]
            lines.append([row.title, row.peer, *times, " / ".join(cpu), " / ".join(peaks(row.ours))])
        header = ["scenario", "against", "theirs", "rolecast", "times as fast", "target"]
        table([*header, "CPU, theirs / ours", "MB, own / child"], lines)
        return int(missed)


@contextmanager
def timed(name):
    """Yields a Build, and fills in its times."""

    def cpu():
        user, nice, system, _, _, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
        return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")

    started, used = time.perf_counter(), cpu()
    yield (build := Build())
    build.seconds, build.cpu = time.perf_counter() - started, cpu() - used
    print(f"{name}: {build.seconds:.1f} s", file=sys.stderr, flush=True)


def options(description, runs, rows=()):
    parser, counts = argparse.ArgumentParser(description=description), range(1, len(ADDED_APT) + 1)
    parser.add_argument("--runs", type=int, choices=counts, default=runs, help="default: %(default)s")
    if rows:
        parser.add_argument("--rows", nargs="+", choices=list(rows), default=list(rows), help="default: all")
    parser.add_argument("--client", default="docker", help="a docker command that can build with BuildKit")
    return parser


def run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Bench:
    def __init__(self, folder, client):
        self.folder, self.client = folder, client

    def rolecast(self, target, *words, verify=False, python=sys.executable, env=()):
        command = ["env", *env, python, HERE / "measured.py", "build", target, "--json", *words]
        with timed("rolecast") as build:
            printed = run(*command, *([] if verify else ["--no-verify"]))
        build.own, build.child = (int(peak) / 1000 for peak in Path(os.environ["PEAKS"]).read_text().split())
        build.images = json.loads(printed)["images"]
        return build

    def buildkit(self, dockerfile, context, target=None, **arguments):
        """Builds a Dockerfile: one of peers/ by its name, or another by its path."""
        path = dockerfile if isinstance(dockerfile, Path) else HERE / f"peers/{dockerfile}.Dockerfile"
        words = [f"--build-arg={name}={value}" for name, value in ({"BASE": PEER_BASE} | arguments).items()]
        words += [f"--target={target}"] if target else []
        words += [f"--file={path}", f"--tag={LOCAL}/{path.stem}:{target or 'all'}"]
        with timed(path.stem) as build:
            run(self.client, "build", "--network=host", *words, context)
        return build

    def forget(self):
        """Removes every step, layer and download, and keeps the two bases."""
        refs = run(self.client, "images", "--format={{.Repository}}:{{.Tag}}").split()
        if refs := [ref for ref in refs if ref not in (BASE, PEER_BASE) and "<none>" not in ref]:
            run(self.client, "rmi", *refs)
        run(self.client, "system", "prune", "--force")
        run(self.client, "builder", "prune", "--all", "--force")
        run(self.client, "volume", "rm", "--force", "rolecast-downloads")
        shutil.rmtree(os.environ["ROLECAST_CACHE_DIR"], ignore_errors=True)
        os.sync()

    def add_peer_base(self):
        context, lent = self.folder / "peer-base", host.files(None)
        context.mkdir()
        (context / "ca.pem").write_bytes(lent["ca.pem"])
        (context / "pip.conf").write_bytes(lent["xdg/pip/pip.conf"])
        (context / "uv.toml").write_bytes(lent["locked/xdg/uv/uv.toml"])
        self.buildkit("base", context, BASE=BASE)
        run(self.client, "tag", f"{LOCAL}/base:all", PEER_BASE)


@contextmanager
def bench(client):
    """Starts an engine, which takes root, and yields a Bench. The base comes from the caller's cache."""
    with private_engine() as engine, tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        os.environ.update(DOCKER_HOST=engine, DOCKER_BUILDKIT="1", PEAKS=f"{folder}/peaks")
        run(sys.executable, "-m", "rolecast", "build", "base", "--no-verify", "--image", BASE)
        os.environ["ROLECAST_CACHE_DIR"] = f"{folder}/cache"
        info, processor = Engine().info, re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        print(
            f"{info['NCPU']} cores of {processor[1] if processor else info['Architecture']}, "
            f"{info['MemTotal'] / 2**30:.0f} GiB, Docker {info['ServerVersion']} on {info['Driver']}\n"
        )
        yield Bench(Path(folder), client)


def spread(seconds):
    """Returns the median, with the least and the most if there are several."""
    if not seconds:
        return ""
    digits = 2 if statistics.median(seconds) < 10 else 1
    middle, least, most = (f"{of(seconds):.{digits}f}" for of in (statistics.median, min, max))
    return f"{middle} ({least} to {most})" if len(seconds) > 1 else middle


def peaks(builds):
    return f"{max(build.own for build in builds):.0f}", f"{max(build.child for build in builds):.0f}"


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
