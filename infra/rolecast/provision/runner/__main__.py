"""Starts the runner: `python -m rolecast.provision.runner JOB`."""

import json
import os
import signal
import sys
import time
import warnings
from pathlib import Path

from rolecast.provision.messages import LOCALE, Channel, Job, Refused
from rolecast.provision.runner import compat


def end_with_rolecast(job: Job) -> None:
    """Forks a process that ends this process group once rolecast is gone, even if it was killed.

    rolecast holds the other end of standard input, and never writes to it.
    """
    os.setsid = lambda: None  # Ansible's workers would leave the group
    if os.fork():
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        return
    for descriptor in (1, 2, job.channel):
        os.close(descriptor)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)


def load_ansible() -> None:
    """Imports Ansible, which reads its configuration and sets the locale at that moment."""
    warnings.filterwarnings("ignore", module="ansible")  # they are meant for its developers
    from ansible import _internal

    _internal.setup()
    import ansible.constants

    users = os.environ.get("LC_ALL")
    os.environ["LC_ALL"] = LOCALE
    import ansible.cli  # noqa: F401

    del os.environ["LC_ALL"]
    os.environ.update({} if users is None else {"LC_ALL": users})


def main() -> None:
    started = time.time_ns()
    job = Job(**json.loads(Path(sys.argv[1]).read_text()))
    end_with_rolecast(job)
    channel = Channel(job.channel)
    try:
        load_ansible()
    except Exception as error:
        file = os.environ.get("ANSIBLE_CONFIG", "ansible.cfg")
        message = f"Ansible refuses its settings, from {file} or an ANSIBLE_* variable: {error}"
        channel.send(Refused(message))
        return
    if complaint := compat.check(with_mitogen=job.connection == "mitogen"):
        channel.send(Refused(complaint, by_surroundings=True))
        return
    from rolecast.provision.runner import playbook

    try:
        playbook.run(job, channel, started)
    except OSError as error:
        channel.send(Refused(f"Ansible cannot go on: {error}", by_surroundings=True))


main()
