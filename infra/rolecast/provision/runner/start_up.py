"""Shortens Ansible's start, which every rebuild waits for. Nothing here changes what a playbook does."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ansible.executor.playbook_executor as executor

# Its first import may run ldconfig. Later, that would count as a command on the controller.
import ansible.plugins.filter.core  # noqa: F401
from ansible.plugins.loader import connection_loader, shell_loader
from ansible.utils.collection_loader import _collection_finder

from rolecast.atomic import read_checked, write_checked
from rolecast.provision.messages import Job
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.trace import OFF, Trace

#: A collection's routing table above this size is slower to parse than to read from the cache.
_LARGE = 20_000


def install(job: Job, trace: Trace) -> None:
    # Ansible loads every connection, shell and become plugin before it forks. A build needs these few.
    executor.connection_loader = _only(connection_loader, "rolecast_plain", f"rolecast_{job.connection}")
    executor.shell_loader = _only(shell_loader, "sh")
    executor.become_loader = _only(None)

    @around(_collection_finder, "_meta_yml_to_dict")
    def parse_routing(original: Function, content: bytes, *args: Any, **kwargs: Any) -> Any:
        """Keeps a large table as JSON. Ansible's own has 10,000 lines of YAML."""
        if not job.cache or len(content) < _LARGE:
            return original(content, *args, **kwargs)
        with trace.limited(OFF):
            kept = Path(job.cache, "hashes", hashlib.sha256(content).hexdigest())
            if (table := read_checked(kept)) is None:
                table = original(content, *args, **kwargs)
                with suppress(OSError, TypeError):  # a full disk, or a date in the table
                    if json.loads(json.dumps(table)) == table:
                        write_checked(kept, table)
            return table


def _only(loader: Any, *names: str) -> Any:
    """Returns a stand-in for a plugin loader, whose `all` loads only these plugins."""
    return SimpleNamespace(all=lambda **options: [loader.get(name, **options) for name in names])
