"""The versions that uv.lock pins for development, as uv itself exports them."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from rolecast.checkout import offers
from rolecast.checkout.files import at, list_at
from rolecast.checkout.package import Package, applies, name_of
from rolecast.checkout.python import PYPROJECT
from rolecast.checkout.versions import minor
from rolecast.errors import UsageError

FILE = "uv.lock"
_EXPORT = (
    "export --frozen --offline --no-cache --no-config --no-python-downloads"
    " --all-packages --no-hashes --no-annotate --no-header"
)
_SECONDS = 30


@dataclass(frozen=True)
class UvLock:
    #: Requirements with markers, and paths.
    lines: list[str]
    #: The lock's entries by NAME==VERSION, with an empty version where there is none.
    entries: dict[str, Any]

    def for_python(self, python: str) -> list[str]:
        """Returns the lines that hold in the image, without their markers."""
        held = (line for line in self.lines if applies(line, python, offers.machine()))
        return list(dict.fromkeys(line.partition(" ; ")[0] for line in held))

    def without_wheels(self, python: str) -> list[str]:
        """Returns the pins that have wheels only for other versions of Python."""
        tag = minor(python).replace(".", "")
        marks = (f"-cp{tag}-cp{tag}-", f"py{tag}-", "py3-", "-abi3-")
        wheels = {pin: str(list_at(self.entries, pin, "wheels")) for pin in self.for_python(python)}
        return [pin for pin, text in wheels.items() if "-cp3" in text and not any(m in text for m in marks)]


def read(package: Package, note: Callable[[str], None]) -> UvLock | None:
    """Returns the lock of the project and its workspace, with the extras and groups for development."""
    files = package.files
    if not (files.first(FILE) and files.first(PYPROJECT)):
        return None
    table = files.toml(FILE)
    entries = list_at(table, "package")
    own = [*list_at(table, "manifest", "members"), package.name]
    members = [entry for entry in entries if at(entry, "name") in own]

    def names(*tables: Any) -> list[str]:
        return package.for_development(dict.fromkeys(n for t in tables if isinstance(t, dict) for n in t))

    groups = names(at(table, "manifest", "dependency-groups"), *(m.get("dev-dependencies") for m in members))
    extras = names(*(member.get("optional-dependencies") for member in members))
    options = [*(f"--group={name}" for name in groups), *(f"--extra={name}" for name in extras)]
    done = _export(package, options)
    if done.returncode and options:
        said, done = " ".join(done.stderr.split())[:300], _export(package, [])
        if not done.returncode:
            note(f"{FILE} is read with its default groups only, since uv refuses {' '.join(options)}: {said}")
    if done.returncode:
        raise UsageError(
            f"uv cannot export {files.root / FILE}: {' '.join(done.stderr.split())[:300]}",
            "run `uv lock` to write it again.",
        )
    by_pin = {f"{name_of(str(at(e, 'name')))}=={at(e, 'version') or ''}": e for e in entries}
    return UvLock([line for line in done.stdout.splitlines() if line], by_pin)


def _export(package: Package, options: list[str]) -> subprocess.CompletedProcess[str]:
    """Runs uv on copies of the two files, with no environment, so that it finds nothing to run or change."""
    with tempfile.TemporaryDirectory(prefix="rolecast-") as folder:
        for name in (PYPROJECT, FILE):
            Path(folder, name).write_text(package.files.text(name) or "", encoding="utf-8")
        command = [find_uv_bin(), *_EXPORT.split(), *options]
        env = {"HOME": folder, "TMPDIR": folder, "PATH": ""}
        try:
            return subprocess.run(
                command, cwd=folder, env=env, capture_output=True, encoding="utf-8", timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise UsageError(f"uv did not export {package.files.root / FILE} in {_SECONDS} seconds") from None
