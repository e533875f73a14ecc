"""Gives Ansible a Python: the base's own, one that the base's package manager installs, or a lent one."""

import itertools
import re
import time
from dataclasses import replace

from msgspec import structs

from rolecast.build.image_build import ImageBuild
from rolecast.build.progress import Status, StepResult
from rolecast.build.steps import lent_python
from rolecast.build.steps.container import StepContainer
from rolecast.cache import keys
from rolecast.cache.records import Record
from rolecast.cache.results import StepOutput
from rolecast.errors import StepError, UsageError
from rolecast.lock.step_pins import StepPins
from rolecast.net.artifacts import Unpinned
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


def reuse_python(build: ImageBuild) -> bool:
    """Takes the step from a record, and returns False if there is none.

    --no-cache keeps the result of a mere search, which needs no network.
    """
    cache, key = build.cache, keys.python(build.state.image, target_pythons())
    searches = [record for record in cache.records.find(key) if not record.result.blobs]
    for record in itertools.chain(searches, cache.all_records(key)):
        output = record.result
        if cache.has_blobs(output) and not build.pins.objection(
            _STEP, output.artifacts, record.made, output.pinned
        ):
            _add(build, record, record.status)
            return True
    return False


def make_python(build: ImageBuild) -> None:
    """Searches the base for a Python, and installs or lends one if need be."""
    key = keys.python(build.state.image, target_pythons())
    with build.cache.locked(key.digest, build.builder.cancelled):
        if not reuse_python(build):  # another build may have made it meanwhile
            build.before_work()
            started = time.monotonic()
            _add(build, Record({}, _find_or_provide(build)), "built", _WHY, time.monotonic() - started)


def _add(
    build: ImageBuild, record: Record[StepOutput], status: Status, why: str = "", seconds: float = 0
) -> None:
    state, output = build.state, record.result
    state.records.append(build.cache.keep(keys.python(state.image, target_pythons()), record))
    state.apply(_STEP, output)
    state.complete_base(output.state)
    if output.blobs:
        build.report(StepResult.of(_STEP, [], status, why, output.layer, seconds))
        build.pins.refuse_unpinned(_STEP, output.unpinned)
        build.pins.refuse_outdated(state.artifacts, finished=False)


def _find_or_provide(build: ImageBuild) -> StepOutput:
    container = build.pool.start(build.state.image, None, None)
    if python := _find(container, may_provide=True):
        build.pool.go_on_with(container, build.state.image, python)
        return StepOutput(state=python)
    build.progress.step_started(_STEP, _WHY)
    try:
        pins = StepPins.for_step(build.pins, _STEP)
        if tool := _sh(container, _CHOOSE_TOOL).strip():
            # Only what is checked against the lock is downloaded, and a gateway would need a Python.
            output = _install(build, container, tool, replace(pins, closed=pins.offline))
        else:
            probed = _sh(container, lent_python.PROBE)
            output = lent_python.make(build.cache.store, probed, pins.for_ansible())
        files = build.pins.accept(_STEP, output.artifacts, list(pins.local_files or ()))
    except Exception:
        build.report(StepResult(_STEP, [], "failed", _WHY))
        raise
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


def _install(build: ImageBuild, container: StepContainer, tool: str, pins: StepPins) -> StepOutput:
    """Installs Python as a layer. Only apt can be pinned without a Python, so other tools are named."""
    unpinned = [] if tool == "apt-get" else [Unpinned(tool, "python3")]
    build.pins.refuse_unpinned(_STEP, unpinned)
    container.lay_pins(pins)
    script = f"set -e; find / -xdev -print0 > {WORK}/earlier; sleep 0.05; {_INSTALL[tool]}"
    # Any folder that was touched goes into this layer, and only some ways of fetching touch these.
    script += "; touch -c /tmp /var/tmp /var/cache/apt /var/cache/apt/archives /var/lib/apt/lists"
    if (installed := container.run(["/bin/sh", "-c", script])).status:
        said = "\n".join(build.secrets.mask(installed.output).splitlines()[-20:])
        raise StepError(f"cannot install Python in the base:\n{said}", "use a base that has Python.")
    python = _find(container, may_provide=False)
    container.watch(python, f"{WORK}/earlier")
    output = container.take()[0]
    return structs.replace(output, state=python, unpinned=[*output.unpinned, *unpinned])


def _sh(container: StepContainer, script: str, *words: str) -> str:
    return container.run(["/bin/sh", "-c", script, "sh", *words]).stdout.decode(errors="replace")
