"""Finds the base's Python, and gives a base that has none its first step."""

import itertools
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from rolecast.cache.records import Record
from rolecast.errors import StepError, UsageError
from rolecast.provision.chain import Chain, Effect, ground
from rolecast.provision.context import Context
from rolecast.provision.job import WORK
from rolecast.provision.progress import StepResult
from rolecast.provision.workshop import Workshop

_WHY = "the base has no Python, which Ansible needs"
#: Ansible's own order of discovery.
_FIND = """
for name in python3.13 python3.12 python3.11 python3.10 python3.9 python3.8 /usr/bin/python3 python3; do
  path=$(command -v $name) && "$path" -c 'import sys; sys.exit(sys.version_info < (3, 8))' &&
    echo "$path" && exit
done; exit 1"""
_INSTALL = f"""set -e; find / -xdev -print0 > {WORK}/earlier; sleep 0.05
if command -v apt-get; then
  apt-get update; apt-get install --yes --no-install-recommends python3 python3-apt python3-packaging
elif command -v dnf; then dnf install -y python3; dnf clean all
elif command -v microdnf; then microdnf install -y python3; microdnf clean all
elif command -v zypper; then zypper --non-interactive install python3; zypper clean --all
elif command -v apk; then apk add --no-cache python3
else echo "it has none of apt-get, dnf, microdnf, zypper and apk"; exit 1; fi"""


def ensure_python(context: Context, chain: Chain, workshop: Workshop) -> None:
    key = ["python", ground(chain.image)]
    with nullcontext() if context.planning else context.locked(key):
        if record := _recorded(context, key):
            step = StepResult("python", [], record.status)
        elif context.planning:
            chain.report(StepResult("python", [], "stale", "the base has not been searched for a Python yet"))
            return
        else:
            chain.before_work()
            started = time.monotonic()
            record = Record({}, _find_or_install(chain, workshop).to_json())
            step = StepResult("python", [], "built", _WHY, seconds=time.monotonic() - started)
        chain.records.append(context.keep(key, record))
        _add(chain, Effect.from_json(record.result), step)


def _recorded(context: Context, key: list[Any]) -> Record | None:
    """Where a Python lies does not depend on the network, so --no-cache may keep that much."""
    searches = [record for record in context.records.find(key) if not record.result["layer"]]
    records = itertools.chain(searches, context.all_records(key))
    return next((r for r in records if context.can_get(Effect.from_json(r.result).layer)), None)


def _add(chain: Chain, effect: Effect, step: StepResult) -> None:
    chain.apply("python", effect)
    chain.mark_bare(effect.state)
    if effect.layer:
        chain.report(replace(step, layer=effect.layer.digest))


def _find_or_install(chain: Chain, workshop: Workshop) -> Effect:
    container = workshop.start(chain.image, None, None)
    if not (found := container.run(["/bin/sh", "-c", _FIND])).status:
        workshop.go_on_with(container, chain.image, python := found.stdout.decode().strip())
        return Effect(state=python)
    chain.progress.step_started("python", _WHY)
    if (installed := container.run(["/bin/sh", "-c", _INSTALL])).status:
        chain.report(StepResult("python", [], "failed", _WHY))
        said = "\n".join(workshop.secrets.mask(installed.output).splitlines()[-20:])
        raise StepError(f"cannot install Python in the base:\n{said}", "use a base with Python 3.8 or later.")
    if (found := container.run(["/bin/sh", "-c", _FIND])).status:
        raise UsageError("the base's own python3 is older than 3.8", "use a base with Python 3.8 or later.")
    python = found.stdout.decode().strip()
    container.watch(python, f"{WORK}/earlier")
    return replace(container.take()[0], state=python)
