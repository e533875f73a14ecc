"""The process that runs the checks. It reads one request and writes events, each a line of JSON."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from typing import Any

import msgspec

from rolecast.errors import RolecastError
from rolecast.masking import hide_secrets
from rolecast.runtime import open_runtime
from rolecast.runtime.host.runtime import HostRuntime
from rolecast.verify.harness.fixtures import Fixtures
from rolecast.verify.harness.outcomes import conclude
from rolecast.verify.harness.project import project_in
from rolecast.verify.harness.project_run import run_project
from rolecast.verify.harness.scheduler import Scheduler
from rolecast.verify.harness.size_limit import check_size
from rolecast.verify.harness.system_info import facts_of, unchecked_tools
from rolecast.verify.harness.user_tests import run_user_tests
from rolecast.verify.options import Options
from rolecast.verify.reuse.confirm import Candidate, reusable_checks
from rolecast.verify.reuse.reads import ReadLog

#: Set by a signal. KeyboardInterrupt cannot tell us: pytest catches it, and a test may raise it.
_signalled = threading.Event()


def main() -> None:
    if not (line := sys.stdin.readline()):
        return
    request = json.loads(line)
    # pytest and users' tests must neither write among the events nor read the parent's pipe.
    events, parent_pipe = os.fdopen(os.dup(1), "w"), os.dup(0)
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    threading.Thread(target=_interrupt_when_closed, args=[parent_pipe], daemon=True).start()

    def send(event: dict[str, Any]) -> None:
        print(json.dumps(event), file=events, flush=True)

    last: dict[str, Any] = {}
    try:
        options = Options.from_json(request["options"])
        candidates = msgspec.convert(request["candidates"], list[Candidate])
        runtime = HostRuntime(request["env"]) if "env" in request else open_runtime(request["runtime"])
        fixtures = Fixtures(runtime, request["image"], options)
        result = _verify(
            fixtures, options, candidates, request.get("size"), lambda text: send({"progress": text})
        )
        last = {"result": result}
    except RolecastError as error:
        # The parent raises the error again, and knows only the classes of rolecast.errors.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == RolecastError.__module__)
        last = {"error": kind.__name__, "message": error.message, "hint": error.hint}
    except KeyboardInterrupt:
        _signalled.set()
    send({"interrupted": True} if _signalled.is_set() else last)
    os._exit(0)  # The containers are gone, so there is no need to wait for any thread.


def _verify(
    fixtures: Fixtures,
    options: Options,
    candidates: list[Candidate],
    size: int | None,
    progress: Callable[[str], None],
) -> dict[str, Any]:
    """Returns the result. `size` is the image's, if it is to be checked."""
    log = ReadLog()
    with closing(fixtures):
        progress("finding the tools")
        image = fixtures.image
        if options.project:
            project_in(image)  # an unknown config is the user's mistake, and not a failed check
        reused, survey = reusable_checks(image, candidates)
        scheduler = Scheduler(fixtures, progress, reused)
        scheduler.start()
        unchecked = unchecked_tools(image)
        with log.paused():
            outcomes, checkout_digest = run_project(fixtures.runtime, image, progress)
        if size is not None and options.max_size:
            outcomes.append(check_size(size, options.max_size))
        with log.user_tests():
            outcomes += run_user_tests(options, fixtures, progress)
        checks = conclude([*scheduler.finish(), *outcomes], options)
        survey = msgspec.structs.replace(survey, imports=sorted({*survey.imports, *image.imported}))
        tools = {name: tool for name, tool in sorted(image.tools.items()) if "/" not in name}
        result = {
            "tools": {name: {"path": tool.path, "version": tool.version} for name, tool in tools.items()},
            "checks": [asdict(check) for check in checks],
            "facts": facts_of(image, fixtures.runtime.info),
            "unchecked": unchecked,
            "checkout_digest": checkout_digest,
        }
        variables = [
            item for env in (image.env, *(view.env for view in image.views())) for item in env.items()
        ]
    return {**hide_secrets(result, variables), **msgspec.to_builtins({"reads": log.reads, "survey": survey})}


def _interrupt_once(*_: object) -> None:
    """Raises KeyboardInterrupt for the first signal only, so that a second cannot cut the cleanup short."""
    if not _signalled.is_set():
        _signalled.set()
        raise KeyboardInterrupt


def _interrupt_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
