"""Formats a report as a table, as JUnit XML and as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from rolecast.verify.report import Check, Report

_BY_SEVERITY = ("fail", "warn", "skip", "pass")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def table(report: Report, *, every_check: bool) -> str:
    """Returns the tools, a line for each group of checks or for each check, and the findings."""
    groups: dict[str, list[Check]] = {}
    for check in report.checks:
        groups.setdefault(check.id if every_check else _group(check), []).append(check)
    rows = [("CHECKS", "RESULT", "")]
    for name, checks in groups.items():
        counts = Counter("waived" if c.waived and c.status == "skip" else c.status for c in checks)
        result = ", ".join(f"{counts[word]} {word}" for word in (*_BY_SEVERITY, "waived") if counts[word])
        skipped = dict.fromkeys(c.cause for c in checks if c.status == "skip" and not c.waived)
        rows.append((name, result.removeprefix("1 ") if every_check else result, " ".join(skipped)))
    tools = _columns([("TOOL", "VERSION", "PATH"), *_tools(report)]) if report.tools else "No tools found."
    parts = [tools, _columns(rows), report.findings(), f"{report.image}: {report.summary()}"]
    return "\n\n".join(filter(None, parts))


def junit(report: Report) -> bytes:
    counts = Counter(check.status for check in report.checks)
    suites = ElementTree.Element("testsuites")
    totals = {"tests": len(report.checks), "failures": counts["fail"], "errors": 0, "skipped": counts["skip"]}
    suite = ElementTree.SubElement(
        suites, "testsuite", {k: str(n) for k, n in totals.items()}, name=report.image
    )
    for check in report.checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname=_group(check), name=check.id, time=str(check.seconds)
        )
        if check.status == "fail":
            ElementTree.SubElement(case, "failure", message=check.cause).text = check.describe()
        elif check.status == "skip":
            reason = f"waived: {check.waived}" if check.waived else check.cause
            ElementTree.SubElement(case, "skipped", message=reason)
        if check.status == "warn" or check.waived:
            ElementTree.SubElement(case, "system-out").text = check.describe()
    ElementTree.indent(suites)
    document = _NOT_XML.sub("?", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{document}\n'.encode()


def markdown(report: Report) -> str:
    parts = [f"## Environment of {_code(report.image)}", f"`rolecast verify`: {report.summary()}."]
    tables: dict[str, list[Sequence[str]]] = {"Tools": [("Tool", "Version", "Path"), *_tools(report)]}
    tables["Found, and not checked"] = [("Tool", "Path"), *report.unchecked.items()]
    tables |= {title: [("Name", "Value"), *facts.items()] for title, facts in report.facts.items()}
    for title, (head, *rows) in tables.items():
        if rows:
            lines = [head, ["---"] * len(head), *([_code(cell) for cell in row] for row in rows)]
            parts += [f"### {title}", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    if findings := report.findings():
        fence = _backticks(findings, 3)
        parts += ["### Findings", f"{fence}text\n{findings}\n{fence}"]
    return "\n\n".join(parts)


def _group(check: Check) -> str:
    return check.id.partition("::" if "::" in check.id else ".")[0]


def _tools(report: Report) -> list[tuple[str, str, str]]:
    return [(name, tool["version"], tool["path"]) for name, tool in report.tools.items()]


def _columns(rows: Sequence[Iterable[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _code(text: str) -> str:
    """Returns text as inline code that is safe in a cell of a Markdown table."""
    text = " ".join(text.splitlines()).replace("|", "\\|")
    quote, pad = _backticks(text, 1), " " if "`" in text else ""
    return f"{quote}{pad}{text}{pad}{quote}" if text else ""


def _backticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
