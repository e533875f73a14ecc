"""Runs commands through shells that stay open. Entering a sandbox costs more than most checks' commands."""

import secrets
import shlex
import threading
from collections import defaultdict
from collections.abc import Sequence

from rolecast.runtime import STDERR, STDOUT, Process, Result, Sandbox

_TIMED_OUT = 124


class ShellPool:
    """Keeps idle shells for each user of a sandbox. Several threads may use it at once.

    Each command runs in a subshell, so it cannot change what the next one sees.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._idle: dict[str, list[Process]] = defaultdict(list)
        self._lock = threading.Lock()

    def run(
        self, argv: Sequence[str], *, user: str = "", workdir: str | None = None, timeout: float | None = None
    ) -> Result:
        """Runs a command with no input, as `Sandbox.run` does."""
        with self._lock:
            shell = self._idle[user].pop() if self._idle[user] else None
        shell = shell or self._sandbox.spawn(["/bin/sh"], user=user)
        reusable = False
        try:
            result, reusable = _run_in(shell, argv, workdir, timeout)
        finally:
            if reusable:
                with self._lock:
                    self._idle[user].append(shell)
            else:
                shell.close()
        return result

    def close(self) -> None:
        with self._lock:
            for shells in self._idle.values():
                while shells:
                    shells.pop().close()


def _run_in(
    shell: Process, argv: Sequence[str], workdir: str | None, timeout: float | None
) -> tuple[Result, bool]:
    """Returns a command's result, and whether the shell can take another command."""
    start, end = secrets.token_hex(8), secrets.token_hex(8)
    enter = f"cd {shlex.quote(workdir)} && unset OLDPWD && " if workdir else ""
    # The shell's own stderr is closed off, or it would add "Killed" to the command's.
    command = f"exec 3>&2 2>/dev/null; (exec 2>&3 3>&- </dev/null; {enter}exec {shlex.join(argv)})"
    finish = f"printf '%03d{end}' $?; exec 2>&3; printf {end} >&2"
    script = f"printf {start}; printf {start} >&2; {command}; {finish}\n"
    output = {STDOUT: bytearray(), STDERR: bytearray()}
    unfinished = set(output)
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        shell.hang_up()

    timer = threading.Timer(timeout or 0, expire)
    if timeout:
        timer.start()
    try:
        shell.write(script.encode(errors="surrogateescape"))
        for channel, data in shell.frames():
            output[channel] += data
            if end.encode() in output[channel][-len(data) - len(end) :]:
                unfinished.discard(channel)
            if not unfinished:
                break
    finally:
        timer.cancel()
    stdout, stderr = (
        bytes(text).split(start.encode())[-1].split(end.encode())[0] for text in output.values()
    )
    if not unfinished:
        return Result(int(stdout[-3:]), stdout[:-3], stderr), not expired.is_set()
    status = _TIMED_OUT if expired.is_set() else shell.wait() or 1
    return Result(status, stdout, stderr, expired.is_set()), False
