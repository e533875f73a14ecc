"""Times rolecast against two Dockerfiles under BuildKit. It exits with 1 if a ratio misses its target."""

import json
import os
import sys
from collections import defaultdict
from importlib.metadata import version
from statistics import median

from harness import BASE, HERE, bench, options, peaks, spread, table

WORKLOAD = HERE / "workload"
FIRST = {"silo": "one", "pip_packages": ["numpy", "pyyaml"]}
#: In order, each with its variables, the roles that must run, and how many times faster than Ansible in a
#: Dockerfile rolecast must be.
SCENARIOS = {
    "cold: no steps, no downloads": (FIRST, {"deps", "clang", "pydeps", "env"}, 1),
    "no change": (FIRST, set(), 1 / 5),
    "one variable of the last role": (FIRST | {"silo": "two"}, {"env"}, 8),
    "one more pip package": (
        {"silo": "two", "pip_packages": [*FIRST["pip_packages"], "requests"]},
        {"pydeps", "env"},
        2.5,
    ),
}


def main():
    args, ansible = options(__doc__, runs=3).parse_args(), version("ansible-core")
    seconds, builds, installs = defaultdict(list), defaultdict(list), []
    with bench(args.client) as on:

        def by_hand(name, variables, _):
            packages = " ".join(variables["pip_packages"])
            return on.buildkit("by-hand", WORKLOAD, SILO=variables["silo"], PIP_PACKAGES=packages)

        def in_dockerfile(name, variables, _):
            return on.buildkit("ansible", WORKLOAD, ANSIBLE=ansible, VARIABLES=json.dumps(variables))

        def ours(name, variables, roles):
            build = on.rolecast(WORKLOAD / "site.yml", "--base", BASE, "-e", json.dumps(variables))
            assert build.ran - {"facts"} == roles, build.ran
            builds[name].append(build)
            return build.seconds

        builders = [by_hand, in_dockerfile, ours]
        on.add_peer_base()
        for number in range(args.runs):
            on.forget()
            installs.append(on.buildkit("ansible", WORKLOAD, "ansible", ANSIBLE=ansible))
            for name, (variables, roles, _) in SCENARIOS.items():
                # They take turns at going first, and none waits for what another has left to be written.
                for builder in (builders[number % 3 :] + builders[: number % 3]) * (1 if roles else 5):
                    os.sync()
                    seconds[name, builder].append(builder(name, variables, roles))
    rows, missed = [], False
    for name, (_, _, target) in SCENARIOS.items():
        ratio = median(seconds[name, in_dockerfile]) / median(seconds[name, ours])
        missed |= ratio < target
        times = (spread(seconds[name, builder]) for builder in builders)
        rows.append([name, *times, f"{ratio:.2f}", f"{target:g}", *peaks(builds[name])])
    header = ["scenario", "hand-written", "Ansible in a Dockerfile", "rolecast", "times faster", "target"]
    table([*header, "MB", "child's MB"], rows)
    print(f"Not counted: installing Ansible in its Dockerfile, {spread(installs)}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
