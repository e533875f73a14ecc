"""The `rolecast` command. It writes its peak memory, and that of its largest child, to $PEAKS in kB."""

import os
import resource
import sys

from rolecast.cli import main

status = main()
with open("/proc/self/status") as own, open(os.environ["PEAKS"], "w") as peaks:
    # getrusage would count the benchmark's memory too, which this process had before exec.
    peak = next(line.split()[1] for line in own if line.startswith("VmHWM"))
    print(peak, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=peaks)
sys.exit(status)
