"""Times rolecast against two Dockerfiles under BuildKit. It exits with 1 if a ratio misses its target."""

import json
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
    by_hand, in_dockerfile, ours = (defaultdict(list) for _ in range(3))
    with bench(args.client) as on:
        on.add_peer_base()
        for _ in range(args.runs):
            on.forget()
            on.buildkit("ansible", WORKLOAD, "ansible", ANSIBLE=ansible)
            for name, (variables, roles, _) in SCENARIOS.items():
                text, packages = json.dumps(variables), " ".join(variables["pip_packages"])
                for _ in range(1 if roles else 5):
                    by_hand[name].append(
                        on.buildkit("by-hand", WORKLOAD, SILO=variables["silo"], PIP_PACKAGES=packages)
                    )
                    in_dockerfile[name].append(
                        on.buildkit("ansible", WORKLOAD, ANSIBLE=ansible, VARIABLES=text)
                    )
                    ours[name].append(build := on.rolecast(WORKLOAD / "site.yml", "--base", BASE, "-e", text))
                    assert build.ran - {"facts"} == roles, build.ran
    rows, missed = [], False
    for name, (_, _, target) in SCENARIOS.items():
        seconds = [build.seconds for build in ours[name]]
        ratio = median(in_dockerfile[name]) / median(seconds)
        missed |= ratio < target
        times = map(spread, [by_hand[name], in_dockerfile[name], seconds])
        rows.append([name, *times, f"{ratio:.2f}", f"{target:g}", *peaks(ours[name])])
    header = [
        "hand-written",
        "Ansible in a Dockerfile",
        "rolecast",
        "times faster",
        "target",
        "MB",
        "child's MB",
    ]
    table(["scenario", *header], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
