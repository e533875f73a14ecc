"""Verifies an image: finds a kept result, or runs the checks in a process of their own."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rolecast import errors
from rolecast.verify.options import Options
from rolecast.verify.records import Record
from rolecast.verify.report import Check, Report

if TYPE_CHECKING:
    from rolecast.engine import Engine


def verify(
    engine: "Engine",
    image: str,
    options: Options,
    *,
    reuse: bool = False,
    progress: Callable[[str], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> Report:
    """With `reuse`, a pass is kept and found again. Safe to call from several threads."""
    options.validate()
    info = engine.require(image)
    record = Record(engine, info, options) if reuse else None
    kept = record.read() if record else None
    result = kept or _run_session({"image": info.id, "options": options.to_json()}, progress, stop)
    checks = tuple(Check(**check) for check in result["checks"])
    report = Report(image, result["tools"], checks, result["facts"], reused=kept is not None)
    if record and report.ok and not kept:
        record.write(result)
    return report


def _run_session(
    request: dict[str, Any], progress: Callable[[str], None], stop: threading.Event | None
) -> dict[str, Any]:
    """The session reads one line, and then stops as soon as its input ends, however this process does."""
    command = [sys.executable, "-P", "-m", "rolecast.verify.session"]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
        ) as child,
    ):
        assert child.stdin and child.stdout
        print(json.dumps(request), file=child.stdin, flush=True)
        if stop:
            threading.Thread(target=_end_when, args=[stop, child], daemon=True).start()
        try:
            for line in child.stdout:
                match json.loads(line):
                    case {"progress": text}:
                        progress(text)
                    case {"error": kind, "message": message, "hint": hint}:
                        raise getattr(errors, kind)(message, hint)
                    case {"interrupted": True}:
                        raise KeyboardInterrupt
                    case {"result": result}:
                        return dict(result)
        finally:
            child.stdin.close()
            child.wait()
        if stop and stop.is_set():
            raise KeyboardInterrupt
        log.seek(0)
        raise errors.SurroundingsError(
            f"the checks ended with status {child.returncode} and no result:\n{log.read()[-4000:]}"
        )


def _end_when(stop: threading.Event, child: "subprocess.Popen[str]") -> None:
    while child.returncode is None:
        if stop.wait(1):
            child.terminate()
            return
