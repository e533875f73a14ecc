"""Times the verification of `dev` against its cold build. It exits with 1 if that is more than a third."""

import json
import os
import sys
import time
from statistics import median

from harness import bench, options, run, spread, table
from rolecast.runtime.docker.client import Engine
from rolecast.verify import Options, verify


def main():
    args, seconds = options(__doc__, runs=3).parse_args(), []
    with bench(args.client) as on:
        os.environ["SOURCE_DATE_EPOCH"] = "1000000000"  # so that the engine does not have the base's layer
        cold = on.rolecast("dev").seconds
        for _ in range(args.runs):
            started = time.perf_counter()
            printed = run(sys.executable, "-m", "rolecast", "verify", "dev:latest", "--strict", "--json")
            seconds.append(time.perf_counter() - started)
        verify(engine := Engine(), "dev:latest", Options(), reuse=True)
        started = time.perf_counter()
        assert verify(engine, "dev:latest", Options(), reuse=True).reused
        kept = time.perf_counter() - started
    ratio, checks = median(seconds) / cold, len(json.loads(printed)["checks"])
    table(
        ["cold build", "verification", "ratio", "checks", "kept result"],
        [[f"{cold:.1f}", spread(seconds), f"{ratio:.2f}", checks, f"{kept:.3f}"]],
    )
    return int(ratio > 1 / 3)


if __name__ == "__main__":
    sys.exit(main())
