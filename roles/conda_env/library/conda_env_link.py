#!/usr/bin/python
"""Installs the program that links conda's packages into /usr/local, and runs it.

The program stays in the target, so that the links give way to system packages that are installed later.
Returns what the role provides, and the pip requirements of the environment's file.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

HOME = Path("/usr/local/lib/conda-env")
APT_HOOK = Path("/etc/apt/apt.conf.d/90conda-env")
RELINK = f"""\
#!/bin/sh
# Brings the links of the role conda_env up to date with what the system has. apt runs this after dpkg.
for python in /usr/bin/python3 /opt/python/bin/python3 \\
  /opt/conda-forge/pythons/*/bin/python3 /opt/conda-env/bin/python3
do
  "$python" -ISc 'import json, sys; sys.exit(sys.version_info < (3, 8))' 2> /dev/null || continue
  cd {HOME} && exec "$python" -ESBm conda_env_links "$@"
done
echo "{HOME}/relink found no Python 3.8 or later, so conda's files may hide the system's." >&2
exit 1
"""


def write(file: Path, text: str) -> bool:
    """Writes the file, and returns whether it differed."""
    if file.exists() and file.read_bytes() == text.encode():
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    file.chmod(0o755 if text.startswith("#!") else 0o644)
    return True


def main() -> None:
    module = AnsibleModule(
        {
            "program": {"type": "dict", "required": True},
            "prefer": {"type": "list", "elements": "str", "required": True},
        },
        supports_check_mode=True,
    )
    if module.check_mode:
        module.exit_json(changed=not HOME.exists(), env={}, folders=[], library_path=[], tools={}, pip=[])
    os.umask(0o022)
    files = {HOME / "conda_env_links" / name: text for name, text in module.params["program"].items()}
    files[HOME / "relink"] = RELINK
    files[HOME / "prefer.json"] = json.dumps(module.params["prefer"]) + "\n"
    if APT_HOOK.parent.is_dir():
        files[APT_HOOK] = f'DPkg::Post-Invoke {{ "{HOME}/relink || true"; }};\n'
    changes = [write(file, text) for file, text in files.items()]

    command = [sys.executable, "-EBm", "conda_env_links", "--json"]
    status, out, err = module.run_command(command, cwd=str(HOME))
    if status:
        module.fail_json(msg=err.strip())
    result = json.loads(out)
    for warning in result.pop("warnings"):
        module.warn(warning)
    module.exit_json(**{**result, "changed": result["changed"] or any(changes)})


if __name__ == "__main__":
    main()
