"""Keeps the facts that describe the host out of records, which may go to a shared cache.

Steps run on the host's network and with its proxy, so `setup` reports both. In Ansible's variables each such
fact is replaced by a template, which fetches the value when it is read. If the facts were restored from a
record, the first read gathers them again.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible.errors import AnsibleError

from rolecast.provision.messages import LOCALE, Job
from rolecast.provision.runner.routing import CONNECTION_PLUGINS, HOST, route

_OF_THE_HOST = re.compile(
    r"ansible_(dns|interfaces|default_ipv[46]|all_ipv[46]_addresses|locally_reachable_ips|(proc_)?cmdline"
    r"|mounts|devices|device_links|lvm|hostnqn|iscsi_iqn|fibre_channel_wwn|\w+_(serial|uuid|asset_tag))"
)
#: What roles look at to see that they are in a container. It is the same on every engine and runtime.
_IN_A_CONTAINER = {
    "ansible_virtualization_type": "docker",
    "ansible_virtualization_role": "guest",
    "ansible_virtualization_tech_guest": ["container", "docker"],
    "ansible_virtualization_tech_host": [],
}
_STAND_IN = "{{{{ lookup('rolecast_fact', '{}') }}}}"
#: Stands, in a record, for the network interfaces of whichever machine restores it.
_INTERFACES = "ansible_*"


def is_stand_in(value: object) -> bool:
    return isinstance(value, str) and value.startswith("{{ lookup('rolecast_fact', ")


class HostFacts:
    """Holds the withheld facts in a scratch file, through which the forked workers share them."""

    #: The instance of this run, for the lookup plugin.
    current: "HostFacts"

    def __init__(self, job: Job) -> None:
        self._job = job
        self._file = Path(job.scratch, "host-facts.json")
        HostFacts.current = self

    def withhold(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        """Returns facts as a record stores them, and keeps the values that it took out."""
        interfaces = {name for name, value in facts.items() if _is_interface(value)}
        private = {name for name in facts if _OF_THE_HOST.fullmatch(name)} | interfaces
        self._keep({name: facts[name] for name in private if not is_stand_in(facts[name])})
        stored = {name: _stand_in(name) if name in private else value for name, value in facts.items()}
        stored |= {name: value for name, value in _IN_A_CONTAINER.items() if name in facts}
        # An engine on another machine has other interfaces. Their names stay, unless they spell an address.
        local = _local_interfaces()
        for name in interfaces:
            if name in local or re.fullmatch(r"ansible_(en|wl|ww)x\w{12}", name):
                del stored[name]
                stored[_INTERFACES] = True
        if isinstance(environment := facts.get("ansible_env"), Mapping):
            stored["ansible_env"] = {k: v for k, v in environment.items() if self._job.host_env.get(k) != v}
        return stored

    def restore(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Returns facts for Ansible's variables, from what `withhold` returned."""
        facts = dict(stored)
        if facts.pop(_INTERFACES, False):
            facts |= {name: _stand_in(name) for name in _local_interfaces()}
        if isinstance(environment := facts.get("ansible_env"), Mapping):
            facts["ansible_env"] = {name: _stand_in(name) for name in self._job.host_env} | dict(environment)
        return facts

    def value(self, name: str) -> Any:
        """Returns a fact or a variable from the host. None for an interface that the container lacks."""
        if name in self._job.host_env:
            return self._job.host_env[name]
        if name not in self._known() and "gathered" not in self._known():
            self._keep(self._gather(name) | self._known() | {"gathered": True})
        return self._known().get(name)

    def fill_in(self, variables: MutableMapping[str, Any]) -> None:
        """Replaces the stand-ins in a task's variables, for a plugin that reads them without templating."""
        for name, value in list(variables.items()):
            if is_stand_in(value):
                variables[name] = self.value(value.split("'")[3])
            elif name in ("ansible_facts", "ansible_env", "env") and isinstance(value, dict):
                variables[name] = copy = dict(value)
                self.fill_in(copy)

    def _known(self) -> dict[str, Any]:
        with route.untraced():
            return dict(json.loads(self._file.read_text())) if self._file.exists() else {}

    def _keep(self, values: Mapping[str, Any]) -> None:
        with route.untraced():
            self._file.write_text(json.dumps(self._known() | dict(values)))

    def _gather(self, wanted: str) -> dict[str, Any]:
        """Runs `setup` in the container with an Ansible of its own, since this one is inside a template."""
        if not route.container:
            raise AnsibleError(
                f"{wanted} describes the host and is not cached, so only a task can read it. "
                "Load the file with include_vars, or build with --no-cache."
            )
        with route.untraced(), tempfile.TemporaryDirectory() as folder:
            settings = Path(folder, "ansible.cfg")
            settings.write_text(
                f"[defaults]\nconnection_plugins = {CONNECTION_PLUGINS}\nlocal_tmp = {folder}\n"
            )
            done = subprocess.run(
                [
                    *(sys.executable, "-P", "-m", "ansible", "adhoc", HOST, f"--inventory={HOST},"),
                    *("--connection=rolecast_plain", "--module-name=setup", f"--tree={folder}"),
                    f"--extra-vars=ansible_python_interpreter={self._job.python}",
                ],
                env={name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
                | {
                    "ANSIBLE_CONFIG": str(settings),
                    "LC_ALL": LOCALE,
                    "ROLECAST_EXEC_SERVER": route.exec_server,
                },
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
            )
            if done.returncode:
                raise AnsibleError(f"cannot gather {wanted} again: {done.stdout} {done.stderr}")
            return dict(json.loads(Path(folder, HOST).read_text())["ansible_facts"])


def _stand_in(name: str) -> str:
    template: str = TrustedAsTemplate().tag(_STAND_IN.format(name))
    return template


def _is_interface(value: object) -> bool:
    return isinstance(value, Mapping) and "device" in value and not value.keys().isdisjoint(("mtu", "ipv4"))


def _local_interfaces() -> list[str]:
    """Returns the names of the facts that this machine's interfaces get."""
    names = (re.sub("[-:]", "_", name) for _, name in socket.if_nameindex())
    return sorted(f"ansible_{name}" for name in names if re.fullmatch(r"[\w.]+", name))
