"""Times the spec that `init dev` writes: cold and after edits, to a verified tag; and with jax installed.

It exits with 1 if a target is missed.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from statistics import median

import yaml
from uv import find_uv_bin

from harness import ADDED_APT, ADDED_PIP, Comparison, bench, options, peaks, spread, table

#: Each row's title, and the greatest share of the cold build that it may take.
EDITS = {
    "variable": ("one variable", 0.08),
    "pip": ("one more pip package", 0.15),
    "apt": ("one more apt package", 0.35),
}


def edited(variables, row, number):
    """Returns the variables after a row's edit. Each run makes another edit, which no cache has seen."""
    if row == "variable":
        return variables | {"configure_env_vars": {"SILO_NAME": f"run{number}"}}
    name, added = ("install_deps_pip", ADDED_PIP) if row == "pip" else ("install_deps_packages", ADDED_APT)
    return variables | {name: [*variables.get(name, ()), added[number]]}


def cold(on, python=sys.executable):
    """Returns the build, and the spec's path."""
    on.forget()
    shutil.rmtree(project := on.folder / "dev", ignore_errors=True)
    project.mkdir()
    subprocess.run([python, "-m", "rolecast", "init", "dev"], cwd=project, check=True, capture_output=True)
    return on.rolecast(project, verify=True, python=python), project / "rolecast.yaml"


def with_jax(on, path, runs):
    title = "`dev` with jax, one more pip package, `--no-verify`"
    rows = {"pip": Comparison(title, "a Dockerfile with pip and a cache mount", 3)}
    rows["uv"] = Comparison(title, "the same with uv, and no bytecode", 0, rows["pip"].ours)
    on.add_peer_base()
    shutil.copy(find_uv_bin(), context := on.folder / "peer-base")
    for number in range(runs + 1):  # the first fills the caches
        packages = ["jax", *ADDED_PIP[:number]]
        os.sync()
        rows["pip"].ours += [on.rolecast(path, "-e", json.dumps({"install_deps_pip": packages}))] * bool(
            number
        )
        for stage, row in rows.items():
            os.sync()
            row.theirs += [on.buildkit("jax", context, stage, PIP_PACKAGES=" ".join(packages))] * bool(number)
    return rows.values()


def main():
    parser = options(__doc__, runs=3, rows=["cold", *EDITS, "jax"])
    parser.add_argument("--older", metavar="PYTHON", help="a Python with release 0.1, for the row `cold`")
    args, edits = parser.parse_args(), defaultdict(list)
    whole = Comparison("`init dev`, cold, to a verified tag", "release 0.1", 1.2)
    with bench(args.client) as on:
        os.environ["SOURCE_DATE_EPOCH"] = "1000000000"  # so that the engine does not have the base's layer
        for number in range(args.runs):
            if "cold" in args.rows or not number:
                whole.theirs += [cold(on, args.older)[0]] if args.older else []
                build, path = cold(on)
                whole.ours.append(build)
                spec, variables = yaml.safe_load(path.read_text()), {}
            for row in (row for row in EDITS if row in args.rows):
                variables = edited(variables, row, number)
                path.write_text(yaml.safe_dump(spec | {"vars": variables}))
                os.sync()
                edits[row].append(build := on.rolecast(path, verify=True))
                assert build.ran, f"{row} ran no step"
        missed = Comparison.report([whole, *(with_jax(on, path, args.runs) if "jax" in args.rows else ())])
    lines = []
    for row, builds in edits.items():
        (title, target), seconds = EDITS[row], [build.seconds for build in builds]
        share = median(seconds) / median(build.seconds for build in whole.ours)
        missed |= share > target
        lines.append([title, spread(seconds), f"{share:.0%}", f"{target:.0%}", *peaks(builds)])
    table(["edit", "seconds", "share of cold", "target", "MB", "child's MB"], lines)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
