"""Makes a conda prefix on the controller and unpacks it in the target.

The controller's half is the program in ../controller. It runs as a process of its own, because rattler's
threads do not survive Ansible's forks and its certificates can be chosen only through the environment.
"""

import hashlib
import json
import os
import posixpath
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

CONTROLLER = Path(__file__).resolve().parents[1] / "controller"
STAMP = "conda-meta/rolecast"
SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64", "ppc64le": "linux-ppc64le"}
WORDS = {"type": "list", "elements": "str", "required": True}
ARGUMENTS: dict[str, dict[str, Any]] = {
    "prefix": {"type": "str", "required": True},
    "packages": WORDS,
    "channels": WORDS,
    "exclude": WORDS,
    "exclude_packages": WORDS,
    "exclude_dependencies": {"type": "dict", "default": {}},
    "file": {"type": "str", "default": ""},
    "text": {"type": "str", "default": ""},
    "environment": {"type": "str", "default": "default"},
    "optional": {"type": "bool", "default": False},
}

# Prints the processor, the C library, and the stamp or what stands in its place.
PROBE = f"""
uname -m
getconf GNU_LIBC_VERSION 2>/dev/null || echo none
if [ -f "$1/{STAMP}" ]; then cat "$1/{STAMP}"
elif [ -d "$1" ] && [ -z "$(ls -A "$1")" ] || [ ! -e "$1" ]; then echo '{{}}'
else echo null
fi
"""
# The empty stamp marks the folder as ours, so that an interrupted installation is started afresh.
CLEAR = f"""
umask 022 && mkdir -p "$1/conda-meta" && cd "$1" && echo '{{}}' > {STAMP}
for path in * .[!.]* ..?* conda-meta/*; do
  case $path in conda-meta | {STAMP}) ;; *) rm -rf -- "$path" ;; esac
done
"""
SIGN = f'printf "%s\\n" "$2" > "$1/{STAMP}"'


class UnavailableError(AnsibleActionFail):  # type: ignore[misc]
    """The packages do not exist, or their folder is taken."""


class ActionModule(ActionBase):  # type: ignore[misc]
    TRANSFERS_FILES = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self._task_vars = task_vars
        arguments = dict(self.validate_argument_spec(ARGUMENTS)[1])
        optional = arguments.pop("optional")
        try:
            return self._converge(arguments)
        except UnavailableError as error:
            if not optional:
                raise
            return {"changed": False, "packages": {}, "unavailable": error.message}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _converge(self, arguments: dict[str, Any]) -> dict[str, Any]:
        prefix = posixpath.normpath(arguments["prefix"])
        if not prefix.startswith("/"):
            raise AnsibleActionFail(f'rolecast_conda_prefix is "{prefix}": give an absolute path.')
        if not arguments["packages"] and not arguments["file"]:
            raise AnsibleActionFail("rolecast_conda_packages is empty: name at least one package.")

        platform, stamp = self._probe(prefix)
        given = {key: value for key, value in arguments.items() if value != ARGUMENTS[key].get("default")}
        request = json.dumps(given | platform | {"prefix": prefix}, sort_keys=True)
        wanted = {"version": 1, "request": hashlib.sha256(request.encode()).hexdigest()}
        if wanted.items() <= stamp.items():
            return {"changed": False, **{key: stamp[key] for key in stamp.keys() - wanted}}
        if self._task.check_mode:
            return {"changed": True, "packages": {}}

        result = self._install(prefix, request)
        self._sh(SIGN, prefix, json.dumps(wanted | result, sort_keys=True))
        return {"changed": True, **result}

    def _probe(self, prefix: str) -> tuple[dict[str, str], dict[str, Any]]:
        machine, libc, text = self._sh(PROBE, prefix).strip().splitlines()[-3:]
        if machine not in SUBDIRS or not (glibc := re.match(r"glibc (\d+\.\d+)", libc)):
            raise AnsibleActionFail(
                f"conda's packages need glibc on one of {', '.join(SUBDIRS)}; "
                f"the target is {machine}, and its glibc is {libc.removeprefix('glibc ')}."
            )
        if (stamp := json.loads(text)) is None:
            raise UnavailableError(
                f"{prefix} holds files that rolecast_conda did not install: "
                "remove them, or choose another folder."
            )
        return {"machine": machine, "subdir": SUBDIRS[machine], "glibc": glibc[1]}, stamp

    def _install(self, prefix: str, request: str) -> dict[str, Any]:
        """Follows the protocol in conda_prefix/__main__.py, and returns the answer with the packages."""
        result: dict[str, Any] = {}
        search_path = os.pathsep.join(filter(None, [str(CONTROLLER), os.environ.get("PYTHONPATH")]))
        with subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "conda_prefix"],
            env=os.environ | {"PYTHONPATH": search_path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        ) as maker:
            assert maker.stdout is not None
            print(request, file=maker.stdin)
            for line in maker.stdout:
                match json.loads(line):
                    case {"error": message, "unavailable": True}:
                        raise UnavailableError(message)
                    case {"error": message}:
                        raise AnsibleActionFail(message)
                    case {"packages": _} as result:
                        self._sh(CLEAR, prefix)
                    case {"archive": archive}:
                        self._unpack(archive, prefix)
                        print(file=maker.stdin)
        if maker.returncode:
            raise AnsibleActionFail(
                f"making {prefix} on the controller ended with status {maker.returncode}."
            )
        return result

    def _unpack(self, archive: str, prefix: str) -> None:
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        remote = posixpath.join(folder, "part.tar")
        self._transfer_file(archive, remote)
        self._fixup_perms2((folder, remote), execute=False)
        arguments = {"archive": remote, "prefix": prefix}
        done = self._execute_module("rolecast_conda_unpack", arguments, task_vars=self._task_vars)
        if done.get("failed"):
            raise AnsibleActionFail(f"cannot install into {prefix}: {done.get('msg')}")

    def _sh(self, script: str, *words: str) -> str:
        done = self._low_level_execute_command(shlex.join(["sh", "-ec", script, "sh", *words]))
        if done["rc"]:
            raise AnsibleActionFail(f"cannot install into {words[0]}: {done['stderr'] or done['stdout']}")
        return str(done["stdout"])
