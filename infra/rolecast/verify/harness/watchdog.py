"""Kills a command that hangs, and spares one that is only slow, as on a busy machine."""

import threading
from collections.abc import Callable
from contextlib import suppress

from rolecast.errors import RolecastError

#: Prints the id, the processor time and the name of each process that works in or below the folder $1.
_LIST = """
for process in /proc/[0-9]*; do
    cd -P "$process/cwd" 2>/dev/null && case $PWD/ in "$1"/*) true ;; *) false ;; esac &&
        read -r name <"$process/comm" && read -r stat <"$process/stat" &&
        (set -- ${stat##*) }; echo "${process##*/} ${12}+${13} $name")
done
"""


class Watchdog:
    """Kills the processes in a folder once they have used no processor time for half of the timeout.

    `output_of` runs a command in the container, as the processes' user, and returns its output.
    """

    def __init__(self, output_of: Callable[[list[str]], bytes], folder: str, timeout: float) -> None:
        self._output_of = output_of
        self._folder = folder
        self._timeout = timeout
        self._over = threading.Event()
        self.killed = False
        #: The names of the processes when they were last listed.
        self.seen: tuple[str, ...] = ()

    def __enter__(self) -> "Watchdog":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()

    def _watch(self) -> None:
        before: list[list[str]] = []
        with suppress(RolecastError):  # The command itself reports an engine that has gone.
            while not self._over.wait(self._timeout / 2):
                now = [line.split(" ", 2) for line in self._shell(_LIST, self._folder).splitlines()]
                self.seen = tuple(dict.fromkeys(process[-1] for process in now))
                if now and now == before:
                    self.killed = True
                    self._shell('kill -9 "$@"', *(process[0] for process in now))
                before = now

    def _shell(self, script: str, *arguments: str) -> str:
        return self._output_of(["/bin/sh", "-c", script, "sh", *arguments]).decode(errors="replace")
