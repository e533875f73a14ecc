import gc
import json
import os
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

from rolecast.provision.job import Job


def end_with(parent: int) -> None:
    """rolecast ends this process, unless it is killed. Ansible passes SIGTERM on to its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(2)
    os.killpg(0, signal.SIGKILL)


threading.Thread(target=end_with, args=[os.getppid()], daemon=True).start()
started = time.time_ns()  # before Ansible reads its configuration

warnings.filterwarnings("ignore", module="ansible")  # they are meant for its developers

# Imports make no garbage, and what is frozen is not copied into each forked worker.
gc.disable()
from rolecast.provision.runner import playbook  # noqa: E402

gc.freeze()
gc.enable()

playbook.run(Job(**json.loads(Path(sys.argv[1]).read_text())), started)
