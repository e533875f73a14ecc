"""Times rolecast against two Dockerfiles under BuildKit. It exits with 1 if a ratio misses its target."""

import json
import os
import sys
from importlib.metadata import version
from typing import NamedTuple

from harness import ADDED_APT, ADDED_PIP, BASE, HERE, Comparison, bench, options

WORKLOAD = HERE / "workload"
FIRST = {"silo": "first", "pip_packages": ["numpy", "pyyaml"], "apt_packages": []}
BY_HAND, IN_DOCKERFILE = "hand-written", "Ansible in a Dockerfile"


class Row(NamedTuple):
    title: str
    #: The roles that must run.
    roles: set
    #: The peer, and how many times as fast as it rolecast must be.
    peer: str
    target: float


ALL = {"deps", "clang", "pydeps", "env"}
ROWS = {
    "cold": Row("cold: no steps, no downloads", ALL, BY_HAND, 0.9),
    "unchanged": Row("no change", set(), BY_HAND, 0),
    "variable": Row("one variable of the last role", {"env"}, IN_DOCKERFILE, 16),
    "pip": Row("one more pip package", {"pydeps", "env"}, BY_HAND, 0.8),
    "apt": Row("one more apt package in the first role", ALL, BY_HAND, 1.1),
}


def edited(variables, row, number):
    """Returns the variables after a row's edit. Each run makes another edit, which no cache has seen."""
    edits = {
        "cold": FIRST,
        "variable": {"silo": f"run{number}"},
        "pip": {"pip_packages": [*variables["pip_packages"], ADDED_PIP[number]]},
        "apt": {"apt_packages": [*variables["apt_packages"], ADDED_APT[number]]},
    }
    return variables | edits.get(row, {})


def main():
    args, ansible = options(__doc__, runs=3, rows=ROWS).parse_args(), version("ansible-core")
    results = {name: Comparison(row.title, row.peer, row.target) for name, row in ROWS.items()}
    with bench(args.client) as on:

        def theirs(name):
            if ROWS[name].peer == IN_DOCKERFILE:
                on.buildkit("ansible", WORKLOAD, "ansible", ANSIBLE=ansible)  # its install is not counted
                build = on.buildkit("ansible", WORKLOAD, ANSIBLE=ansible, VARIABLES=json.dumps(variables))
            else:
                packages = {
                    each.upper(): " ".join(variables[each]) for each in ("apt_packages", "pip_packages")
                }
                build = on.buildkit("by-hand", WORKLOAD, SILO=variables["silo"], **packages)
            results[name].theirs.append(build)

        def ours(name):
            build = on.rolecast(WORKLOAD / "site.yml", "--base", BASE, "-e", json.dumps(variables))
            assert build.ran - {"facts"} == ROWS[name].roles, build.ran
            results[name].ours.append(build)

        on.add_peer_base()
        variables = FIRST
        for number in range(args.runs):
            for name in (each for each in ROWS if each in args.rows or (each, number) == ("cold", 0)):
                if name == "cold":
                    on.forget()
                variables = edited(variables, name, number)
                # They take turns at going first, and none waits for what the other has left to be written.
                for builder in ([ours, theirs] if number % 2 else [theirs, ours]) * (
                    1 if ROWS[name].roles else 5
                ):
                    os.sync()
                    builder(name)
    return Comparison.report(results[name] for name in args.rows)


if __name__ == "__main__":
    sys.exit(main())
