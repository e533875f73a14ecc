"""Gathers what a report says besides the checks: the system, its variables, and the tools left unchecked."""

import re
from collections.abc import Mapping
from typing import Any

from rolecast import __version__
from rolecast.masking import HIDDEN, is_secret
from rolecast.verify.harness.executor import PROBES
from rolecast.verify.harness.gpu import gpus
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import KNOWN, UNCHECKED

#: The variables whose values are shown. Any other could be a secret, whatever its name.
_SHOWN = re.compile(
    r"CC|CXX|FC|AR|LD|LANG|LC_\w+|TZ|\w*PATH|\w*FLAGS|\w+_(HOME|ROOT|DIR|VERSION)|VIRTUAL_ENV|LD_PRELOAD"
    r"|(CMAKE|HERMETIC|NVIDIA|OMP|SYCL|ONEAPI|OCL)_\w+|\w+SAN_OPTIONS|PYTHONHOME|CUDAARCHS|CUDA_VISIBLE_DEVICES"
    r"|TORCH_CUDA_ARCH_LIST|PYTORCH_\w*ALLOC_CONF"
)


def facts_of(image: ImageUnderTest, engine_info: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    python = next((name for name in ("python", "python3") if image.has(name)), "false")
    libc, packages = image.run_all(["getconf GNU_LIBC_VERSION", f"{python} {PROBES}/packages.py"]).values()
    system = {
        "Operating system": image.os_release.get("PRETTY_NAME", "unknown"),
        "Platform": image.info.platform,
        "C library": libc.stdout.strip() or "unknown",
        "Roles": ", ".join(image.roles) or "none",
        "Kernel": engine_info.get("KernelVersion", "unknown"),
        "Engine": engine_info.get("ServerVersion", "unknown"),
        "rolecast": __version__,
    }
    for number, gpu in enumerate(gpus(image)):
        system[f"GPU {number}"] = f"{gpu.name}, sm_{gpu.capability}, driver {gpu.driver}"
    variables = {
        name: value if _SHOWN.fullmatch(name) and not is_secret(name, value) else HIDDEN
        for name, value in sorted(image.env.items())
        if not image.is_host or _SHOWN.fullmatch(name)  # even the names of a person's variables are private
    }
    versions = dict(line.partition(" ")[::2] for line in packages.stdout.splitlines())
    return {"System": system, "Variables": variables, "Python packages": versions, **image.notes}


def unchecked_tools(image: ImageUnderTest) -> dict[str, str]:
    """Returns the path of each compiler or build tool on PATH that no check uses, by its name."""
    checked = {
        tool.real for name, tool in image.tools.items() if name not in image.options.expect or name in KNOWN
    }
    checked |= {*image.resolve(image.helpers["gfortran"]).values()} if "gfortran" in image.helpers else set()
    rows = image.probe("others", *UNCHECKED.split()).rows
    return dict(sorted({name: path for name, path, real in reversed(rows) if real not in checked}.items()))
