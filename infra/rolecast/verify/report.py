"""The result of a verification."""

import textwrap
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Status = Literal["pass", "warn", "fail", "skip"]
#: The id of the checks that run commands on a checkout. Without brackets, it says that there was none to run.
PROJECT_RUN = "project.run"


@dataclass(frozen=True)
class Check:
    """The result of one check, or one of its findings."""

    id: str
    status: Status
    #: For a skipped check, the reason.
    cause: str = ""
    fix: str = ""
    command: str = ""
    output: str = ""
    #: The reason of the waiver that names this check. A waived finding has the status "skip".
    waived: str = ""
    seconds: float = 0
    #: It did not run: it passed on an earlier image, and nothing that it depends on has changed.
    reused: bool = False

    @property
    def is_finding(self) -> bool:
        return self.status in ("warn", "fail")

    def describe(self) -> str:
        label = {"fail": "FAILED", "warn": "WARNING"}.get(self.status, "WAIVED")
        waiver = f"{self.waived} (not needed: the check passes)" if self.status == "pass" else self.waived
        parts = {
            "waiver": waiver,
            "command": self.command,
            "output": self.output,
            "cause": self.cause,
            "fix": self.fix,
        }
        lines = [
            f"  {name + ':':<9}{textwrap.indent(text, ' ' * 11).lstrip()}"
            for name, text in parts.items()
            if text
        ]
        return "\n".join([f"{label} {self.id}", *lines])


@dataclass(frozen=True)
class Report:
    """The tools that were found in an image, and the result of each check."""

    image: str
    #: The tools by name, each with "path" and "version".
    tools: Mapping[str, Mapping[str, str]]
    checks: tuple[Check, ...]
    #: Tables for a bug report, by title: the system, its variables and its Python packages.
    facts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: No check ran: this is the cached result of an earlier verification.
    reused: bool = False
    #: The files that the user's tests read, by absolute path, each with its SHA-256, or None if absent.
    files_read: Mapping[str, str | None] = field(default_factory=dict)
    #: The compilers and build tools that were found and that no check uses, each with its path.
    unchecked: Mapping[str, str] = field(default_factory=dict)
    #: The digest of the copy of the checkout on which commands ran, or "" if none did.
    checkout_digest: str = ""

    @property
    def ok(self) -> bool:
        return all(check.status != "fail" for check in self.checks)

    @property
    def checks_reused(self) -> int:
        """How many passes were taken from an earlier image."""
        return sum(check.reused for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        checks = [asdict(check) for check in self.checks]
        return {
            "image": self.image,
            "tools": dict(self.tools),
            "checks": checks,
            "unchecked": dict(self.unchecked),
            "checks_reused": self.checks_reused,
        }

    def summary(self) -> str:
        statuses = ["waived" if c.waived and c.status == "skip" else c.status for c in self.checks]
        warnings = statuses.count("warn")
        counts = {
            "failed": statuses.count("fail"),
            "warning" if warnings == 1 else "warnings": warnings,
            "waived": statuses.count("waived"),
            "skipped": statuses.count("skip"),
            "reused": self.checks_reused,
        }
        total = f"{len(statuses)} check{'' if len(statuses) == 1 else 's'}"
        said = ", ".join([total, *(f"{count} {word}" for word, count in counts.items() if count)])
        if any(check.id == PROJECT_RUN for check in self.checks):
            said += "; building the checkout was not tried"
        return f"{said}; not checked: {', '.join(self.unchecked)}" if self.unchecked else said

    def findings(self) -> str:
        """Returns every failure, warning and waiver, as plain text."""
        return "\n\n".join(check.describe() for check in self.checks if check.is_finding or check.waived)
