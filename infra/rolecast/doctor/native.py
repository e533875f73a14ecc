"""Whether the native runtime can work on this machine."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from rolecast import settings
from rolecast.doctor import Finding
from rolecast.errors import SurroundingsError


def examine_native() -> list[Finding]:
    """Returns a finding for each requirement, except those that depend on one that failed."""
    if sys.platform != "linux":
        return [Finding("native", "fail", "the native runtime needs Linux", "use an engine.")]
    from rolecast.runtime.native import id_maps, requirements

    findings = [
        _finding_of("native.bwrap", requirements.find_bubblewrap),
        _finding_of("native.ids", id_maps.check),
    ]
    if findings[-1].status == "pass":
        findings.append(_finding_of("native.userns", _user_namespace))
    if all(finding.status == "pass" for finding in findings):
        findings += [_finding_of("native.sandbox", _sandbox), _emulators()]
    return findings


def _finding_of(name: str, attempt: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "pass", attempt())
    except SurroundingsError as error:
        return Finding(name, "fail", error.message, error.hint or "use an engine.")
    except OSError as error:
        return Finding(
            name, "fail", str(error), "point ROLECAST_CACHE_DIR at a folder that you can write to."
        )


def _user_namespace() -> str:
    from rolecast.runtime.native.helper_client import Helper

    Helper().connect()
    return "user namespaces work"


def _sandbox() -> str:
    """Tries a temporary folder on the cache's file system, since `doctor` makes no cache."""
    from rolecast.runtime.native.launcher import Launcher

    cache = settings.cache_dir()
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.exists(folder))
    with tempfile.TemporaryDirectory(prefix="partial-", dir=nearest) as folder:
        Launcher(cache, top=Path(folder)).try_sandbox()
    return f"a sandbox starts on an overlay in {cache}"


def _emulators() -> Finding:
    from rolecast.runtime.native import emulation

    platforms = [f"linux/{name}" for name in emulation.ARCHITECTURES]
    if found := [
        each for each in platforms if each != emulation.own_platform() and emulation.find_emulator(each)
    ]:
        return Finding("native.qemu", "pass", f"can also build for {', '.join(found)}")
    return Finding("native.qemu", "skip", "another --platform needs qemu-user-static and Linux 6.7")
