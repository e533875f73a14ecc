"""The process that runs the checks. It reads a request and writes events, each a line of JSON."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from typing import Any

from rolecast.errors import RolecastError
from rolecast.verify.facts import facts_of
from rolecast.verify.fixtures import Fixtures
from rolecast.verify.options import Options
from rolecast.verify.own_tests import files_read, run_own_tests
from rolecast.verify.scheduler import Scheduler
from rolecast.verify.secrets import hide_secrets
from rolecast.verify.verdict import conclude

_ENDINGS = (signal.SIGINT, signal.SIGTERM)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    # pytest and users' tests get neither the events' stream nor the one that tells us to stop.
    events, leash = os.fdopen(os.dup(1), "w"), os.dup(0)
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for ending in _ENDINGS:
        signal.signal(ending, _stop_once)
    threading.Thread(target=_stop_when_closed, args=[leash], daemon=True).start()
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)

    def send(**event: object) -> None:
        events.write(json.dumps(event) + "\n")
        events.flush()

    try:
        options = Options.from_json(request["options"])
        send(result=_verify(request["image"], options, lambda text: send(progress=text)))
    except RolecastError as error:
        # The runner makes the error again, and knows only the classes of that module.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == RolecastError.__module__)
        send(error=kind.__name__, message=error.message, hint=error.hint)
    except KeyboardInterrupt:
        send(interrupted=True)
    os._exit(0)  # The containers are gone, so no thread has anything left to do.


def _verify(reference: str, options: Options, progress: Callable[[str], None]) -> dict[str, Any]:
    with closing(Fixtures(reference, options)) as fixtures, files_read() as read:
        progress("finding the tools")
        image = fixtures.image
        scheduler = Scheduler(fixtures, progress)
        scheduler.start()
        own = run_own_tests(fixtures)
        checks = conclude([*scheduler.finish(), *own], options)
        tools = {name: tool for name, tool in sorted(image.tools.items()) if "/" not in name}
        result = {
            "tools": {name: {"path": tool.path, "version": tool.version} for name, tool in tools.items()},
            "checks": [asdict(check) for check in checks],
            "facts": facts_of(image, fixtures.engine),
        }
        variables = [item for context in image.contexts for item in image.view(context).env.items()]
    return {**hide_secrets(result, variables), "read": sorted(read)}


def _stop_once(*_: object) -> None:
    """The terminal and rolecast may both send a signal, and the second must not cut the clearing up short."""
    for ending in _ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    raise KeyboardInterrupt


def _stop_when_closed(leash: int) -> None:
    os.read(leash, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
