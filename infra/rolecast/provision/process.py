"""Starts the Ansible process, and makes sure that it ends."""

import json
import os
import pwd
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from rolecast.provision.messages import Channel, Job

#: Settings that override the project's ansible.cfg.
_SETTINGS = {
    "ANSIBLE_ASK_PASS": "false",
    "ANSIBLE_BECOME_ASK_PASS": "false",
    "ANSIBLE_CACHE_PLUGIN": "memory",
    "ANSIBLE_DEBUG": "false",
    "ANSIBLE_DEPRECATION_WARNINGS": "false",
    "ANSIBLE_ENABLE_TASK_DEBUGGER": "false",
    "ANSIBLE_FORCE_COLOR": "false",
    "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
    "ANSIBLE_KEEP_REMOTE_FILES": "false",
    "ANSIBLE_LOCALHOST_WARNING": "false",
    "ANSIBLE_LOG_PATH": os.devnull,
    "ANSIBLE_NOCOLOR": "true",
    "ANSIBLE_REMOTE_TMP": "$ROLECAST_TMP",  # one value in the container, another on the controller
    "ANSIBLE_RETRY_FILES_ENABLED": "false",
    "ANSIBLE_VERBOSITY": "0",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # or macOS ends a forked worker that uses its libraries
    "PYTHONHASHSEED": "0",  # the order that filters such as `union` give depends on it
}


def environment(project: Path) -> dict[str, str]:
    """Returns the environment for Ansible's process. The folders of one run are added later."""
    config = project / "ansible.cfg"
    defaults = {"ANSIBLE_CONFIG": str(config)} if config.is_file() else {}
    try:
        pwd.getpwuid(os.getuid())
    except KeyError:  # as in many CI containers. Ansible and Mitogen ask for the user's name
        return defaults | os.environ | {"USER": os.environ.get("USER") or str(os.getuid())} | _SETTINGS
    return defaults | os.environ | _SETTINGS


@contextmanager
def ansible_process(job: Job, say: Callable[[str], None]) -> Iterator[tuple[Channel, Callable[[], bool]]]:
    """Starts the runner, and yields its channel and a test of whether it has ended. `say` gets its output."""
    ours, theirs = socket.socketpair()
    job_file = Path(job.scratch, "job.json")
    job_file.write_text(json.dumps(asdict(replace(job, channel=theirs.fileno()))))
    folders = dict.fromkeys(["ANSIBLE_LOCAL_TEMP", "ROLECAST_TMP", "TMPDIR"], job.scratch)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "rolecast.provision.runner", str(job_file)],
            env=environment(Path(job.project)) | folders,
            stdin=subprocess.PIPE,  # the runner ends itself when this closes
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )

    def listen() -> None:
        assert process.stdout is not None
        with process.stdout:
            for line in process.stdout:
                say(line.decode(errors="replace").rstrip())

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    channel = Channel(ours.detach())
    try:
        yield channel, lambda: process.poll() is not None
    finally:
        _end(process)
        listener.join(2)
        channel.close()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends the runner's process group, which holds its workers too."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert process.stdin is not None
    process.stdin.close()
