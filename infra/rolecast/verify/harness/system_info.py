"""Gathers the facts for a bug report: the system, its variables and its Python packages."""

import re
from collections.abc import Mapping
from typing import Any

from rolecast import __version__
from rolecast.masking import HIDDEN, is_secret
from rolecast.verify.harness.executor import PROBES
from rolecast.verify.harness.image import ImageUnderTest

#: The variables whose values are shown. Any other could be a secret, whatever its name.
_SHOWN = re.compile(
    r"CC|CXX|FC|AR|LD|LANG|LC_\w+|TZ|\w*PATH|\w*FLAGS|\w+_(HOME|ROOT|DIR|VERSION)|VIRTUAL_ENV|LD_PRELOAD"
    r"|(CMAKE|HERMETIC|NVIDIA|OMP|SYCL|ONEAPI|OCL)_\w+|\w+SAN_OPTIONS|PYTHONHOME|TORCH_CUDA_ARCH_LIST"
)


def facts_of(image: ImageUnderTest, engine_info: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    python = next((name for name in ("python", "python3") if image.has(name)), "false")
    libc, packages = image.run_all(["getconf GNU_LIBC_VERSION", f"{python} {PROBES}/packages.py"]).values()
    system = {
        "Operating system": image.os_release.get("PRETTY_NAME", "unknown"),
        "Platform": image.info.platform,
        "C library": libc.stdout.strip() or "unknown",
        "Roles": ", ".join(provision.name for provision in image.provisions) or "none",
        "Kernel": engine_info.get("KernelVersion", "unknown"),
        "Engine": engine_info.get("ServerVersion", "unknown"),
        "rolecast": __version__,
    }
    variables = {
        name: value if _SHOWN.fullmatch(name) and not is_secret(name, value) else HIDDEN
        for name, value in sorted(image.env.items())
        if not image.is_host or _SHOWN.fullmatch(name)  # even the names of a person's variables are private
    }
    versions = dict(line.partition(" ")[::2] for line in packages.stdout.splitlines())
    return {"System": system, "Variables": variables, "Python packages": versions}
