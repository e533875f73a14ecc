"""Times the workload from nothing to a registry on loopback. It exits with 1 if rolecast misses its target.

rolecast builds and verifies on the native runtime, with no engine in reach. BuildKit builds the hand-written
Dockerfile, and Docker pushes it. Each starts with its base in hand and in the registry.
"""

import json
import os
import shutil
import sys

from harness import BASE, HERE, LOCAL, PEER_BASE, Comparison, bench, options, run, timed  # isort: skip

from registry_servers import registry_server

WORKLOAD = HERE / "workload"
VARIABLES = {"silo": "one", "pip_packages": ["numpy", "pyyaml"]}


def main():
    args = options(__doc__, runs=3).parse_args()
    row = Comparison("cold, verified and pushed", "hand-written, built and pushed", 1.6)
    with bench(args.client) as on:
        on.add_peer_base()
        base, no_engine = on.folder / "base.tar", f"DOCKER_HOST=unix://{on.folder}/no-engine"
        run(args.client, "save", "--output", base, BASE)

        def native(target, image, *words):
            words = [
                "--runtime=native",
                "--push",
                f"--base=docker-archive:{base}",
                f"--image={image}",
                *words,
            ]
            return on.rolecast(target, *words, verify=True, env=[no_engine])

        def ours(repository):
            shutil.rmtree(os.environ["ROLECAST_CACHE_DIR"], ignore_errors=True)
            (empty := on.folder / "base.yaml").write_text("config: {}\n")
            native(empty, f"{repository}:base")
            os.sync()
            row.ours.append(
                native(WORKLOAD / "site.yml", f"{repository}:workload", "-e", json.dumps(VARIABLES))
            )
            [image] = row.ours[-1].images
            assert image["published"] and image["checks"], image
            assert "cached" not in [step["status"] for step in image["steps"] if step["roles"]]

        def by_hand(repository):
            run(args.client, "builder", "prune", "--all", "--force")
            push(PEER_BASE, f"{repository}:base")
            os.sync()
            with timed("built and pushed") as build:
                packages = " ".join(VARIABLES["pip_packages"])
                on.buildkit("by-hand", WORKLOAD, SILO=VARIABLES["silo"], PIP_PACKAGES=packages)
                push(f"{LOCAL}/by-hand:all", f"{repository}:workload")
            row.theirs.append(build)
            run(args.client, "rmi", f"{LOCAL}/by-hand:all", f"{repository}:workload", f"{repository}:base")

        def push(image, name):
            run(args.client, "tag", image, name)
            run(args.client, "push", name)

        for number in range(args.runs):
            with registry_server() as server:  # a new one, which has no layer of an earlier run
                for builder in (by_hand, ours) if number % 2 else (ours, by_hand):
                    builder(f"{server}/{builder.__name__}")
    Comparison.report([row])
    ratios = [theirs.seconds / ours.seconds for theirs, ours in zip(row.theirs, row.ours, strict=True)]
    print("Run by run:", *(f"{ratio:.2f}" for ratio in ratios))
    return int(min(ratios) < row.target)


if __name__ == "__main__":
    sys.exit(main())
