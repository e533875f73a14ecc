"""Verifies an image: finds a cached result, or runs the checks in a process of their own."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from rolecast import errors
from rolecast.cache.results import Survey
from rolecast.verify.options import SIZE_LIMIT, Options
from rolecast.verify.report import Check, Report
from rolecast.verify.reuse.reports import CachedResult
from rolecast.verify.size import unpacked_size

if TYPE_CHECKING:
    from rolecast.runtime import Runtime

#: They would change which tests run, or remove the assertions of the tests' helpers.
_DROPPED_VARIABLES = ("PYTEST_", "PYTHONOPTIMIZE")


def verify(
    engine: "Runtime",
    image: str,
    options: Options,
    *,
    reuse: bool = False,
    incremental: bool = False,
    progress: Callable[[str], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> Report:
    """Runs the checks on an image that the engine has, and returns their report.

    With `reuse`, a pass is cached and a cached pass is returned. With `incremental` too, and unless the
    options are strict, checks that an edit cannot have broken pass as they did on an earlier image.
    Setting `stop` cancels the run.
    Raises a RolecastError if the checks do not run to their end. Several threads may call this at once.
    """
    options.validate()
    info = engine.require(image)
    incremental = reuse and incremental and not options.strict
    cache = CachedResult(engine, info, options) if reuse else None
    if cache and (cached := cache.read()):
        report = _report(image, cached, reused=True)
        if incremental or not report.checks_reused:
            return report

    from rolecast.verify.reuse.passed_checks import PassStore

    passes = PassStore(engine, info, options)
    size = unpacked_size(engine, info) if options.max_size and options.chooses(SIZE_LIMIT) else None

    def request() -> dict[str, Any]:
        candidates = msgspec.to_builtins(passes.candidates() if incremental else [])
        return {
            "runtime": engine.name,
            "image": info.id,
            "options": options.to_json(),
            "candidates": candidates,
            "size": size,
        }

    result = _run_worker(request, progress, stop)
    report = _report(image, result, reused=False)
    if cache and report.ok:
        passes.add(report.checks, msgspec.convert(result["survey"], Survey))
        cache.write(result)
    return report


def verify_host(options: Options, *, progress: Callable[[str], None] = lambda _: None) -> Report:
    """Runs the checks on this machine, as the caller and in the caller's environment. Nothing is cached."""
    options.validate()
    if options.max_size:
        raise errors.UsageError(
            "--max-size limits an image, and --host checks none", "leave one of them out."
        )
    request = {"env": dict(os.environ), "image": "host", "options": options.to_json(), "candidates": []}
    return _report("host", _run_worker(lambda: request, progress, None), reused=False)


def _report(image: str, result: dict[str, Any], *, reused: bool) -> Report:
    checks = tuple(Check(**check) for check in result["checks"])
    files_read = result["reads"]["by_tests"]
    return Report(
        image,
        result["tools"],
        checks,
        result["facts"],
        reused,
        files_read,
        result["unchecked"],
        result["checkout_digest"],
    )


def _run_worker(
    request: Callable[[], dict[str, Any]], progress: Callable[[str], None], stop: threading.Event | None
) -> dict[str, Any]:
    """Returns the worker's result. `request` is called while the worker starts.

    The worker stops when its input closes, so it cannot outlive us.
    """
    command = [sys.executable, "-P", "-m", "rolecast.verify.harness.worker"]
    env = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
    activity = "starting"
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=env
        ) as child,
    ):
        assert child.stdin and child.stdout
        print(json.dumps(request()), file=child.stdin, flush=True)
        if stop:
            threading.Thread(target=_terminate_when, args=[stop, child], daemon=True).start()
        try:
            for line in child.stdout:
                match json.loads(line):
                    case {"progress": text}:
                        progress(activity := text)
                    case {"error": kind, "message": message, "hint": hint}:
                        raise getattr(errors, kind)(message, hint)
                    case {"interrupted": True}:
                        raise errors.Cancelled
                    case {"result": result}:
                        return dict(result)
        finally:
            child.stdin.close()
            child.wait()
        if stop and stop.is_set():
            raise errors.Cancelled
        log.seek(0)
        raise errors.SurroundingsError(
            f"the checks' process exited with status {child.returncode} and no result, at: {activity}\n"
            f"{log.read()[-4000:]}".strip(),
            "see whether a test calls os._exit or crashes Python, or the machine ran out of memory.",
        )


def _terminate_when(stop: threading.Event, child: "subprocess.Popen[str]") -> None:
    while child.returncode is None:
        if stop.wait(1):
            child.terminate()
            return
