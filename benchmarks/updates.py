"""Counts what a small change makes each machine download. It exits with 1 if a target is missed.

A stock Docker pulls from a registry on loopback, which counts the bytes. The security update is real: the
lock is set back to the glibc and OpenSSL of Debian's main suite, and then takes those of the update suites.
"""

import json
import lzma
import os
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from harness import ADDED_APT, ADDED_PIP, BASE, HERE, LOCAL, bench, options, run, table  # isort: skip

from private_engine import private_engine
from registry_servers import Front, registry_server
from rolecast.cache import downloads
from rolecast.lock.file import read_lock, write_lock
from rolecast.packages.apt.catalog import Catalog
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.packages.apt.release import read_release

sys.path.append(str(HERE.parent / "tests/engines"))

from conftest import dockerd, engines_root

ROWS = {
    "security": "a security update of glibc or OpenSSL",
    "pip": "one more pip package in an image with jax",
    "apt": "one more apt package in that image",
}
#: The most that may be downloaded, and the longest that a patch may take beside an update.
SHARE, TIME = 0.02, 1 / 3
JAX = {
    "base": BASE,
    "roles": ["install_deps_tools", "install_deps_packages", "install_deps_pip", "configure_env"],
}


def rolecast(*words):
    return run(sys.executable, "-m", "rolecast", *words)


class Registry:
    """Takes pushes, and counts the bytes of the blobs that each engine pulls."""

    def __init__(self, front, engines, client):
        self.host, self._front, self._engines, self._client = front.registry, front, engines, client
        self._sent = []
        front.tamper = self._count

    def pull(self, name):
        """Returns the bytes that each engine downloads for an image."""
        sizes = {}
        for store, engine in self._engines.items():
            self._sent.clear()
            run(self._client, "--host", engine, "pull", f"{self._front.host}/{name}")
            sizes[store] = sum(self._sent)
        return sizes

    def pull_anew(self, name):
        for engine in self._engines.values():
            run(self._client, "--host", engine, "system", "prune", "--all", "--force")
        return self.pull(name)

    def _count(self, request, answer):
        status, headers, body = answer()
        self._sent.append(len(body) * ("/blobs/" in request.path))
        return status, headers, body


class Rows:
    """A row yields each way to make its change, with the bytes of the image and the update, and seconds."""

    def __init__(self, on, registry, args):
        self.on, self.registry, self.args = on, registry, args

    def security(self):
        (folder := self.on.folder / "security").mkdir()
        os.chdir(folder)
        rolecast("init", self.args.spec)
        rolecast("lock")
        set_back(lock := folder / "rolecast.lock")
        old = lock.read_bytes()
        self.ours("security:old", folder)

        def moved(option):
            lock.write_bytes(old)
            print(rolecast("lock", option), file=sys.stderr)
            self.ours(f"security:{option[2:]}", folder)

        for option in ("--patch", "--update"):
            yield f"lock {option}", self.measure("security:old", f"security:{option[2:]}", moved, option)
        if self.args.peer:
            lock.write_bytes(old)
            (folder / "rolecast.yaml").write_text("base: {debian: trixie}\n")
            rolecast("build", "--no-verify", "--image", f"{LOCAL}/old-base")
            self.on.buildkit("base", self.on.folder / "peer-base", BASE=f"{LOCAL}/old-base")
            self.by_hand("dev:old", BASE=f"{LOCAL}/base:all")
            yield "Dockerfile", self.measure("dev:old", "dev:new", self.by_hand, "dev:new")

    def pip(self):
        return self._added("pip", [], ADDED_PIP[3:4])

    def apt(self):
        return self._added("apt", ADDED_APT[:1], [])

    def _added(self, row, apt, pip):
        def ours(name, apt, pip):
            spec = JAX | {"vars": {"install_deps_apt": apt, "install_deps_pip": ["jax", *pip]}}
            (path := self.on.folder / "jax.yaml").write_text(json.dumps(spec))
            self.ours(name, path)

        def by_hand(name, apt, pip):
            self.by_hand(name, APT_PACKAGES=" ".join(apt), PIP_PACKAGES=" ".join(["jax", *pip]))

        for way, (repository, build) in {"rolecast": ("ours", ours), "Dockerfile": ("jax", by_hand)}.items():
            if way == "rolecast" or self.args.peer:
                build(f"{repository}:old", [], [])
                yield (
                    way,
                    self.measure(f"{repository}:old", new := f"{repository}:{row}", build, new, apt, pip),
                )

    def measure(self, old, new, change, *words):
        whole, started = self.registry.pull_anew(old), time.perf_counter()
        change(*words)
        seconds = time.perf_counter() - started
        return whole, self.registry.pull(new), seconds

    def ours(self, name, target):
        self.on.rolecast(target, "--push", f"--image={self.registry.host}/{name}", verify=True)

    def by_hand(self, name, **arguments):
        self.on.buildkit(
            "updates", self.on.folder / "peer-base", stage := name.partition(":")[0], **arguments
        )
        run(self.args.client, "tag", f"{LOCAL}/updates:{stage}", ref := f"{self.registry.host}/{name}")
        run(self.args.client, "push", ref)


def set_back(path):
    """Gives a lock the main suite's packages of glibc and OpenSSL."""
    [(name, image)], main = read_lock(path).items(), Catalog()
    [index] = downloads.fetch([read_release(debian_mirror(), "trixie").index(name.partition("/")[2])])
    main.add(lzma.decompress(index.read_bytes()).decode())

    def older(file):
        if file.kind != "apt" or Path(file.file).parent.name not in ("glibc", "openssl"):
            return file
        old = main.newest(file.name)
        place = {"file": old["Filename"], "group": file.group and "trixie"}
        return replace(file, version=old["Version"], sha256=old["SHA256"], **place)

    steps = {step: [*map(older, files)] for step, files in image.steps.items()}
    if steps == image.steps:
        sys.exit("Debian has no update of glibc or OpenSSL today; leave out the row `security`")
    write_lock(path, {name: replace(image, steps=steps)})


def main():
    parser = options(__doc__, runs=1, rows=ROWS)
    parser.add_argument(
        "--stores", nargs="+", choices=["classic", "containerd"], default=["classic", "containerd"]
    )
    parser.add_argument("--spec", default="dev", help="the shipped spec that is patched; default: dev")
    parser.add_argument("--no-peer", dest="peer", action="store_false", help="leave out the Dockerfile")
    args, lines, missed = parser.parse_args(), [], False
    with bench(args.client) as on, ExitStack() as stack:
        on.add_peer_base()
        engines = {}
        if "classic" in args.stores:
            engines["classic"] = stack.enter_context(private_engine())
        if "containerd" in args.stores:  # Debian 13's Docker, since that store needs release 24
            folder = Path(tempfile.mkdtemp(prefix="engine-", dir="/tmp"))
            stack.callback(shutil.rmtree, folder)
            stack.enter_context(dockerd(stack.enter_context(engines_root(BASE)), folder, containerd=True))
            engines["containerd"] = f"unix://{folder}/socket"
        front = stack.enter_context(Front(stack.enter_context(registry_server())))
        rows = Rows(on, Registry(front, engines, args.client), args)
        for row in args.rows:
            found = dict(getattr(rows, row)())
            for way, (whole, update, seconds) in found.items():
                cells = [
                    f"{update[s] / 1e6:.1f} of {whole[s] / 1e6:.0f} MB, {update[s] / whole[s]:.1%}"
                    for s in engines
                ]
                lines.append([ROWS[row], way, *cells, f"{seconds:.1f}"])
            whole, update, seconds = next(iter(found.values()))
            missed |= any(update[s] > SHARE * whole[s] for s in engines if (row, s) != ("apt", "classic"))
            missed |= row == "security" and seconds > TIME * found["lock --update"][2]
    table(
        ["change", "by", *(f"download, {store} store" for store in engines), "seconds to a pushed tag"], lines
    )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
