"""Gives Ansible a Python: the base's own, one that the base's package manager installs, or a lent one."""

import re
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from rolecast.build.context import Build
from rolecast.build.state import ImageState
from rolecast.build.steps import lent_python
from rolecast.build.steps.container import StepContainer
from rolecast.cache import keys
from rolecast.cache.records import Record
from rolecast.cache.results import StepOutput
from rolecast.errors import StepError, UsageError
from rolecast.lock.step_pins import StepPins
from rolecast.net.artifacts import Unpinned
from rolecast.oci.image import Image
from rolecast.packages.apt.manager import install_unhooked
from rolecast.provision.series import TARGET_PYTHONS, ansible_version, target_pythons
from rolecast.runtime.paths import WORK

#: The name of this step, and of its section in a lock.
_STEP = "python"
_WHY = "the base has no Python that Ansible can use"
#: Prints the minor version and the path of each Python 3, in the order of Ansible's own discovery.
_LIST = """
for name in python3.15 python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 python3.8 \\
  /usr/bin/python3 python3; do
  path=$(command -v $name) && minor=$("$path" -c 'import sys; print(sys.version_info[1])') || continue
  echo "$minor $path"
  [ "$minor" -lt "$1" ] || [ "$minor" -gt "$2" ] || break
done"""
#: For each tool, the script that installs Python. Ansible's apt and pip modules need a library each.
_INSTALL = {
    "apt-get": install_unhooked("python3 python3-apt python3-packaging"),
    "dnf": "dnf install -y python3; dnf clean all",
    "microdnf": "microdnf install -y python3; microdnf clean all",
    "zypper": "zypper --non-interactive install python3; zypper clean --all",
    "apk": "apk add --no-cache python3",
}
#: Prints the first of those tools that the base has. RHEL 8's would install a Python that is too old.
_CHOOSE_TOOL = f"""[ -e /usr/libexec/platform-python ] || grep -qs platform:el8 /etc/os-release ||
for tool in {" ".join(_INSTALL)}; do command -v $tool > /dev/null && echo $tool && break; done"""


def with_python(build: Build, state: ImageState, preflight: Callable[[], None]) -> ImageState:
    """Returns the base with a Python, which is searched for, and installed or lent if need be."""
    key, pins = keys.python(state.image, target_pythons()), build.pins

    def fits(record: Record[StepOutput]) -> bool:
        return not pins.why_not_locked(_STEP, record.result.artifacts, record.made, record.result.pinned)

    def make() -> StepOutput:
        preflight()
        return _find_or_provide(build, state.image)

    # --no-cache keeps the result of a mere search, which needs no network.
    if record := next((each for each in build.cache.records.find(key) if not each.result.blobs), None):
        build.work(key).keep(record)
    elif not (record := build.work(key).get(make, fits)):
        build.log.end(_STEP, "stale", why="the base has not been searched for a Python yet")
        return state
    output = record.result
    state = state.after(_STEP, output, pins)
    if output.blobs:
        build.log.end(_STEP, record.status, output.layer)
        pins.refuse_unpinned(_STEP, output.unpinned)
        pins.refuse_outdated(state.artifacts, finished=False)
    return replace(state, python=output.python, base_layers=len(state.image.layers), touched={})


def _find_or_provide(build: Build, base: Image) -> StepOutput:
    container = build.pool.start(base, None, None)
    if python := _find(container, may_provide=True):
        build.pool.adopt(container, base, python)
        return StepOutput(python=python)
    build.log.start(_STEP, _WHY)
    pins = StepPins.for_step(build.pins, _STEP)
    if tool := _sh(container, _CHOOSE_TOOL).strip():
        # Only what is checked against the lock is downloaded, and a gateway would need a Python.
        output = _install(build, container, tool, replace(pins, closed=pins.offline))
    else:
        output = lent_python.make(build.cache.store, _sh(container, lent_python.PROBE), pins.for_ansible())
    files = build.pins.accept(_STEP, output.artifacts, list(pins.local_files or ()))
    pinned = {file.sha256 for file in files} & {pin.sha256 for pin in pins.pins}
    return structs.replace(output, artifacts=files, pinned=sorted(pinned))


def _find(container: StepContainer, may_provide: bool) -> str:
    """Returns the path of a Python that Ansible can use, or "" if one is to be provided.

    A Python that is too new is refused, since a newer Ansible is the cure.
    """
    oldest, newest = target_pythons()
    listed = _sh(container, _LIST, str(oldest), str(newest))
    found = {path: int(minor) for minor, path in re.findall(r"^(\d+) (.+)$", listed, re.MULTILINE)}
    usable = next((path for path, minor in found.items() if oldest <= minor <= newest), "")
    if usable or (may_provide and all(minor < oldest for minor in found.values())):
        return usable
    has = ", ".join(f"Python 3.{minor} ({path})" for path, minor in found.items()) or "no Python 3"
    series = [
        name for name, (low, high) in TARGET_PYTHONS.items() if any(low <= m <= high for m in found.values())
    ]
    other = f", or install rolecast with ansible-core {series[-1]}" if series else ""
    raise UsageError(
        f"the base has {has}, and ansible-core {ansible_version()} needs 3.{oldest} to 3.{newest}",
        f"use a base with such a Python{other}.",
    )


def _install(build: Build, container: StepContainer, tool: str, pins: StepPins) -> StepOutput:
    """Installs Python as a layer. Only apt can be pinned without a Python, so other tools are named."""
    unpinned = [] if tool == "apt-get" else [Unpinned(tool, "python3")]
    build.pins.refuse_unpinned(_STEP, unpinned)
    container.write_pins(pins)
    script = f"set -e; find / -xdev -print0 > {WORK}/earlier; sleep 0.05; {_INSTALL[tool]}"
    # Any folder that was touched goes into this layer, and only some ways of fetching touch these.
    script += "; touch -c /tmp /var/tmp /var/cache/apt /var/cache/apt/archives /var/lib/apt/lists"
    if (installed := container.run(["/bin/sh", "-c", script])).status:
        said = "\n".join(build.secrets.mask(installed.output).splitlines()[-20:])
        raise StepError(f"cannot install Python in the base:\n{said}", "use a base that has Python.")
    python = _find(container, may_provide=False)
    container.watch(python, f"{WORK}/earlier")
    output = container.take()[0]
    return structs.replace(output, python=python, unpinned=[*output.unpinned, *unpinned])


def _sh(container: StepContainer, script: str, *words: str) -> str:
    return container.run(["/bin/sh", "-c", script, "sh", *words]).stdout.decode(errors="replace")
