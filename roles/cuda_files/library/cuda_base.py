#!/usr/bin/python
"""Describes the CUDA that the base has from elsewhere, as NVIDIA's own images do. Changes nothing."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

#: The files with which this role's sources mark the folder as theirs.
STAMPS = ("conda-meta/rolecast", "rolecast.json")


def main() -> None:
    module = AnsibleModule({"prefix": {"type": "path", "required": True}}, supports_check_mode=True)
    prefix = Path(module.params["prefix"])
    present = any(prefix.glob("*")) and not any((prefix / stamp).exists() for stamp in STAMPS)
    release = None
    if present and (nvcc := prefix / "bin/nvcc").exists():
        release = re.search(r"release (\d+\.\d+)", module.run_command([str(nvcc), "--version"])[1])
    includes = [prefix / "include", Path("/usr/include"), *Path("/usr/include").glob("*-linux-gnu")]
    module.exit_json(
        changed=False,
        present=present,
        version=release[1] if release else "",
        libraries=[name for name in ("cudnn", "nccl") if any((f / f"{name}.h").exists() for f in includes)],
        requirement=os.environ.get("NVIDIA_REQUIRE_CUDA", ""),
        driver_capabilities=os.environ.get("NVIDIA_DRIVER_CAPABILITIES", ""),
    )


if __name__ == "__main__":
    main()
